//! The examples that run Verilog.

use crate::{figure_after, run};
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

#[test]
#[ignore = "needs Verilator"]
fn matvec_card_keeps_the_channels_busy_for_the_predicted_time() {
    let folder = TempDir::new().unwrap();
    let report = run("matvec_card", &folder, &["out"]).unwrap();
    assert!(report.contains("1024 results in Verilator have the interpreter's bits"), "{report}");
    assert!((85.0..=100.0).contains(&figure_after("model's bandwidth:", &report)), "{report}");
    let ratio =
        figure_after("counted clocks:", &report) / figure_after("predicted clocks:", &report);
    assert!((0.9..=1.1).contains(&ratio), "{report}");
    for file in ["out/matvec.v", "out/matvec.h", "out/layout.json", "out/matvec.channel3.bin"] {
        assert!(folder.path().join(file).is_file(), "{file}");
    }
    assert!(run("matvec_card", &folder, &["--lanes", "3"]).unwrap_err().contains("lanes"));
}

#[test]
#[ignore = "needs Verilator"]
fn decode_step_leaves_its_cache_on_the_card() {
    let report = run("decode_step", &TempDir::new().unwrap(), &["--steps", "4"]).unwrap();
    assert!(report.contains("4 steps in Verilator have the interpreter's bits"), "{report}");
    let (explanation, table) = report.split_once("lines read\n").unwrap();
    // `explain()` takes `p` to be 16. Rows 0..=16 are 17 granules, so one channel has five.
    assert!(explanation.contains("reads channel 0: 1280 bytes"), "{report}");
    let row = |line: &str| -> Vec<u64> {
        line.split([' ', ',', '[', ']']).filter_map(|word| word.parse().ok()).collect()
    };
    let steps: Vec<_> = table.lines().take(4).map(row).collect();
    let lines_read = |step: &[u64]| step[4..].iter().sum::<u64>();
    for pair in steps.windows(2) {
        assert_eq!(pair[1][3], 0, "the host copies nothing after the first step:\n{report}");
        assert!(pair[1][1].abs_diff(pair[1][2]) < pair[1][2] / 10, "{report}");
        // A row of keys and one of values are 8 lines, and the whole cache is 2,048.
        assert!((8..30).contains(&(lines_read(&pair[1]) - lines_read(&pair[0]))), "{report}");
    }
}
