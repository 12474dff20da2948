//! Measures what nikola costs apart from its kernels: compiling, calling, and long programs.

mod calls;
mod compile;
mod scaling;

use std::process::ExitCode;
use std::time::Instant;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// How long `work` takes, with what it gives.
fn seconds<T>(work: impl FnOnce() -> Outcome<T>) -> Outcome<(f64, T)> {
    let start = Instant::now();
    let result = work()?;
    Ok((start.elapsed().as_secs_f64(), result))
}

/// The least of each of the times that `round` gives. Taking turns spreads noise over all alike.
fn minima<const N: usize>(
    rounds: usize,
    mut round: impl FnMut() -> Outcome<[f64; N]>,
) -> Outcome<[f64; N]> {
    (0..rounds).try_fold([f64::INFINITY; N], |least, _| {
        let times = round()?;
        Ok(std::array::from_fn(|index| least[index].min(times[index])))
    })
}

fn main() -> ExitCode {
    let outcome = match std::env::args().nth(1).as_deref() {
        None => compile::report().and_then(|()| calls::report()).and_then(|()| scaling::report()),
        Some(compile::CHILD) => compile::child(),
        Some(other) => Err(format!("unknown argument `{other}`").into()),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("overheads: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
