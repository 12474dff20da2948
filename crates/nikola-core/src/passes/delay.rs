//! Moves each update down to its first use. Reads of the old array then come before it, as in
//! `a.set(i, a.at(j)).set(j, a.at(i))`, and it finds that array dead and works in place.

use crate::ir::{Function, Map, Op, OpId, OpKind, Ops, RegionId, ValueId};

pub fn delay_updates(function: &Function) -> Option<Function> {
    let (mut has_update, mut extents) = (false, Map::<ValueId, Ops>::default());
    function.walk(Function::BODY, &mut |id, op| {
        has_update |= is_update(op);
        if let OpKind::Extent(_) = op.kind {
            extents.entry(op.operands[0]).or_default().push(id);
        }
    });
    let mut function = has_update.then(|| function.clone())?;
    read_extents_first(&mut function, Function::BODY, &extents);
    let mut orders = Vec::new();
    plan(&function, Function::BODY, &mut orders);
    orders.into_iter().for_each(|(region, ops)| function[region].ops = ops);
    Some(function)
}

/// Moves each `extent` up to where its array is made, so that a length never keeps one alive.
fn read_extents_first(function: &mut Function, region: RegionId, extents: &Map<ValueId, Ops>) {
    let of = |array: ValueId| extents.get(&array).into_iter().flatten().copied();
    let mut order: Ops = function[region].params.iter().copied().flat_map(of).collect();
    for id in std::mem::take(&mut function[region].ops) {
        if !is_extent(function, id) {
            function[id]
                .regions
                .clone()
                .into_iter()
                .for_each(|inner| read_extents_first(function, inner, extents));
            order.push(id);
            order.extend(function[id].results().flat_map(of));
        }
    }
    function[region].ops = order;
}

fn is_extent(function: &Function, op: OpId) -> bool {
    matches!(function[op].kind, OpKind::Extent(_))
}

/// Lists the regions whose order changes. Says whether there is an update in `region`.
fn plan(function: &Function, region: RegionId, orders: &mut Vec<(RegionId, Ops)>) -> bool {
    let (mut order, mut waiting, mut has_update) = (Ops::new(), Vec::new(), false);
    // For each result that waits, how many of `waiting` must run before it is there.
    let (mut needs, mut released) = (Map::default(), 0);
    for &id in &function[region].ops {
        let op = &function[id];
        let updates_inside =
            op.regions.iter().filter(|&&inner| plan(function, inner, orders)).count() > 0;
        let updates = is_update(op) || updates_inside && !op.is_sweep();
        has_update |= updates;
        let measures_one = is_extent(function, id) && needs.get(&op.operands[0]) > Some(&released);
        if updates || measures_one || op.kind == OpKind::Reshape {
            waiting.push(id);
            needs.extend(op.results().map(|result| (result, waiting.len())));
            continue;
        }
        let mut needed = released;
        if released < waiting.len() {
            function.walk_uses(op, &mut |used| {
                needed = needed.max(needs.get(&used).copied().unwrap_or(0))
            });
        }
        order.extend_from_slice(&waiting[released..needed]);
        order.push(id);
        released = needed;
    }
    order.extend_from_slice(&waiting[released..]);
    if has_update && order != function[region].ops {
        orders.push((region, order));
    }
    has_update
}

fn is_update(op: &Op) -> bool {
    op.sinks().any(|layout| layout.sink.updates())
}
