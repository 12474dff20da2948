//! A cache folder and a counting compiler of a test's own, and child processes that use them.

use crate::common::process::{assert_passed, role, this_test_again};
use nikola::prelude::*;
use nikola_core::cpu::{CpuBackend, Isa};
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

pub struct Sandbox(TempDir);

pub fn set_mode(path: impl AsRef<Path>, mode: u32) {
    fs::set_permissions(path, PermissionsExt::from_mode(mode)).unwrap();
}

pub fn listing(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// What a child does. Its role is the number to add, and then any settings.
fn compile_and_run(role: &str) {
    let addend: i32 = role.split(' ').next().unwrap().parse().unwrap();
    let mut device = Cpu::new().unwrap();
    for setting in role.split(' ').skip(1) {
        device = match setting {
            "fast" => device.with_math(Math::Fast),
            "portable" => Device::new(CpuBackend::new(Isa::Portable(64))),
            "threads" => device.with_threads(3),
            _ => panic!("there is no setting {setting:?}"),
        };
    }
    let program = device.compile(|xs: Vector<Cpu, i32>| xs + addend).unwrap();
    assert_eq!(program.call(&[5; 40]).unwrap(), [5 + addend; 40]);
}

/// Runs `test` in the parent, and [`compile_and_run`] in each child that it starts.
pub fn in_sandbox(test: impl FnOnce(&Sandbox)) {
    match role() {
        Some(role) => compile_and_run(&role),
        None => test(&Sandbox::new()),
    }
}

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        fs::create_dir(sandbox.path("tmp")).unwrap();
        fs::write(sandbox.path("builds"), "").unwrap();
        sandbox.set_compiler(r#"exec cc "$@""#);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn is_root(&self) -> bool {
        self.0.path().metadata().unwrap().uid() == 0
    }

    /// The compiler counts each build, and then runs `script`, with the sandbox as `$here`.
    pub fn set_compiler(&self, script: &str) {
        let head = r#"#!/bin/sh
            here=$(dirname "$0")
            if [ "$1" = --version ]; then cat "$here/version" 2>/dev/null; exec cc --version; fi
            echo >> "$here/builds""#;
        fs::write(self.path("compiler"), format!("{head}\n{script}\n")).unwrap();
        set_mode(self.path("compiler"), 0o755);
    }

    pub fn builds(&self) -> u64 {
        self.path("builds").metadata().unwrap().len()
    }

    pub fn folder(&self) -> PathBuf {
        self.path("cache/programs")
    }

    pub fn entries(&self) -> Vec<PathBuf> {
        let is_entry = |path: &PathBuf| path.file_name().unwrap().len() == 64 + ".code".len();
        listing(self.folder()).into_iter().filter(is_entry).collect()
    }

    pub fn child(&self, role: &str) -> Command {
        let mut command = this_test_again(role);
        command.env("NIKOLA_CACHE_DIR", self.path("cache")).env_remove("NIKOLA_CACHE_BYTES");
        command.env("NIKOLA_CC", self.path("compiler")).env("TMPDIR", self.path("tmp"));
        command
    }

    /// Runs a child, which checks its result, and says whether it had to call the compiler.
    #[track_caller]
    pub fn run(&self, child: &mut Command) -> Found {
        let before = self.builds();
        assert_passed(child.output().unwrap());
        if self.builds() == before { Found::Hit } else { Found::Miss }
    }

    #[track_caller]
    pub fn add(&self, role: &str) -> Found {
        self.run(&mut self.child(role))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Found {
    Hit,
    Miss,
}
