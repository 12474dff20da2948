//! The time of a call on 16 elements, and whether it wakes a thread.

use crate::{Outcome, minima, seconds};
use nikola::{Cpu, Result};
use nikola_bench::workloads::{black_scholes, saxpy};
use std::hint::black_box;
use std::time::Duration;

const BATCH: usize = 20_000;
const BATCHES: usize = 15;

/// How often rayon's threads have gone to sleep, which they do after each waking. Only Linux says.
fn sleeps(threads: &[std::path::PathBuf]) -> Option<u64> {
    // A thread spins for a while before it sleeps.
    std::thread::sleep(Duration::from_millis(50));
    let count = |thread: &std::path::PathBuf| {
        let status = std::fs::read_to_string(thread.join("status")).ok()?;
        let count = status.lines().find_map(|line| line.strip_prefix("voluntary_ctxt_switches:"));
        count?.trim().parse::<u64>().ok()
    };
    threads.iter().map(count).sum()
}

fn row<T>(name: &str, mut call: impl FnMut() -> Result<T>) -> Outcome {
    let threads = rayon::broadcast(|_| std::fs::canonicalize("/proc/thread-self").ok());
    let threads: Option<Vec<_>> = threads.into_iter().collect();
    let before = threads.as_deref().and_then(sleeps);
    let [batch] = minima(BATCHES, || {
        Ok([seconds(|| Ok((0..BATCH).try_for_each(|_| black_box(call()).map(drop))?))?.0])
    })?;
    let wakings = before.zip(threads.as_deref().and_then(sleeps)).map(|(before, after)| {
        format!("  {} wakings of threads in {} calls", after - before, BATCH * BATCHES)
    });
    println!("  {name:<26}{:9.2} µs{}", batch / BATCH as f64 * 1e6, wakings.unwrap_or_default());
    Ok(())
}

pub fn report() -> Outcome {
    let cpu = Cpu::new()?;
    let (saxpy, price) = (cpu.compile(saxpy::program)?, cpu.compile(black_scholes::program)?);
    let ramp = |start: f32| std::array::from_fn::<_, 16, _>(|i| start + i as f32 / 4.0);
    let (x, y, years) = (ramp(100.0), ramp(95.0), ramp(0.25));
    let (mut call, mut put) = ([0.0; 16], [0.0; 16]);

    println!("One call on 16 elements");
    row("saxpy `call`", || saxpy.call(&x, &y))?;
    row("saxpy `call_into`", || saxpy.call_into(&x, &y, &mut call))?;
    row("Black-Scholes `call`", || price.call(&x, &y, &years))?;
    row("Black-Scholes `call_into`", || price.call_into(&x, &y, &years, (&mut call, &mut put)))
}
