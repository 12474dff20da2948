//! How far from its own row a sweep reads an array.

use super::{implies_equal, unchecked};
use crate::ir::{Function, Op, OpKind, ScalarOp, ValueId};

/// A sweep that reads further away than this gains nothing by following its producer closely.
const MAX_REACH: i64 = 16;
const MAX_DEPTH: usize = 8;

/// The least and the greatest that a value may be, less a loop's index.
type Offsets = (i64, i64);
const ANY: Offsets = (i64::MIN, i64::MAX);

/// The most rows between `sweep`'s first index and a load from `array`. `None` if it has any other
/// use for the elements, or no limit is found.
pub fn reach(function: &Function, sweep: &Op, array: ValueId) -> Option<usize> {
    let (index, mut other_uses, mut furthest) = (function[sweep.regions[0]].params[0], 0, 0);
    let is_extent = |value| {
        let value = unchecked(function, value);
        implies_equal(function, sweep.extents()[0], |equal| equal == value)
    };
    function.walk_uses(sweep, &mut |used| other_uses += usize::from(used == array));
    function.walk(sweep.regions[0], &mut |_, op| match op.kind {
        OpKind::Load if op.operands[0] == array => {
            let (least, greatest) = offsets(function, op.operands[1], index, &is_extent);
            furthest = furthest.max(least.saturating_neg()).max(greatest);
            other_uses -= 1;
        }
        OpKind::Extent(_) if op.operands[0] == array => other_uses -= 1,
        _ => {}
    });
    (other_uses == 0 && furthest <= MAX_REACH).then_some(furthest as usize)
}

/// How far `value` may be from a loop's `index`, where `is_extent` knows that loop's extent. A side
/// with no limit is `i64::MIN` or `i64::MAX`.
pub fn offsets(
    function: &Function,
    value: ValueId,
    index: ValueId,
    is_extent: &dyn Fn(ValueId) -> bool,
) -> Offsets {
    offsets_to_depth(function, value, (index, is_extent), MAX_DEPTH)
}

fn offsets_to_depth(
    function: &Function,
    value: ValueId,
    (index, is_extent): (ValueId, &dyn Fn(ValueId) -> bool),
    depth: usize,
) -> Offsets {
    let value = unchecked(function, value);
    let small = |value| Some(i64::from(i16::try_from(function.as_constant(value)?.as_int()).ok()?));
    let inner = |value| offsets_to_depth(function, value, (index, is_extent), depth - 1);
    let either = |(a, b): Offsets, (c, d): Offsets| (a.min(c), b.max(d));
    if value == index {
        return (0, 0);
    }
    if let Some(constant) = small(value) {
        return (i64::MIN, constant);
    }
    let Some(op) = function.producer(value).filter(|_| depth > 0) else { return ANY };
    match (&op.kind, &op.operands[..]) {
        (OpKind::Scalar(ScalarOp::Add), &[from, step]) => match (small(step), inner(from)) {
            (Some(step), _) if is_extent(from) => (1 + step, i64::MAX),
            // Without both limits, the sum might wrap round.
            (Some(step), (least, greatest)) if least > i64::MIN && greatest < i64::MAX => {
                (least + step, greatest + step)
            }
            _ => ANY,
        },
        (OpKind::Scalar(ScalarOp::Max), &[a, b]) => {
            let ((a, b), (c, d)) = (inner(a), inner(b));
            (a.max(c), b.max(d))
        }
        (OpKind::Scalar(ScalarOp::Min), &[a, b]) => {
            let ((a, b), (c, d)) = (inner(a), inner(b));
            (a.min(c), b.min(d))
        }
        (OpKind::Scalar(ScalarOp::Select), &[_, yes, no]) => either(inner(yes), inner(no)),
        (OpKind::If, _) => {
            let arm = |number: usize| function[op.regions[number]].yields[op.result_number(value)];
            either(inner(arm(0)), inner(arm(1)))
        }
        _ => ANY,
    }
}
