# Shared by `run` and `test`: system libraries, and a virtual environment that follows pyproject.toml.
# Everything here prints to standard error, since `scripts/run track` writes its CSV to standard output.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=${GAZELINE_VENV:-$root/.venv}
case $OSTYPE in
msys* | cygwin*) bin=$venv/Scripts ;;
*) bin=$venv/bin ;;
esac

# Qt's window, and libusb for RealSense cameras.
window_packages=(
    libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 fonts-dejavu-core libxkbcommon-x11-0 libx11-xcb1
    libxcb-{cursor0,icccm4,util1,image0,keysyms1,randr0,render-util0,shape0,xkb1,sync1,xfixes0} libusb-1.0-0
)
# OpenGL without a graphics card.
renderer_packages=(libgl1-mesa-dri libegl-mesa0 libgles2)

# On Debian and Ubuntu, install those of the given packages that are missing.
need_packages() {
    command -v apt-get >/dev/null || return 0
    local installed package answer missing=() as_root=()
    # Ubuntu 24.04 and Debian 13 renamed some libraries, adding t64.
    installed=$(dpkg-query -W -f '${db:Status-Abbrev}${Package}\n' | sed -n 's/t64$//; s/^.i //p')
    for package in "$@"; do
        grep -qxF "$package" <<<"$installed" || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    if [ "$(id -u)" -ne 0 ]; then
        echo "These system packages are missing: ${missing[*]}"
        if ! { [ -t 0 ] && read -rp "Install them with sudo? [y/N] " answer && [[ $answer == [yY]* ]]; }; then
            echo "Going on without them. To install them: sudo apt-get install ${missing[*]}"
            return 0
        fi
        as_root=(sudo)
    fi
    "${as_root[@]}" apt-get update -qq </dev/null || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" </dev/null >/dev/null
} >&2

# onnxruntime and pyrealsense2 have no build for a newer Python than this one.
version=$(<"$root/.python-version")

is_right() {
    [[ $("$1" --version 2>/dev/null) == "Python $version."* ]]
}

make_venv() {
    local python
    if [[ $OSTYPE == darwin* ]] && (($(sw_vers -productVersion | cut -d. -f1) < 14)); then
        echo "Gazeline needs macOS 14 or newer: PyAV has no build for older ones."
        return 1
    fi
    for python in ${PYTHON:-python$version python3 python}; do
        is_right "$python" || continue
        "$python" -c 'import ensurepip' 2>/dev/null || need_packages "$(basename "$python")-venv"
        echo "Making an environment in $venv"
        "$python" -m venv "$venv"
        return
    done
    echo "Gazeline needs Python $version. Install it, or set PYTHON to where it is."
    return 1
} >&2

pip() {
    (cd "$root" && PYTHONWARNINGS=ignore "$bin/python" -m pip --quiet --disable-pip-version-check "$@" </dev/null)
} >&2

# once NAME COMMAND...: run the command, unless it has succeeded since pyproject.toml last changed.
once() {
    local stamp=$venv/$1.installed wanted
    wanted="$root $(cksum <"$root/pyproject.toml")"
    shift
    [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ] || return 0
    "$@"
    echo "$wanted" >"$stamp"
}

install_project() {
    if [ -x "$bin/python" ] && ! is_right "$bin/python"; then
        echo "$venv was made with another Python than $version. Remove it, and run this again." >&2
        exit 1
    fi
    "$bin/python" -m pip --version >/dev/null 2>&1 || make_venv || exit
    echo "Installing Gazeline$1 and what it needs. This is done once." >&2
    rm -f "$venv/cuda.installed" # pip will put the CPU build of onnxruntime back
    pip install 'pip>=25.1'      # for dependency groups
    pip install --editable ".$1" "${@:2}"
}

# Not every system has wheels for these extras, and the rest works without them.
install_app() {
    local extra
    install_project ""
    for extra in realsense lsl; do
        pip install --editable ".[$extra]" 2>/dev/null ||
            echo "Going on without the extra '$extra', which cannot be installed on this system." >&2
    done
}

# onnxruntime-gpu is built for CUDA 13, which needs driver 580 and a Turing card (compute capability 7.5).
has_usable_card() {
    nvidia-smi --query-gpu=driver_version,compute_cap --format=csv,noheader 2>/dev/null |
        awk -F, '$1 + 0 >= 580 && $2 + 0 >= 7.5 { found = 1 } END { exit !found }'
}

# The two builds of onnxruntime own the same files, so both have to go before one comes.
install_cuda() {
    echo "Found an NVIDIA card: installing onnxruntime-gpu." >&2
    pip uninstall --yes onnxruntime onnxruntime-gpu
    pip install --group cuda || {
        echo "That failed, so Gazeline will run on the CPU." >&2
        pip install onnxruntime
    }
}
