//! Errors, in ulps: gaps between neighbouring floats at the exact result.

use crate::functions::Function;
use crate::precise::Precise;
use std::fmt::Debug;

pub trait Real: nikola::Float + Into<f64> + Debug {
    /// Significant bits.
    const PRECISION: i32;
    /// The exponent of the largest number. That of the least normal one is 1 less this.
    const TOP: i32;

    fn rounded(value: f64) -> Self;
    fn encoding(self) -> u64;
    /// Takes the low bits.
    fn decode(bits: u64) -> Self;
    /// The error of `result` where the function's arguments are `x` and `y`.
    fn error(function: &Function, x: Self, y: Self, result: Self) -> f64;
}

/// No error if they are the same, and otherwise an infinite one.
fn all_or_nothing(result: f64, expected: f64) -> f64 {
    let is_same = result.to_bits() == expected.to_bits() || result.is_nan() && expected.is_nan();
    if is_same { 0.0 } else { f64::INFINITY }
}

/// Zeros, infinities and NaN must give just what Rust gives.
fn is_special(function: &Function, x: f64, y: f64) -> bool {
    let is_special = |argument: f64| argument == 0.0 || !argument.is_finite();
    is_special(x) || function.arity == 2 && is_special(y)
}

fn is_off_the_scale(result: f64, host: f64) -> bool {
    !host.is_finite()
        || host == 0.0
        || result.is_nan()
        || result.is_sign_negative() != host.is_sign_negative()
}

impl Real for f32 {
    const PRECISION: i32 = 24;
    const TOP: i32 = 127;

    fn rounded(value: f64) -> Self {
        value as f32
    }

    fn encoding(self) -> u64 {
        self.to_bits().into()
    }

    fn decode(bits: u64) -> Self {
        Self::from_bits(bits as u32)
    }

    fn error(function: &Function, x: Self, y: Self, result: Self) -> f64 {
        let exact = (function.host)(x.into(), y.into());
        let (result, nearest) = (f64::from(result), f64::from(exact as f32));
        if is_special(function, x.into(), y.into())
            || is_off_the_scale(result, exact)
            || nearest.is_infinite()
        {
            return all_or_nothing(result, nearest);
        }
        let binade = f64::from_bits(exact.to_bits() & f64::INFINITY.to_bits());
        let ulp = binade.max(f32::MIN_POSITIVE.into()) * f64::from(f32::EPSILON);
        (result - exact).abs() / ulp
    }
}

impl Real for f64 {
    const PRECISION: i32 = 53;
    const TOP: i32 = 1023;

    fn rounded(value: f64) -> Self {
        value
    }

    fn encoding(self) -> u64 {
        self.to_bits()
    }

    fn decode(bits: u64) -> Self {
        Self::from_bits(bits)
    }

    fn error(function: &Function, x: Self, y: Self, result: Self) -> f64 {
        let host = (function.host)(x, y);
        if is_special(function, x, y) || is_off_the_scale(result, host) || result.is_infinite() {
            return all_or_nothing(result, host);
        }
        let y = if function.arity == 2 { y } else { 0.0 };
        let exact = (function.precise)(x.into(), y.into());
        let last_place = exact.exponent().max(1 - Self::TOP) - (Self::PRECISION - 1);
        (Precise::from(result) - exact).abs().scaled(-last_place).to_f64()
    }
}

/// The largest error so far, and where it was.
#[derive(Clone, Copy, Default)]
pub struct Worst {
    error: f64,
    arguments: [f64; 2],
    result: f64,
}

impl Worst {
    pub fn of<T: Real>(function: &Function, (x, y): (T, T), result: T) -> Self {
        let error = T::error(function, x, y, result);
        Self { error, arguments: [x.into(), y.into()], result: result.into() }
    }

    pub fn max(self, other: Self) -> Self {
        if other.error > self.error { other } else { self }
    }

    /// Prints it, and gives that line if it breaks the function's bound.
    pub fn report<T>(self, function: &Function, method: &str) -> Option<String> {
        let Self { error, arguments, result } = self;
        let (name, ty) = (function.name, std::any::type_name::<T>());
        let arguments = &arguments[..function.arity];
        let line = format!("{name} {ty}, {method}: {error:.4} ulp at {arguments:?} -> {result:?}");
        println!("{line}");
        (error >= function.bound).then_some(line)
    }
}

#[test]
fn errors_are_measured_in_ulps() {
    let (exp2, hypot) = (crate::functions::named("exp2"), crate::functions::named("hypot"));
    assert_eq!(f32::error(hypot, 3.0, 4.0, 5f32.next_up()), 1.0);
    assert_eq!(f64::error(hypot, 3.0, 4.0, 5f64.next_down().next_down()), 2.0);
    assert_eq!(f32::error(exp2, -149.0, 0.0, 0.0), 1.0);
    assert_eq!(f64::error(exp2, -1074.0, 0.0, 0.0), 1.0);
    // The nearest `f64` to sqrt(2) is 9.667e-17 above it.
    let error = f64::error(exp2, 0.5, 0.0, std::f64::consts::SQRT_2);
    assert!((error - 9.667293313452913e-17 / f64::EPSILON).abs() < 1e-9, "{error}");
    for (x, wrong) in [(1.0, f32::NAN), (128.0, f32::MAX), (-200.0, -0.0), (f32::NAN, 1.0)] {
        assert_eq!(f32::error(exp2, x, 0.0, wrong), f64::INFINITY);
        assert_eq!(f64::error(exp2, f64::from(x) * 8.0, 0.0, wrong.into()), f64::INFINITY);
    }
}
