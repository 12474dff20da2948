//! Questions about a function that passes and back ends share.

mod bounds;
mod constant_panel;
mod cost;
mod dependence;
mod in_place;
mod interior;
mod lifetimes;
mod lines;
mod product;
mod reach;
mod shape;

pub use bounds::{
    always_fits, as_before, implies_equal, index_is_proven, is_extent_of, is_in_window, unchecked,
};
pub use constant_panel::ConstantPanel;
pub use cost::{GUESSED_TURNS, LOAD_COST, op_cost, region_cost};
pub use dependence::{Dependence, fed_along, fed_within, ops_fed_by};
pub use in_place::{can_overwrite_parameter, loads_at_own_index};
pub use interior::{Bound, Fact, Interior, Limit, Loop};
pub use lifetimes::Lifetimes;
pub use lines::fused_lines;
pub use product::{Product, is_product, needed, products};
pub use reach::{offsets, reach};
pub use shape::{
    has_long_inner_sweep, is_flat, is_flat_region, is_pointwise, is_straight, keeps_first_best,
    may_be_long, only_stores, segment_of, segment_offsets,
};

use crate::ir::{Function, Op, OpKind};

/// Whether `op` can fail though all that it uses is sound. What is in its regions does not count.
pub fn can_fail(function: &Function, op: &Op) -> bool {
    match op.kind {
        OpKind::Scalar(scalar) => {
            scalar.divides_ints(function.ty(op.operands[0]).scalar)
                && function.as_constant(op.operands[1]).is_none_or(|divisor| divisor.is(0))
        }
        OpKind::Load => !(0..op.operands.len() - 1).all(|axis| index_is_proven(function, op, axis)),
        OpKind::Require(_) | OpKind::Sweep { .. } | OpKind::Reshape | OpKind::Sort { .. } => true,
        OpKind::Data(_) | OpKind::Print(_) => false,
        OpKind::Extent(_) | OpKind::If | OpKind::For | OpKind::While => false,
    }
}

/// Whether `op` is cheap and harmless to run where it would not have run.
pub fn is_speculable(function: &Function, op: &Op) -> bool {
    matches!(op.kind, OpKind::Scalar(_) | OpKind::Extent(_)) && !can_fail(function, op)
}

/// For each value, whether a failure can reach it.
pub fn may_carry_failure(function: &Function) -> Vec<bool> {
    let mut seeds = Vec::new();
    function.walk(Function::BODY, &mut |_, op| {
        if can_fail(function, op) {
            seeds.extend(op.results());
        }
    });
    if seeds.is_empty() {
        return vec![false; function.value_count()];
    }
    Dependence::of(function).downstream_of(seeds)
}
