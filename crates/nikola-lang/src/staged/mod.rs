//! The typed layer. Each function flattens its operands to values, calls the library at once, and
//! wraps what comes back.

mod array;
mod complex;
mod control;
mod debug;
mod exp;
mod index;
mod math;
#[cfg(feature = "num-traits_0_2")]
mod num;
mod operators;
mod pointwise;
mod program;
pub mod random;
mod reduce;
mod rows;
mod scalars;
mod sequences;
mod stencil;
mod target;
mod types;
mod updates;
mod views;

pub use exp::stage;
pub use rows::Stack;
pub use target::Tag;
pub use types::{Values, stage_host};

/// What `nikola` re-exports.
pub mod public {
    pub use super::array::{generate, iota, zip};
    pub use super::complex::{Complex, ComplexExp};
    pub use super::control::{cond, for_loop, while_loop};
    pub use super::debug::assert;
    pub use super::exp::{Array, Exp, Ix, Matrix, Vector, lit};
    pub use super::index::{Coords, Dims, Index, Rank};
    pub use super::operators::Rhs;
    pub use super::program::Program;
    #[doc(inline)]
    pub use super::random;
    pub use super::rows::{IntoRows, Rows, stack};
    pub use super::scalars::{Float, Int, Num, Scalar};
    pub use super::stencil::{Edge, Fill, Window};
    pub use super::target::Target;
    pub use super::types::{Elem, IntoExp, Staged, Ty, Val};
    pub use crate::library::stencil::Boundary;
}

/// Calls `$each!` with the type, value and binding names of every size of tuple.
macro_rules! for_tuples {
    ($each:ident) => {
        $crate::staged::for_tuples!(@grow $each [T0 V0 v0] T1 V1 v1, T2 V2 v2, T3 V3 v3, T4 V4 v4,
            T5 V5 v5, T6 V6 v6, T7 V7 v7, T8 V8 v8, T9 V9 v9, T10 V10 v10, T11 V11 v11,);
    };
    (@grow $each:ident [$($done:tt)*]) => {};
    (@grow $each:ident [$($done:tt)*] $T:ident $V:ident $v:ident, $($rest:tt)*) => {
        $each!($($done)*, $T $V $v);
        $crate::staged::for_tuples!(@grow $each [$($done)*, $T $V $v] $($rest)*);
    };
}
pub(crate) use for_tuples;
