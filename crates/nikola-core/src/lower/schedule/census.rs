//! What a body is made of.

use crate::ir::{Function, Op, OpKind, RegionId, ScalarOp, ScalarType, ValueId};

#[derive(Default)]
pub struct Census {
    pub operations: usize,
    /// Those that work on vectors, away from the edges.
    pub vector_operations: usize,
    /// How much work is done in lanes of 1, 2, 4 and 8 bytes.
    work_by_size: [u64; 4],
    pub has_loop: bool,
    pub has_while: bool,
    pub has_array_state: bool,
    /// How many times the most deeply nested operation is taken to run.
    pub deepest_weight: u64,
    pub has_gather: bool,
}

type Varies<'a> = &'a dyn Fn(ValueId) -> bool;

impl Census {
    pub fn of(function: &Function, varies: Varies, sweep: &Op) -> Self {
        let mut census = Self::default();
        census.region(function, varies, sweep.regions[0], 1);
        // A key goes to its sink as narrow as it was made.
        let keys: Vec<_> = sweep.sinks().flat_map(|layout| layout.key).collect();
        for (number, &value) in function[sweep.regions[0]].yields.iter().enumerate() {
            if !keys.contains(&number) && (keys.is_empty() || varies(value)) {
                census.count(function.ty(value).scalar, 1);
            }
        }
        census
    }

    /// The log2 of the size of the type that most work is done in, and of the widest.
    pub fn sizes(&self) -> (usize, usize) {
        let sizes = || (0..4).filter(|&log| self.work_by_size[log] > 0);
        (sizes().max_by_key(|&log| self.work_by_size[log]).unwrap_or(0), sizes().max().unwrap_or(0))
    }

    fn count(&mut self, ty: ScalarType, weight: u64) {
        if ty != ScalarType::Bool {
            let work = &mut self.work_by_size[ty.size().ilog2() as usize];
            *work = work.saturating_add(weight);
        }
    }

    fn region(&mut self, function: &Function, varies: Varies, region: RegionId, weight: u64) {
        for op in function[region].ops.iter().map(|&id| &function[id]) {
            let is_loop = matches!(op.kind, OpKind::For | OpKind::While);
            self.has_loop |= is_loop;
            self.has_while |= op.kind == OpKind::While;
            self.has_array_state |=
                is_loop && op.results().any(|made| function.ty(made).is_array());
            self.deepest_weight = self.deepest_weight.max(weight);
            // What a stencil does outside its array runs only at the edges.
            let is_edge = op.kind == OpKind::If
                && matches!(function.scalar_producer(op.operands[0]), Some((ScalarOp::Within, _)));
            let turns = if is_loop || op.is_sweep() { 16 } else { 1 };
            for &inner in &op.regions[..op.regions.len() - usize::from(is_edge)] {
                self.region(function, varies, inner, weight.saturating_mul(turns));
            }
            self.operations += 1;
            if op.regions.is_empty() && varies(op.result(0)) && !is_on_indices(function, op) {
                self.vector_operations += 1;
                self.count(function.ty(op.result(0)).scalar, weight);
                self.has_gather |= op.kind == OpKind::Load
                    && op.operands[1..].iter().rev().enumerate().any(|(from_last, &at)| {
                        varies(at) && (from_last > 0 || is_scattered(function, varies, at, 4))
                    });
            }
        }
    }
}

/// Work on indices, which mostly needs no vectors of its own.
fn is_on_indices(function: &Function, op: &Op) -> bool {
    use ScalarOp::{Add, Cast, Max, Min, Mul, Neg, Sub, Within};
    match op.kind {
        OpKind::Require(_) | OpKind::Scalar(Within) => true,
        OpKind::Scalar(Add | Sub | Mul | Neg | Min | Max | Cast(_)) => {
            function.ty(op.result(0)).scalar == ScalarType::I64
        }
        _ => false,
    }
}

/// Whether `index` is more than linear in the lanes, as far as `depth` operations show.
fn is_scattered(function: &Function, varies: Varies, index: ValueId, depth: usize) -> bool {
    let is_behind =
        |&term: &ValueId| varies(term) && is_scattered(function, varies, term, depth - 1);
    function.producer(crate::analysis::unchecked(function, index)).is_some_and(|op| {
        matches!(op.kind, OpKind::Scalar(ScalarOp::Cast(_)))
            || op.regions.is_empty()
                && (!is_on_indices(function, op) || depth > 0 && op.operands.iter().any(is_behind))
    })
}
