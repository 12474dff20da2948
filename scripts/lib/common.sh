# shellcheck shell=bash
# What the scripts share: where things are, and pinned Python environments.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
tools=${NIKOLA_TOOLS:-$root/.tools}
[[ $tools == /* ]] || tools=$PWD/$tools

fail() {
    printf '%s: %s\n' "$0" "$*" >&2
    exit 1
}

have() {
    command -v "$1" >/dev/null
}

need_cargo() {
    have cargo || PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    have cargo || fail "cargo is not on the PATH; install Rust from https://rustup.rs"
}

# Prints the name of a Python that is new enough for the pins and can make environments.
find_python() {
    local python
    for python in python3 python3.11 python3.12 python3.13 python3.14; do
        if "$python" -c 'import ensurepip, sys, venv; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    return 1
}

# Usage: python_environment NAME REQUIREMENTS...
# Makes $tools/NAME hold those requirements, unless it already does.
python_environment() {
    local folder=$tools/$1 python file options=()
    shift
    # An environment names its own path, so one that has been moved is made again.
    local wanted
    wanted=$(echo "$folder" && cat "$@")
    if [[ -x $folder/bin/python && $(cat "$folder/installed" 2>/dev/null) == "$wanted" ]]; then
        return
    fi
    python=$(find_python) || fail "Python 3.11 or later is needed, with venv (Debian: python3-venv)"
    echo "Installing into $folder: ${*#"$root"/}" >&2
    for file; do options+=(--requirement "$file"); done
    "$python" -m venv --clear "$folder"
    "$folder/bin/python" -m pip install --quiet --disable-pip-version-check "${options[@]}"
    echo "$wanted" >"$folder/installed"
}
