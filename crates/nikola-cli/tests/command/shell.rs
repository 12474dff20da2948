//! A folder with a copy of the test files, to run commands in.

use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

pub const MISMATCH: i32 = 1;
pub const USAGE: i32 = 2;
pub const BAD_INPUT: i32 = 3;
pub const PROGRAM_FAILED: i32 = 4;
pub const UNAVAILABLE: i32 = 5;

pub struct Shell {
    folder: TempDir,
    variables: Vec<(&'static str, PathBuf)>,
}

pub fn is_soak() -> bool {
    std::env::var_os("NIKOLA_SOAK").is_some_and(|value| value != "0")
}

#[track_caller]
pub fn has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

/// The exit code, standard output and standard error.
pub fn outcome(command: &mut Command) -> (Option<i32>, String, String) {
    let output = command.output().unwrap_or_else(|why| panic!("cannot run {command:?}: {why}"));
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    (output.status.code(), text(&output.stdout), text(&output.stderr))
}

impl Shell {
    pub fn new() -> Self {
        let folder = TempDir::with_prefix("a user's folder ").unwrap();
        let files = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/command/files");
        for file in fs::read_dir(files).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
        }
        // The user's own cache is not filled.
        let ours = || Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache");
        let cache = std::env::var_os("NIKOLA_CACHE_DIR").map_or_else(ours, PathBuf::from);
        Self { folder, variables: vec![("NIKOLA_CACHE_DIR", cache)] }
    }

    /// Sets a variable to a path in the folder.
    pub fn with(mut self, variable: &'static str, file: &str) -> Self {
        self.variables.push((variable, self.path(file)));
        self
    }

    /// One where neither `cuda` nor `fpga` can run.
    pub fn without_devices() -> Self {
        Self::new().with("NIKOLA_NVRTC", "missing").with("NIKOLA_VERILATOR", "missing")
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    pub fn read(&self, file: &str) -> Vec<u8> {
        fs::read(self.path(file)).unwrap_or_else(|why| panic!("{file}: {why}"))
    }

    pub fn text(&self, file: &str) -> String {
        String::from_utf8(self.read(file)).unwrap()
    }

    pub fn write(&self, file: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(file), contents).unwrap();
    }

    pub fn list(&self, folder: &str) -> Vec<String> {
        let files = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).envs(self.variables.iter().cloned());
        command
    }

    pub fn nikola(&self, words: &str) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_nikola"));
        command.args(words.split_whitespace());
        command
    }

    /// What a script printed. In it, `nikola` is the command.
    #[track_caller]
    pub fn script(&self, script: &str) -> String {
        let mut bash = self.command("bash");
        bash.env("NIKOLA", env!("CARGO_BIN_EXE_nikola")).args(["-eo", "pipefail", "-c"]);
        let (code, out, errors) =
            outcome(bash.arg(format!("nikola() {{ \"$NIKOLA\" \"$@\"; }}\n{script}")));
        assert_eq!(code, Some(0), "{script}\n{out}{errors}");
        out
    }

    #[track_caller]
    pub fn ok(&self, words: &str) -> String {
        let (code, out, errors) = outcome(&mut self.nikola(words));
        assert_eq!(code, Some(0), "nikola {words}\n{out}{errors}");
        out
    }

    /// It must end with `code`, and say `part`. This gives all that it printed.
    #[track_caller]
    pub fn fails(&self, code: i32, words: &str, part: &str) -> String {
        let (found, out, errors) = outcome(&mut self.nikola(words));
        assert_eq!(found, Some(code), "nikola {words}\n{out}{errors}");
        has(&errors, part);
        out + &errors
    }

    #[track_caller]
    pub fn json(&self, code: i32, words: &str) -> Value {
        let (found, out, errors) = outcome(self.nikola(words).arg("--json"));
        assert_eq!((found, &*errors), (Some(code), ""), "nikola {words}\n{out}");
        out.parse().unwrap_or_else(|why| panic!("{why} in:\n{out}"))
    }
}
