# shellcheck shell=bash
# What the rigs share: their folders, Debian packages unpacked outside the system, and the command under test.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/glesium
MESA_EGL_VENDOR=/usr/share/glvnd/egl_vendor.d/50_mesa.json
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
mkdir -p "$CACHE"

# shellcheck source=scripts/lib/packages.sh
source "$ROOT/scripts/lib/packages.sh"

# A rig decides these itself.
unset GLESIUM_ACCURACY GLESIUM_BACKEND GLESIUM_PROFILE
export GLESIUM_TUNING_CACHE=$SCRATCH/untuned.json

die() {
    say "error: $*"
    exit 1
}

# Sets GLESIUM to the command under test, building it unless the caller has set it.
need_glesium() {
    [[ -z ${GLESIUM:-} ]] || return 0
    need_rust
    (cd "$ROOT" && cargo build --quiet --locked --bin glesium)
    GLESIUM=${CARGO_TARGET_DIR:-$ROOT/target}/debug/glesium
}

# Prints the address of the Debian archive that this machine's apt is set up to use.
debian_archive() {
    local fields=(indextargets --format "\$(REPO_URI)" "Origin: Debian" "Label: Debian") archives
    archives=$(apt-get "${fields[@]}")
    if [[ -z $archives ]]; then
        apt_as_root update || true
        archives=$(apt-get "${fields[@]}")
    fi
    [[ -n $archives ]] || die "this rig takes its drivers from Debian, and apt has no Debian source"
    echo "${archives%%$'\n'*}"
}

# private_apt ARCHITECTURE ARGUMENT...
# apt-get on Debian 12 and its backports, with a state of its own in which nothing is installed.
private_apt() {
    local architecture=$1 state=$SCRATCH/apt-$1 archive suite
    shift
    local options=(
        -qq -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture"
        -o "Dir::State::Lists=$state/lists" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state/cache"
        -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=-
        -o Acquire::Languages=none -o Acquire::IndexTargets::deb::DEP-11::DefaultEnabled=false
        -o Debug::NoLocking=true -o "APT::Sandbox::User=$(id -un)"
    )
    if [[ ! -d $state ]]; then
        archive=$(debian_archive) || return 1
        mkdir -p "$state/lists/partial" "$state/cache/archives/partial"
        touch "$state/status"
        for suite in bookworm bookworm-backports; do
            echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $archive $suite main"
        done >"$state/sources.list"
        apt-get "${options[@]}" update >&2 || return 1
    fi
    apt-get "${options[@]}" "$@" >&2
}

# unpack_packages NAME ARCHITECTURE with-dependencies|alone APT_ARGUMENT...
# Unpacks packages into $CACHE/NAME, unless that is there already. Nothing is installed or run.
unpack_packages() {
    local name=$1 architecture=$2 mode=$3 debs=$SCRATCH/debs-$1 staging deb
    shift 3
    [[ ! -d $CACHE/$name ]] || return 0
    say "Unpacking into $CACHE/$name, for $architecture: $*"
    mkdir -p "$debs/partial"
    if [[ $mode == alone ]]; then
        (cd "$debs" && private_apt "$architecture" download "$@") || return 1
    else
        private_apt "$architecture" -o "Dir::Cache::Archives=$debs" \
            install --download-only --yes --no-install-recommends "$@" || return 1
    fi
    # Moved into place whole, so that an interrupted run leaves nothing that looks finished.
    staging=$(mktemp -d "$CACHE/$name.partial.XXXXXX")
    for deb in "$debs"/*.deb; do
        dpkg --extract "$deb" "$staging" || return 1
    done
    mv --no-target-directory "$staging" "$CACHE/$name" || rm -rf "$staging"
}

# unpack_mesa NAME ARCHITECTURE
unpack_mesa() {
    unpack_packages "$1" "$2" with-dependencies libegl-mesa0 libegl1 libgles2 libgl1-mesa-dri
}

# Runs a command on Mesa's llvmpipe, even where there is a GPU.
on_llvmpipe() {
    on_software_mesa GALLIUM_DRIVER=llvmpipe "$@"
}

# on_software_mesa [VARIABLE=VALUE...] COMMAND...
on_software_mesa() {
    env "__EGL_VENDOR_LIBRARY_FILENAMES=$MESA_EGL_VENDOR" LIBGL_ALWAYS_SOFTWARE=1 "$@"
}

# emulate aarch64|arm SYSROOT VARIABLE=VALUE... -- PROGRAM ARGUMENT...
# Runs a program under qemu on the Mesa in SYSROOT, with none of this machine's environment.
emulate() {
    local qemu guest=$2
    qemu=$(command -v "qemu-$1")
    shift 2
    local flags=(-E MESA_SHADER_CACHE_DISABLE=true -E "__EGL_VENDOR_LIBRARY_FILENAMES=$guest$MESA_EGL_VENDOR")
    while [[ $1 != -- ]]; do
        flags+=(-E "$1")
        shift
    done
    shift
    # A driver that crashes should leave no core file in the checkout.
    (ulimit -c 0 && env -i "$qemu" -L "$guest" "${flags[@]}" "$@")
}
