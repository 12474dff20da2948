//! Products: nests of three loops, in whose innermost one some values ignore one of the outer two.
//! In `c[i, j] = Σ a[i, k] b[k, j]`, `j` is the *column*, `i` the *row* and `k` the *turn*. The
//! column is a sweep's last index. The row is the index before that, or that of a loop inside.

use super::{as_before, fed_along, is_straight, unchecked};
use crate::ir::{Function, Op, OpId, OpKind, ScalarOp, Set, Sink, ValueId};

/// More panels than this would not stay in the cache together.
const MAX_PANELS: usize = 8;
const FEW_TURNS: i128 = 1 << 14;

pub struct Product {
    /// The loop over turns, and the loop over rows if the sweep itself is not that.
    pub inner: OpId,
    pub middle: Option<OpId>,
    /// The sweep's first value. The loops' counts are known before it, apart from their checks.
    pub first: ValueId,
    pub column: ValueId,
    /// The operations that run before each turn ends, outermost first.
    pub path: Vec<OpId>,
    /// Loaded values that are the same in every row.
    pub panels: Vec<ValueId>,
    /// Values that are the same in every column, and are not just a run of an array; each with the
    /// indices that it depends on.
    pub tables: Vec<(ValueId, Vec<ValueId>)>,
}

/// Whether `sweep` is a product whose own axes are its rows and columns.
pub fn is_product(function: &Function, sweep: &Op) -> bool {
    products(function, sweep).iter().any(|product| product.middle.is_none())
}

pub fn products(function: &Function, sweep: &Op) -> Vec<Product> {
    let body = &function[sweep.regions[0]];
    let loops = |ops: &[OpId]| -> Vec<usize> {
        let is_counted = |op: &Op| {
            matches!(op.extents(), &[count] if as_before(function, count, body.params[0]).is_some())
                && op.results().all(|result| !function.ty(result).is_array())
        };
        (0..ops.len()).filter(|&at| is_counted(&function[ops[at]])).collect()
    };
    let has_rows = body.params.len() > 1 && sweep.sinks().all(|layout| layout.sink == Sink::Store);
    let gives_scalars = body.yields.iter().all(|&value| !function.ty(value).is_array());
    let mut found = Vec::new();
    for at in loops(&body.ops).into_iter().filter(|_| gives_scalars).take(MAX_PANELS) {
        let (outer, id) = (&body.ops[..at], body.ops[at]);
        let within = &function[function[id].regions[0]].ops;
        found.extend(has_rows.then(|| product(function, sweep, outer, None, id)).flatten());
        for at in loops(within).into_iter().take(MAX_PANELS) {
            found.extend(product(function, sweep, outer, Some((id, &within[..at])), within[at]));
        }
    }
    found
}

/// The operations of `path` that `values` need, in order.
pub fn needed(function: &Function, path: &[OpId], values: &[ValueId]) -> Vec<OpId> {
    let mut wanted: Set<ValueId> = values.iter().copied().collect();
    let is_needed = |&id: &OpId| {
        let is_needed = function[id].results().any(|result| wanted.contains(&result));
        if is_needed {
            function.walk_uses(&function[id], &mut |used| _ = wanted.insert(used));
        }
        is_needed
    };
    let mut ops: Vec<_> = path.iter().rev().copied().filter(is_needed).collect();
    ops.reverse();
    ops
}

fn product(
    function: &Function,
    sweep: &Op,
    outer: &[OpId],
    middle: Option<(OpId, &[OpId])>,
    inner: OpId,
) -> Option<Product> {
    let turns = &function[function[inner].regions[0]];
    is_straight(function, function[inner].regions[0]).then_some(())?;
    let (&column, batches) = function[sweep.regions[0]].params.split_last()?;
    let (mut row_values, mut indices) =
        (batches.last().copied().into_iter().collect(), batches.to_vec());
    let mut state = turns.params[1..].to_vec();
    if let Some((middle, before)) = middle {
        let params = &function[function[middle].regions[0]].params;
        let made = before.iter().flat_map(|&op| function[op].results());
        row_values = params.iter().copied().chain(made).collect::<Vec<_>>();
        indices.push(params[0]);
        state.extend_from_slice(&params[1..]);
    }
    indices.push(turns.params[0]);
    let path = [outer, middle.map_or(&[], |(_, before)| before), &turns.ops].concat();
    let by_turn = fed_along(function, &path, &turns.params[..1]);

    // The last values that ignore `varying`, before the work that does not.
    let frontier = |varying: &Set<ValueId>| {
        let mut used: Set<ValueId> = turns.yields.iter().copied().collect();
        let ops = || turns.ops.iter().map(|&id| &function[id]);
        for op in ops().filter(|op| op.results().any(|result| varying.contains(&result))) {
            function.walk_uses(op, &mut |value| _ = used.insert(value));
        }
        let is_last = |value: &ValueId| used.contains(value) && !varying.contains(value);
        ops()
            .flat_map(Op::results)
            .filter(|value| is_last(value) && by_turn.contains(value))
            .collect::<Vec<_>>()
    };
    // A panel must not be much longer than what it is packed from.
    let has_few_turns = function
        .as_constant(unchecked(function, function[inner].operands[0]))
        .is_some_and(|count| count.as_int() <= FEW_TURNS);
    let by_column = fed_along(function, &path, &[&[column], &state[..]].concat());
    let mut panels = frontier(&fed_along(function, &path, &[row_values, state].concat()));
    panels.retain(|&value| {
        by_column.contains(&value)
            && loads_of(function, &turns.ops, value).iter().any(|load| {
                has_few_turns
                    || load.operands[1..]
                        .iter()
                        .any(|&at| is_shifted(function, at, turns.params[0]))
            })
    });
    (1..=MAX_PANELS).contains(&panels.len()).then_some(())?;

    let feeds: Vec<_> = indices.iter().map(|&index| fed_along(function, &path, &[index])).collect();
    let table = |value: ValueId| {
        let own = indices.iter().zip(&feeds).filter(|(_, fed)| fed.contains(&value));
        let own: Vec<_> = own.map(|(&index, _)| index).collect();
        is_worth_a_table(function, &path, value, &own).then_some((value, own))
    };
    let tables = frontier(&by_column).into_iter().take(MAX_PANELS).filter_map(table).collect();
    Some(Product {
        first: function[sweep.regions[0]].params[0],
        column,
        inner,
        middle: middle.map(|(id, _)| id),
        path,
        panels,
        tables,
    })
}

/// The loads that `value` always needs.
fn loads_of<'f>(function: &'f Function, path: &[OpId], value: ValueId) -> Vec<&'f Op> {
    let ops = needed(function, path, &[value]).into_iter().map(|id| &function[id]);
    ops.filter(|op| op.kind == OpKind::Load).collect()
}

/// A table must be no larger than an array that it is made from, and save some work.
fn is_worth_a_table(
    function: &Function,
    path: &[OpId],
    value: ValueId,
    indices: &[ValueId],
) -> bool {
    let turn = indices[indices.len() - 1];
    let is_run = function.producer(unchecked(function, value)).is_some_and(|load| {
        load.kind == OpKind::Load
            && is_shifted(function, load.operands[load.operands.len() - 1], turn)
    });
    let covers = |load: &&Op| {
        let at = || load.operands[1..].iter().map(|&at| unchecked(function, at));
        indices.iter().all(|&index| at().any(|at| at == index))
    };
    let is_plain = |&id: &OpId| {
        function[id].results().all(|result| !function.ty(result).is_array())
            && (function[id].regions.is_empty() || function[id].kind == OpKind::If)
    };
    !is_run
        && loads_of(function, path, value).iter().any(covers)
        && needed(function, path, &[value]).iter().all(is_plain)
}

/// Whether `at` is `index`, or that plus something.
fn is_shifted(function: &Function, at: ValueId, index: ValueId) -> bool {
    let is_index = |value| unchecked(function, value) == index;
    is_index(at)
        || matches!(function.scalar_producer(unchecked(function, at)), Some((ScalarOp::Add, &[a, b])) if is_index(a) || is_index(b))
}
