//! The functions to some 90 bits, by series and textbook identities. They take only finite
//! arguments inside their domains.

use crate::precise::Precise;
use crate::quarter_turns::{half_pi, reduce};
use std::sync::LazyLock;

static LN_2: LazyLock<Precise> = LazyLock::new(|| atanh_series(one() / 3.0).scaled(1));
static LN_10: LazyLock<Precise> = LazyLock::new(|| ln(10.0.into()));

fn one() -> Precise {
    1.0.into()
}

/// The sum of `first` and the terms after it; `next` gives term `k` from term `k - 1`.
fn series(first: Precise, next: impl Fn(Precise, f64) -> Precise) -> Precise {
    let (mut term, mut sum, mut k) = (first, first, 1.0);
    while !term.is_zero() && term.exponent() > sum.exponent() - 100 {
        term = next(term, k);
        sum = sum + term;
        k += 1.0;
    }
    sum
}

/// `x + ratio x / 3 + ratio^2 x / 5 + …`
fn odd_series(x: Precise, ratio: Precise) -> Precise {
    series(x, |term, k| term * ratio * (2.0 * k - 1.0) / (2.0 * k + 1.0))
}

fn atanh_series(x: Precise) -> Precise {
    odd_series(x, x * x)
}

fn with_sign_of(x: Precise, size: Precise) -> Precise {
    if x.is_negative() { -size } else { size }
}

pub fn exp_m1(x: Precise) -> Precise {
    if x.exponent() < -1 { series(x, |term, k| term * x / (k + 1.0)) } else { exp(x) - 1.0 }
}

pub fn exp(x: Precise) -> Precise {
    // Far out of any float's range, one result is as good as another.
    let x = if x.exponent() > 11 { with_sign_of(x, 4096.0.into()) } else { x };
    let doublings = (x / *LN_2).to_f64().round();
    (exp_m1(x - *LN_2 * doublings) + 1.0).scaled(doublings as i32)
}

pub fn exp2(x: Precise) -> Precise {
    exp(x * *LN_2)
}

pub fn ln_1p(x: Precise) -> Precise {
    if x.exponent() < -1 { atanh_series(x / (x + 2.0)).scaled(1) } else { ln(x + 1.0) }
}

pub fn ln(x: Precise) -> Precise {
    assert!(!x.is_negative() && !x.is_zero(), "{x:?} has no logarithm");
    let halvings = (x * 1.4).exponent();
    ln_1p(x.scaled(-halvings) - 1.0) + *LN_2 * f64::from(halvings)
}

pub fn log2(x: Precise) -> Precise {
    ln(x) / *LN_2
}

pub fn log10(x: Precise) -> Precise {
    ln(x) / *LN_10
}

pub fn log(x: Precise, base: Precise) -> Precise {
    ln(x) / ln(base)
}

pub fn powf(x: Precise, y: Precise) -> Precise {
    let size = exp(ln(x.abs()) * y);
    if y.to_f64() % 2.0 == 0.0 { size } else { with_sign_of(x, size) }
}

pub fn cbrt(x: Precise) -> Precise {
    with_sign_of(x, exp(ln(x.abs()) / 3.0))
}

pub fn hypot(x: Precise, y: Precise) -> Precise {
    (x * x + y * y).sqrt()
}

/// The sine of `|x|` plus some quarter turns.
fn turned_sin(x: Precise, turns: u32) -> Precise {
    let (quarters, r) = reduce(x.to_f64().abs());
    let (first, power) = if (quarters + turns).is_multiple_of(2) { (r, 1.0) } else { (one(), 0.0) };
    let value =
        series(first, |term, k| -term * r * r / ((2.0 * k + power - 1.0) * (2.0 * k + power)));
    if (quarters + turns) % 4 < 2 { value } else { -value }
}

pub fn sin(x: Precise) -> Precise {
    with_sign_of(x, turned_sin(x, 0))
}

pub fn cos(x: Precise) -> Precise {
    turned_sin(x, 1)
}

pub fn tan(x: Precise) -> Precise {
    sin(x) / cos(x)
}

pub fn atan(x: Precise) -> Precise {
    if x.exponent() < -3 {
        return odd_series(x, -x * x);
    }
    atan(x / (hypot(x, one()) + 1.0)).scaled(1)
}

pub fn atan2(y: Precise, x: Precise) -> Precise {
    let acute = if x.is_zero() { half_pi() } else { atan((y / x).abs()) };
    with_sign_of(y, if x.is_negative() { half_pi().scaled(1) - acute } else { acute })
}

pub fn asin(x: Precise) -> Precise {
    atan2(x, ((one() - x) * (x + 1.0)).sqrt())
}

pub fn acos(x: Precise) -> Precise {
    atan2(((one() - x) * (x + 1.0)).sqrt(), x)
}

pub fn sinh(x: Precise) -> Precise {
    (exp_m1(x) - exp_m1(-x)).scaled(-1)
}

pub fn cosh(x: Precise) -> Precise {
    (exp(x) + exp(-x)).scaled(-1)
}

pub fn tanh(x: Precise) -> Precise {
    let grown = exp_m1(x.scaled(1));
    grown / (grown + 2.0)
}

pub fn asinh(x: Precise) -> Precise {
    with_sign_of(x, ln_1p(x.abs() + x * x / (hypot(x, one()) + 1.0)))
}

pub fn acosh(x: Precise) -> Precise {
    ln_1p(x - 1.0 + ((x - 1.0) * (x + 1.0)).sqrt())
}

pub fn atanh(x: Precise) -> Precise {
    (ln_1p(x) - ln_1p(-x)).scaled(-1)
}

pub fn erf(x: Precise) -> Precise {
    // From 8 on it is 1, to 96 bits.
    let x = if x.exponent() >= 3 { with_sign_of(x, 8.0.into()) } else { x };
    let sum = series(x, |term, k| term * x * x / (k + 0.5));
    sum * exp(-x * x) / half_pi().scaled(-1).sqrt()
}
