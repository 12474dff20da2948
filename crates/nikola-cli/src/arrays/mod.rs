//! Arrays in NumPy's files, and on the command line.

mod header;
pub mod literal;
pub mod npy;
pub mod npz;
mod source;
mod summary;

pub use header::numpy_name;
pub use source::Source;
pub use summary::{Summary, number_json};

use nikola::AnyArray;
use nikola_lang::table::{Constant, ScalarType};
use std::fmt::Display;

/// As in `f32[2, 3]`.
pub fn type_in_words(ty: ScalarType, shape: &[impl Display]) -> String {
    let extents: Vec<_> = shape.iter().map(ToString::to_string).collect();
    if shape.is_empty() { ty.to_string() } else { format!("{ty}[{}]", extents.join(", ")) }
}

pub fn elements(array: &AnyArray) -> impl ExactSizeIterator<Item = Constant> {
    array.words().map(|bits| Constant::from_bits(array.ty().scalar, bits))
}

/// The array whose elements `element` gives, in order.
pub fn generate(
    ty: ScalarType,
    shape: &[usize],
    mut element: impl FnMut(usize) -> Constant,
) -> nikola::Result<AnyArray> {
    let start = if cfg!(target_endian = "little") { 0 } else { 8 - ty.size() };
    AnyArray::filled(ty, shape, |bytes| {
        for (index, room) in bytes.chunks_exact_mut(ty.size()).enumerate() {
            room.copy_from_slice(&element(index).bits().to_ne_bytes()[start..][..ty.size()]);
        }
    })
}
