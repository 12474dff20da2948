//! What kind of loop a sweep is.

use super::{implies_equal, is_extent_of, unchecked};
use crate::ir::{Def, Function, Op, OpKind, RegionId, ScalarOp, ValueId};

/// Whether all the work in `region` is on scalars: no sweep, and no array as a result.
pub fn is_flat_region(function: &Function, region: RegionId) -> bool {
    let mut flat = function[region].yields.iter().all(|&value| !function.ty(value).is_array());
    function.walk(region, &mut |_, op| {
        flat &= !op.is_sweep() && op.results().all(|result| !function.ty(result).is_array());
    });
    flat
}

pub fn is_flat(function: &Function, sweep: &Op) -> bool {
    sweep.regions.iter().all(|&region| is_flat_region(function, region))
}

pub fn only_stores(sweep: &Op) -> bool {
    sweep.sinks().all(|layout| layout.sink.stores())
}

/// Whether `op` is a sweep or a sort that may have enough elements for threads to share.
pub fn may_be_long(function: &Function, op: &Op) -> bool {
    const SHORT: i128 = 8;
    let known = |&extent: &ValueId| function.as_constant(unchecked(function, extent));
    let count = op
        .extents()
        .iter()
        .try_fold(1i128, |count, extent| count.checked_mul(known(extent)?.as_int()));
    matches!(op.kind, OpKind::Sort { .. })
        || op.is_sweep() && count.is_none_or(|count| count > SHORT)
}

pub fn has_long_inner_sweep(function: &Function, op: &Op) -> bool {
    let bodies = if op.is_sweep() { &op.regions[..1] } else { &op.regions[..] };
    let mut found = false;
    for &body in bodies {
        function.walk(body, &mut |_, inner| found |= may_be_long(function, inner));
    }
    found
}

/// Whether `region` is flat, and has no loop.
pub fn is_straight(function: &Function, region: RegionId) -> bool {
    let mut straight = is_flat_region(function, region);
    function.walk(region, &mut |_, op| straight &= !matches!(op.kind, OpKind::For | OpKind::While));
    straight
}

/// Whether `sweep` uses its indices only to load at them, from arrays of its own shape.
pub fn is_pointwise(function: &Function, sweep: &Op) -> bool {
    let indices = &function[sweep.regions[0]].params;
    let mut other_uses = 0;
    function.walk_uses(sweep, &mut |used| other_uses += usize::from(indices.contains(&used)));
    function.walk(sweep.regions[0], &mut |_, op| {
        if op.kind == OpKind::Load
            && op.operands[1..] == indices[..]
            && sweep.extents().iter().enumerate().all(|(axis, &extent)| {
                implies_equal(function, extent, |equal| {
                    is_extent_of(function, equal, op.operands[0], axis)
                })
            })
        {
            other_uses -= indices.len();
        }
    });
    other_uses == 0 && sweep.sinks().all(|layout| !layout.sink.updates())
}

/// A stretch of elements whose ends are neighbours in an array of offsets.
pub struct Segment {
    pub offsets: ValueId,
    pub start: ValueId,
}

/// The segment whose length is `extent`, if that is `offsets[index + 1] - offsets[index]`.
pub fn segment_of(function: &Function, extent: ValueId, index: ValueId) -> Option<Segment> {
    let (ScalarOp::Sub, &[end, start]) = function.scalar_producer(unchecked(function, extent))?
    else {
        return None;
    };
    let loaded = |value| {
        let value = match function.scalar_producer(unchecked(function, value)) {
            Some((ScalarOp::Cast(_), &[narrow])) => narrow,
            _ => value,
        };
        let load = function.producer(unchecked(function, value))?;
        let is_offset = load.kind == OpKind::Load && function.ty(value).scalar.is_int();
        (is_offset && load.operands.len() == 2)
            .then(|| (load.operands[0], unchecked(function, load.operands[1])))
    };
    let ((offsets, here), (same, next)) = (loaded(start)?, loaded(end)?);
    let is_next = matches!(function.scalar_producer(next), Some((ScalarOp::Add, &[from, step]))
        if from == index && matches!(function.def(step), Def::Constant(step) if step.is(1)));
    (offsets == same && here == index && is_next).then_some(Segment { offsets, start })
}

/// The offsets that say how long the inner loops of `sweep` are, where they are made before it.
pub fn segment_offsets(function: &Function, sweep: &Op) -> Option<ValueId> {
    let body = &function[sweep.regions[0]];
    let &[index] = &body.params[..] else { return None };
    let mut extents = body.ops.iter().flat_map(|&op| function[op].extents());
    let segment = extents.find_map(|&extent| segment_of(function, extent, index))?;
    (segment.offsets < index).then_some(segment.offsets)
}

/// Whether `operator` keeps the whole of whichever element has the better first field, and the
/// left one on a tie, as `argmin` does. That is exactly associative, and `a ⊕ a` is `a`.
pub fn keeps_first_best(function: &Function, operator: RegionId) -> bool {
    use ScalarOp::{And, Eq, Le, Lt, Not, Select};
    let region = &function[operator];
    let (lefts, rights) = region.params.split_at(region.yields.len());
    let (left, right) = (lefts[0], rights[0]);
    let compares = |value, wanted| {
        matches!(function.scalar_producer(value), Some((op, sides))
            if op == wanted && (sides == [left, right] || sides == [right, left]))
    };
    let Some((Select, &[right_wins, ..])) = function.scalar_producer(region.yields[0]) else {
        return false;
    };
    let picks = |k: usize| {
        function.scalar_producer(region.yields[k])
            == Some((Select, &[right_wins, rights[k], lefts[k]]))
    };
    // Of floats, the right one must be a number, and the left one not as good.
    let is_number = |value| function.scalar_producer(value) == Some((Eq, &[right, right]));
    let beats =
        |value| matches!(function.scalar_producer(value), Some((Not, &[le])) if compares(le, Le));
    let is_order = match function.scalar_producer(right_wins) {
        Some((And, &[a, b])) => is_number(a) && beats(b) || is_number(b) && beats(a),
        _ => compares(right_wins, Lt) && !function.ty(left).scalar.is_float(),
    };
    is_order && (0..lefts.len()).all(picks)
}
