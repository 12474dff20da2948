//! The suite in Verilator. It takes minutes, so `scripts/test` runs it only with `--soak`.

use nikola::prelude::*;
use nikola_rtl::{Bench, RtlBackend};
use std::panic::catch_unwind;

/// Two lanes, stalls on every port, and room on the chip for the suite's arrays.
fn device() -> Device<Fpga> {
    let bench = Bench { stall_seed: Some(1), max_idle_clocks: Some(3_000_000), ..Bench::default() };
    let device = Device::<Fpga>::new(RtlBackend { bench });
    device.with_lanes(2).with_max_length(1 << 17).with_max_width(1 << 14)
}

/// Runs the test in the module `path`, as `not_streamed.txt` says.
pub fn run(path: &str, test: fn(&Device<Fpga>)) {
    let mut lines =
        include_str!("not_streamed.txt").lines().filter_map(|line| line.split_once(' '));
    match lines.find(|&(_, name)| path.strip_prefix("suite::") == Some(name)) {
        None => test(&device()),
        Some(("left_out", _)) => println!("left out: see not_streamed.txt"),
        Some(_) => {
            let panic =
                catch_unwind(|| test(&device())).expect_err("it streams, and is listed as refused");
            let message = panic.downcast_ref::<String>().unwrap();
            assert!(message.contains("`Fpga` cannot stream"), "{message}");
        }
    }
}
