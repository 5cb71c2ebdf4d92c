# shellcheck shell=bash
# Source this from the project's root.
# shellcheck source=scripts/lib/packages.sh
source scripts/lib/packages.sh

# Installs Node.js, and the packages that package-lock.json pins.
need_node_modules() {
    has_command npm || need_packages nodejs npm || return 1
    local folder=benches/peers
    if [ ! "$folder/node_modules/.package-lock.json" -nt "$folder/package-lock.json" ]; then
        say "Installing with npm, into $folder/node_modules: the peers and TypeScript"
        (cd "$folder" && npm ci --omit=optional >&2)
    fi
}
