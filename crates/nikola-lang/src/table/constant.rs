//! A scalar whose value is known.

use super::ScalarType;
use std::fmt;

/// Compared by bits, so the two zeros differ. Every NaN is held as the one canonical NaN.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Constant {
    ty: ScalarType,
    bits: u64,
}
crate::packed!(struct Constant { ty, bits });

impl Constant {
    /// Takes the low bits that `ty` has.
    #[inline]
    pub fn from_bits(ty: ScalarType, bits: u64) -> Self {
        let bits = match ty {
            ScalarType::Bool => bits & 1,
            ScalarType::F32 if f32::from_bits(bits as u32).is_nan() => 0x7fc0_0000,
            ScalarType::F64 if f64::from_bits(bits).is_nan() => 0x7ff8_0000_0000_0000,
            _ => bits & (u64::MAX >> (64 - ty.bits())),
        };
        Self { ty, bits }
    }

    #[inline]
    pub fn bool(value: bool) -> Self {
        Self::from_bits(ScalarType::Bool, value.into())
    }

    #[inline]
    pub fn index(value: i64) -> Self {
        Self::from_bits(ScalarType::I64, value as u64)
    }

    /// `value as ty`.
    #[inline]
    pub fn from_int(ty: ScalarType, value: i128) -> Self {
        let bits = match ty {
            ScalarType::F32 => (value as f32).to_bits().into(),
            ScalarType::F64 => (value as f64).to_bits(),
            _ => value as u64,
        };
        Self::from_bits(ty, bits)
    }

    /// `value as ty`.
    #[inline]
    pub fn from_float(ty: ScalarType, value: f64) -> Self {
        match ty {
            ScalarType::F32 => Self::from_bits(ty, (value as f32).to_bits().into()),
            ScalarType::F64 => Self::from_bits(ty, value.to_bits()),
            _ => Self::from_int(ty, (value as i128).clamp(ty.range().0, ty.range().1)),
        }
    }

    #[inline]
    pub fn ty(self) -> ScalarType {
        self.ty
    }

    /// The bits, with zeros above the type's width.
    #[inline]
    pub fn bits(self) -> u64 {
        self.bits
    }

    /// The value of an integer or a `bool`.
    #[inline]
    pub fn as_int(self) -> i128 {
        let spare = 64 - self.ty.bits();
        if self.ty.is_signed() {
            ((self.bits << spare) as i64 >> spare).into()
        } else {
            self.bits.into()
        }
    }

    /// The value of a float, or the nearest to that of an integer.
    #[inline]
    pub fn as_float(self) -> f64 {
        match self.ty {
            ScalarType::F32 => f32::from_bits(self.bits as u32).into(),
            ScalarType::F64 => f64::from_bits(self.bits),
            _ => self.as_int() as f64,
        }
    }

    /// Whether this is exactly `value`; `0` is the positive zero.
    pub fn is(self, value: i128) -> bool {
        self == Self::from_int(self.ty, value)
    }
}

/// The shortest digits that read back to the same bits, with no type suffix.
impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.ty {
            ScalarType::Bool => write!(f, "{}", self.bits != 0),
            ScalarType::F32 => write!(f, "{:?}", self.as_float() as f32),
            ScalarType::F64 => write!(f, "{:?}", self.as_float()),
            _ => write!(f, "{}", self.as_int()),
        }
    }
}

impl fmt::Debug for Constant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self}_{}", self.ty)
    }
}
