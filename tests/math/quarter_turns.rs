//! Angles in quarter turns, in big integers. It shares no digit of pi with the library.

use crate::precise::Precise;
use num_bigint::BigInt;
use num_traits::{Float, ToPrimitive, Zero};
use std::sync::LazyLock;

/// The bits after the point: enough for the largest `f64`, and 300 more.
const POINT: i32 = 1330;

/// `atan(1 / n)`, in fixed point.
fn arccot(n: u32) -> BigInt {
    let (mut power, mut sum) = ((BigInt::from(1) << POINT) / n, BigInt::ZERO);
    for odd in (1u32..).step_by(2) {
        if power.is_zero() {
            break;
        }
        sum += &power / odd;
        power = -power / (n * n);
    }
    sum
}

/// Machin's formula.
static HALF_PI: LazyLock<BigInt> = LazyLock::new(|| 8 * arccot(5) - 2 * arccot(239));

fn to_precise(fixed: &BigInt) -> Precise {
    let spare = fixed.bits() as i32 - 104;
    let top = (fixed >> spare).to_i128().expect("104 bits");
    let high = top as f64;
    (Precise::from(high) + (top - high as i128) as f64).scaled(spare - POINT)
}

pub fn half_pi() -> Precise {
    to_precise(&HALF_PI)
}

/// The nearest whole number of quarter turns, modulo 4, and what is left. `x` is not negative.
pub fn reduce(x: f64) -> (u32, Precise) {
    let (mantissa, exponent, _) = x.integer_decode();
    let fixed = BigInt::from(mantissa) << (i32::from(exponent) + POINT);
    let count: BigInt = (&fixed + (&*HALF_PI >> 1)) / &*HALF_PI;
    ((&count % 4u32).to_u32().expect("below 4"), to_precise(&(fixed - count * &*HALF_PI)))
}

/// Of the numbers `m 2^exponent` with `m` below `2^bits`, the nearest to a multiple of `pi/2`:
/// `m` is the last denominator that fits in the continued fraction of `2^exponent / (pi/2)`.
pub fn hardest_angle(exponent: i32, bits: i32) -> f64 {
    let mut above = HALF_PI.clone();
    let mut below = (BigInt::from(1) << (exponent + POINT)) % &above;
    let (mut previous, mut current) = (BigInt::ZERO, BigInt::from(1));
    loop {
        let next = &above / &below * &current + previous;
        if next.bits() > bits as u64 {
            return libm::scalbn(current.to_f64().expect("it fits"), exponent);
        }
        (above, below) = (below.clone(), above % below);
        (previous, current) = (current, next);
    }
}

#[test]
fn the_search_finds_the_known_worst_angle() {
    let worst = libm::scalbn(6381956970095103.0, 797);
    assert_eq!(hardest_angle(797, 53), worst);
    assert_eq!(reduce(worst).1.exponent(), -61);
}
