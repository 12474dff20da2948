//! The language, written once on untyped [`Value`]s. `Exp` only adds types to it.
//!
//! An operation that can be written with existing ones belongs here: it then needs no back end.
//! An array whose elements have several fields is a slice of values, one column for each field.

pub mod array;
pub mod assertion;
pub mod control;
mod float;
mod integer;
mod lift;
pub mod math;
pub mod nest;
pub mod random;
pub mod scan;
pub mod stencil;
pub mod update;
mod value;
pub mod view;

pub use crate::trace::{Traced, Value};
pub use value::Operand;

/// The body of a branch, loop or sweep, from its parameters to what it yields.
pub type Body<'a> = &'a dyn Fn(&[Value]) -> Traced<Vec<Value>>;
