//! A float of about 104 bits whose exponent has no limit.

use std::ops::{Add, Div, Mul, Neg, Sub};

/// `(high + low) 2^exponent`, where `high` is zero or from 1 to 2 in size.
#[derive(Clone, Copy, Debug)]
pub struct Precise {
    high: f64,
    low: f64,
    exponent: i32,
}

/// The rounded sum and its rounding error.
fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let b_taken = sum - a;
    (sum, (a - (sum - b_taken)) + (b - b_taken))
}

impl Precise {
    fn new(high: f64, low: f64, exponent: i32) -> Self {
        let (high, low) = two_sum(high, low);
        assert!(high.is_finite(), "the reference was given an argument outside its domain");
        if high == 0.0 {
            return Self { high, low, exponent: i32::MIN / 4 };
        }
        let shift = libm::ilogb(high);
        let (high, low) = (libm::scalbn(high, -shift), libm::scalbn(low, -shift));
        Self { high, low, exponent: exponent + shift }
    }

    /// The floor of the logarithm to base 2 of its size.
    pub fn exponent(self) -> i32 {
        self.exponent - i32::from(self.high.abs() == 1.0 && self.high * self.low < 0.0)
    }

    /// Times `2^shift`.
    pub fn scaled(self, shift: i32) -> Self {
        Self { exponent: self.exponent + shift, ..self }
    }

    pub fn to_f64(self) -> f64 {
        libm::scalbn(self.high, self.exponent)
    }

    pub fn is_negative(self) -> bool {
        self.high < 0.0
    }

    pub fn is_zero(self) -> bool {
        self.high == 0.0
    }

    pub fn abs(self) -> Self {
        if self.is_negative() { -self } else { self }
    }

    pub fn sqrt(self) -> Self {
        if self.is_zero() {
            return self;
        }
        let half = self.exponent / 2;
        let guess = Self::from(self.scaled(-2 * half).to_f64().sqrt()).scaled(half);
        (guess + self / guess).scaled(-1)
    }
}

impl From<f64> for Precise {
    fn from(value: f64) -> Self {
        Self::new(value, 0.0, 0)
    }
}

impl Neg for Precise {
    type Output = Self;
    fn neg(self) -> Self {
        Self { high: -self.high, low: -self.low, ..self }
    }
}

impl<T: Into<Self>> Add<T> for Precise {
    type Output = Self;
    fn add(self, other: T) -> Self {
        let other = other.into();
        let (large, small) =
            if self.exponent >= other.exponent { (self, other) } else { (other, self) };
        let scale = libm::scalbn(1.0, small.exponent - large.exponent);
        let (high, high_error) = two_sum(large.high, small.high * scale);
        let (low, low_error) = two_sum(large.low, small.low * scale);
        let (high, low) = two_sum(high, high_error + low);
        Self::new(high, low + low_error, large.exponent)
    }
}

impl<T: Into<Self>> Sub<T> for Precise {
    type Output = Self;
    fn sub(self, other: T) -> Self {
        self + -other.into()
    }
}

impl<T: Into<Self>> Mul<T> for Precise {
    type Output = Self;
    fn mul(self, other: T) -> Self {
        let other = other.into();
        let high = self.high * other.high;
        let cross = self.high * other.low + self.low * other.high;
        let low = self.high.mul_add(other.high, -high) + cross;
        Self::new(high, low, self.exponent + other.exponent)
    }
}

impl<T: Into<Self>> Div<T> for Precise {
    type Output = Self;
    fn div(self, other: T) -> Self {
        let other = other.into();
        let high = self.high / other.high;
        let remainder = high.mul_add(-other.high, self.high) + high.mul_add(-other.low, self.low);
        Self::new(high, remainder / other.high, self.exponent - other.exponent)
    }
}
