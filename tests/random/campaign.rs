//! Runs a check on a range of seeds, and reports those that fail it.

use crate::common::is_soak;
use crate::program::{Program, Scale};
use nikola_core::text;
use std::collections::BTreeSet;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

fn number_from(variable: &str) -> Option<u64> {
    let text = std::env::var(variable).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{variable} must be a number, not {text:?}")))
}

/// A panic counts as a failure, so that it too is reported with its seed.
fn attempt(check: impl FnOnce() -> Result<(), String>) -> Result<(), String> {
    catch_unwind(AssertUnwindSafe(check)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        Err(format!("panicked: {}", message.or(panic.downcast_ref().copied()).unwrap_or("")))
    })
}

/// `count` seeds from `first`, unless the environment asks for others.
pub fn seeds(first: u64, count: u64) -> Range<u64> {
    if let Some(seed) = number_from("NIKOLA_SEED") {
        return seed..seed + 1;
    }
    let count = number_from("NIKOLA_SEEDS").unwrap_or(if is_soak() { 20 * count } else { count });
    let first = first + number_from("NIKOLA_SKIP").unwrap_or(0);
    first..first + count
}

/// Gives `check` the seed and the program of `count` seeds from `first`.
pub fn campaign(
    first: u64,
    count: u64,
    scale: Scale,
    check: impl Fn(u64, &Program) -> Result<(), String>,
) {
    if let Some(seed) = number_from("NIKOLA_SEED") {
        return shrink(seed, scale, |program| attempt(|| check(seed, program)));
    }

    let mut failures = Vec::new();
    for seed in seeds(first, count) {
        // With `--nocapture` this names the seed of a crash or a hang.
        eprintln!("seed {seed}");
        let program = Program::new(seed, scale, &BTreeSet::new());
        if let Err(why) = attempt(|| check(seed, &program)) {
            eprintln!("seed {seed} fails: {}", why.lines().next().unwrap_or(""));
            failures.push((seed, why, text::print_without_sites(&program.function)));
        }
        if failures.len() == 8 {
            break;
        }
    }
    let Some((seed, why, ir)) = failures.iter().min_by_key(|(.., ir)| ir.len()) else { return };
    let headline = |(seed, why, _): &(u64, String, _)| {
        format!("  seed {seed}: {}\n", why.lines().next().unwrap_or(""))
    };
    panic!(
        "{ir}\nseed {seed}: {why}\n\nfailures:\n{}\nto run this one alone, and shrink it:\n  \
         NIKOLA_SEED={seed} cargo test --test random -- --include-ignored --exact {}",
        failures.iter().map(headline).collect::<String>(),
        std::thread::current().name().unwrap_or("<this test>"),
    );
}

/// Prunes each step in turn, and keeps the pruning wherever the failure stays.
fn shrink(seed: u64, scale: Scale, check: impl Fn(&Program) -> Result<(), String>) {
    let (mut pruned, mut tried) = (BTreeSet::new(), BTreeSet::new());
    let mut program = Program::new(seed, scale, &pruned);
    eprintln!("{}", text::print_without_sites(&program.function));
    let Err(mut why) = check(&program) else { return };
    while let Some(&(key, _)) = program.steps.iter().find(|(key, _)| !tried.contains(key)) {
        tried.insert(key);
        pruned.insert(key);
        let smaller = Program::new(seed, scale, &pruned);
        match check(&smaller) {
            Err(still) => (program, why) = (smaller, still),
            Ok(()) => _ = pruned.remove(&key),
        }
    }
    panic!("shrunk to\n{}\nseed {seed}: {why}", text::print_without_sites(&program.function));
}
