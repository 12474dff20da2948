//! Moves each update down to its first use. Reads of the old array then come before it, as in
//! `a.set(i, a.at(j)).set(j, a.at(i))`, and it finds that array dead and works in place.

use crate::ir::{Function, Map, Op, OpKind, Ops, RegionId};

pub fn delay_updates(function: &Function) -> Option<Function> {
    let mut orders = Vec::new();
    plan(function, Function::BODY, &mut orders);
    (!orders.is_empty()).then(|| {
        let mut function = function.clone();
        orders.into_iter().for_each(|(region, ops)| function[region].ops = ops);
        function
    })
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
        if updates || op.kind == OpKind::Reshape {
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
