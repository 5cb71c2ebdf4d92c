# shellcheck shell=bash
# What the checks of the foreign faces share. Sourcing it moves to the top of the checkout.

# shellcheck source=scripts/rigs/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../rigs/common.sh"
cd "$ROOT" || exit

LIBRARY_SOURCES=android/glesium/src/main/java

need_jdk() {
    has_command javac || need_packages default-jdk-headless
}

strict_cc() {
    cc -std=c11 -pedantic -Wall -Wextra -Werror "$@"
}

strict_javac() {
    javac -encoding UTF-8 -Xlint:all,-options -Werror "$@"
}

# build_for_desktop_java FOLDER dev|release
# Leaves glesium.jar, without the classes that touch android.*, and libglesium.so in FOLDER.
build_for_desktop_java() {
    local folder=$1 profile=$2
    need_mesa
    need_rust
    need_jdk
    cargo build --quiet --locked --lib --profile "$profile" --no-default-features --features jni
    cp "${CARGO_TARGET_DIR:-target}/${profile/dev/debug}/libglesium.so" "$folder/"
    strict_javac --release 8 -Xdoclint:all/protected,-missing -d "$folder/library" "$LIBRARY_SOURCES"/org/glesium/*.java
    jar --create --file "$folder/glesium.jar" -C "$folder/library" .
}
