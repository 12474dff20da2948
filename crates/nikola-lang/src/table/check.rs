//! The ways in which a running program can fail, and their messages, the same on every target.

use super::MAX_ELEMENTS;
use crate::{Error, ErrorKind};

/// What a failed check means. Each comes with `i64` details that the message shows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Check {
    /// Details: the index, and the extent. The axis is `None` for an array of rank 1.
    Index { axis: Option<u8> },
    /// Details: none.
    Divisor,
    /// Details: one shape, then the other.
    Shapes,
    /// Details: the shape.
    Size,
    /// Details: none.
    Empty,
    /// Details: the number of elements, and the bytes in each.
    Memory,
}

impl Check {
    /// The check on one index into an array of rank `rank`.
    pub fn index(axis: usize, rank: usize) -> Self {
        Self::Index { axis: (rank > 1).then_some(axis as u8) }
    }

    /// Its name in IR text.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Index { .. } => "index",
            Self::Divisor => "divisor",
            Self::Shapes => "shapes",
            Self::Size => "size",
            Self::Empty => "empty",
            Self::Memory => "memory",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        let all = [
            Self::Index { axis: None },
            Self::Divisor,
            Self::Shapes,
            Self::Size,
            Self::Empty,
            Self::Memory,
        ];
        all.into_iter().find(|check| check.name() == name)
    }

    /// Whether the message can be made from `count` details.
    pub fn takes(&self, count: usize) -> bool {
        match self {
            Self::Index { .. } | Self::Memory => count == 2,
            Self::Divisor | Self::Empty => count == 0,
            Self::Shapes => count > 0 && count.is_multiple_of(2),
            Self::Size => count > 0,
        }
    }

    pub fn error(&self, details: &[i64]) -> Error {
        let (kind, message) = match self {
            Self::Index { axis } => {
                let what = axis.map_or("an array".into(), |axis| format!("axis {axis}"));
                let (index, length) = (details[0], details[1]);
                let message =
                    format!("index {index} is out of range for {what} of length {length}");
                (ErrorKind::Index, message)
            }
            Self::Divisor => (ErrorKind::DivisionByZero, "integer division by zero".into()),
            Self::Empty => {
                (ErrorKind::Shape, "an empty array has no least or greatest element".into())
            }
            Self::Shapes => {
                let (left, right) = details.split_at(details.len() / 2);
                (ErrorKind::Shape, format!("shapes differ: {left:?} and {right:?}"))
            }
            Self::Size if details.iter().any(|&extent| extent < 0) => {
                (ErrorKind::Size, format!("the shape {details:?} has a negative size"))
            }
            Self::Size => {
                let limit = "an array holds fewer than 2^62 elements";
                (ErrorKind::Size, format!("the shape {details:?} is too large: {limit}"))
            }
            Self::Memory => {
                let (count, bytes) = (details[0], i128::from(details[0]) * i128::from(details[1]));
                let message =
                    format!("out of memory: cannot allocate {bytes} bytes for {count} elements");
                (ErrorKind::Memory, message)
            }
        };
        Error::new(kind, message)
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
