//! The least and the greatest that a value may be, which decide its bits.

use nikola_core::ir::ScalarType;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range(pub i128, pub i128);

impl Range {
    pub const BIT: Self = Self(0, 1);

    pub fn of_bits(bits: u32, is_signed: bool) -> Self {
        let least = if is_signed { -1 << (bits - 1) } else { 0 };
        Self(least, if is_signed { !least } else { (1 << bits) - 1 })
    }

    /// A float is its bits.
    pub fn of(ty: ScalarType) -> Self {
        if ty == ScalarType::Bool { Self::BIT } else { Self::of_bits(ty.bits(), ty.is_signed()) }
    }

    pub fn is_signed(self) -> bool {
        self.0 < 0
    }

    pub fn bits(self) -> u32 {
        let magnitude = self.1.max(!self.0).max(0);
        (i128::BITS - magnitude.leading_zeros() + u32::from(self.is_signed())).max(1)
    }

    /// All that its bits can hold.
    pub fn filled(self) -> Self {
        Self::of_bits(self.bits(), self.is_signed())
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    pub fn holds(self, other: Self) -> bool {
        self.or(other) == self
    }

    pub fn times(self, other: Self) -> Self {
        let corners = [self.0 * other.0, self.0 * other.1, self.1 * other.0, self.1 * other.1];
        corners
            .into_iter()
            .map(|corner| Self(corner, corner))
            .reduce(Self::or)
            .expect("there are four")
    }
}
