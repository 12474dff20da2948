//! What is written to a folder.

use crate::devices::bench;
use crate::planted::divider;
use crate::tools::{Folder, NAME, assert_passes};
use nikola::ErrorKind;
use nikola::prelude::*;
use serde_json::json;
use std::fs;
use tempfile::TempDir;

const AWKWARD: &str = "a \"b\" \\ */\nendmodule `define \u{7} é\r// verilator lint_off";

fn checked<B: Target>(xs: Matrix<B, f32>, gain: Exp<B, f32>) -> Matrix<B, f32> {
    nikola::assert(gain.gt(0.0), AWKWARD);
    xs * gain
}
const LINE_OF_THE_ASSERTION: u32 = line!() - 3;

#[test]
fn the_description_has_the_ports_the_faults_and_the_files() -> nikola::Result<()> {
    let design = Fpga::new()?.with_lanes(4).compile(checked)?;
    let folder = Folder::with_design(&design);
    let description = folder.description();
    let list = |key: &str| description[key].as_array().unwrap();
    assert_eq!(
        ["version", "top", "lanes"].map(|key| description[key].clone()),
        [json!(1), json!(NAME), json!(4)]
    );
    assert!(description["latency"]["clocks"].as_u64().unwrap() > 0);
    assert_eq!(list("arguments")[0], json!({"name": "arg0", "type": "f32", "rank": 2}));
    assert!(
        list("ports")
            .contains(&json!({"name": "result0_tkeep", "direction": "output", "bits": 16}))
    );
    let fault = list("faults").iter().find(|fault| fault["cause"] == "assert").unwrap();
    assert_eq!((&fault["message"], &fault["file"]), (&json!(AWKWARD), &json!(file!())));
    assert_eq!(fault["line"], LINE_OF_THE_ASSERTION);

    let files = list("files").iter().map(|file| file.as_str().unwrap());
    let verilog: Vec<_> = files.map(|file| folder.read(file)).collect();
    assert_eq!(verilog.join("\n").replacen(NAME, "nikola_core", 1), design.source());
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), verilog.len() + 1);
    Ok(())
}

#[test]
#[ignore = "needs Verilator and Icarus"]
fn a_user_s_text_stays_text() -> nikola::Result<()> {
    let design = Fpga::new()?.compile(checked)?;
    let folder = Folder::with(|path, name| {
        design.write_testbench(path, name, (&[1.5, -2.0][..], [2, 1]), 2.0)
    });
    assert_passes(folder.lint().and(folder.run_testbench()));
    Ok(())
}

#[test]
fn mistakes_are_errors_at_the_user_s_line_and_write_nothing() {
    let (core, folder) = (divider(&bench(None), None), TempDir::new().unwrap());
    for name in ["", "2x", "a b", "../up", "é", "module", "logic", "nk_fifo", "NK_fifo", "aclk"] {
        let error = core.write_design(&folder, name).unwrap_err();
        assert_eq!((error.kind(), error.line()), (ErrorKind::Program, Some(line!() - 1)), "{name}");
    }
    let error = core.write_testbench(&folder, "divider", &[1], 0, 0).unwrap_err();
    assert_eq!(
        (error.kind(), error.file()),
        (ErrorKind::DivisionByZero, Some("tests/fpga/planted.rs"))
    );
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);

    core.write_design(folder.path().join("new/folder"), "divider").unwrap();
    let error =
        core.write_design(folder.path().join("new/folder/divider.v"), "divider").unwrap_err();
    assert!(error.kind() == ErrorKind::Io && error.message().contains("cannot write"), "{error}");
}
