//! A user's crate, in a folder whose path has spaces.

use crate::sources::{checkout, kept};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Output};
use tempfile::TempDir;

pub struct Project {
    name: String,
    folder: TempDir,
}

fn output(command: &mut Command) -> Output {
    // A git hook that runs the tests sets these, to point at the real repository.
    for name in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"] {
        command.env_remove(name);
    }
    command.output().unwrap_or_else(|why| panic!("cannot run {command:?}: {why}"))
}

/// What `command` printed.
#[track_caller]
pub fn succeeded(command: &mut Command) -> String {
    let output = output(command);
    assert!(output.status.success(), "{command:?}:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// What `command` complained of.
#[track_caller]
pub fn failed(command: &mut Command) -> String {
    let output = output(command);
    assert!(!output.status.success(), "{command:?} succeeded");
    String::from_utf8(output.stderr).unwrap()
}

/// All projects share it, so that nikola's dependencies are built once.
fn target_folder() -> PathBuf {
    kept().join("target folder")
}

impl Project {
    pub fn new(name: &str, dependencies: &str) -> Self {
        let project =
            Self { name: name.into(), folder: TempDir::with_prefix("a user's crate ").unwrap() };
        let package = format!("[package]\nname = '{name}'\nversion = '0.0.0'\nedition = '2021'\n");
        let profile = "[profile.dev]\ndebug = false\nincremental = false\n";
        project.write("Cargo.toml", &format!("{package}[workspace]\n{profile}{dependencies}"));
        // This holds nikola's dependencies to the versions that the other tests use.
        fs::copy(checkout().join("Cargo.lock"), project.path("Cargo.lock")).unwrap();
        let log = project.path("compiles");
        project.write(
            "cc",
            &format!("#!/bin/sh\n[ \"$1\" = --version ] || echo >>{log:?}\nexec cc \"$@\"\n")
                .replace("\\'", "'"),
        );
        fs::set_permissions(project.path("cc"), PermissionsExt::from_mode(0o700)).unwrap();
        fs::create_dir(project.path("temporary files")).unwrap();
        project
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    pub fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    /// Its C compiler adds a byte to the file `compiles` each time that it compiles.
    pub fn cargo(&self, verb: &str) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args([verb, "--message-format=short"]).current_dir(&self.folder);
        cargo.env("CARGO_TARGET_DIR", target_folder()).env("TMPDIR", self.path("temporary files"));
        // With this, one crate can be linked with LTO, and nothing need be built again.
        cargo.env("RUSTFLAGS", "-Cembed-bitcode=yes").env_remove("CARGO_ENCODED_RUSTFLAGS");
        cargo.env("NIKOLA_CACHE_DIR", self.path("cache")).env("NIKOLA_CC", self.path("cc"));
        cargo
    }

    /// Runs its binary where there is a GPU's driver, but no compiler of any kind, and no cache.
    pub fn run_with_no_tools(&self) -> String {
        let mut binary = Command::new(target_folder().join("debug").join(&self.name));
        let missing = self.path("missing");
        binary.env("PATH", "").env("NIKOLA_NVRTC", &missing).env("NIKOLA_CC", &missing);
        succeeded(binary.env("NIKOLA_CACHE_DIR", self.path("empty cache")))
    }
}
