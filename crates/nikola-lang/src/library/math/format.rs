//! What differs between `f32` and `f64`, and small steps that many functions share.

use crate::library::Operand;
use crate::library::control::branch;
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
        let terms = self.values(x).into_iter().rev();
        terms.reduce(|sum, term| sum.mul_add(x, term)).expect("a polynomial for this type")
    }
}

/// `common`, unless `is_rare`. Only a vector that has a rare lane pays for `rare`.
pub fn unless(is_rare: Value, common: Value, rare: impl Fn() -> Value) -> Traced<Value> {
    branch(is_rare, || Ok(rare()), || Ok(common))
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
        (3i128 << (self.fraction_bits() - 1)) as f64
    }

    /// The encoding, as an unsigned integer.
    pub(super) fn bits(self) -> Self {
        self.bitcast(self.scalar().unsigned())
    }

    /// The encoding that `number` has in this format.
    pub(super) fn bits_of(self, number: f64) -> i128 {
        self.by_type((number as f32).to_bits().into(), number.to_bits().into())
    }

    /// Negated if `sign` has its sign bit set.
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
