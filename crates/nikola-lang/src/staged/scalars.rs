//! The scalar types, and the classes that operations ask for.

use crate::table::{Constant, ScalarType};
use crate::{Exp, Target};

mod sealed {
    pub trait Sealed {}
}

/// `bool`, `i8` to `i64`, `u8` to `u64`, `f32` or `f64`.
// `Ty` and `Elem` must not be supertraits: the bound would hide their blanket impls, and
// `Val<B, T>` would stop normalising to `Exp<B, T>` in generic code.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a nikola scalar",
    note = "scalars are f32, f64, i8..i64, u8..u64 and bool; use i64 in place of usize"
)]
pub trait Scalar: sealed::Sealed + Copy + Send + Sync + 'static {
    #[doc(hidden)]
    const TYPE: ScalarType;
    /// The bits, with zeros above the type's width.
    #[doc(hidden)]
    fn to_word(self) -> u64;
    #[doc(hidden)]
    fn from_word(word: u64) -> Self;
}

/// A scalar that is a number.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a numeric scalar",
    note = "convert with `.cast::<i32>()`"
)]
pub trait Num: Scalar {
    /// The unsigned integer of the same size.
    type Unsigned: Int;

    /// A constant, in code that is generic over the number type. It converts as `as` does.
    #[track_caller]
    fn lit<B: Target>(value: impl Into<f64>) -> Exp<B, Self> {
        Exp::stage(|| Ok(Constant::from_float(Self::TYPE, value.into()).into()))
    }
}

/// `f32` or `f64`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a float type",
    note = "convert with `.cast::<f32>()`"
)]
pub trait Float: Num {}

/// A signed or unsigned integer of 8 to 64 bits.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an integer type",
    note = "convert with `.cast::<i64>()`"
)]
pub trait Int: Num + Bits {}

#[doc(hidden)]
#[diagnostic::on_unimplemented(message = "bit operators need an integer or bool, not `{Self}`")]
pub trait Bits: Scalar {}

#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a host number, or an `Exp` of the same target and element type"
)]
pub trait Host {}

/// A host number that may stand for a staged `T`.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used as a staged `{T}` here",
    note = "write `2.0` for floats and `2` for integers; convert a host number with `as` and an `Exp` with `.cast()`; all values of one program have the same target"
)]
pub trait Lit<T> {
    fn constant(self) -> Constant;
}

/// A host integer that may be an index, a size or the count of a shift.
#[doc(hidden)]
pub trait HostInt: Copy {
    fn wide(self) -> i128;
}

macro_rules! scalar {
    ($host:ident $variant:ident, $to_word:expr, $from_word:expr) => {
        impl sealed::Sealed for $host {}
        impl Host for $host {}
        impl Scalar for $host {
            const TYPE: ScalarType = ScalarType::$variant;
            #[inline]
            fn to_word(self) -> u64 {
                $to_word(self).into()
            }
            #[inline]
            fn from_word(word: u64) -> Self {
                $from_word(word)
            }
        }
    };
}

macro_rules! ints {
    ($($host:ident $variant:ident $unsigned:ident),*) => {$(
        scalar!($host $variant, |value| value as $unsigned, |word| word as $host);
        impl Num for $host {
            type Unsigned = $unsigned;
        }
        impl Int for $host {}
        impl Bits for $host {}
    )*};
}

macro_rules! floats {
    ($($host:ident $variant:ident $unsigned:ident),*) => {$(
        scalar!($host $variant, $host::to_bits, |word| $host::from_bits(word as $unsigned));
        impl Num for $host {
            type Unsigned = $unsigned;
        }
        impl Float for $host {}
    )*};
}

ints!(i8 I8 u8, i16 I16 u16, i32 I32 u32, i64 I64 u64, u8 U8 u8, u16 U16 u16, u32 U32 u32, u64 U64 u64);
floats!(f32 F32 u32, f64 F64 u64);
scalar!(bool Bool, u8::from, |word| word != 0);
impl Bits for bool {}
impl Host for usize {}

pub(super) fn constant_of<T: Scalar>(value: T) -> Constant {
    Constant::from_bits(T::TYPE, value.to_word())
}

// Exactly one host type may stand for `i64`. With a second, a bare literal falls back to `i32`,
// and `1 << 31` is negative.
macro_rules! stands_for_itself {
    ($($host:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Lit<$host> for $host {
            fn constant(self) -> Constant {
                constant_of(self)
            }
        }
    )*};
}
stands_for_itself!(f32 bool i8 i16 i32 i64 u8 u16 u32 u64);

#[diagnostic::do_not_recommend]
impl<T: Float> Lit<T> for f64 {
    fn constant(self) -> Constant {
        Constant::from_float(T::TYPE, self)
    }
}

impl<T: Int> HostInt for T {
    fn wide(self) -> i128 {
        constant_of(self).as_int()
    }
}

impl HostInt for usize {
    fn wide(self) -> i128 {
        self as i128
    }
}
