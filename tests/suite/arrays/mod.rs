//! The operations on whole arrays, against references written from their definitions.

mod bad_input;
mod fusion;
mod log;
mod memory;
mod nested;
mod numbers;
mod rearranging;
mod sequences;
mod state;
mod stencils;
mod updates;

use nikola::prelude::*;

/// The map `x -> a x + b`. Composing them is associative, and does not commute.
type Affine = (u32, u32);

fn compose<B: Target>((a, b): Val<B, Affine>, (c, d): Val<B, Affine>) -> Val<B, Affine> {
    (a * c, b * c + d)
}

fn plain_compose((a, b): Affine, (c, d): Affine) -> Affine {
    (a.wrapping_mul(c), b.wrapping_mul(c).wrapping_add(d))
}

/// The slopes are odd, so that no product forgets its first factors.
fn affine_maps(len: usize) -> Vec<Affine> {
    let mut rng = fastrand::Rng::with_seed(3);
    (0..len).map(|_| (rng.u32(..) | 1, rng.u32(..))).collect()
}

fn ints(len: usize, range: std::ops::Range<i32>) -> Vec<i32> {
    let mut rng = fastrand::Rng::with_seed(len as u64);
    (0..len).map(|_| rng.i32(range.clone())).collect()
}

/// Lengths from nothing to enough for several threads, or for several blocks in the interpreter.
fn lengths<B: Target>() -> [usize; 7] {
    [0, 1, 7, 33, 130, 1025, if crate::devices::is_interpreter::<B>() { 12_301 } else { 150_001 }]
}

/// A tensor of numbers that all differ.
fn numbered<const R: usize>(shape: [usize; R]) -> Tensor<i32, R> {
    Tensor::new(shape, (1..).take(shape.iter().product()).collect()).unwrap()
}

fn tabulate<T, const R: usize>(shape: [usize; R], f: impl Fn([usize; R]) -> T) -> Tensor<T, R> {
    let index = |flat: usize| {
        std::array::from_fn(|axis| flat / shape[axis + 1..].iter().product::<usize>() % shape[axis])
    };
    Tensor::new(shape, (0..shape.iter().product()).map(|flat| f(index(flat))).collect()).unwrap()
}
