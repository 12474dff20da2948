//! Numbers of twice the precision, for the steps where one rounding is too many.

use crate::trace::Value;

/// The sum `high + low`, left unevaluated. `low` is much the smaller.
#[derive(Clone, Copy)]
pub struct Wide {
    pub high: Value,
    pub low: Value,
}

impl Wide {
    /// Exact if `large` is a multiple of `small`'s last place, as it is when it is the larger.
    pub fn sum(large: Value, small: Value) -> Self {
        let high = large + small;
        Self { high, low: (large - high) + small }
    }

    /// Exact, short of overflow and underflow.
    pub fn product(a: Value, b: Value) -> Self {
        let high = a * b;
        Self { high, low: a.mul_add(b, -high) }
    }

    /// `a b + large`, for a product that is small beside `large`.
    pub fn mul_add(a: Value, b: Value, large: Value) -> Self {
        let high = a.mul_add(b, large);
        Self { high, low: a.mul_add(b, large - high) }
    }

    /// Adds something about as small as `low`.
    pub fn plus(self, small: Value) -> Self {
        Self { low: self.low + small, ..self }
    }

    pub fn times(self, factor: Value) -> Self {
        let Self { high, low } = Self::product(self.high, factor);
        Self { high, low: self.low.mul_add(factor, low) }
    }

    /// The rounded quotient of the high parts, and what it leaves of `self`.
    pub fn divide(self, by: Self) -> (Value, Value) {
        let quotient = self.high / by.high;
        (quotient, quotient.mul_add(-by.high, self.high) + quotient.mul_add(-by.low, self.low))
    }
}
