//! Other people's tools, for any design that has been written to a folder. Each gives the tool's
//! complaint as its error, and panics if the tool is missing.

use nikola::prelude::*;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};
use tempfile::TempDir;

pub const NAME: &str = "core_under_test";

pub type Verdict = Result<String, String>;

pub struct Folder(TempDir);

impl Folder {
    pub fn with_design<Sig>(design: &Compiled<Fpga, Sig>) -> Self {
        Self::with(|path, name| design.write_design(path, name))
    }

    /// For `|path, name| design.write_testbench(path, name, …)`.
    #[track_caller]
    pub fn with(write: impl FnOnce(&Path, &str) -> nikola::Result<()>) -> Self {
        let folder = TempDir::new().unwrap();
        write(folder.path(), NAME).unwrap();
        Self(folder)
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    /// A core's description, or a kernel's layout.
    pub fn description(&self) -> serde_json::Value {
        let is_kernel = self.path("layout.json").exists();
        let file = if is_kernel { "layout.json".into() } else { format!("{NAME}.json") };
        serde_json::from_str(&self.read(&file)).unwrap()
    }

    fn verilog(&self) -> Vec<String> {
        serde_json::from_value(self.description()["files"].take()).unwrap()
    }

    pub fn run(&self, command: &mut Command) -> Verdict {
        let answer = command.current_dir(&self.0).output().unwrap_or_else(|why| {
            panic!("cannot run {:?} ({why}); scripts/test installs it", command.get_program())
        });
        let said = String::from_utf8_lossy(&[answer.stdout, answer.stderr].concat()).into_owned();
        if answer.status.success() { Ok(said) } else { Err(said) }
    }

    /// Verilator's lint, with every warning on.
    pub fn lint(&self) -> Verdict {
        let flags = ["--lint-only", "-Wall", "--top-module", NAME];
        self.run(Command::new("verilator").args(flags).args(self.verilog()))
    }

    /// Yosys finds no latch, no loop without a register, and no wire with two drivers or none.
    pub fn check_structure(&self) -> Verdict {
        let script = format!(
            "read_verilog -defer {}; hierarchy -check -top {NAME}; proc; flatten; \
             select -assert-none t:$*latch*; check -assert",
            self.verilog().join(" ")
        );
        self.run(Command::new("yosys").args(["-q", "-p", &script]))
    }

    /// Runs the written testbench in Icarus, by the command that its heading gives.
    pub fn run_testbench(&self) -> Verdict {
        self.run(Command::new("iverilog").arg("-V"))?;
        let testbench = self.read(&format!("testbench/{NAME}_tb.v"));
        let command = testbench.lines().find_map(|line| line.strip_prefix("//   ")).unwrap();
        let quick = format!("iverilog -P{NAME}_tb.MAX_IDLE_CLOCKS=5000");
        let said =
            self.run(Command::new("sh").args(["-c", &command.replacen("iverilog", &quick, 1)]))?;
        if said.lines().any(|line| line == "PASS") { Ok(said) } else { Err(said) }
    }

    /// Has cocotbext-axi run `jobs` in Icarus, as `axi_stream.py` describes.
    pub fn drive_with_cocotb(&self, jobs: &[serde_json::Value]) -> Verdict {
        self.drive_with("tests/fpga/axi_stream.py", jobs)
    }

    /// The same with any script of the checkout's.
    pub fn drive_with(&self, script: &str, jobs: &[serde_json::Value]) -> Verdict {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let tools = root.join(env::var_os("NIKOLA_TOOLS").unwrap_or(".tools".into()));
        fs::write(self.path("jobs.json"), serde_json::to_string(jobs).unwrap()).unwrap();
        let mut python = Command::new(tools.join("rtl/bin/python"));
        self.run(python.env("PYTHONDONTWRITEBYTECODE", "1").arg(root.join(script)).arg(NAME))
    }
}

#[track_caller]
pub fn assert_passes(verdict: Verdict) {
    verdict.unwrap_or_else(|complaint| panic!("{complaint}"));
}

#[track_caller]
pub fn assert_fails(verdict: Verdict, words: &str) {
    match verdict {
        Ok(said) => panic!("it passed, and should have said {words:?}:\n{said}"),
        Err(complaint) => assert!(complaint.contains(words), "no {words:?} in:\n{complaint}"),
    }
}

/// Verilator's lint and Yosys both accept it.
#[track_caller]
pub fn assert_clean<Sig>(design: &Compiled<Fpga, Sig>) {
    let folder = Folder::with_design(design);
    assert_passes(folder.lint());
    assert_passes(folder.check_structure());
}
