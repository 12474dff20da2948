//! The suite in Verilator. It takes minutes, so `scripts/test` runs it only with `--soak`.

use nikola::Card;
use nikola::prelude::*;
use nikola_rtl::{Bench, RtlBackend};
use std::panic::{UnwindSafe, catch_unwind};

/// Two lanes, stalls on every port, and room on the chip for the suite's arrays.
fn device() -> Device<Fpga> {
    let bench = Bench { stall_seed: Some(1), max_idle_clocks: Some(3_000_000), ..Bench::default() };
    let device = Device::<Fpga>::new(RtlBackend { bench });
    device.with_lanes(2).with_max_length(1 << 17).with_max_width(1 << 14)
}

pub fn run(path: &str, test: fn(&Device<Fpga>)) {
    run_as_listed(include_str!("not_streamed.txt"), path, || test(&device()));
}

pub fn run_on_a_card(path: &str, test: fn(&Device<Fpga>)) {
    let card = Card::new().with_channels(2).with_granule_lines(4);
    run_as_listed(include_str!("not_on_a_card.txt"), path, || test(&device().with_card(card)));
}

/// Runs the test in the module `path`, as the `list` of those that do not run whole says.
fn run_as_listed(list: &str, path: &str, test: impl FnOnce() + UnwindSafe) {
    let mut lines = list.lines().filter_map(|line| line.split_once(' '));
    match lines.find(|&(_, name)| path.strip_prefix("suite::") == Some(name)) {
        None => test(),
        Some(("left_out", _)) => println!("left out: see its list"),
        Some(_) => {
            let panic = catch_unwind(test).expect_err("it runs, and is listed as refused");
            let message = panic.downcast_ref::<String>().unwrap();
            assert!(message.contains("`Fpga` cannot stream"), "{message}");
        }
    }
}
