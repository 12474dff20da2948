//! Imports ONNX models into nikola's array IR. Use it through `nikola::onnx`.
//!
//! `file` reads and checks a graph. `import` traces its nodes in order, and each of the `operators`
//! is written in the language, on a `tensor` whose extents are each a `term`. No back end is known here.

mod checks;
mod file;
mod import;
mod model;
mod operators;
mod signature;
mod stored;
mod tensor;
mod term;

pub use model::Model;
#[doc(hidden)]
pub use signature::Signature;
pub use signature::{Dimension, Port};
