//! The ways in which a running program can fail, and their messages, the same on every target.

use super::{Case, MAX_ELEMENTS, Wording};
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
        self.wording().error(details)
    }

    pub fn wording(&self) -> Wording {
        let text = match self {
            Self::Index { axis } => {
                let what = axis.map_or("an array".into(), |axis| format!("axis {axis}"));
                &format!("index {{0}} is out of range for {what} of length {{1}}")
            }
            Self::Key => "key {0} is outside the {1} bins",
            Self::Slice => "the slice {0}..{1} is out of range for length {2}",
            Self::Offsets => {
                "the offsets leave the array: segment {0} is {1}..{2}, and the length is {3}"
            }
            Self::Cover => "the offsets run from {0} to {1}, but must cover 0 to {2}",
            Self::NoOffsets => "there are no offsets: `n` segments need `n + 1`",
            Self::Divisor => "integer division by zero",
            Self::Empty => "an empty array has no least or greatest element",
            Self::Shapes => "shapes differ: {l} and {r}",
            Self::Rows => {
                "the rows differ in shape: {l} and {r}; for runs of any length use `expand`"
            }
            Self::Product => "cannot multiply the shapes {l} and {r}: their inner extents differ",
            Self::Broadcast { .. } => "cannot broadcast the shape {l} to {r}",
            Self::Reshape => "cannot reshape {0} elements to the shape {r}",
            Self::Size => "the shape {r} is too large: an array holds fewer than 2^62 elements",
            Self::Memory => "out of memory: cannot allocate {p} bytes for {0} elements",
            Self::Assert(_) => "assertion failed: ",
        };
        let special = match self {
            Self::Slice => Some((Case::Falls(0), "the slice {0}..{1} ends before it starts")),
            Self::Offsets => {
                Some((Case::Falls(1), "the offsets decrease: segment {0} is {1}..{2}"))
            }
            Self::Size => Some((Case::Negative, "the shape {r} has a negative size")),
            _ => None,
        };
        let split = match self {
            Self::Size => Some(0),
            Self::Reshape => Some(1),
            Self::Product => Some(2),
            Self::Broadcast { rank } => Some((*rank).into()),
            _ => None,
        };
        let tail = if let Self::Assert(message) = self { message.as_str() } else { "" };
        Wording { kind: self.kind(), text: text.into(), special, split, tail: tail.into() }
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
