# shellcheck shell=bash disable=SC2034
# How libglesium.so is built for Android, both for a release and by scripts/bindings/link.

# shellcheck source=scripts/bindings/small.sh
source scripts/bindings/small.sh

MIN_SDK=21
PAGE_SIZE=16384
# `capi` brings every other feature that a library can use.
EVERY_FEATURE=capi
# Android's name for each ABI, Rust's, and clang's.
ABIS=(
    "armeabi-v7a armv7-linux-androideabi armv7a-linux-androideabi"
    "x86_64 x86_64-linux-android x86_64-linux-android"
    "arm64-v8a aarch64-linux-android aarch64-linux-android"
)
# The build ID is how a crash report finds the copy that has symbols.
LINK_FLAGS=-Wl,-z,max-page-size=$PAGE_SIZE,-soname,libglesium.so,--no-undefined,--build-id=sha1

# The library of the JUnit tests' GL host.
HOST_SOURCES=(tests/embed/c/host.c android/glesium/src/testHost/c/host_natives.c)

# has_large_pages NDK_TOOLS LIBRARY
has_large_pages() {
    local alignments
    alignments=$("$1/llvm-readelf" --program-headers --wide "$2" | awk '$1 == "LOAD" { print $NF }' | sort -u)
    [[ $alignments == "$(printf '0x%x' "$PAGE_SIZE")" ]]
}

# build_android_library NDK_TOOLS ROW_OF_ABIS FEATURES STRIPPED SYMBOLS [RUSTC_ARGUMENT...]
# Leaves ABI/libglesium.so in the folder STRIPPED, and the same with its symbol table in SYMBOLS.
build_android_library() {
    local tools=$1 features=$3 stripped=$4 symbols=$5 abi target clang built
    read -r abi target clang <<<"$2"
    say "Building libglesium.so for $abi."
    cargo rustc --quiet --locked --lib --profile small --target "$target" --crate-type cdylib \
        --no-default-features --features "jni,$features" -- "${SMALL_FLAGS[@]}" -C strip=debuginfo \
        -C "linker=$tools/$clang$MIN_SDK-clang" -C "link-arg=$LINK_FLAGS" "${@:6}"

    built=${CARGO_TARGET_DIR:-target}/$target/small/libglesium.so
    if ! has_large_pages "$tools" "$built"; then
        say "error: $built is not aligned to $PAGE_SIZE bytes, so it would not load on a phone with 16 KB pages."
        return 1
    fi
    mkdir -p "$stripped/$abi" "$symbols/$abi"
    cp "$built" "$symbols/$abi/"
    "$tools/llvm-strip" --strip-all -o "$stripped/$abi/libglesium.so" "$built"
}
