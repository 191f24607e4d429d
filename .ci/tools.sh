# Sourced by the gates. Gets the tools that Rust does not come with.
# shellcheck shell=bash

TOOLS=${XDG_CACHE_HOME:-$HOME/.cache}/supercycle-tools

# Usage: from_conda_forge PACKAGE=VERSION. Prints the folder that it is in, or fails if it cannot be had.
from_conda_forge() {
    local prefix=$TOOLS/${1/=/-}
    if [ ! -f "$prefix/complete" ]; then
        command -v micromamba >/dev/null && rm -rf "$prefix" &&
            micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$1" >&2 &&
            touch "$prefix/complete" || return 1
    fi
    echo "$prefix"
}

# Puts the llvm-profdata and llvm-cov that can read rustc's profiles on the PATH.
use_llvm_tools() {
    local folder prefix
    folder=$(rustc --print sysroot)/lib/rustlib/$(rustc --print host-tuple)/bin
    if [ ! -x "$folder/llvm-cov" ]; then
        if prefix=$(from_conda_forge "llvm-tools=$(rustc -vV | sed -n 's/^LLVM version: //p')"); then
            folder=$prefix/bin
        else
            rustup component add llvm-tools
        fi
    fi
    PATH=$folder:$PATH
}
