//! The vocabulary that the trace, the IR and every back end share.

mod check;
mod constant;
mod data;
mod evaluate;
mod few;
mod hash;
mod operation;
mod scalar_op;
mod sink;
mod types;
mod wording;

pub use check::{Check, element_count};
pub use constant::Constant;
pub use data::{Data, Run};
pub use few::{Few, reserve};
pub use hash::{Map, Set};
pub use operation::{OpKind, Signature};
pub use scalar_op::{MathFunction, ScalarOp};
pub use sink::{BIN_BLOCK_LEVEL, Sink, SinkLayout, sink_layouts};
pub use types::{ScalarType, Type};
pub use wording::{Case, Wording};

/// The highest rank of an array.
pub const MAX_RANK: usize = 6;
/// How deep branches, loops and array operations may nest. Passes recurse on this and nothing else.
pub const MAX_DEPTH: usize = 64;
/// The most values that one program may hold.
pub const MAX_VALUES: usize = 1 << 24;
/// The product of an array's non-zero extents must stay below this.
pub const MAX_ELEMENTS: f64 = (1u64 << 62) as f64;

/// Declares a 32-bit index into one flat table.
#[macro_export]
#[doc(hidden)]
macro_rules! table_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);
        $crate::packed!(struct $name { 0 });

        impl $name {
            /// The id of the entry at `index`.
            pub fn new(index: usize) -> Self {
                Self(u32::try_from(index).expect("tables hold fewer than 2^32 entries"))
            }

            /// The position in the table.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
