//! Proofs that an index is in range. Every load is checked unless one is found here, so neither
//! hand-written IR nor a mistake in the library can read outside an array.

use crate::ir::{Def, Function, Op, OpKind, ScalarOp, ValueId, Values};

/// How many values one proof may look at.
const PATIENCE: usize = 256;

/// The condition and the value of the `require` that gives `value`.
fn required(function: &Function, value: ValueId) -> Option<(ValueId, ValueId)> {
    let op = function.producer(value)?;
    matches!(op.kind, OpKind::Require(_)).then(|| (op.operands[0], op.operands[1]))
}

/// What `value` is, under the checks that it passed through.
pub fn unchecked(function: &Function, value: ValueId) -> ValueId {
    let layers = std::iter::successors(Some(value), |&value| Some(required(function, value)?.1));
    layers.take(PATIENCE).last().unwrap_or(value)
}

/// `value` as it is before the value `first` is made, and the conditions of the checks that it has
/// passed since. `None` unless all of those are at hand by then.
pub fn as_before(
    function: &Function,
    mut value: ValueId,
    first: ValueId,
) -> Option<(ValueId, Values)> {
    let is_at_hand = |value| value < first || function.as_constant(value).is_some();
    let mut conditions = Values::new();
    while !is_at_hand(value) {
        let (ok, inner) = required(function, value).filter(|&(ok, _)| is_at_hand(ok))?;
        conditions.push(ok);
        value = inner;
    }
    Some((value, conditions))
}

/// Whether `value` equals one that `is_wanted`, and fails if that one does.
pub fn implies_equal(
    function: &Function,
    value: ValueId,
    is_wanted: impl Fn(ValueId) -> bool,
) -> bool {
    let mut equals = Values::from_slice(&[value]);
    for next in 0..PATIENCE {
        let Some(&value) = equals.get(next) else { break };
        if is_wanted(value) {
            return true;
        }
        match required(function, value) {
            Some((ok, inner)) => match function.scalar_producer(ok) {
                Some((ScalarOp::Eq, sides)) if sides.contains(&inner) => {
                    equals.extend_from_slice(sides)
                }
                _ => equals.push(inner),
            },
            None => continue,
        }
    }
    false
}

pub fn is_extent_of(function: &Function, value: ValueId, array: ValueId, axis: usize) -> bool {
    let reads_it = |op: &Op| op.kind == OpKind::Extent(axis) && op.operands[0] == array;
    function.producer(value).is_some_and(reads_it)
        || function.known_extent(array, axis) == Some(value)
}

/// Whether `index` is `start + i`, for an `i` below `end - start`, which is required to be a slice of
/// a length that `is_wanted`.
pub fn is_in_window(
    function: &Function,
    index: ValueId,
    is_wanted: impl Fn(ValueId) -> bool,
) -> bool {
    use ScalarOp::{Add, And, Le, Sub};
    let sides = |value, wanted| match function.scalar_producer(value) {
        Some((op, &[a, b])) if op == wanted => Some([a, b]),
        _ => None,
    };
    let proves = |start, along| {
        let Def::Index { extent } = function.def(along) else { return None };
        let (ok, length) = required(function, extent)?;
        let [end, _] = sides(length, Sub).filter(|&[_, from]| from == start)?;
        let [a, b] = sides(ok, And)?;
        let ([a, b], c) =
            sides(a, And).map(|pair| (pair, b)).or_else(|| Some((sides(b, And)?, a)))?;
        let orders = [sides(a, Le)?, sides(b, Le)?, sides(c, Le)?];
        let is_zero = |value| function.as_constant(value).is_some_and(|constant| constant.is(0));
        Some(
            orders.iter().any(|&[low, high]| is_zero(low) && high == start)
                && orders.contains(&[start, end])
                && orders
                    .iter()
                    .any(|&[low, high]| low == end && implies_equal(function, high, &is_wanted)),
        )
    };
    sides(index, Add).is_some_and(|[a, b]| proves(a, b) == Some(true) || proves(b, a) == Some(true))
}

/// Whether `index` was widened from a type that has no value outside the rows of `array`.
pub fn always_fits(function: &Function, index: ValueId, array: ValueId) -> bool {
    let rows = function.known_extent(array, 0).and_then(|rows| function.as_constant(rows));
    let Some(((ScalarOp::Cast(_), &[narrow]), rows)) = function.scalar_producer(index).zip(rows)
    else {
        return false;
    };
    let ty = function.ty(narrow).scalar;
    ty.is_int() && !ty.is_signed() && ty.range().1 < rows.as_int()
}

/// Whether the index of `load` on `axis` is in range whenever the load runs.
pub fn index_is_proven(function: &Function, load: &Op, axis: usize) -> bool {
    let (array, index) = (load.operands[0], load.operands[1 + axis]);
    if is_in_window(function, index, |value| is_extent_of(function, value, array, axis))
        || axis == 0 && always_fits(function, index, array)
    {
        return true;
    }
    let bound = match (function.def(index), required(function, index)) {
        (Def::Index { extent }, _) => extent,
        (_, Some((ok, inner))) => match function.scalar_producer(ok) {
            Some((ScalarOp::Within, &[tested, extent])) if tested == inner => extent,
            _ => return false,
        },
        _ => return false,
    };
    // A loop whose count is negative has no index at all.
    let at_least = function.known_extent(array, axis).and_then(|extent| {
        match function.scalar_producer(extent)? {
            (ScalarOp::Max, &[count, _]) => Some(count),
            _ => None,
        }
    });
    implies_equal(function, bound, |value| {
        is_extent_of(function, value, array, axis) || at_least == Some(value)
    })
}
