# The Debian and Ubuntu packages that gpusim needs, and how to get them. For scripts to source.

BUILD_PACKAGES=(
    gcc g++ libc6-dev make cmake pkg-config python3
    libjansson-dev libzstd-dev liblz4-dev libxxhash-dev libelf-dev libdw-dev libiberty-dev libcmocka-dev graphviz
)

# Each release has its own versions of libclang, and its default is often too old to parse CUDA's headers.
LIBCLANG_CANDIDATES=(libclang-{21,20,19,18,17,16,15}-dev libclang-dev)

is_installed() {
    local name
    if [[ $1 == libclang ]]; then
        for name in "${LIBCLANG_CANDIDATES[@]}"; do
            is_installed "$name" && return
        done
        return 1
    fi
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
}

newest_libclang() {
    local name
    for name in "${LIBCLANG_CANDIDATES[@]}"; do
        [[ $(LC_ALL=C apt-cache policy "$name") == *Candidate:\ [0-9]* ]] && break
    done
    echo "$name"
}

# Takes package names, and "libclang" for the newest one of this release.
install_missing() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu, so nothing is installed. gpusim needs the likes of: $*" >&2
        return
    fi
    local name missing=() as_root=()
    for name in "$@"; do
        is_installed "$name" || missing+=("$name")
    done
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "Packages are missing, and there is no sudo. Run this script once as root to get: ${missing[*]}" >&2
            return 2
        fi
        as_root=(sudo)
    fi
    echo "Installing missing packages with apt-get: ${missing[*]}"
    "${as_root[@]}" apt-get update -qq || echo "apt-get update failed; trying with the package lists at hand" >&2
    for name in "${!missing[@]}"; do
        [[ ${missing[name]} != libclang ]] || missing[name]=$(newest_libclang)
    done
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}
