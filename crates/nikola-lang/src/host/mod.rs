//! Host data on its way into and out of a call. A back end sees only flat columns of scalars.

mod any_array;
mod buffer;
mod column;
mod flat;
mod input;
#[cfg(feature = "ndarray_0_17")]
mod ndarray;
mod output;
mod remote;
mod returns;
mod tensor;

pub use any_array::AnyArray;
pub use buffer::Buffer;
pub use column::{Column, advise_huge_pages, read_word, write_word};
pub use flat::{Argument, Arguments, Offer, Outcome, Results, Shape};
pub use input::Input;
pub use output::Output;
pub use remote::{Home, Memory, Remote};
pub use returns::Returns;
pub use tensor::Tensor;
