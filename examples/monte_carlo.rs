//! Prices a European put by simulation, and gets the same bits on any target and number of threads.
//!
//! `cargo run --release --example monte_carlo -- [--paths N] [--seed N] [--target NAME]`

mod common;

use common::european::{self, Terms, TermsExp};
use common::{Result, arguments::Arguments, check, timed};
use nikola::prelude::*;
use nikola::{AnyTarget, random};
use std::io::Write;

const PUT: Terms = Terms { spot: 42.0, strike: 40.0, rate: 0.1, volatility: 0.2, years: 0.5 };

/// The price and its standard error. The payoffs are summed as they are drawn, and never stored.
fn simulate<B: Target>(terms: TermsExp<B>, paths: Ix<B>, seed: Exp<B, u64>) -> [Exp<B, f64>; 2] {
    let TermsExp { spot, strike, rate, volatility, years } = terms;
    let spread = volatility * years.sqrt();
    let payoffs = generate(paths, |path| {
        // A random number depends on its seed and index alone, and not on the thread that draws it.
        let shock = spread * random::normal::<B, f64>(seed, path);
        let at_expiry = spot * (rate * years - 0.5 * spread * spread + shock).exp();
        (-rate * years).exp() * (strike - at_expiry).max(0.0)
    });
    let count = paths.cast::<f64>();
    let mean = payoffs.sum() / count;
    let variance = payoffs.dot(payoffs) / count - mean * mean;
    [mean, (variance / (count - 1.0)).sqrt()]
}

/// The CPU on several numbers of threads, or any other target once, each with a label.
fn devices(target: &str) -> nikola::Result<Vec<(String, Device<AnyTarget>)>> {
    if target != "cpu" {
        return Ok(vec![(target.into(), AnyTarget::named(target)?)]);
    }
    let cpu = Cpu::new()?;
    let on = |threads: usize| (threads.to_string(), cpu.clone().with_threads(threads).into_any());
    Ok([1, 2, 7].map(on).into())
}

fn run(out: &mut dyn Write) -> Result<()> {
    let mut arguments =
        Arguments::new("usage: monte_carlo [--paths N] [--seed N] [--target cpu|cuda|interp]");
    let target = arguments.target()?;
    let paths = arguments.number("--paths", 4_000_000, 1_000..=10_000_000_000)?;
    let seed = arguments.number("--seed", 1977, 0..=u64::MAX)?;
    arguments.finish()?;

    let (devices, heading) = (devices(target)?, if target == "cpu" { "threads" } else { "target" });
    writeln!(out, "{heading:>7}        price              bits       time")?;
    let mut estimates = Vec::new();
    for (label, device) in devices {
        let simulate = device.compile(simulate)?;
        let (estimate, time) = timed(|| simulate.call(PUT, paths, seed));
        let [price, error] = estimate?;
        writeln!(out, "{label:>7} {price:12.9}  {:016x} {time:10.1?}", price.to_bits())?;
        estimates.push([price, error]);
    }
    if estimates.iter().any(|estimate| *estimate != estimates[0]) {
        Err("the result depends on the number of threads")?;
    }

    let ([price, error], exact) = (estimates[0], european::put(PUT));
    writeln!(out, "simulated:      {price:.6} from {paths} paths")?;
    writeln!(out, "standard error: {error:.6}")?;
    writeln!(out, "closed form:    {exact:.6}")?;
    check(out, "distance in standard errors", [(price - exact) / error], 6.0)
}

fn main() -> std::process::ExitCode {
    common::main(run)
}
