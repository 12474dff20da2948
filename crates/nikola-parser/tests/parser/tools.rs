//! Other people's tools, on a design that has been written to a folder. A missing one is a failure.

use nikola_parser::Parser;
use std::fs;
use std::process::Command;
use tempfile::TempDir;

pub const NAME: &str = "under_test";

pub struct Folder {
    folder: TempDir,
    pub layout: serde_json::Value,
}

impl Folder {
    pub fn new(parser: &Parser) -> Self {
        let folder = TempDir::new().unwrap();
        parser.write_design(&folder, NAME).unwrap();
        let layout = fs::read(folder.path().join(format!("{NAME}.json"))).unwrap();
        Self { folder, layout: serde_json::from_slice(&layout).unwrap() }
    }

    pub fn write(&self, file: &str, text: &str) {
        fs::write(self.folder.path().join(file), text).unwrap();
    }

    pub fn verilog(&self) -> Vec<&str> {
        self.layout["files"].as_array().unwrap().iter().map(|file| file.as_str().unwrap()).collect()
    }

    /// What the command printed. It must succeed.
    #[track_caller]
    pub fn run(&self, program: &str, arguments: &[&str]) -> String {
        let output = Command::new(program).args(arguments).current_dir(&self.folder).output();
        let output = output.unwrap_or_else(|why| panic!("cannot run {program}: {why}"));
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(output.status.success(), "{program} failed:\n{said}");
        said
    }

    /// Verilator's lint has no warning, Icarus reads it as plain Verilog, and Yosys finds no latch,
    /// loop or wire with two drivers or none.
    #[track_caller]
    pub fn assert_clean(&self) {
        let flags = vec!["--lint-only", "-Wall", "--top-module", NAME];
        self.run("verilator", &[flags, self.verilog()].concat());
        self.run("iverilog", &[vec!["-g2005", "-t", "null"], self.verilog()].concat());
        let script = format!(
            "read_verilog -defer {}; hierarchy -check -top {NAME}; proc; flatten; \
             select -assert-none t:$*latch*; check -assert",
            self.verilog().join(" ")
        );
        self.run("yosys", &["-q", "-p", &script]);
    }
}
