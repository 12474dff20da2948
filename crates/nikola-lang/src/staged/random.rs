//! Random numbers that are the same on every target and at every thread count.
//!
//! They come from Philox 4x32-10, which has no state: each is a function of a seed and an index.
//! Give every number that you draw an index of its own, such as `path * steps + step`.

use super::stage;
use super::types::flatten;
use crate::library::random;
use crate::{Exp, Float, Index, IntoExp, Target};

/// A number from 0 up to, but not including, 1. It is a multiple of `2^-24` or of `2^-53`.
#[track_caller]
pub fn uniform<B: Target, T: Float>(
    seed: impl IntoExp<B, u64>,
    index: impl Index<B, 1>,
) -> Exp<B, T> {
    Exp::stage(|| Ok(random::uniform(seed.values()?[0], index.axes()?[0], T::TYPE)))
}

/// A number from the normal distribution with mean 0 and variance 1. It is independent of the
/// [`uniform`] number with the same seed and index.
#[track_caller]
pub fn normal<B: Target, T: Float>(
    seed: impl IntoExp<B, u64>,
    index: impl Index<B, 1>,
) -> Exp<B, T> {
    Exp::stage(|| Ok(random::normal(seed.values()?[0], index.axes()?[0], T::TYPE)))
}

/// The generator itself: 128 random bits for a key and a counter.
#[track_caller]
pub fn philox<B: Target>(key: [Exp<B, u32>; 2], counter: [Exp<B, u32>; 4]) -> [Exp<B, u32>; 4] {
    stage(|| {
        let words = flatten((key, counter))?;
        Ok(random::philox([words[0], words[1]], std::array::from_fn(|k| words[2 + k])).into())
    })
}
