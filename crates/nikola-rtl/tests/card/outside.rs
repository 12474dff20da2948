//! Verilator's lint, Yosys and Icarus accept shells of every shape.

use crate::rig::{ODD, Top, USUAL, files};
use nikola_rtl::card::shell::Counts;
use nikola_rtl::card::{Card, Map};
use nikola_rtl::design::TOP;
use std::fs;
use std::process::Command;
use tempfile::TempDir;

const SMALLEST: Map = Map::new(Card::new().with_channels(1).with_channel_bytes(4096), 0);
const LARGEST: Map = Map::new(
    Card::new().with_channels(8).with_granule_lines(1 << 20).with_channel_bytes(64 << 30),
    (1 << 30) - 1,
);

/// Runs a tool on a shell's files, and requires it to have no complaint.
fn assert_accepts(map: Map, counts: [usize; 4], tool: &str, flags: &[&str]) {
    let [readers, writers, card_ports, streamers] = counts;
    let top = Top::new(&map, Counts { readers, writers, card_ports, streamers });
    let (folder, mut command) = (TempDir::new().unwrap(), Command::new(tool));
    command.current_dir(&folder).args(flags);
    for (name, text) in files(&top.netlist) {
        fs::write(folder.path().join(format!("{name}.v")), text).unwrap();
        command.arg(format!("{name}.v"));
    }
    let answer = command.output().unwrap_or_else(|why| panic!("cannot run {tool} ({why})"));
    let said = String::from_utf8_lossy(&[answer.stdout, answer.stderr].concat()).into_owned();
    assert!(answer.status.success() && said.is_empty(), "{map:?} with {counts:?}:\n{said}");
}

#[test]
#[ignore = "needs Verilator and Icarus"]
fn shells_pass_lint_and_compile_in_icarus() {
    for (map, counts) in [
        (USUAL, [2, 1, 1, 1]),
        (ODD, [1, 2, 1, 1]),
        (SMALLEST, [0; 4]),
        (SMALLEST, [1; 4]),
        (LARGEST, [1, 1, 0, 0]),
    ] {
        assert_accepts(map, counts, "verilator", &["--lint-only", "-Wall", "--top-module", TOP]);
        assert_accepts(map, counts, "iverilog", &["-s", TOP]);
    }
}

#[test]
#[ignore = "needs Yosys"]
fn a_shell_has_no_latch_or_loop() {
    let script = format!(
        "hierarchy -check -top {TOP}; proc; flatten; select -assert-none t:$*latch*; check -assert"
    );
    assert_accepts(ODD, [1; 4], "yosys", &["-q", "-f", "verilog -defer", "-p", &script]);
}
