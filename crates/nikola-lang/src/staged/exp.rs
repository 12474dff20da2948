//! `Exp`, and the way between it and the library's values.

use super::types::{Elem, IntoExp, Staged, Ty, Val, Values, stage_host};
use crate::Target;
use crate::trace::{Handle, Traced, Value, at_site};
use std::marker::PhantomData;
use std::panic::Location;
use std::{any, fmt};

/// A staged `T` for target `B`: a value that the compiled program will compute.
///
/// It is a `Copy` handle into the trace that `compile` is recording on this thread. It has no
/// value yet, so Rust's `if`, `==` and `<` do not apply: use [`cond`](crate::cond),
/// [`eq`](Self::eq) and [`lt`](Self::lt). One that is used outside the `compile` call or the closure
/// that made it makes `compile` return an error.
#[must_use = "an operation on an `Exp` changes nothing, and gives a new one"]
pub struct Exp<B, T> {
    handle: Handle,
    types: PhantomData<*const (B, T)>,
}

/// The type of a regular array of rank `R`, from 1 to 6. It has no values: see [`Exp`].
#[derive(Debug)]
pub struct Array<T, const R: usize>(PhantomData<T>);
/// A staged array of rank 1.
pub type Vector<B, T> = Exp<B, Array<T, 1>>;
/// A staged array of rank 2.
pub type Matrix<B, T> = Exp<B, Array<T, 2>>;
/// A staged index or length. It is signed, so `i - 1` means what it says.
pub type Ix<B> = Exp<B, i64>;

impl<B, T> Clone for Exp<B, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B, T> Copy for Exp<B, T> {}

impl<B, T> fmt::Debug for Exp<B, T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Exp<{}>", any::type_name::<T>())
    }
}

impl<B, T> Exp<B, T> {
    pub(super) fn from_handle(handle: Handle) -> Self {
        Self { handle, types: PhantomData }
    }

    pub(super) fn handle(self) -> Handle {
        self.handle
    }

    pub(super) fn columns(self) -> Traced<Vec<Value>> {
        self.handle.values()
    }

    /// The one value of a scalar, or of an array of scalars.
    pub(super) fn value(self) -> Traced<Value> {
        Ok(self.columns()?[0])
    }

    /// [`stage`], for a result that is one `Exp`.
    #[track_caller]
    pub(super) fn stage(call: impl FnOnce() -> Traced<Value>) -> Self {
        let handle = at_site(Location::caller(), || Ok(Handle::new(&[call()?])));
        Self::from_handle(handle.unwrap_or(Handle::DEAD))
    }
}

/// Runs a library call on behalf of the user's line, and types its results.
#[track_caller]
pub fn stage<B: Target, V: Staged<B>>(call: impl FnOnce() -> Traced<Vec<Value>>) -> V {
    let values = at_site(Location::caller(), call).unwrap_or_default();
    V::assemble(&mut Values::new(&values))
}

impl<B: Target, T: Ty> Staged<B> for Exp<B, T> {
    type Ty = T;

    fn flatten(self, values: &mut Vec<Value>) -> Traced<()> {
        self.handle.open(values)
    }

    fn assemble(values: &mut Values) -> Self {
        Self::from_handle(values.take(T::VALUES).map_or(Handle::DEAD, Handle::new))
    }
}

impl<B, T> IntoExp<B, T> for Exp<B, T> {
    fn append_to(self, values: &mut Vec<Value>) -> Traced<()> {
        self.handle.open(values)
    }
}

/// Stages a host constant: a number, or a tuple, array or derived struct of them.
#[track_caller]
pub fn lit<B: Target, T: Elem>(value: T) -> Val<B, T> {
    stage(|| {
        let mut values = Vec::new();
        stage_host(value, &mut values)?;
        Ok(values)
    })
}
