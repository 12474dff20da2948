//! Measures stream graphs: merging, a second node, a second rank, a proposed mapping, and memory.

mod filters;
mod memory;
mod merging;
mod placing;

use std::process::ExitCode;
use std::time::Instant;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const SAMPLES: usize = 1 << 24;
const ROUNDS: usize = 15;

/// Noise between -1 and 1.
fn samples() -> Vec<f32> {
    (0..SAMPLES as u32)
        .map(|k| k.wrapping_mul(0x9e37_79b9) as i32 as f32 / i32::MAX as f32)
        .collect()
}

/// Something that fills a vector, which keeps its room from one run to the next.
type Entry<'a> = &'a dyn Fn(&mut Vec<f32>) -> nikola::Result<()>;

/// The least time of each entry, in nanoseconds a sample. They take turns, which spreads noise over
/// all alike, and fill the same vector, since a virtual machine's pages differ in speed. They must
/// give the same bits.
fn race<const N: usize>(entries: [Entry; N]) -> Outcome<[f64; N]> {
    let (mut least, mut output, mut first) = ([f64::INFINITY; N], Vec::new(), None);
    for round in 0..ROUNDS {
        for (entry, least) in entries.iter().zip(&mut least) {
            if round == 0 {
                // What the entry before it left must not pass for its own.
                output.fill(f32::NAN);
            }
            output.clear();
            let start = Instant::now();
            entry(&mut output)?;
            *least = least.min(start.elapsed().as_secs_f64() * 1e9 / SAMPLES as f64);
            let bits = || output.iter().map(|x| x.to_bits()).collect::<Vec<_>>();
            if round == 0 && *first.get_or_insert_with(bits) != bits() {
                Err("the outputs differ")?
            }
        }
    }
    Ok(least)
}

/// Prints how much faster an entry is than the one that it is held to.
fn row(name: &str, time: f64, baseline: f64) {
    println!("  {name:<44}{time:7.3} ns{baseline:7.3} ns  {:.2}x", baseline / time);
}

fn main() -> ExitCode {
    let outcome = match std::env::args().nth(1).as_deref() {
        None => [memory::report, merging::report, placing::nodes, placing::proposal]
            .iter()
            .try_for_each(|part| part()),
        Some("merging") => merging::report(),
        Some("nodes") => placing::nodes(),
        Some("proposal") => placing::proposal(),
        Some("memory") => memory::report(),
        Some("ranks") => placing::ranks(),
        Some(other) => {
            Err(format!("`{other}` is none of merging, nodes, proposal, memory and ranks").into())
        }
    };
    outcome
        .inspect_err(|error| eprintln!("streams: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
