//! Rust's float methods that are a few primitive operations, and those it shares with integers.

use crate::table::{ScalarOp, ScalarType};
use crate::trace::Value;

impl Value {
    pub fn is_nan(self) -> Self {
        self.differs(self)
    }

    pub fn is_finite(self) -> Self {
        self.abs().lt(f64::INFINITY)
    }

    pub fn is_infinite(self) -> Self {
        self.abs().equals(f64::INFINITY)
    }

    pub fn is_normal(self) -> Self {
        self.is_finite() & self.abs().ge(self.least_normal())
    }

    pub fn is_subnormal(self) -> Self {
        self.differs(0) & self.abs().lt(self.least_normal())
    }

    fn least_normal(self) -> f64 {
        if self.scalar() == ScalarType::F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE }
    }

    pub fn to_bits(self) -> Self {
        Self::apply(ScalarOp::CanonicalNan, &[self]).bitcast(self.scalar().unsigned())
    }

    pub fn is_sign_negative(self) -> Self {
        self.to_bits().bitcast(self.scalar().signed()).lt(0)
    }

    pub fn copysign(self, sign: Self) -> Self {
        let (ty, sign_bit) = (self.scalar(), 1 << (self.scalar().bits() - 1));
        (self.abs().bitcast(ty.unsigned()) | (sign.to_bits() & sign_bit)).bitcast(ty)
    }

    /// Ties go away from zero.
    pub fn round(self) -> Self {
        let whole = self.trunc();
        (self - whole).abs().ge(0.5).select(whole + self.like(1).copysign(self), whole)
    }

    pub fn fract(self) -> Self {
        self - self.trunc()
    }

    pub fn recip(self) -> Self {
        1.0 / self
    }

    /// Squares and multiplies from the low bit, and takes the reciprocal last.
    pub fn powi(self, exponent: i32) -> Self {
        let power = self.pow(exponent.unsigned_abs());
        if exponent < 0 { power.recip() } else { power }
    }

    pub fn pow(self, exponent: u32) -> Self {
        let (mut product, mut square) = (None, self);
        for bit in 0..u32::BITS - exponent.leading_zeros() {
            if exponent >> bit & 1 == 1 {
                product = Some(product.map_or(square, |product| product * square));
            }
            square = square * square;
        }
        product.unwrap_or_else(|| self.like(1))
    }

    pub fn signum(self) -> Self {
        if self.scalar().is_float() {
            self.is_nan().select(self, self.like(1).copysign(self))
        } else {
            self.gt(0).cast(self.scalar()) - self.lt(0).cast(self.scalar())
        }
    }

    /// Keeps a NaN. If the bounds cross, `high` wins.
    pub fn clamp(self, low: Self, high: Self) -> Self {
        if !self.scalar().is_float() {
            return self.max(low).min(high);
        }
        let raised = self.lt(low).select(low, self);
        raised.gt(high).select(high, raised)
    }

    pub fn div_euclid(self, divisor: Self) -> Self {
        let quotient = self / divisor;
        let whole = if self.scalar().is_float() { quotient.trunc() } else { quotient };
        (self % divisor).lt(0).select(divisor.gt(0).select(whole - 1, whole + 1), whole)
    }

    pub fn rem_euclid(self, divisor: Self) -> Self {
        let remainder = self % divisor;
        remainder.lt(0).select(remainder + divisor.abs(), remainder)
    }
}
