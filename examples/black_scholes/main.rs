//! Prices European options by the Black-Scholes formula, in `f32`. The program is in `price.rs`.
//!
//! `cargo run --release --example black_scholes -- [FILE.csv | --options N] [--target NAME]`

mod book;
#[path = "../common/mod.rs"]
mod common;
mod number;
mod price;
mod table;

use common::{Result, arguments::Arguments};
use nikola::AnyTarget;
use price::{Contract, plain_price, prices};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Instant;

const USAGE: &str = "\
usage: black_scholes [FILE.csv | --options N] [--target cpu|cuda|interp]

Without a file, it prices N built-in options and shows the speed beside a plain Rust loop.
A file has a row for each option, under a header that names these columns, in any order:

  spot, strike      prices
  rate, volatility  for a year, as 0.05 or as 5%
  years             the time to expiry
  kind              call or put
  reference         optional: a known price to compare with";

fn built_in_book(options: usize) -> Vec<Contract> {
    let mut random = fastrand::Rng::with_seed(1973);
    let mut between = |low: f32, high: f32| low + (high - low) * random.f32();
    let contract = |_| Contract {
        spot: between(50.0, 150.0),
        strike: between(50.0, 150.0),
        rate: between(0.0, 0.1),
        volatility: between(0.05, 0.65),
        years: between(0.05, 5.0),
        is_call: between(0.0, 1.0) < 0.5,
    };
    (0..options).map(contract).collect()
}

/// The least time of a few runs.
fn milliseconds(mut run: impl FnMut() -> nikola::Result<()>) -> Result<f64> {
    (0..5).try_fold(f64::INFINITY, |least, _| {
        let start = Instant::now();
        run()?;
        Ok(least.min(start.elapsed().as_secs_f64() * 1e3))
    })
}

fn race(target: &str, options: usize, out: &mut impl Write) -> Result<()> {
    let book = built_in_book(options);
    let start = Instant::now();
    let device = AnyTarget::named(target)?;
    let price = device.compile(prices)?;
    let compile_ms = start.elapsed().as_secs_f64() * 1e3;

    // nikola keeps each field in an array of its own. Uploading splits the structs once.
    let resident = device.upload(&book)?;
    let (mut staged, mut plain) = (device.zeros([book.len()])?, vec![0.0; book.len()]);
    let staged_ms = milliseconds(|| price.call_into(&resident, &mut staged).map(drop))?;
    let staged = staged.download()?;
    let plain_ms = milliseconds(|| {
        plain.iter_mut().zip(&book).for_each(|(price, &contract)| *price = plain_price(contract));
        Ok(())
    })?;

    writeln!(out, "{} options; compiling took {compile_ms:.0} ms", book.len())?;
    let threads = format!("{} thread(s)", rayon::current_num_threads());
    let place = if target == "cpu" { &threads } else { target };
    for (name, place, ms) in [("nikola", place, staged_ms), ("plain Rust", "1 thread", plain_ms)] {
        let rate = book.len() as f64 / ms / 1e3;
        writeln!(out, "{name:<11}{ms:8.2} ms{rate:8.1} million a second, on {place}")?;
    }
    writeln!(out, "nikola is {:.1} times as fast", plain_ms / staged_ms)?;
    let differences = staged.iter().zip(&plain).map(|(staged, plain)| (staged - plain).abs());
    writeln!(out, "largest difference: {:.2e}", differences.max_by(f32::total_cmp).unwrap_or(0.0))?;
    if cfg!(debug_assertions) {
        writeln!(out, "The plain loop is not optimised; run with --release to compare fairly.")?;
    }
    Ok(())
}

fn price_file(target: &str, path: &Path, out: &mut impl Write) -> Result<()> {
    let in_file = |why: String| format!("{}: {why}", path.display());
    let bytes = std::fs::read(path).map_err(|why| in_file(why.to_string()))?;
    let book = book::read(&bytes).map_err(in_file)?;
    let contracts: Vec<_> = book.iter().map(|entry| entry.contract).collect();
    let prices = AnyTarget::named(target)?.compile(prices)?.call(&contracts)?;
    let priced = || book.iter().zip(&prices);
    if let Some((entry, _)) = priced().find(|(_, price)| !price.is_finite()) {
        Err(in_file(format!("line {}: these values are too extreme to price in f32", entry.line)))?;
    }

    writeln!(out, "{:>7}  kind{:>14}", "line", "price")?;
    for (entry, price) in priced() {
        let kind = if entry.contract.is_call { "call" } else { "put" };
        writeln!(out, "{:>7}  {kind:<4} {price:13.6}", entry.line)?;
    }
    writeln!(out, "priced {} option(s)", book.len())?;
    let errors = priced().filter_map(|(entry, &price)| {
        Some(((f64::from(price) - entry.reference?).abs(), entry.line))
    });
    let count = errors.clone().count();
    match errors.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((error, line)) => {
            writeln!(out, "largest error: {error:.2e} on line {line}, of {count} reference(s)")?;
        }
        None => writeln!(out, "there are no `reference` prices to compare with")?,
    }
    Ok(())
}

fn run(out: &mut dyn Write) -> Result<()> {
    let mut arguments = Arguments::new(USAGE);
    let (target, file) = (arguments.target()?, arguments.file());
    let options = match file {
        Some(_) => 0,
        None => arguments.number("--options", 1_000_000, 1..=100_000_000)?,
    };
    arguments.finish()?;
    let mut out = BufWriter::new(out);
    match file {
        Some(path) => price_file(target, &path, &mut out)?,
        None => race(target, options, &mut out)?,
    }
    Ok(out.flush()?)
}

fn main() -> std::process::ExitCode {
    common::main(run)
}
