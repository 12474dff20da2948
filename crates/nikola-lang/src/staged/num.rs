//! The traits of num-traits that an `Exp` can honour, so that generic numeric code stages as is.

use crate::trace::{at_site, refuse};
use crate::{ErrorKind, Exp, Float, Num, Rhs, Target};
use std::panic::Location;

impl<B: Target, T: Num> num_traits::Zero for Exp<B, T> {
    #[track_caller]
    fn zero() -> Self {
        T::lit(0)
    }

    /// Answers for a constant. For any other value there is no answer yet, and `compile` fails.
    #[track_caller]
    fn is_zero(&self) -> bool {
        let answer = at_site(Location::caller(), || {
            let message = "`is_zero` needs a value that is not known until the program runs; \
                           use `.eq(..)` with `cond`";
            let constant = self.value()?.as_constant();
            Ok(constant.ok_or_else(|| refuse(ErrorKind::Program, message))?.as_float() == 0.0)
        });
        // After a failure any answer will do, and this one ends a `while !x.is_zero()`.
        answer.unwrap_or(true)
    }
}

impl<B: Target, T: Num> num_traits::One for Exp<B, T> {
    #[track_caller]
    fn one() -> Self {
        T::lit(1)
    }
}

impl<B: Target, T: Num> num_traits::MulAdd for Exp<B, T> {
    type Output = Self;

    #[track_caller]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        Exp::mul_add(self, factor, addend)
    }
}

impl<B: Target, T: Float> num_traits::Inv for Exp<B, T> {
    type Output = Self;

    #[track_caller]
    fn inv(self) -> Self {
        self.recip()
    }
}

impl<B: Target, T: Float, R: Rhs<B, T>> num_traits::Pow<R> for Exp<B, T> {
    type Output = Self;

    #[track_caller]
    fn pow(self, exponent: R) -> Self {
        self.powf(exponent)
    }
}
