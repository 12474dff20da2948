//! Complex numbers as elements. This crate cannot use the derive, so their impls are written out.

use super::rows::Stack;
use super::types::{Values, stage_host};
use crate::host::{Arguments, Results};
use crate::table::{ScalarType, Type};
use crate::trace::{Traced, Value};
use crate::{Array, Elem, Exp, Float, Input, IntoExp, Result, Returns, Staged, Target, Ty};
use std::ops;

/// A complex number on the host. An array of them is stored as one array for each part.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Complex<T> {
    /// The real part.
    pub re: T,
    /// The imaginary part.
    pub im: T,
}

/// The staged form of [`Complex`]. Its arithmetic is the textbook's, on floats that round as ever.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ComplexExp<B, T> {
    /// The real part.
    pub re: Exp<B, T>,
    /// The imaginary part.
    pub im: Exp<B, T>,
}

impl<T> Complex<T> {
    /// `re + im i`.
    pub const fn new(re: T, im: T) -> Self {
        Self { re, im }
    }
}

impl<B: Target, T: Float> ComplexExp<B, T> {
    /// `re + im i`.
    pub fn new(re: Exp<B, T>, im: Exp<B, T>) -> Self {
        Self { re, im }
    }

    /// The number with this magnitude and this angle, in radians.
    #[track_caller]
    pub fn from_polar(magnitude: Exp<B, T>, angle: Exp<B, T>) -> Self {
        Self::new(angle.cos(), angle.sin()) * magnitude
    }

    /// The conjugate.
    #[track_caller]
    pub fn conj(self) -> Self {
        Self::new(self.re, -self.im)
    }

    /// The square of the magnitude.
    #[track_caller]
    pub fn norm_sqr(self) -> Exp<B, T> {
        self.re * self.re + self.im * self.im
    }

    /// The magnitude, with no overflow on the way.
    #[track_caller]
    pub fn norm(self) -> Exp<B, T> {
        self.re.hypot(self.im)
    }

    /// The angle, from -π to π.
    #[track_caller]
    pub fn arg(self) -> Exp<B, T> {
        self.im.atan2(self.re)
    }

    /// `e` to this power.
    #[track_caller]
    pub fn exp(self) -> Self {
        Self::from_polar(self.re.exp(), self.im)
    }

    /// The principal logarithm.
    #[track_caller]
    pub fn ln(self) -> Self {
        Self::new(self.norm().ln(), self.arg())
    }
}

macro_rules! operators {
    ($($Op:ident $op:ident $Right:ty, |$a:ident, $b:ident| $value:expr;)*) => {$(
        impl<B: Target, T: Float> ops::$Op<$Right> for ComplexExp<B, T> {
            type Output = Self;
            #[track_caller]
            fn $op(self, $b: $Right) -> Self {
                let $a = self;
                $value
            }
        }
    )*};
}
operators! {
    Add add Self, |a, b| Self::new(a.re + b.re, a.im + b.im);
    Sub sub Self, |a, b| Self::new(a.re - b.re, a.im - b.im);
    Mul mul Self, |a, b| Self::new(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
    // Scaling the divisor first keeps its square from overflowing or vanishing.
    Div div Self, |a, b| {
        let scale = b.re.abs().max(b.im.abs());
        let unit = b / scale;
        a * unit.conj() / unit.norm_sqr() / scale
    };
    Add add Exp<B, T>, |a, real| Self::new(a.re + real, a.im);
    Sub sub Exp<B, T>, |a, real| Self::new(a.re - real, a.im);
    Mul mul Exp<B, T>, |a, real| Self::new(a.re * real, a.im * real);
    Div div Exp<B, T>, |a, real| Self::new(a.re / real, a.im / real);
    Add add f64, |a, real| a + T::lit::<B>(real);
    Sub sub f64, |a, real| a - T::lit::<B>(real);
    Mul mul f64, |a, real| a * T::lit::<B>(real);
    Div div f64, |a, real| a / T::lit::<B>(real);
}

impl<B: Target, T: Float> ops::Neg for ComplexExp<B, T> {
    type Output = Self;
    #[track_caller]
    fn neg(self) -> Self {
        Self::new(-self.re, -self.im)
    }
}

impl<T: Float> Ty for Complex<T> {
    type Val<B: Target> = ComplexExp<B, T>;
    const VALUES: usize = 2;

    fn append_types(rank: usize, types: &mut Vec<Type>) {
        <[T; 2]>::append_types(rank, types);
    }
}

impl<T: Float> Elem for Complex<T> {
    fn split(self, field: &mut impl FnMut(ScalarType, u64)) {
        [self.re, self.im].split(field);
    }

    fn join(field: &mut impl FnMut(ScalarType) -> u64) -> Self {
        Self::new(T::join(field), T::join(field))
    }
}

impl<T: Float> Stack for Complex<T> {
    type Out = Array<Self, 1>;
}

impl<B: Target, T: Float> Staged<B> for ComplexExp<B, T> {
    type Ty = Complex<T>;

    fn flatten(self, values: &mut Vec<Value>) -> Traced<()> {
        [self.re, self.im].flatten(values)
    }

    fn assemble(values: &mut Values) -> Self {
        Self::new(values.next(), values.next())
    }
}

impl<B: Target, T: Float> IntoExp<B, Complex<T>> for ComplexExp<B, T> {
    fn append_to(self, values: &mut Vec<Value>) -> Traced<()> {
        self.flatten(values)
    }
}

impl<B, T: Float> IntoExp<B, Self> for Complex<T> {
    fn append_to(self, values: &mut Vec<Value>) -> Traced<()> {
        stage_host(self, values)
    }
}

impl<B, T: Float> Input<B, Self> for Complex<T> {
    fn lend<'a>(self, arguments: &mut Arguments<'a>) -> Result<()>
    where
        Self: 'a,
    {
        arguments.push_element(self);
        Ok(())
    }
}

impl<B, T: Float> Returns<B> for Complex<T> {
    type Shape = ();
    type Host = Self;
    type Resident = Self;

    fn shape(results: &mut Results) {
        results.take_element::<Self>();
    }

    fn host(results: &mut Results) -> Result<Self> {
        Ok(results.take_element())
    }

    fn resident(results: &mut Results) -> Self {
        results.take_element()
    }
}
