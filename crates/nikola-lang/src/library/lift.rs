//! Finds, outside a sweep, an extent that its body computes the same for every item.

use super::array::shape;
use crate::table::{OpKind, Sink, sink_layouts};
use crate::trace::{Trace, Value, add_node, inspect, is_in_scope};

/// How many values one search may look at.
const PATIENCE: usize = 128;

/// An extent from a closed body, computed again out here. Its checks pass when there is no item,
/// and it may then be anything that is not negative.
pub fn lift_extent(extent: Value, is_empty: Value) -> Option<Value> {
    let lifted = lift(extent, is_empty, &mut { PATIENCE })?;
    Some(if lifted == extent { lifted } else { lifted.max(0) })
}

fn lift(value: Value, is_empty: Value, budget: &mut usize) -> Option<Value> {
    if is_in_scope(value) {
        return Some(value);
    }
    *budget = budget.checked_sub(1)?;
    let (kind, operands) = value.producer()?;
    match kind {
        OpKind::Extent(axis) => {
            return match inspect(|trace| extent_source(trace, operands[0], axis, budget))? {
                array if array.ty().is_array() => is_in_scope(array).then(|| shape(&[array])[axis]),
                extent => lift(extent, is_empty, budget),
            };
        }
        OpKind::Scalar(op)
            if op.divides_ints(value.scalar())
                && operands[1].as_constant().is_none_or(|c| c.is(0)) =>
        {
            return None;
        }
        OpKind::Scalar(_) | OpKind::Require(_) => {}
        _ => return None,
    }
    let mut operands = operands
        .iter()
        .map(|&operand| lift(operand, is_empty, budget))
        .collect::<Option<Vec<_>>>()?;
    if let OpKind::Require(_) = kind {
        operands[0] = operands[0] | is_empty;
    }
    Some(add_node(kind, operands, Vec::new())[0])
}

/// Where `array` gets its extent along `axis`: a scalar, or the earliest array that has the same.
fn extent_source(trace: &Trace, array: Value, axis: usize, budget: &mut usize) -> Option<Value> {
    *budget = budget.checked_sub(1)?;
    let Some(node) = trace.producer(array) else { return Some(array) };
    let number = array.index() - node.results.start;
    let earlier = match &node.kind {
        kind if let Some(operand) = kind.extent_operand(number, axis) => node.operands[operand],
        OpKind::Sort { .. } | OpKind::Print(_) => node.operands[0],
        OpKind::Sweep { rank, sinks } => {
            let layout =
                sink_layouts(*rank, sinks).find(|layout| layout.results.contains(&number))?;
            match layout.sink {
                Sink::Rows { .. } => node.operands[layout.operands.start + axis - rank],
                sink if sink.updates() => {
                    node.operands[layout.operands.start + number - layout.results.start]
                }
                _ => return Some(array),
            }
        }
        OpKind::For | OpKind::While => {
            let (body, state) =
                (&trace.scopes[node.regions.last()?.index()], node.kind.index_count(0) + number);
            let next = extent_source(trace, body.yields[number], axis, budget)?;
            let first = extent_source(trace, node.operands[state], axis, budget)?;
            let keeps =
                next == body.params[state] || unchecked(trace, next) == unchecked(trace, first);
            return Some(if keeps { first } else { array });
        }
        // An `assert` passes an array through both arms.
        OpKind::If => {
            let [yes, no] =
                [0, 1].map(|arm| trace.scopes[node.regions[arm].index()].yields[number]);
            if yes != no {
                return Some(array);
            }
            yes
        }
        _ => return Some(array),
    };
    match trace.producer(earlier) {
        _ if earlier.ty().is_array() => extent_source(trace, earlier, axis, budget),
        Some(node) if node.kind == OpKind::Extent(axis) => {
            extent_source(trace, node.operands[0], axis, budget)
        }
        _ => Some(earlier),
    }
}

/// What `value` is, under the checks that it passed through.
fn unchecked(trace: &Trace, mut value: Value) -> Value {
    while let Some(node) =
        trace.producer(value).filter(|node| matches!(node.kind, OpKind::Require(_)))
    {
        value = node.operands[1];
    }
    value
}
