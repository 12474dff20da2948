//! The math functions. `library::math` defines them, so their bits are the same on every target.

use super::operators::{Lanes, combine};
use super::pointwise::{binary, unary};
use crate::table::MathFunction;
use crate::trace::Value;
use crate::{Exp, Float, Rhs, Target};

/// Math functions, on scalars and on arrays alike. Zeros, infinities and NaN give what they give in
/// plain Rust. An ulp is the gap between neighbouring floats at the exact result.
impl<B: Target, T: Lanes> Exp<B, T> {
    unary! { Float -> T:
        /// `e` to this power, within 1 ulp.
        exp = |x| Value::math(MathFunction::Exp, &[x]);
        /// 2 to this power, within 1 ulp.
        exp2 = |x| Value::math(MathFunction::Exp2, &[x]);
        /// `exp(self) - 1`, within 2 ulp even near zero.
        exp_m1 = |x| Value::math(MathFunction::ExpM1, &[x]);
        /// The natural logarithm, within 1 ulp.
        ln = |x| Value::math(MathFunction::Ln, &[x]);
        /// The logarithm to base 2, within 2 ulp.
        log2 = |x| Value::math(MathFunction::Log2, &[x]);
        /// The logarithm to base 10, within 2 ulp.
        log10 = |x| Value::math(MathFunction::Log10, &[x]);
        /// `ln(1 + self)`, within 2 ulp even near zero.
        ln_1p = |x| Value::math(MathFunction::Ln1p, &[x]);
        /// The cube root, within 1 ulp.
        cbrt = |x| Value::math(MathFunction::Cbrt, &[x]);
        /// The sine of an angle in radians, within 1 ulp however large the angle.
        sin = |x| Value::math(MathFunction::Sin, &[x]);
        /// The cosine of an angle in radians, within 1 ulp however large the angle.
        cos = |x| Value::math(MathFunction::Cos, &[x]);
        /// The tangent of an angle in radians, within 2 ulp however large the angle.
        tan = |x| Value::math(MathFunction::Tan, &[x]);
        /// The arcsine, from -π/2 to π/2, within 2 ulp.
        asin = |x| Value::math(MathFunction::Asin, &[x]);
        /// The arccosine, from 0 to π, within 2 ulp.
        acos = |x| Value::math(MathFunction::Acos, &[x]);
        /// The arctangent, from -π/2 to π/2, within 2 ulp.
        atan = |x| Value::math(MathFunction::Atan, &[x]);
        /// The hyperbolic sine, within 2 ulp.
        sinh = |x| Value::math(MathFunction::Sinh, &[x]);
        /// The hyperbolic cosine, within 2 ulp.
        cosh = |x| Value::math(MathFunction::Cosh, &[x]);
        /// The hyperbolic tangent, within 2 ulp.
        tanh = |x| Value::math(MathFunction::Tanh, &[x]);
        /// The inverse hyperbolic sine, within 2 ulp.
        asinh = |x| Value::math(MathFunction::Asinh, &[x]);
        /// The inverse hyperbolic cosine, within 2 ulp.
        acosh = |x| Value::math(MathFunction::Acosh, &[x]);
        /// The inverse hyperbolic tangent, within 2 ulp.
        atanh = |x| Value::math(MathFunction::Atanh, &[x]);
        /// The error function, within 2 ulp.
        erf = |x| Value::math(MathFunction::Erf, &[x]);
    }
    binary! { Float -> T:
        /// The logarithm to the base `other`, within 1 ulp.
        log = |a, b| Value::math(MathFunction::Log, &[a, b]);
        /// This to the power `other`, within 2 ulp. [`powi`](Self::powi) is much faster.
        powf = |a, b| Value::math(MathFunction::Powf, &[a, b]);
        /// `sqrt(self² + other²)`, within 2 ulp, with no overflow or underflow on the way.
        hypot = |a, b| Value::math(MathFunction::Hypot, &[a, b]);
        /// The angle of the point whose x is `other` and whose y is this, from -π to π, within 2 ulp.
        atan2 = |a, b| Value::math(MathFunction::Atan2, &[a, b]);
    }

    /// [`sin`](Self::sin) and [`cos`](Self::cos), each within 1 ulp.
    #[track_caller]
    pub fn sin_cos(self) -> (Self, Self)
    where
        T::S: Float,
    {
        (self.sin(), self.cos())
    }
}
