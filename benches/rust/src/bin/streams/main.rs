//! Measures stream graphs: merging, a second node, a second rank, a proposed mapping, and memory.

mod filters;
mod memory;
mod merging;
mod placing;

use std::process::ExitCode;
use std::time::Instant;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const SAMPLES: usize = 1 << 24;
const ROUNDS: usize = 9;

/// Noise between -1 and 1.
fn samples() -> Vec<f32> {
    (0..SAMPLES as u32)
        .map(|k| k.wrapping_mul(0x9e37_79b9) as i32 as f32 / i32::MAX as f32)
        .collect()
}

/// Something that fills a vector, which keeps its room from one run to the next.
type Entry<'a> = &'a dyn Fn(&mut Vec<f32>) -> nikola::Result<()>;

/// The least time of each entry, in nanoseconds a sample. They take turns, which spreads noise over
/// all alike, and must give the same bits.
fn race<const N: usize>(entries: [Entry; N]) -> Outcome<[f64; N]> {
    let (mut least, mut outputs) = ([f64::INFINITY; N], [const { Vec::new() }; N]);
    for _ in 0..ROUNDS {
        for ((entry, least), output) in entries.iter().zip(&mut least).zip(&mut outputs) {
            output.clear();
            let start = Instant::now();
            entry(output)?;
            *least = least.min(start.elapsed().as_secs_f64() * 1e9 / SAMPLES as f64);
        }
    }
    let [first, ..] = &outputs[..] else { return Ok(least) };
    let agrees = |output: &Vec<f32>| {
        output.iter().map(|x| x.to_bits()).eq(first.iter().map(|x| x.to_bits()))
    };
    if outputs.iter().all(agrees) { Ok(least) } else { Err("the outputs differ")? }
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
