//! One Black-Scholes on every target that this machine can run, each to the same bits.
//!
//! `cargo run --release --example everywhere -- [--options N]`

mod common;
#[allow(dead_code, reason = "the plain form is for the other example")]
#[path = "black_scholes/price.rs"]
mod price;

use common::{Result, arguments::Arguments};
use nikola::{AnyTarget, ErrorKind};
use price::{Contract, prices};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Write;

const USAGE: &str = "usage: everywhere [--options N]";

fn bits_on(target: &str, book: &[Contract]) -> nikola::Result<Vec<u32>> {
    let prices = AnyTarget::named(target)?.compile(prices)?.call(book)?;
    Ok(prices.into_iter().map(f32::to_bits).collect())
}

fn run(out: &mut dyn Write) -> Result<()> {
    let mut arguments = Arguments::new(USAGE);
    let count = arguments.number("--options", 1000, 1..=10_000_000)?;
    arguments.finish()?;

    let mut random = fastrand::Rng::with_seed(1);
    let contract = |_| Contract {
        spot: 50.0 + 100.0 * random.f32(),
        strike: 50.0 + 100.0 * random.f32(),
        rate: 0.1 * random.f32(),
        volatility: 0.1 + 0.5 * random.f32(),
        years: 0.1 + 3.0 * random.f32(),
        is_call: random.bool(),
    };
    let book: Vec<_> = (0..count).map(contract).collect();

    let mut first = None;
    for target in ["interp", "cpu", "cuda", "fpga"] {
        match bits_on(target, &book) {
            Ok(bits) => {
                let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&bits);
                let price = f32::from_bits(bits[0]);
                writeln!(out, "{target:6}  first price {price}, hash of all {hash:016x}")?;
                if *first.get_or_insert_with(|| bits.clone()) != bits {
                    Err(format!("the bits on {target} differ from the interpreter's"))?;
                }
            }
            Err(error) if error.kind() == ErrorKind::Unavailable => {
                writeln!(out, "{target:6}  not at hand: {}", error.message())?;
            }
            Err(error) => Err(error)?,
        }
    }
    Ok(writeln!(out, "all {count} prices have the same bits on each target at hand")?)
}

fn main() -> std::process::ExitCode {
    common::main(run)
}
