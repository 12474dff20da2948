//! Which sweeps to inline in hardware that makes passes through a card's memory.

use super::streams::stages_to_inline;
use crate::ir::{Def, Function, OpId, OpKind, RegionId, Sink};

/// The most operations that a load may turn into. A chain of stencils grows as a power of its length.
const MAX_SIZE: usize = 4096;

/// For each operation, whether it is a sweep to inline. One that loads in a loop keeps its own pass,
/// since a pass can turn only one such loop inside out.
pub fn passes_to_inline(function: &Function) -> Vec<bool> {
    let mut inlined = stages_to_inline(function);
    let has_load = |region| {
        let mut has_one = false;
        function.walk(region, &mut |_, op| has_one |= op.kind == OpKind::Load);
        has_one
    };
    function.walk(Function::BODY, &mut |id, op| {
        if inlined.get(id.index()) == Some(&true) {
            let mut body = function[op.regions[0]].ops.iter().map(|&inner| &function[inner]);
            inlined[id.index()] = !body.any(|op| op.kind == OpKind::For && has_load(op.regions[0]));
        }
    });
    inlined
}

/// The same for the maps inside a sweep that are only loaded from, whatever it costs to repeat them.
pub fn inner_maps(function: &Function) -> Vec<bool> {
    let mut other_uses = function.use_counts();
    function.walk(Function::BODY, &mut |_, op| {
        if op.kind == OpKind::Load {
            other_uses[op.operands[0].index()] -= 1;
        }
    });
    let mut sizes = vec![None; function.op_count()];
    measure(function, Function::BODY, false, &other_uses, &mut sizes);
    sizes.iter().map(Option::is_some).collect()
}

/// The operations that `region` will have. Gives each map in it that is inlined its own in `sizes`.
fn measure(
    function: &Function,
    region: RegionId,
    is_inner: bool,
    other_uses: &[u32],
    sizes: &mut [Option<usize>],
) -> usize {
    let size_of = |&id: &OpId| {
        let op = &function[id];
        if op.kind == OpKind::Load
            && let Def::Result(maker) = function.def(op.operands[0])
        {
            return sizes[maker.index()].unwrap_or(1);
        }
        let of_region =
            |&inner| measure(function, inner, is_inner || op.is_sweep(), other_uses, sizes);
        let size = 1 + op.regions.iter().map(of_region).sum::<usize>();
        let is_map = op.is_sweep() && op.sinks().all(|layout| layout.sink == Sink::Store);
        if is_inner
            && is_map
            && size <= MAX_SIZE
            && op.results().all(|array| other_uses[array.index()] == 0)
        {
            sizes[id.index()] = Some(size);
            return 0;
        }
        size
    };
    function[region].ops.iter().map(size_of).sum()
}
