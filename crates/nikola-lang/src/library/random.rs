//! Counter-based random numbers: each is a function of a seed and an index, so no order of
//! evaluation can change it.

use crate::table::ScalarType::{F32, U32, U64};
use crate::table::{MathFunction, ScalarType};
use crate::trace::Value;

const MULTIPLIERS: [i128; 2] = [0xd251_1f53, 0xcd9e_8d57];
const KEY_STEPS: [i128; 2] = [0x9e37_79b9, 0xbb67_ae85];

/// The low and the high half of a 64-bit integer.
fn halves(value: Value) -> [Value; 2] {
    [value.cast(U32), (value.cast(U64) >> 32).cast(U32)]
}

/// Philox 4x32-10, of Salmon, Moraes, Dror and Shaw.
pub fn philox(mut key: [Value; 2], mut counter: [Value; 4]) -> [Value; 4] {
    for _ in 0..10 {
        let [[low0, high0], [low1, high1]] =
            [0, 1].map(|k| halves(counter[2 * k].cast(U64) * MULTIPLIERS[k]));
        counter = [high1 ^ counter[1] ^ key[0], low1, high0 ^ counter[3] ^ key[1], low0];
        key = [0, 1].map(|k| key[k] + KEY_STEPS[k]);
    }
    counter
}

/// Each distribution has a `stream` of its own, so they are independent at one seed and index.
fn words(seed: Value, index: Value, stream: i128) -> [Value; 4] {
    let [low, high] = halves(index);
    philox(halves(seed), [low, high, low.like(stream), low.like(0)])
}

/// A multiple of `2^-24` or `2^-53`, from 0 up to 1, from the leading bits of two words.
fn fraction(words: &[Value], ty: ScalarType) -> Value {
    let leading = |word: Value, bits: i128| (word >> (32 - bits)).cast(ScalarType::I32).cast(ty);
    match ty {
        F32 => leading(words[0], 24) * 0.5f64.powi(24),
        _ => leading(words[0], 27) * 0.5f64.powi(27) + leading(words[1], 26) * 0.5f64.powi(53),
    }
}

pub fn uniform(seed: Value, index: Value, ty: ScalarType) -> Value {
    fraction(&words(seed, index, 0), ty)
}

/// By the transform of Box and Muller.
pub fn normal(seed: Value, index: Value, ty: ScalarType) -> Value {
    let words = words(seed, index, 1);
    let radius = (-2.0 * Value::math(MathFunction::Ln, &[1.0 - fraction(&words[..2], ty)])).sqrt();
    radius * Value::math(MathFunction::Cos, &[std::f64::consts::TAU * fraction(&words[2..], ty)])
}
