//! Prices a book of American puts on a binomial lattice: a loop over arrays inside a `map`.
//!
//! `cargo run --release --example american -- [--options N] [--steps N] [--target NAME]`

mod common;

use common::european::{self, Terms, TermsExp};
use common::{Result, arguments::Arguments, check, compare, timed};
use nikola::{AnyTarget, prelude::*};
use std::io::Write;

/// The Cox-Ross-Rubinstein price. Each step back in time leaves one node fewer.
fn put<B: Target>(terms: TermsExp<B>, steps: Ix<B>) -> Exp<B, f64> {
    let TermsExp { spot, strike, rate, volatility, years } = terms;
    let dt = years / steps.cast::<f64>();
    let (jump, growth) = (volatility * dt.sqrt(), (rate * dt).exp());
    let chance = (growth - (-jump).exp()) / (2.0 * jump.sinh());
    let (up, down) = (chance / growth, (1.0 - chance) / growth);

    // The whole lattice has only these share prices, and each level has every second one.
    let payoffs = generate(2 * steps + 1, |k| {
        (strike - spot * (jump * (k - steps).cast::<f64>()).exp()).max(0.0)
    });
    let exercise = |level: Ix<B>| payoffs.slice(steps - level, steps + level + 1).step_by([2]);

    let today = for_loop(steps, exercise(steps), |step, later| {
        let nodes = steps - step;
        let hold = down * later.slice(0, nodes) + up * later.slice(1, nodes + 1);
        hold.max(exercise(nodes - 1))
    });
    today.at(0)
}

fn puts<B: Target>(book: Vector<B, Terms>, steps: Ix<B>) -> Vector<B, f64> {
    book.map(|terms| put(terms, steps))
}

/// The same for one option, in plain Rust.
fn plain_put(Terms { spot, strike, rate, volatility, years }: Terms, steps: usize) -> f64 {
    let dt = years / steps as f64;
    let (jump, growth) = (volatility * dt.sqrt(), (rate * dt).exp());
    let chance = (growth - (-jump).exp()) / (2.0 * jump.sinh());
    let (up, down) = (chance / growth, (1.0 - chance) / growth);
    let payoff = |k| (strike - spot * (jump * (k as f64 - steps as f64)).exp()).max(0.0);
    let payoffs: Vec<_> = (0..=2 * steps).map(payoff).collect();
    let mut values: Vec<_> = payoffs.iter().copied().step_by(2).collect();
    for step in 1..=steps {
        for j in 0..=steps - step {
            values[j] = (down * values[j] + up * values[j + 1]).max(payoffs[step + 2 * j]);
        }
    }
    values[0]
}

/// Five puts from the table in Longstaff and Schwartz (2001), and then random ones.
fn book(options: usize) -> Vec<Terms> {
    let known = |spot| Terms { spot, strike: 40.0, rate: 0.06, volatility: 0.2, years: 1.0 };
    let mut random = fastrand::Rng::with_seed(1979);
    let mut between = |low: f64, high: f64| low + (high - low) * random.f64();
    let others = std::iter::repeat_with(|| Terms {
        spot: between(30.0, 50.0),
        strike: between(30.0, 50.0),
        rate: between(0.0, 0.08),
        volatility: between(0.15, 0.6),
        years: between(0.1, 2.0),
    });
    [36.0, 38.0, 40.0, 42.0, 44.0].map(known).into_iter().chain(others).take(options).collect()
}

fn run(out: &mut dyn Write) -> Result<()> {
    let mut arguments =
        Arguments::new("usage: american [--options N] [--steps N] [--target cpu|cuda|interp]");
    let target = arguments.target()?;
    let book = book(arguments.number("--options", 200, 1..=1_000_000)?);
    let steps = arguments.number("--steps", 500, 1..=10_000)?;
    arguments.finish()?;

    let price = AnyTarget::named(target)?.compile(puts)?;
    let (prices, staged_time) = timed(|| price.call(&book, steps as i64));
    let prices = prices?;

    writeln!(out, "   spot  strike    rate  volatility   years  American  European")?;
    for (&terms, american) in book.iter().zip(&prices).take(10) {
        let Terms { spot, strike, rate, volatility, years } = terms;
        write!(out, "{spot:7.2}{strike:8.2}{rate:8.3}{volatility:12.3}{years:8.2}")?;
        writeln!(out, "{american:10.4}{:10.4}", european::put(terms))?;
    }
    let (plain, plain_time) =
        timed(|| book.iter().map(|&terms| plain_put(terms, steps)).collect::<Vec<_>>());
    compare(out, &format!("{} option(s), {steps} step(s)", book.len()), staged_time, plain_time)?;
    check(out, "difference from plain Rust", prices.iter().zip(plain).map(|(a, b)| a - b), 1e-8)
}

fn main() -> std::process::ExitCode {
    common::main(run)
}
