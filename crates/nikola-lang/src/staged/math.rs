//! The math functions. `library::math` defines them, so their bits are the same on every target.

use super::operators::Lanes;
use super::pointwise::unary;
use crate::table::MathFunction;
use crate::trace::Value;
use crate::{Exp, Float, Target};

/// Math functions, on scalars and on arrays alike.
impl<B: Target, T: Lanes> Exp<B, T> {
    unary! { Float -> T:
        /// `e` to this power, within 1 ulp.
        exp = |x| Value::math(MathFunction::Exp, &[x]);
        /// The natural logarithm, within 1 ulp.
        ln = |x| Value::math(MathFunction::Ln, &[x]);
        /// The error function, within 2 ulp.
        erf = |x| Value::math(MathFunction::Erf, &[x]);
    }
}
