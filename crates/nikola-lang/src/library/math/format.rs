//! What differs between `f32` and `f64`, and small steps that many functions share.

use crate::library::Operand;
use crate::library::control::cond;
use crate::table::ScalarType;
use crate::trace::{Traced, Value};

/// A list of numbers for each float type.
pub struct Table {
    pub single: &'static [f32],
    pub double: &'static [f64],
}

impl Table {
    /// The numbers, in the type of `like`.
    pub fn values(&self, like: Value) -> Vec<Value> {
        if like.is_single() {
            self.single.iter().map(|&number| like.like(f64::from(number))).collect()
        } else {
            self.double.iter().map(|&number| like.like(number)).collect()
        }
    }

    /// The first `N` numbers, in the type of `like`.
    pub fn parts<const N: usize>(&self, like: Value) -> [Value; N] {
        let values = self.values(like);
        std::array::from_fn(|index| values[index])
    }

    /// The polynomial that has these coefficients, at `x`.
    pub fn at(&self, x: Value) -> Value {
        horner(&self.values(x), x)
    }
}

/// The polynomial that has these coefficients, from the constant term up, at `x`.
pub fn horner(terms: &[Value], x: Value) -> Value {
    let from_top = terms.iter().rev().copied();
    from_top.reduce(|sum, term| sum.mul_add(x, term)).expect("a polynomial for this type")
}

/// `common`, unless `is_rare`. Only a vector that has a rare lane pays for `rare`.
pub fn unless<const N: usize>(
    is_rare: Value,
    common: [Value; N],
    rare: impl Fn() -> [Value; N],
) -> Traced<[Value; N]> {
    let chosen = cond(is_rare, &|_| Ok(rare().into()), &|_| Ok(common.into()))?;
    Ok(std::array::from_fn(|index| chosen[index]))
}

/// 2 to the power `exponent`, which must give a normal `f64`.
pub fn two_to(exponent: i128) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// These take the format from `self`, which is a float.
impl Value {
    pub(super) fn is_single(self) -> bool {
        self.scalar() == ScalarType::F32
    }

    pub(super) fn by_type<T>(self, single: T, double: T) -> T {
        if self.is_single() { single } else { double }
    }

    /// The number of bits after the point.
    pub(super) fn fraction_bits(self) -> i128 {
        self.by_type(23, 52)
    }

    /// What the encoding adds to the exponent.
    pub(super) fn bias(self) -> i128 {
        self.by_type(127, 1023)
    }

    /// A sum with this is rounded to a whole number, which its low bits then hold.
    pub(super) fn rounder(self) -> f64 {
        1.5 * two_to(self.fraction_bits())
    }

    /// The encoding, as an unsigned integer.
    pub(super) fn bits(self) -> Self {
        self.bitcast(self.scalar().unsigned())
    }

    /// The encoding that `number` has in this format.
    pub(super) fn bits_of(self, number: f64) -> i128 {
        self.by_type((number as f32).to_bits().into(), number.to_bits().into())
    }

    /// Whether it is NaN, or not from `low` to `high`, which are positive.
    pub(super) fn is_outside(self, low: f64, high: f64) -> Self {
        // One signed comparison does it, once `low` has been moved to the least integer.
        let signed = self.scalar().signed();
        let shift = signed.range().0 - self.bits_of(low);
        (self.bitcast(signed) + shift).gt(self.bits_of(high) + shift)
    }

    /// The largest finite number.
    pub(super) fn largest(self) -> f64 {
        self.by_type(f32::MAX.into(), f64::MAX)
    }

    /// Whether its square is lost beside 1.
    pub(super) fn is_tiny(self) -> Self {
        self.abs().lt(two_to(self.by_type(-13, -27)))
    }

    /// Negated if the top bit of `sign`, a float or an unsigned integer, is set.
    pub(super) fn times_sign_of(self, sign: Self) -> Self {
        (self.bits() ^ (sign.bits() & self.bits_of(-0.0))).bitcast(self.scalar())
    }

    /// Unlike `min`, it keeps a NaN, and is one instruction.
    pub(super) fn at_most(self, limit: impl Operand) -> Self {
        self.gt(limit).select(self.like(limit), self)
    }

    /// Unlike `max`, it keeps a NaN, and is one instruction.
    pub(super) fn at_least(self, limit: impl Operand) -> Self {
        self.lt(limit).select(self.like(limit), self)
    }
}
