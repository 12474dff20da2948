//! The random programs that can be streamed, in Verilator.

#![cfg(feature = "fpga")]

use crate::campaign::campaign;
use crate::common::engine::{Engine, THREADS};
use crate::program::{Program, Scale};
use crate::{agrees, verdicts};
use nikola::ErrorKind;
use nikola_core::backend::Options;
use nikola_rtl::{Bench, RtlBackend};
use std::cell::Cell;
use std::sync::Arc;

fn engine(seed: u64) -> Engine {
    let bench =
        Bench { stall_seed: Some(seed), max_idle_clocks: Some(3_000_000), ..Bench::default() };
    let lanes = [1, 2, 4][fastrand::Rng::with_seed(!seed).usize(..3)];
    let options =
        Options { lanes, max_width: Some(1024), max_length: Some(8192), ..Options::default() };
    Engine {
        name: format!("an FPGA of {lanes} lane(s)"),
        backend: Arc::new(RtlBackend { bench }),
        options,
    }
}

/// Gives `check` each program that is not refused, which a quarter must be.
fn for_each_design(
    first: u64,
    count: u64,
    scale: Scale,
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
    assert!(4 * accepted.get() >= tried.get(), "only {accepted:?} of {tried:?} were accepted");
}

/// It needs no Verilator, so it can try many more programs than the test below.
#[test]
fn every_program_becomes_a_design_or_is_refused() {
    for_each_design(40_000_000, 300, Scale::EACH_TINY, |_, _| Ok(()));
}

#[test]
#[ignore = "needs Verilator"]
fn designs_agree() {
    for_each_design(41_000_000, 8, Scale::EACH_SMALL, |engine, program| {
        agrees(engine, &THREADS[..1], &program.function, program, &verdicts(program))
    });
}
