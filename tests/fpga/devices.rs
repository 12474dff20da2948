//! Devices whose calls try a design hard.

use nikola::prelude::*;
use nikola_rtl::{Bench, RtlBackend};

/// Longer than any test's core works in silence.
const MAX_IDLE_CLOCKS: u64 = 200_000;

/// A bench on which a deadlock is an error. With a seed, every port stalls at random.
pub fn bench(stall_seed: Option<u64>) -> Bench {
    Bench { stall_seed, max_idle_clocks: Some(MAX_IDLE_CLOCKS), ..Bench::default() }
}

pub fn on(bench: &Bench) -> Device<Fpga> {
    Device::new(RtlBackend { bench: bench.clone() })
}

pub fn stalling(seed: u64) -> Device<Fpga> {
    on(&bench(Some(seed)))
}
