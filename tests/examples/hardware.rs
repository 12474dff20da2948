//! The examples that run Verilog.

use crate::run;
use tempfile::TempDir;

#[test]
#[ignore = "needs Verilator"]
fn fir_fpga_writes_its_design_and_agrees_with_plain_rust() {
    let folder = TempDir::new().unwrap();
    let report = run("fir_fpga", &folder, &["out", "--samples", "300", "--lanes", "2"]).unwrap();
    assert!(report.contains("300 samples in Verilator are those of plain Rust"), "{report}");
    for file in ["out/fir.v", "out/fir.json", "out/testbench/fir_tb.v"] {
        assert!(folder.path().join(file).is_file(), "{file}");
    }
    assert!(run("fir_fpga", &folder, &["--lanes", "3"]).unwrap_err().contains("lanes"));
}

#[test]
#[ignore = "needs Verilator, and a GPU or scripts/with-emulated-gpu"]
fn everywhere_has_one_result_on_all_four_targets() {
    let report = run("everywhere", &TempDir::new().unwrap(), &["--options", "200"]).unwrap();
    let results: Vec<_> =
        report.lines().filter_map(|line| Some(line.split_once("first price")?.1)).collect();
    assert_eq!(results, [results[0]; 4], "{report}");
}
