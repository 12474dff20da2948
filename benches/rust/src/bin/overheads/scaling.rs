//! How the time to trace, reify and optimise grows with the length of a program.

use crate::{Outcome, minima, seconds};
use nikola::cpu::{Exp, Vector};
use nikola::{Cpu, Program};
use nikola_core::backend::Options;
use nikola_core::passes::optimise;
use nikola_core::reify::reify;
use std::panic::Location;

const OPERATIONS: [usize; 2] = [10_000, 100_000];

/// Four operations a step. The constants all differ, so that no pass can shorten the chain.
fn scalar_chain(operations: usize, x: Exp<f64>, y: Exp<f64>) -> Exp<f64> {
    (0..operations / 4).fold(x, |x, step| (x * y + (step as f64 + 0.5)).abs().min(x))
}

/// The same on whole arrays, where each operation is a sweep until they are fused.
fn array_chain(operations: usize, x: Vector<f64>, y: Vector<f64>) -> Vector<f64> {
    (0..operations / 4).fold(x, |x, step| (x * y + (step as f64 + 0.5)).abs().min(x))
}

fn time_front_end<Args>(program: impl Program<Cpu, Args>) -> Outcome<f64> {
    let site = Location::caller().into();
    Ok(seconds(|| Ok(optimise(reify(&program.trace(site)?), &Options::default())?))?.0)
}

fn row(name: &str, time: impl Fn(usize) -> Outcome<f64>) -> Outcome {
    let [short, long] = minima(7, || Ok([time(OPERATIONS[0])?, time(OPERATIONS[1])?]))?;
    println!("  {name:<26}{:9.2} ms{:9.2} ms  {:.1}x", short * 1e3, long * 1e3, long / short);
    Ok(())
}

pub fn report() -> Outcome {
    println!("Tracing, reifying and optimising {} and {} operations", OPERATIONS[0], OPERATIONS[1]);
    row("on scalars", |operations| time_front_end(|x, y| scalar_chain(operations, x, y)))?;
    row("on arrays", |operations| time_front_end(|x, y| array_chain(operations, x, y)))
}
