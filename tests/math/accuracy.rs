//! Each function keeps its bound on edges and on samples, with the same bits on every target.

use crate::functions::{Function, Kernel, chosen, run_everywhere};
use crate::inputs::{edges, samples};
use crate::measure::{Real, Worst};
use nikola::Cpu;
use rayon::prelude::*;

const BATCH: usize = 10_000;
const SOAK_BATCHES: u64 = 500;

fn worst<T: Real>(function: &Function, inputs: &[(T, T)], results: &[T]) -> Worst {
    let each = inputs.iter().zip(results).map(|(&at, &result)| Worst::of(function, at, result));
    each.fold(Worst::default(), Worst::max)
}

fn breach<T: Real>(function: &Function) -> Option<String> {
    // Shuffled, so that rare and common arguments share vectors.
    let mut inputs = [edges::<T>(function), samples(function, BATCH, 0)].concat();
    fastrand::Rng::with_seed(0).shuffle(&mut inputs);
    let first = worst(function, &inputs, &run_everywhere(function, &inputs));
    if !crate::common::is_soak() {
        return first.report::<T>(function, &format!("{BATCH} samples"));
    }
    let kernel = Kernel::new(&Cpu::new().unwrap(), function);
    let batch = |seed| {
        let inputs = samples::<T>(function, BATCH, seed);
        worst(function, &inputs, &kernel.run_pairs(&inputs))
    };
    let all = (1..SOAK_BATCHES).into_par_iter().map(batch).reduce(|| first, Worst::max);
    all.report::<T>(function, &format!("{} samples", BATCH as u64 * SOAK_BATCHES))
}

fn assert_bounds_hold<T: Real>() {
    let breaches: Vec<_> = chosen().into_iter().filter_map(breach::<T>).collect();
    assert!(breaches.is_empty(), "{breaches:#?}");
}

#[test]
fn f32_samples_are_within_bounds() {
    assert_bounds_hold::<f32>();
}

#[test]
fn f64_samples_are_within_bounds() {
    assert_bounds_hold::<f64>();
}
