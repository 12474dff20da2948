//! The ways in which a running program can fail, and their messages, the same on every target.

use super::MAX_ELEMENTS;
use crate::{Error, ErrorKind};
use std::sync::Arc;

/// What a failed check means. Each comes with the `i64` details that are listed here.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Check {
    /// The index, and the extent. The axis is `None` for an array of rank 1.
    Index {
        axis: Option<u8>,
    },
    /// The key, and the number of bins.
    Key,
    /// The start, the end, and the extent.
    Slice,
    /// The segment's number, its start and end, and the array's length.
    Offsets,
    /// The first offset, the last, and the array's length.
    Cover,
    NoOffsets,
    Divisor,
    Empty,
    /// One shape, then the other.
    Shapes,
    /// The shape that every row must have, then that of one which differs.
    Rows,
    /// The matrix's shape, then the other factor's.
    Product,
    /// The source's shape, which has this rank, then the target's.
    Broadcast {
        rank: u8,
    },
    /// The number of elements, then the shape.
    Reshape,
    /// The shape.
    Size,
    /// The number of elements, and the bytes in each.
    Memory,
    /// The user's own message.
    Assert(Arc<String>),
}
crate::packed!(enum Check {
    Index { axis }, Key, Slice, Offsets, Cover, NoOffsets, Divisor, Empty, Shapes, Rows, Product,
    Broadcast { rank }, Reshape, Size, Memory, Assert(message),
});

impl Check {
    /// The check on one index into an array of rank `rank`.
    pub fn index(axis: usize, rank: usize) -> Self {
        Self::Index { axis: (rank > 1).then_some(axis as u8) }
    }

    /// Its name in IR text.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Index { .. } => "index",
            Self::Key => "key",
            Self::Slice => "slice",
            Self::Offsets => "offsets",
            Self::Cover => "cover",
            Self::NoOffsets => "no_offsets",
            Self::Divisor => "divisor",
            Self::Empty => "empty",
            Self::Shapes => "shapes",
            Self::Rows => "rows",
            Self::Product => "product",
            Self::Broadcast { .. } => "broadcast",
            Self::Reshape => "reshape",
            Self::Size => "size",
            Self::Memory => "memory",
            Self::Assert(_) => "assert",
        }
    }

    /// The check called `name`. What it carries is left for the caller to set.
    pub fn named(name: &str) -> Option<Self> {
        use Check::*;
        let carrying = [Index { axis: None }, Broadcast { rank: 0 }, Assert(Arc::default())];
        let plain = [
            Key, Slice, Offsets, Cover, NoOffsets, Divisor, Empty, Shapes, Rows, Product, Reshape,
            Size, Memory,
        ];
        carrying.into_iter().chain(plain).find(|check| check.name() == name)
    }

    /// Whether the message can be made from `count` details.
    pub fn takes(&self, count: usize) -> bool {
        match self {
            Self::NoOffsets | Self::Divisor | Self::Empty | Self::Assert(_) => count == 0,
            Self::Index { .. } | Self::Key | Self::Memory => count == 2,
            Self::Slice | Self::Cover => count == 3,
            Self::Offsets => count == 4,
            Self::Shapes | Self::Rows => count > 0 && count.is_multiple_of(2),
            Self::Product => count > 2,
            Self::Broadcast { rank } => count > usize::from(*rank),
            Self::Reshape => count > 1,
            Self::Size => count > 0,
        }
    }

    fn kind(&self) -> ErrorKind {
        match self {
            Self::Index { .. } | Self::Key | Self::Slice | Self::Offsets | Self::Cover => {
                ErrorKind::Index
            }
            Self::Divisor => ErrorKind::DivisionByZero,
            Self::Size => ErrorKind::Size,
            Self::Memory => ErrorKind::Memory,
            Self::Assert(_) => ErrorKind::Assertion,
            _ => ErrorKind::Shape,
        }
    }

    pub fn error(&self, details: &[i64]) -> Error {
        let (left, right) = details.split_at(match self {
            Self::Product => 2,
            Self::Broadcast { rank } => (*rank).into(),
            _ => details.len() / 2,
        });
        let message = match (self, details) {
            (Self::Index { axis }, [index, length]) => {
                let what = axis.map_or("an array".into(), |axis| format!("axis {axis}"));
                format!("index {index} is out of range for {what} of length {length}")
            }
            (Self::Key, [key, bins]) => format!("key {key} is outside the {bins} bins"),
            (Self::Slice, [start, end, _]) if start > end => {
                format!("the slice {start}..{end} ends before it starts")
            }
            (Self::Slice, [start, end, length]) => {
                format!("the slice {start}..{end} is out of range for length {length}")
            }
            (Self::Offsets, [number, start, end, _]) if start > end => {
                format!("the offsets decrease: segment {number} is {start}..{end}")
            }
            (Self::Offsets, [number, start, end, length]) => {
                format!(
                    "the offsets leave the array: segment {number} is {start}..{end}, and the length is {length}"
                )
            }
            (Self::Cover, [first, last, length]) => {
                format!("the offsets run from {first} to {last}, but must cover 0 to {length}")
            }
            (Self::NoOffsets, _) => "there are no offsets: `n` segments need `n + 1`".into(),
            (Self::Divisor, _) => "integer division by zero".into(),
            (Self::Empty, _) => "an empty array has no least or greatest element".into(),
            (Self::Shapes, _) => format!("shapes differ: {left:?} and {right:?}"),
            (Self::Rows, _) => format!(
                "the rows differ in shape: {left:?} and {right:?}; for runs of any length use `expand`"
            ),
            (Self::Product, _) => format!(
                "cannot multiply the shapes {left:?} and {right:?}: their inner extents differ"
            ),
            (Self::Broadcast { .. }, _) => {
                format!("cannot broadcast the shape {left:?} to {right:?}")
            }
            (Self::Reshape, [count, shape @ ..]) => {
                format!("cannot reshape {count} elements to the shape {shape:?}")
            }
            (Self::Size, shape) if shape.iter().any(|&extent| extent < 0) => {
                format!("the shape {shape:?} has a negative size")
            }
            (Self::Size, shape) => {
                format!("the shape {shape:?} is too large: an array holds fewer than 2^62 elements")
            }
            (Self::Memory, &[count, size]) => {
                let bytes = i128::from(count) * i128::from(size);
                format!("out of memory: cannot allocate {bytes} bytes for {count} elements")
            }
            (Self::Assert(message), _) => format!("assertion failed: {message}"),
            _ => unreachable!("the verifier counted the details"),
        };
        Error::new(self.kind(), message)
    }
}

/// The number of elements of `shape`, or `None` where that fails [`Check::Size`].
///
/// The test is made in `f64`, where it cannot overflow and every target can repeat it.
#[inline]
pub fn element_count(shape: &[i64]) -> Option<usize> {
    let room: f64 = shape.iter().map(|&extent| extent.max(1) as f64).product();
    let valid = room < MAX_ELEMENTS && shape.iter().all(|&extent| extent >= 0);
    valid.then(|| shape.iter().product::<i64>() as usize)
}
