//! Methods that work on a scalar, and on each element of an array of scalars.

use super::operators::{Lanes, combine};
use crate::library::array::pointwise;
use crate::trace::Value;
use crate::{Exp, Float, Int, Num, Rhs, Scalar, Target};

macro_rules! unary {
    ($Class:ident -> $Out:ty: $($(#[$doc:meta])* $method:ident = $function:expr;)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $method(self) -> Exp<B, $Out>
        where
            T::S: $Class,
        {
            self.each($function)
        }
    )*};
}

macro_rules! binary {
    ($Class:ident -> $Out:ty: $($(#[$doc:meta])* $method:ident = $function:expr;)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $method(self, other: impl Rhs<B, T>) -> Exp<B, $Out>
        where
            T::S: $Class,
        {
            combine(|| Ok([self.value()?, other.operand()?]), $function)
        }
    )*};
}
pub(super) use {binary, unary};

impl<B, T> Exp<B, T> {
    #[track_caller]
    pub(super) fn each<U>(self, function: impl Fn(Value) -> Value) -> Exp<B, U> {
        Exp::stage(|| pointwise(&[self.value()?], &|x| function(x[0])))
    }
}

/// Comparisons and conversions. These and the methods below work on scalars and on arrays alike.
impl<B: Target, T: Lanes> Exp<B, T> {
    binary! { Scalar -> T::With<bool>:
        /// `<`
        lt = Value::lt;
        /// `<=`
        le = Value::le;
        /// `>`
        gt = Value::gt;
        /// `>=`
        ge = Value::ge;
        /// `==`
        eq = Value::equals;
        /// `!=`
        ne = Value::differs;
    }

    /// Converts as Rust's `as` does: a float saturates to an integer, and NaN gives 0.
    #[track_caller]
    pub fn cast<U: Num>(self) -> Exp<B, T::With<U>> {
        self.each(|x| x.cast(U::TYPE))
    }
}

/// Methods of all numbers.
impl<B: Target, T: Lanes> Exp<B, T> {
    unary! { Num -> T:
        /// The magnitude. That of an integer's `MIN` is `MIN`.
        abs = Value::abs;
        /// -1, 0 or 1 for an integer. For a float, 1 with its sign, or NaN.
        signum = Value::signum;
    }
    binary! { Num -> T:
        /// The lesser. A NaN operand is ignored, and -0 is below +0.
        min = Value::min;
        /// The greater. A NaN operand is ignored, and -0 is below +0.
        max = Value::max;
        /// The quotient that goes with [`rem_euclid`](Self::rem_euclid).
        div_euclid = Value::div_euclid;
        /// The remainder that is never negative.
        rem_euclid = Value::rem_euclid;
    }

    /// `self * factor + addend`, which for floats rounds once.
    #[track_caller]
    pub fn mul_add(self, factor: impl Rhs<B, T>, addend: impl Rhs<B, T>) -> Self
    where
        T::S: Num,
    {
        Self::stage(|| {
            let operands = [self.value()?, factor.operand()?, addend.operand()?];
            pointwise(&operands, &|v| v[0].mul_add(v[1], v[2]))
        })
    }

    /// The nearest value from `low` to `high`. It keeps a NaN. If the bounds cross, it is `high`.
    #[track_caller]
    pub fn clamp(self, low: impl Rhs<B, T>, high: impl Rhs<B, T>) -> Self
    where
        T::S: Num,
    {
        Self::stage(|| {
            let operands = [self.value()?, low.operand()?, high.operand()?];
            pointwise(&operands, &|v| v[0].clamp(v[1], v[2]))
        })
    }
}

/// Methods of floats that are exact, or round as plain Rust does.
impl<B: Target, T: Lanes> Exp<B, T> {
    unary! { Float -> T:
        /// The square root, correctly rounded.
        sqrt = Value::sqrt;
        /// `1 / self`.
        recip = Value::recip;
        /// Rounds down.
        floor = Value::floor;
        /// Rounds up.
        ceil = Value::ceil;
        /// Rounds towards zero.
        trunc = Value::trunc;
        /// Rounds to the nearest whole number, and ties away from zero.
        round = Value::round;
        /// Rounds to the nearest whole number, and ties to the even one.
        round_ties_even = Value::round_ties_even;
        /// `self - self.trunc()`.
        fract = Value::fract;
        /// Radians from degrees.
        to_radians = |x| x * (std::f64::consts::PI / 180.0);
        /// Degrees from radians.
        to_degrees = |x| x * (180.0 / std::f64::consts::PI);
    }
    unary! { Float -> T::With<bool>:
        /// Whether it is NaN.
        is_nan = Value::is_nan;
        /// Whether it is neither infinite nor NaN.
        is_finite = Value::is_finite;
        /// Whether it is an infinity.
        is_infinite = Value::is_infinite;
        /// Whether it is finite, and neither zero nor subnormal.
        is_normal = Value::is_normal;
        /// Whether it is subnormal.
        is_subnormal = Value::is_subnormal;
        /// Whether the sign bit is set. That of NaN is not.
        is_sign_negative = Value::is_sign_negative;
        /// Whether the sign bit is clear. That of NaN is.
        is_sign_positive = |x| !x.is_sign_negative();
    }
    unary! { Float -> T::With<<T::S as Num>::Unsigned>:
        /// The IEEE 754 encoding. Every NaN gives that of the canonical NaN.
        to_bits = Value::to_bits;
    }
    binary! { Float -> T:
        /// This magnitude with the sign of `other`. NaN counts as positive.
        copysign = Value::copysign;
    }

    /// The float that has this IEEE 754 encoding.
    #[track_caller]
    pub fn from_bits(bits: Exp<B, T::With<<T::S as Num>::Unsigned>>) -> Self
    where
        T::S: Float,
    {
        bits.each(|x| x.bitcast(T::S::TYPE))
    }

    /// A whole power, by squaring and multiplying from the low bit; the reciprocal comes last.
    #[track_caller]
    pub fn powi(self, exponent: i32) -> Self
    where
        T::S: Float,
    {
        self.each(|x| x.powi(exponent))
    }
}

/// Methods of integers. Their operators always wrap.
impl<B: Target, T: Lanes> Exp<B, T> {
    unary! { Int -> T::With<u32>:
        /// The number of bits that are set.
        count_ones = Value::count_ones;
        /// The number of bits that are clear.
        count_zeros = |x| (!x).count_ones();
        /// The number of clear bits above the highest that is set.
        leading_zeros = Value::leading_zeros;
        /// The number of set bits above the highest that is clear.
        leading_ones = |x| (!x).leading_zeros();
        /// The number of clear bits below the lowest that is set.
        trailing_zeros = Value::trailing_zeros;
        /// The number of set bits below the lowest that is clear.
        trailing_ones = |x| (!x).trailing_zeros();
    }
    unary! { Int -> T:
        /// The bytes in reverse order.
        swap_bytes = Value::swap_bytes;
        /// The bits in reverse order.
        reverse_bits = Value::reverse_bits;
    }
    unary! { Int -> T::With<bool>:
        /// Whether it is above zero.
        is_positive = |x| x.gt(0);
        /// Whether it is below zero.
        is_negative = |x| x.lt(0);
        /// Whether it is 1, 2, 4, …
        is_power_of_two = |x| x.gt(0) & (x & (x - 1)).equals(0);
    }
    unary! { Int -> T::With<<T::S as Num>::Unsigned>:
        /// The magnitude, in a type that always holds it.
        unsigned_abs = |x| x.abs().cast(x.scalar().unsigned());
    }
    binary! { Int -> T:
        /// The sum, held within the type's range.
        saturating_add = Value::saturating_add;
        /// The difference, held within the type's range.
        saturating_sub = Value::saturating_sub;
    }
    binary! { Int -> T::With<<T::S as Num>::Unsigned>:
        /// The distance between the two, in a type that always holds it.
        abs_diff = Value::abs_diff;
    }

    /// A power, which wraps.
    #[track_caller]
    pub fn pow(self, exponent: u32) -> Self
    where
        T::S: Int,
    {
        self.each(|x| x.pow(exponent))
    }

    /// Shifts left, and brings the bits that fall off back in on the right.
    #[track_caller]
    pub fn rotate_left(self, count: impl Rhs<B, T::With<u32>>) -> Self
    where
        T::S: Int,
    {
        combine(|| Ok([self.value()?, count.operand()?]), Value::rotate_left)
    }

    /// Shifts right, and brings the bits that fall off back in on the left.
    #[track_caller]
    pub fn rotate_right(self, count: impl Rhs<B, T::With<u32>>) -> Self
    where
        T::S: Int,
    {
        combine(|| Ok([self.value()?, count.operand()?]), |x, count| x.rotate_left(-count))
    }
}
