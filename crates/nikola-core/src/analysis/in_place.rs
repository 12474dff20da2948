//! Whether an array may be written over one that it replaces.

use crate::ir::{Function, Op, OpKind, Sink, ValueId};

/// True if result `number` may share its memory with parameter `number`, given equal shapes.
///
/// An array result is written by one sweep of the body, or by a copy after all else. So the
/// parameter must be dead by then, or be read by that sweep only at the element being stored.
pub fn can_overwrite_parameter(function: &Function, number: usize) -> bool {
    let body = function.body();
    let (Some(&param), Some(&result)) = (body.params.get(number), body.yields.get(number)) else {
        return false;
    };
    // A result that is copied at the end reads its source then, and that may be the parameter's
    // own memory under another name.
    let mut is_aliased = body.yields.contains(&param);
    function.walk(Function::BODY, &mut |_, op| {
        let passes_on = matches!(op.kind, OpKind::For | OpKind::While | OpKind::Reshape)
            && op.operands.contains(&param);
        is_aliased |=
            passes_on || op.regions.iter().any(|&region| function[region].yields.contains(&param));
    });
    let Some(position) =
        body.ops.iter().position(|&op| function[op].results().any(|made| made == result))
    else {
        return false;
    };
    let writer = &function[body.ops[position]];

    let mut reads = 0;
    for op in body.ops[position..]
        .iter()
        .map(|&op| &function[op])
        .filter(|op| !matches!(op.kind, OpKind::Extent(_)))
    {
        function.walk_uses(op, &mut |used| reads += usize::from(used == param));
    }
    let stores = writer.sinks().any(|layout| {
        layout.sink == Sink::Store && layout.results.contains(&writer.result_number(result))
    });
    if stores {
        reads -= loads_at_own_index(function, writer, param);
    }
    !is_aliased && reads == 0
}

/// How many loads in the body of `sweep` read `array` at the sweep's own index.
pub fn loads_at_own_index(function: &Function, sweep: &Op, array: ValueId) -> usize {
    let (indices, mut loads) = (&function[sweep.regions[0]].params, 0);
    function.walk(sweep.regions[0], &mut |_, op| {
        let is_load = op.kind == OpKind::Load && op.operands[0] == array;
        loads += usize::from(is_load && op.operands[1..] == indices[..]);
    });
    loads
}
