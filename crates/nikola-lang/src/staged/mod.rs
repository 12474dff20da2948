//! The typed layer. Each function flattens its operands to values, calls the library at once, and
//! wraps what comes back.

mod array;
mod control;
mod exp;
mod index;
mod math;
#[cfg(feature = "num-traits_0_2")]
mod num;
mod operators;
mod pointwise;
mod program;
mod reduce;
mod scalars;
mod target;
mod types;

pub use exp::stage;
pub use target::Tag;
pub use types::{Values, stage_host};

/// What `nikola` re-exports.
pub mod public {
    pub use super::array::{generate, iota, zip};
    pub use super::control::{cond, for_loop, while_loop};
    pub use super::exp::{Array, Exp, Ix, Matrix, Vector, lit};
    pub use super::index::{Coords, Dims, Index, Rank};
    pub use super::operators::Rhs;
    pub use super::program::Program;
    pub use super::scalars::{Float, Int, Num, Scalar};
    pub use super::target::Target;
    pub use super::types::{Elem, IntoExp, Staged, Ty, Val};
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
