//! Which stencils to inline into the next. On a GPU, neighbouring elements share a thread, whose
//! compiler computes each common term once; so a pair costs little more work, and one pass less.

use crate::analysis::{is_straight, only_stores, reach, region_cost};
use crate::ir::{Function, Op, OpKind, RegionId, Sink};

/// The most loads in the fused body, and the most that its first stage may cost in all.
const MAX_LOADS: usize = 32;
const MAX_COST: u64 = 512;

/// For each operation, whether it is the first of a pair.
pub fn first_stages(function: &Function) -> Vec<bool> {
    let mut inlined = vec![false; function.op_count()];
    find(function, Function::BODY, &function.use_counts(), &mut inlined);
    inlined
}

fn find(function: &Function, region: RegionId, uses: &[u32], inlined: &mut [bool]) {
    let mut last = None;
    for &id in &function[region].ops {
        let op = &function[id];
        if !op.is_sweep() {
            op.regions.iter().for_each(|&inner| find(function, inner, uses, inlined));
        } else if let Some(first) =
            last.replace(id).filter(|&first| is_pair(function, &function[first], op, uses))
        {
            inlined[first.index()] = true;
            last = None;
        }
    }
}

fn loads(function: &Function, sweep: &Op, counts: impl Fn(&Op) -> bool) -> usize {
    let mut found = 0;
    function.walk(sweep.regions[0], &mut |_, op| {
        found += usize::from(op.kind == OpKind::Load && counts(op))
    });
    found
}

fn is_pair(function: &Function, first: &Op, second: &Op, uses: &[u32]) -> bool {
    let (array, is_plain) = (first.result(0), |sweep: &Op| {
        only_stores(sweep) && is_straight(function, sweep.regions[0])
    });
    let taps = loads(function, second, |load| load.operands[0] == array);
    first.sinks().map(|layout| layout.sink).eq([Sink::Store])
        && is_plain(first)
        && is_plain(second)
        && first.extents().len() == second.extents().len()
        && taps == uses[array.index()] as usize
        && reach(function, second, array).is_some()
        && taps * loads(function, first, |_| true) <= MAX_LOADS
        && region_cost(function, first.regions[0]).saturating_mul(taps as u64) <= MAX_COST
}
