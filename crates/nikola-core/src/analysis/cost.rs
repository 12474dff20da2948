//! Rough prices of code, in additions.

use crate::ir::{Function, Op, OpKind, RegionId};

pub const LOAD_COST: u64 = 1;
/// The turns that a loop is taken to run when nothing says how many.
pub const GUESSED_TURNS: u64 = 64;

pub fn op_cost(function: &Function, op: &Op) -> u64 {
    let inner = op.regions.iter().map(|&region| region_cost(function, region));
    let inner = inner.fold(0, u64::saturating_add);
    let turns = |&extent: &_| {
        function.as_constant(extent).map_or(GUESSED_TURNS, |n| n.as_int().max(0) as u64)
    };
    match op.kind {
        OpKind::Scalar(scalar) => scalar.cost().into(),
        OpKind::Require(_) | OpKind::Extent(_) => 0,
        OpKind::Reshape | OpKind::Data(_) => 0,
        OpKind::Sort { .. } | OpKind::Print(_) => GUESSED_TURNS * GUESSED_TURNS,
        OpKind::Load => LOAD_COST,
        OpKind::If => inner.saturating_add(1),
        OpKind::While => inner.saturating_add(1).saturating_mul(GUESSED_TURNS),
        OpKind::For | OpKind::Sweep { .. } => {
            op.extents().iter().map(turns).fold(inner.saturating_add(1), u64::saturating_mul)
        }
    }
}

pub fn region_cost(function: &Function, region: RegionId) -> u64 {
    let costs = function[region].ops.iter().map(|&op| op_cost(function, &function[op]));
    costs.fold(0, u64::saturating_add)
}
