//! The process's resident memory in the course of a long run.

use crate::Outcome;
use crate::filters::{on_core, place};
use crate::placing::balanced;
use nikola::stream::{Sink, Source};

const MARKS: [u64; 4] = [1_000_000, 10_000_000, 100_000_000, 1_000_000_000];

fn resident_kib() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse().ok()
}

pub fn report() -> Outcome {
    let placed = place(&balanced(1)?, |k| on_core(k / 2))?;
    let (mut seen, mut sizes) = (0, Vec::new());
    let sink = Sink::chunks(|chunk: &[f32]| {
        seen += chunk.len() as u64;
        if MARKS.get(sizes.len()).is_some_and(|&mark| seen >= mark) {
            sizes.push(resident_kib());
        }
    });
    placed.run(Source::iter((0..MARKS[3]).map(|k| f32::from(k as u8) / 256.0)), sink)?;
    println!("Resident memory of a balanced pipeline on two nodes, after so many samples");
    for (mark, size) in MARKS.iter().zip(sizes) {
        println!("  {mark:<44}{:7} KiB", size.ok_or("this system has no /proc/self/status")?);
    }
    Ok(())
}
