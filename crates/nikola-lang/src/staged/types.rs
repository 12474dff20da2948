//! Which Rust types have a staged form, and how each lies flat as a list of values.

use super::for_tuples;
use super::scalars::{Host, Lit};
use crate::table::{Constant, MAX_RANK, ScalarType, Type};
use crate::trace::{Traced, Value};
use crate::{Array, Exp, Scalar, Target};

/// The staged form of `T`: an [`Exp`] for a scalar or an array, a tuple for a tuple, and `FooExp`
/// for a derived struct `Foo`.
pub type Val<B, T> = <T as Ty>::Val<B>;

/// A type that has a staged form: an element, an [`Array`], or a tuple of those.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no staged form",
    note = "use a scalar, an `Array`, a tuple, or `#[derive(Elem)]`"
)]
pub trait Ty: Sized + 'static {
    /// The staged form.
    type Val<B: Target>: Staged<B, Ty = Self> + IntoExp<B, Self>;
    /// How many values it lies flat as.
    #[doc(hidden)]
    const VALUES: usize;
    /// Appends their types, as those of arrays of rank `rank` if they are scalars.
    #[doc(hidden)]
    fn append_types(rank: usize, types: &mut Vec<Type>);
    /// Appends for each whether it is a further column of the same array as the one before it.
    #[doc(hidden)]
    fn append_ties(ties: &mut Vec<bool>) {
        ties.extend(std::iter::repeat_n(false, Self::VALUES));
    }
}

/// What an array can hold: a scalar, or a tuple, fixed-size array or derived struct of elements.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an array element",
    note = "elements are scalars, tuples, `[T; N]` and `#[derive(Elem)]` structs; use i64 in place of usize"
)]
pub trait Elem: Ty + Copy + Send + Sync {
    /// Set where the element is that scalar itself, so that a slice of it needs no copy.
    #[doc(hidden)]
    const SCALAR: Option<ScalarType> = None;
    /// Gives the type and bits of each scalar in it. Rust's tuples have no layout to rely on.
    #[doc(hidden)]
    fn split(self, field: &mut impl FnMut(ScalarType, u64));
    /// The inverse of `split`.
    #[doc(hidden)]
    fn join(field: &mut impl FnMut(ScalarType) -> u64) -> Self;
}

/// A staged value: an [`Exp`], or a tuple, array or derived struct of them. The inverse of [`Val`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a staged value for target `{B}`",
    label = "expected an `Exp<{B}, _>`, or a tuple or struct of them",
    note = "wrap a host constant in `lit(..)`; all values of one program have the same target"
)]
pub trait Staged<B: Target>: Copy {
    /// The type that it stages.
    type Ty: Ty;
    #[doc(hidden)]
    fn flatten(self, values: &mut Vec<Value>) -> Traced<()>;
    #[doc(hidden)]
    fn assemble(values: &mut Values) -> Self;
}

/// A staged `T`, or a host constant that can stand for one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used as a staged `{T}` for target `{B}`",
    note = "nikola never converts implicitly: use `.cast::<{T}>()` on an `Exp` or `as` on a host number"
)]
pub trait IntoExp<B, T>: Sized {
    #[doc(hidden)]
    fn append_to(self, values: &mut Vec<Value>) -> Traced<()>;

    #[doc(hidden)]
    fn values(self) -> Traced<Vec<Value>> {
        let mut values = Vec::new();
        self.append_to(&mut values)?;
        Ok(values)
    }
}

/// Values that are being given types, from the front. An abandoned operation leaves none.
pub struct Values<'a>(&'a [Value]);

impl<'a> Values<'a> {
    pub(super) fn new(values: &'a [Value]) -> Self {
        Self(values)
    }

    pub(super) fn take(&mut self, count: usize) -> Option<&'a [Value]> {
        self.0.split_off(..count)
    }

    pub(super) fn next<B: Target, V: Staged<B>>(&mut self) -> V {
        V::assemble(self)
    }
}

pub(super) fn flatten<B: Target>(staged: impl Staged<B>) -> Traced<Vec<Value>> {
    let mut values = Vec::new();
    staged.flatten(&mut values)?;
    Ok(values)
}

pub(super) fn assemble<B: Target, V: Staged<B>>(values: &[Value]) -> V {
    Values::new(values).next()
}

/// Appends a host element as constants.
pub fn stage_host(element: impl Elem, values: &mut Vec<Value>) -> Traced<()> {
    element.split(&mut |ty, bits| values.push(Constant::from_bits(ty, bits).into()));
    Ok(())
}

#[diagnostic::do_not_recommend]
impl<T: Scalar> Ty for T {
    type Val<B: Target> = Exp<B, T>;
    const VALUES: usize = 1;

    fn append_types(rank: usize, types: &mut Vec<Type>) {
        types.push(Type::new(T::TYPE, rank));
    }
}

#[diagnostic::do_not_recommend]
impl<T: Scalar> Elem for T {
    const SCALAR: Option<ScalarType> = Some(T::TYPE);

    #[inline]
    fn split(self, field: &mut impl FnMut(ScalarType, u64)) {
        field(T::TYPE, self.to_word());
    }

    #[inline]
    fn join(field: &mut impl FnMut(ScalarType) -> u64) -> Self {
        T::from_word(field(T::TYPE))
    }
}

#[diagnostic::do_not_recommend]
impl<B, T, L: Host + Lit<T>> IntoExp<B, T> for L {
    fn append_to(self, values: &mut Vec<Value>) -> Traced<()> {
        values.push(self.constant().into());
        Ok(())
    }
}

impl<T: Elem, const R: usize> Ty for Array<T, R> {
    type Val<B: Target> = Exp<B, Self>;
    const VALUES: usize = {
        assert!(1 <= R && R <= MAX_RANK, "nikola arrays have rank 1 to 6");
        assert!(T::VALUES > 0, "an array's element must hold at least one scalar");
        T::VALUES
    };

    fn append_types(_: usize, types: &mut Vec<Type>) {
        T::append_types(R, types);
    }

    fn append_ties(ties: &mut Vec<bool>) {
        ties.extend((0..Self::VALUES).map(|column| column > 0));
    }
}

macro_rules! tuple {
    ($($T:ident $V:ident $v:ident),*) => {
        #[diagnostic::do_not_recommend]
        impl<$($T: Ty),*> Ty for ($($T,)*) {
            type Val<B: Target> = ($($T::Val<B>,)*);
            const VALUES: usize = 0 $(+ $T::VALUES)*;

            fn append_types(rank: usize, types: &mut Vec<Type>) {
                $($T::append_types(rank, types);)*
            }

            fn append_ties(ties: &mut Vec<bool>) {
                $($T::append_ties(ties);)*
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($T: Elem),*> Elem for ($($T,)*) {
            #[inline]
            fn split(self, field: &mut impl FnMut(ScalarType, u64)) {
                let ($($v,)*) = self;
                $($v.split(field);)*
            }

            #[inline]
            fn join(field: &mut impl FnMut(ScalarType) -> u64) -> Self {
                ($($T::join(field),)*)
            }
        }

        impl<B: Target, $($V: Staged<B>),*> Staged<B> for ($($V,)*) {
            type Ty = ($($V::Ty,)*);

            fn flatten(self, values: &mut Vec<Value>) -> Traced<()> {
                let ($($v,)*) = self;
                $($v.flatten(values)?;)*
                Ok(())
            }

            fn assemble(values: &mut Values) -> Self {
                ($($V::assemble(values),)*)
            }
        }

        impl<B, $($T, $V: IntoExp<B, $T>),*> IntoExp<B, ($($T,)*)> for ($($V,)*) {
            fn append_to(self, values: &mut Vec<Value>) -> Traced<()> {
                let ($($v,)*) = self;
                $($v.append_to(values)?;)*
                Ok(())
            }
        }
    };
}
for_tuples!(tuple);

impl<T: Ty, const N: usize> Ty for [T; N] {
    type Val<B: Target> = [T::Val<B>; N];
    const VALUES: usize = N * T::VALUES;

    fn append_types(rank: usize, types: &mut Vec<Type>) {
        (0..N).for_each(|_| T::append_types(rank, types));
    }

    fn append_ties(ties: &mut Vec<bool>) {
        (0..N).for_each(|_| T::append_ties(ties));
    }
}

impl<T: Elem, const N: usize> Elem for [T; N] {
    #[inline]
    fn split(self, field: &mut impl FnMut(ScalarType, u64)) {
        self.into_iter().for_each(|item| item.split(field));
    }

    #[inline]
    fn join(field: &mut impl FnMut(ScalarType) -> u64) -> Self {
        std::array::from_fn(|_| T::join(field))
    }
}

impl<B: Target, V: Staged<B>, const N: usize> Staged<B> for [V; N] {
    type Ty = [V::Ty; N];

    fn flatten(self, values: &mut Vec<Value>) -> Traced<()> {
        self.into_iter().try_for_each(|item| item.flatten(values))
    }

    fn assemble(values: &mut Values) -> Self {
        std::array::from_fn(|_| V::assemble(values))
    }
}

impl<B, T, V: IntoExp<B, T>, const N: usize> IntoExp<B, [T; N]> for [V; N] {
    fn append_to(self, values: &mut Vec<Value>) -> Traced<()> {
        self.into_iter().try_for_each(|item| item.append_to(values))
    }
}
