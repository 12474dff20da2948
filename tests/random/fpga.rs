//! The random programs that hardware can run, in Verilator.

#![cfg(feature = "fpga")]

use crate::campaign::campaign;
use crate::common::engine::{Engine, THREADS};
use crate::program::{Program, Scale};
use crate::{agrees, verdicts};
use nikola::{Card, ErrorKind};
use nikola_core::backend::Options;
use nikola_rtl::host::CardBackend;
use nikola_rtl::{Bench, RtlBackend};
use std::cell::Cell;
use std::sync::Arc;

fn bench(seed: u64) -> Bench {
    Bench { stall_seed: Some(seed), max_idle_clocks: Some(3_000_000), ..Bench::default() }
}

fn core(seed: u64) -> Engine {
    let lanes = [1, 2, 4][fastrand::Rng::with_seed(!seed).usize(..3)];
    let options =
        Options { lanes, max_width: Some(1024), max_length: Some(8192), ..Options::default() };
    let backend = Arc::new(RtlBackend { bench: bench(seed) });
    Engine { name: format!("an FPGA of {lanes} lane(s)"), backend, options }
}

fn kernel(seed: u64) -> Engine {
    let (core, mut rng) = (core(seed), fastrand::Rng::with_seed(seed));
    let card = Card::new().with_channels(rng.usize(1..=2)).with_granule_lines(2);
    let card = card.with_beat_bytes(if rng.bool() { 64 } else { 72 });
    let backend = Arc::new(CardBackend::new(card, bench(seed)));
    Engine { name: format!("{} on {card:?}", core.name), backend, ..core }
}

/// Gives `check` each program that is not refused, which one in `rarest` must be.
fn for_each_design(
    engine: fn(u64) -> Engine,
    (first, count, scale): (u64, u64, Scale),
    rarest: u64,
    check: impl Fn(&Engine, &Program) -> Result<(), String>,
) {
    let (tried, accepted) = (Cell::new(0), Cell::new(0));
    campaign(first, count, scale, |seed, program| {
        tried.update(|count| count + 1);
        match engine(seed).build(&program.function) {
            Err(error)
                if error.kind() == ErrorKind::Limit
                    && error.message().contains("cannot stream") =>
            {
                Ok(())
            }
            Err(error) => Err(error.to_string()),
            Ok(_) => {
                accepted.update(|count| count + 1);
                check(&engine(seed), program)
            }
        }
    });
    eprintln!("{} of {} were accepted", accepted.get(), tried.get());
    assert!(rarest * accepted.get() >= tried.get(), "too few were accepted");
}

fn is_right(engine: &Engine, program: &Program) -> Result<(), String> {
    agrees(engine, &THREADS[..1], &program.function, program, &verdicts(program))
}

/// These two need no Verilator, so they can try many more programs than those below.
#[test]
fn every_program_becomes_a_design_or_is_refused() {
    for_each_design(core, (40_000_000, 300, Scale::EACH_TINY), 4, |_, _| Ok(()));
}

#[test]
fn every_program_becomes_a_kernel_or_is_refused() {
    for_each_design(kernel, (42_000_000, 150, Scale::EACH_TINY), 2, |_, _| Ok(()));
}

#[test]
#[ignore = "needs Verilator"]
fn designs_agree() {
    for_each_design(core, (41_000_000, 12, Scale::EACH_SMALL), 6, is_right);
}

#[test]
#[ignore = "needs Verilator"]
fn kernels_agree() {
    for_each_design(kernel, (43_000_000, 2, Scale::EACH_SMALL), 4, is_right);
}
