//! The kernels whose blocks talk to each other, in many orders of blocks, warps and lanes.

use super::set_seed;
use crate::common::process::alone;
use crate::{floats, keys, tuned};
use nikola::prelude::*;
use nikola::{AnyTarget, Program};
use nikola_cuda::Tuning;

type Floats = Vector<AnyTarget, f32>;
type Ints = Vector<AnyTarget, i32>;
type Results = (Array<f32, 1>, f32);

/// With small tiles, 32 tiles are 8,192 elements, and 32 of those are 262,144.
fn agrees_on_30_seeds<P>(program: P, longest: usize)
where
    P: Program<AnyTarget, (Floats, Ints), Sig = fn(Array<f32, 1>, Array<i32, 1>) -> Results> + Copy,
{
    alone(|| {
        let reference = Interp::new().unwrap().into_any().compile(program).unwrap();
        for (has_small_tiles, len, seeds) in
            [(true, 8192 + 777, 30), (false, 3 * 4096 + 5, 30), (true, longest, 1)]
        {
            let cuda =
                tuned(Tuning { has_small_tiles, team: None }).into_any().compile(program).unwrap();
            let (xs, keys) = (floats(len, 1), keys(len, 300));
            let wanted = reference.call(&xs, &keys).unwrap();
            for seed in 0..seeds {
                set_seed(seed);
                assert!(cuda.call(&xs, &keys).unwrap() == wanted, "{len} elements, seed {seed}");
            }
        }
    });
}

#[test]
#[ignore = "needs scripts/with-emulated-gpu"]
fn reductions_and_scans() {
    agrees_on_30_seeds(
        |xs: Floats, _: Ints| {
            (xs.scan(0.3, |a, b| a + b), (xs.reverse() * 0.7).slice(1, xs.len()).sum())
        },
        262_144 + 8192 + 300,
    );
}

#[test]
#[ignore = "needs scripts/with-emulated-gpu"]
fn compaction() {
    agrees_on_30_seeds(|xs: Floats, _: Ints| (xs.filter(|x| x.gt(0.0)), xs.sum()), 262_144 + 300);
}

#[test]
#[ignore = "needs scripts/with-emulated-gpu"]
fn sorts() {
    agrees_on_30_seeds(
        |xs: Floats, keys: Ints| (xs.gather(keys.cast::<u16>().argsort()), xs.at(0)),
        70_000,
    );
}

#[test]
#[ignore = "needs scripts/with-emulated-gpu"]
fn scatters_and_histograms() {
    agrees_on_30_seeds(
        |xs: Floats, keys: Ints| {
            (xs.scatter(keys, xs), keys.histogram(300).cast::<f32>().dot(xs.slice(0, 300)))
        },
        70_000,
    );
}
