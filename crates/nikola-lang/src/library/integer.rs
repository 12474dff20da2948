//! Rust's integer methods, from the primitive operations.

use crate::table::{ScalarOp, ScalarType};
use crate::trace::Value;

impl Value {
    pub fn count_ones(self) -> Self {
        Self::apply(ScalarOp::CountOnes, &[self]).cast(ScalarType::U32)
    }

    pub fn leading_zeros(self) -> Self {
        Self::apply(ScalarOp::LeadingZeros, &[self]).cast(ScalarType::U32)
    }

    pub fn trailing_zeros(self) -> Self {
        (!self & (self - 1)).count_ones()
    }

    pub fn rotate_left(self, count: Self) -> Self {
        let bits = self.cast(self.scalar().unsigned());
        ((bits << count) | (bits >> -count)).cast(self.scalar())
    }

    pub fn swap_bytes(self) -> Self {
        self.reverse_groups(8)
    }

    pub fn reverse_bits(self) -> Self {
        self.reverse_groups(1)
    }

    /// Reverses the order of the groups of `group` bits, by swapping ever larger neighbours.
    fn reverse_groups(self, group: u32) -> Self {
        let mut bits = self.cast(self.scalar().unsigned());
        for level in group.ilog2()..self.scalar().bits().ilog2() {
            let width = 1i128 << level;
            let low_halves = i128::from(u64::MAX) / ((1 << width) + 1);
            bits = ((bits & low_halves) << width) | ((bits >> width) & low_halves);
        }
        bits.cast(self.scalar())
    }

    pub fn abs_diff(self, other: Self) -> Self {
        (self.max(other) - self.min(other)).cast(self.scalar().unsigned())
    }

    pub fn saturating_add(self, other: Self) -> Self {
        if !self.scalar().is_signed() {
            return self.min(!other) + other;
        }
        let sum = self + other;
        ((self ^ sum) & (other ^ sum)).lt(0).select(self.limit_on_its_side(), sum)
    }

    pub fn saturating_sub(self, other: Self) -> Self {
        if !self.scalar().is_signed() {
            return self.max(other) - other;
        }
        let difference = self - other;
        ((self ^ other) & (self ^ difference)).lt(0).select(self.limit_on_its_side(), difference)
    }

    /// `MIN` for a negative value, and `MAX` for any other.
    fn limit_on_its_side(self) -> Self {
        (self >> i128::from(self.scalar().bits() - 1)) ^ self.scalar().range().1
    }
}
