//! Which sweeps to inline in hardware. A stream passes from stage to stage for little, so only what
//! keeps every load a simple one is worth it: a window stays a window, and a slice a slice.

use super::plan::sweeps_to_inline;
use crate::analysis::unchecked;
use crate::ir::{Def, Function, Op, OpId, OpKind};

/// For each operation, whether it is a sweep to inline.
pub fn stages_to_inline(function: &Function) -> Vec<bool> {
    let mut inlined = sweeps_to_inline(function);
    if inlined.is_empty() {
        return inlined;
    }
    let is_in_place = |load: &Op| {
        load.operands[1..]
            .iter()
            .all(|&index| matches!(function.def(unchecked(function, index)), Def::Index { .. }))
    };
    // Whether each sweep's elements are wanted at another index than the reader's own.
    let mut is_moved = vec![false; function.op_count()];
    for &id in function.body().ops.iter().rev() {
        let mut loads: Vec<(Option<OpId>, bool)> = Vec::new();
        for &region in &function[id].regions {
            function.walk(region, &mut |_, op| {
                let maker = || {
                    if let Def::Result(maker) = function.def(op.operands[0]) {
                        Some(maker)
                    } else {
                        None
                    }
                };
                loads.extend((op.kind == OpKind::Load).then(|| (maker(), is_in_place(op))));
            });
        }
        inlined[id.index()] &=
            !is_moved[id.index()] || loads.iter().all(|&(_, is_in_place)| is_in_place);
        let moves = inlined[id.index()] && is_moved[id.index()];
        for (maker, is_in_place) in loads {
            maker.inspect(|maker| is_moved[maker.index()] |= moves || !is_in_place);
        }
    }
    inlined
}
