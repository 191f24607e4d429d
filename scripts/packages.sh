# Sourced by the other scripts. Names the Debian and Ubuntu packages that they need, and installs those that are missing.
# shellcheck shell=bash disable=SC2034

# To build the player: a linker, C++ for the shader compiler, and the sound and gamepad headers.
BUILD_PACKAGES=(gcc g++ libc6-dev pkg-config libasound2-dev libudev-dev)
# To run it: the keyboard and window libraries that it loads, and Vulkan with Mesa's drivers.
PLAY_PACKAGES=(libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1 libvulkan1 mesa-vulkan-drivers)
# To test it: a display, real key events, and what rebuilds the built-in game.
TEST_PACKAGES=(xvfb xdotool cc65 python3 make git)

# Usage: install_packages NAME...
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. If the build fails, install your system's equivalents of: $*" >&2
        return
    fi
    local missing=() package as_root=()
    for package in "$@"; do
        [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -cx installed)" -gt 0 ] ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing system packages: ${missing[*]}" >&2
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -q
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends "${missing[@]}"
}
