# shellcheck shell=bash
# The system tools that the tests need. Each is found by trying it, and named by its Debian package.

# Usage: links COMPILER OPTIONS...
links() {
    printf '#include <stdio.h>\nint main(void) { return puts("") < 0; }\n' |
        "$@" -x c - -o "${scratch:?}/probe" 2>/dev/null
}

# Whether apt has the package, or has yet to fetch the lists that would say.
may_be_offered() {
    have apt-cache || return 1
    compgen -G '/var/lib/apt/lists/*Packages*' >/dev/null || return 0
    [[ $(apt-cache show "$1" 2>/dev/null) == *Filename:* ]]
}

sanitizer_package() {
    local version
    version=$(clang -dumpversion 2>/dev/null) || version=
    if [[ $version ]] && may_be_offered "libclang-rt-${version%%.*}-dev"; then
        echo "libclang-rt-${version%%.*}-dev"
    elif may_be_offered libclang-rt-dev || [[ $version ]]; then
        echo libclang-rt-dev
    fi
    # Older distributions ship the runtime with clang itself.
}

# cocotb loads Python into the simulator, and Debian's python3 comes without that library.
has_libpython() {
    local python
    python=$(find_python) || return 1
    "$python" - <<'END'
import pathlib, sys, sysconfig
folder, name = pathlib.Path(sysconfig.get_config_var("LIBDIR")), f"libpython3.{sys.version_info.minor}*.so*"
sys.exit(not any(file.exists() for pattern in (name, f"*/{name}") for file in folder.glob(pattern)))
END
}

missing_packages() {
    links cc || echo gcc libc6-dev
    have g++ || echo g++
    have git || echo git
    have make || echo make
    find_python >/dev/null || echo python3 python3-venv
    has_libpython || echo libpython3-dev
    have verilator || echo verilator
    have iverilog || echo iverilog
    have yosys || echo yosys
    have valgrind || echo valgrind
    have dot || echo graphviz
    have clang || echo clang
    have mpirun || echo openmpi-bin
    links mpicc -lmpi || echo libopenmpi-dev
    # The `mpi` crate reads MPI's header with libclang, and the tests keep MPI on loopback.
    compgen -G '/usr/lib*/libclang*.so*' >/dev/null || compgen -G '/usr/lib/*/libclang*.so*' >/dev/null ||
        echo libclang-dev
    have unshare || echo util-linux
    PATH=$PATH:/usr/sbin:/sbin have ip || echo iproute2
    links clang -fsanitize=address,undefined || sanitizer_package
    if ! have gcc-11 && may_be_offered gcc-11; then echo gcc-11; fi
    if [[ $(uname -sm) == "Linux x86_64" ]]; then
        have aarch64-linux-gnu-gcc || echo gcc-aarch64-linux-gnu
        links aarch64-linux-gnu-gcc || echo libc6-dev-arm64-cross
        have riscv64-linux-gnu-gcc || echo gcc-riscv64-linux-gnu
        links riscv64-linux-gnu-gcc || echo libc6-dev-riscv64-cross
        { have qemu-aarch64 && have qemu-riscv64; } || echo qemu-user
    fi
}

# Installs what is missing, after saying so, or lists it and fails.
need_system_packages() {
    local missing apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
    missing=$(missing_packages | xargs)
    [[ $missing ]] || return 0
    local advice="install these Debian packages, or your system's equivalents, and run this again:"
    have apt-get || fail "$advice $missing"
    echo "The tests need these system packages, which apt-get will now install: $missing"
    if ((EUID != 0)); then
        have sudo || fail "$advice $missing"
        sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo true; } || fail "$advice $missing"
        apt=(sudo "${apt[@]}")
    fi
    # One dead source fails the update, though the others may have all that is needed.
    "${apt[@]}" update || true
    # Fresh lists can show that a package is not offered.
    local packages
    read -ra packages <<<"$(missing_packages | xargs)"
    ((${#packages[@]})) || return 0
    "${apt[@]}" install --yes --no-install-recommends "${packages[@]}" >/dev/null || true
    missing=$(missing_packages | xargs)
    [[ -z $missing ]] || fail "$advice $missing"
}

# One test needs a terminal, and a bare chroot can make none.
need_terminals() {
    (: <>/dev/ptmx) 2>/dev/null && return
    echo "The tests need terminals, so devpts will now be mounted on /dev/pts."
    mount -t devpts -o ptmxmode=666 devpts /dev/pts || fail "mount it as root, and run this again"
}

need_rust_components() {
    local missing=()
    cargo fmt --version &>/dev/null || missing+=(rustfmt)
    cargo clippy --version &>/dev/null || missing+=(clippy)
    ((${#missing[@]})) || return 0
    echo "Adding to the Rust toolchain: ${missing[*]}"
    rustup component add "${missing[@]}" || fail "install ${missing[*]}, and run this again"
}
