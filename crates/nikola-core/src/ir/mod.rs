//! The array IR: first order, three-address, with nested regions.
//!
//! Operations live in flat tables and own regions. A value is a scalar, or an array of one scalar
//! type. There are no tuples: an operation has several results. A dot product, as [`crate::text`]
//! writes it:
//!
//! ```text
//! fn(xs: f32[], ys: f32[]) {
//!   n = extent(xs, 0)
//!   k = extent(ys, 0)
//!   m = require(n == k, n) shapes(n, k)
//!   s = sweep i in m {
//!     yield xs[i] * ys[i]
//!   } -> reduce(-0.0) add
//!   return s
//! }
//! ```
//!
//! Every operation is pure. A failure is a value that spreads to whatever uses it, so a check
//! lives exactly as long as its use. `nikola_lang::table` declares the operations.

mod builder;
mod function;
mod rewrite;
mod sites;
mod verify;
pub mod weights;

pub use builder::Builder;
pub use function::{Def, Function, Op, OpId, Ops, Region, RegionId, ValueId, Values};
pub use nikola_lang::table::*;
pub use nikola_lang::trace::{Site, SiteId};
pub use rewrite::{Copier, Rewrite};
pub use sites::{Failure, Sites};
pub use verify::verify;
