//! Exported C, built as a C team would build it. Any warning fails the build.

use super::caller::{self, Call, Signature};
use super::data::Data;
use nikola::Result;
use nikola_core::export::{Entry, Files, Settings, c};
use nikola_core::ir::Function;
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// A C compiler with its flags, and the emulator that runs what it builds.
#[derive(Clone, Copy, Debug)]
pub struct Cc {
    pub command: &'static str,
    pub emulator: Option<&'static str>,
}

impl Cc {
    pub const PLAIN: Self = Self::native("cc -O2 -std=c11");
    /// Here gcc would fuse multiplies into adds, if it were let.
    pub const GCC: Self = Self::native("gcc -O3 -march=native -fopenmp");
    pub const CLANG: Self = Self::native("clang -O2 -march=native");
    pub const SANITIZED: Self = Self::native(
        "gcc -O1 -fopenmp -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all",
    );
    pub const AARCH64: Self =
        Self { command: "aarch64-linux-gnu-gcc -O2 -static", emulator: Some("qemu-aarch64") };
    pub const RISCV64: Self =
        Self { command: "riscv64-linux-gnu-gcc -O2 -static", emulator: Some("qemu-riscv64") };

    pub const fn native(command: &'static str) -> Self {
        Self { command, emulator: None }
    }

    pub fn start(self, folder: &Path) -> Command {
        let mut words = self.command.split(' ');
        let mut command = Command::new(words.next().unwrap());
        command.args(words).args(["-Wall", "-Wextra", "-Werror", "-pipe"]).current_dir(folder);
        command
    }

    /// The command that runs `program`.
    pub fn runner(self, program: &Path) -> Command {
        let mut command = Command::new(self.emulator.map_or(program, Path::new));
        command.args(self.emulator.map(|_| program));
        // Threads that spin would starve the other tests.
        command.env("OMP_WAIT_POLICY", "passive");
        command.env("ASAN_OPTIONS", "detect_leaks=1:allocator_may_return_null=1");
        command
    }
}

/// What `command` prints. It must succeed.
#[track_caller]
pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|why| panic!("cannot run {command:?}: {why}"));
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{} from {command:?}:\n{said:.4000}", output.status);
    String::from_utf8_lossy(&output.stdout).into()
}

/// The files of a function that has no Rust types.
pub fn export(name: &str, function: &Function, vector_bytes: Option<usize>) -> Result<Files> {
    let settings = Settings { name: name.into(), ..Settings::default() };
    c::files(function, &Entry::new(function, &[], &settings)?, vector_bytes)
}

/// A folder of exported programs, each compiled by itself.
pub struct Project {
    pub cc: Cc,
    folder: TempDir,
    signatures: Vec<Signature>,
}

impl Project {
    /// `write` puts the programs' files into the folder.
    pub fn new(cc: Cc, signatures: Vec<Signature>, write: impl FnOnce(&Path)) -> Self {
        let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        write(folder.path());
        signatures.par_iter().for_each(|program| {
            output_of(cc.start(folder.path()).args(["-c", &format!("{}.c", program.name)]));
        });
        Self { cc, folder, signatures }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Links all the programs to a `main`, whose language the extension of `file` tells.
    pub fn link(&self, cc: Cc, file: &str, source: &str) -> PathBuf {
        let program = self.folder().join(format!("{file}.out"));
        std::fs::write(self.folder().join(file), source).unwrap();
        let objects = self.signatures.iter().map(|program| format!("{}.o", program.name));
        output_of(
            cc.start(self.folder()).arg(file).args(objects).args(["-lm", "-o"]).arg(&program),
        );
        program
    }

    /// Links them to the `main` of `caller`, and gives what makes calls through that.
    pub fn caller(&self) -> impl Fn(&[Call]) -> Vec<Result<Vec<Data>>> {
        self.caller_by(self.cc, "main.c")
    }

    pub fn caller_by(&self, cc: Cc, file: &str) -> impl Fn(&[Call]) -> Vec<Result<Vec<Data>>> {
        let program = self.link(cc, file, &caller::main_source(&self.signatures));
        move |calls| caller::run(&mut cc.runner(&program), &self.signatures, calls)
    }
}
