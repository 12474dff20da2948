//! Finding and running the programs that build generated code.

use crate::cache;
use std::ffi::{OsStr, OsString};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Mutex;
use std::{env, fs, io};

#[derive(Clone)]
pub struct Tool {
    pub path: PathBuf,
    /// The file's place, size and age.
    stamp: String,
    pub version: String,
}

/// The program that the user names in `variable`, or else the usual one.
pub fn chosen(variable: &str, usual: &str) -> OsString {
    env::var_os(variable).filter(|name| !name.is_empty()).unwrap_or(usual.into())
}

fn locate(name: &OsStr) -> Option<PathBuf> {
    let is_program = |path: &PathBuf| {
        fs::metadata(path).is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0)
    };
    let found = match Path::new(name).components().count() {
        1 => {
            env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(is_program)
        }
        _ => Some(name.into()).filter(is_program),
    };
    std::path::absolute(found?).ok()
}

pub fn run(command: &mut Command) -> io::Result<Output> {
    command.stdin(Stdio::null()).output()
}

/// The start of what a command that failed has said.
pub fn excerpt(answer: &Output) -> String {
    format!("{:.2000} [{}]", String::from_utf8_lossy(&answer.stderr).trim(), answer.status)
}

impl Tool {
    /// The error is a clause, such as "`cc` was not found".
    pub fn find(name: &OsStr) -> Result<Self, String> {
        static KNOWN: Mutex<Vec<Tool>> = Mutex::new(Vec::new());
        let missing = |why: &str| format!("`{}` {why}", name.display());
        let path = locate(name).ok_or_else(|| missing("was not found"))?;
        let stamp =
            cache::stamp(&path).map_err(|why| missing(&format!("cannot be read ({why})")))?;

        let mut known = KNOWN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        if let Some(tool) = known.iter().find(|tool| tool.stamp == stamp) {
            return Ok(tool.clone());
        }
        // The file may be a wrapper that stays the same while the program behind it changes.
        let answer = run(Command::new(&path).arg("--version"))
            .map_err(|why| missing(&format!("does not run ({why})")))?;
        if !answer.status.success() {
            return Err(missing(&format!("does not work ({})", excerpt(&answer))));
        }
        let tool = Self { path, stamp, version: String::from_utf8_lossy(&answer.stdout).into() };
        known.push(tool.clone());
        Ok(tool)
    }

    /// What tells it from any other.
    pub fn identity(&self) -> [&str; 2] {
        [&self.stamp, &self.version]
    }

    pub fn is_gcc(&self) -> bool {
        self.version.contains("Free Software Foundation")
    }
}
