//! Reads at a constant offset from an index, and what they give outside the array.

use super::array::{load, shape};
use super::control::{branch, cond};
use super::view::all;
use crate::ErrorKind;
use crate::table::Constant;
use crate::trace::{Traced, Value, refuse};

/// What a stencil reads outside the array. For `a b c`, two places either side read:
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Boundary {
    /// `0 0 | a b c | 0 0`
    Zero,
    /// `a a | a b c | c c`
    Clamp,
    /// `b c | a b c | a b`
    Wrap,
    /// `c b | a b c | b a`: the edge is not repeated.
    Mirror,
}

/// A boundary, or an element to read in place of all that is outside.
pub enum Outside {
    Boundary(Boundary),
    Fill(Vec<Value>),
}

/// The element at `offsets` from `at`, which is in the array.
///
/// The test for the inside is `within`, which vector code assumes away from the edges.
pub fn tap(
    columns: &[Value],
    at: &[Value],
    offsets: &[i64],
    outside: &Outside,
) -> Traced<Vec<Value>> {
    if offsets.iter().any(|&offset| i32::try_from(offset).is_err()) {
        return Err(refuse(
            ErrorKind::Limit,
            format!("the stencil's offset {offsets:?} does not fit an i32"),
        ));
    }
    let shape = shape(columns);
    let moved = || (0..at.len()).filter(|&axis| offsets[axis] != 0);
    let mut place = at.to_vec();
    moved().for_each(|axis| place[axis] = at[axis] + i128::from(offsets[axis]));
    let fill = match outside {
        _ if moved().count() == 0 => return Ok(load(columns, at)),
        Outside::Fill(element) => element.clone(),
        Outside::Boundary(Boundary::Zero) => {
            columns.iter().map(|column| Constant::from_int(column.scalar(), 0).into()).collect()
        }
        &Outside::Boundary(boundary) => {
            for axis in moved() {
                let (index, extent) = (place[axis], shape[axis]);
                place[axis] = branch(
                    index.within(extent),
                    || Ok(index),
                    || Ok(bring_inside(at[axis], offsets[axis].into(), extent, boundary)),
                )?;
            }
            return Ok(load(columns, &place));
        }
    };
    let is_inside = all(moved().map(|axis| place[axis].within(shape[axis])));
    cond(is_inside, &|_| Ok(load(columns, &place)), &|_| Ok(fill.clone()))
}

fn bring_inside(from: Value, offset: i128, extent: Value, boundary: Boundary) -> Value {
    let index = from + offset;
    match boundary {
        Boundary::Wrap => index.rem_euclid(extent),
        Boundary::Mirror => {
            let period = (extent * 2 - 2).max(1);
            let phase = index.rem_euclid(period);
            // The last two steps change nothing, and show a back end that it stays near.
            phase.min(period - phase).max(from - offset.abs()).min(from + offset.abs())
        }
        Boundary::Clamp | Boundary::Zero => index.max(0).min(extent - 1),
    }
}
