//! Loop-invariant motion.
//!
//! What is cheap and cannot fail simply moves out. Loads, divisions and inner loops move out under
//! one guard, `if the loop runs at all`, because nothing may fail in a loop that runs zero times.
//! Nothing leaves a branch.

use crate::analysis::is_speculable;
use crate::ir::{
    Constant, Function, Map, OpId, OpKind, RegionId, ScalarOp, Set, Sink, SiteId, Type, ValueId,
    Values,
};

pub fn hoist(function: &Function) -> Option<Function> {
    if function.region_count() == 1 {
        return None;
    }
    let mut hoister = Hoister { function: function.clone(), has_moved: false };
    hoister.region(Function::BODY);
    hoister.has_moved.then_some(hoister.function)
}

struct Hoister {
    function: Function,
    has_moved: bool,
}

impl Hoister {
    /// Works from the inside out, so an operation can leave several loops.
    fn region(&mut self, region: RegionId) {
        let mut ops = Vec::new();
        for op in std::mem::take(&mut self.function[region].ops) {
            for (number, inner) in self.function[op].regions.clone().into_iter().enumerate() {
                self.region(inner);
                if self.function[op].kind != OpKind::If {
                    let extents = Values::from_slice(
                        &self.function[op].operands[..self.function[op].kind.index_count(number)],
                    );
                    self.empty_out(inner, &extents, self.function[op].site, &mut ops);
                }
            }
            ops.push(op);
        }
        self.function[region].ops = ops.into();
    }

    /// Moves what is invariant in `body` to the end of `outside`. Without `extents` there is no
    /// telling whether the body runs, so only speculable operations move.
    fn empty_out(
        &mut self,
        body: RegionId,
        extents: &[ValueId],
        site: SiteId,
        outside: &mut Vec<OpId>,
    ) {
        let function = &self.function;
        let mut variant: Set<ValueId> = function[body].params.iter().copied().collect();
        let mut under_guard = Set::default();
        let (mut guarded, mut staying) = (Vec::new(), Vec::new());
        for &id in &function[body].ops {
            let op = &function[id];
            let (mut varies, mut needs_guard) = (false, !is_speculable(function, op));
            function.walk_uses(op, &mut |used| {
                varies |= variant.contains(&used);
                needs_guard |= under_guard.contains(&used);
            });
            if varies || needs_guard && extents.is_empty() {
                variant.extend(op.results());
                staying.push(id);
            } else if needs_guard {
                under_guard.extend(op.results());
                guarded.push(id);
            } else {
                outside.push(id);
                self.has_moved = true;
            }
        }
        let is_worth_a_guard = |&op: &OpId| {
            !matches!(function[op].kind, OpKind::Require(_))
                && !is_speculable(function, &function[op])
        };
        if !guarded.iter().any(is_worth_a_guard) {
            self.function[body].ops = [guarded, staying].concat().into();
            return;
        }
        self.has_moved = true;
        let (checks, replacements) = self.guard(guarded, extents, site, outside);
        self.function[body].ops = [checks, staying].concat().into();
        self.function.substitute(body, &replacements);
    }

    /// Puts `ops` under a guard. Gives what the loop must use in place of their results, and copies
    /// of the `require`s among them, which stay in the loop because its loads are proved by them.
    fn guard(
        &mut self,
        ops: Vec<OpId>,
        extents: &[ValueId],
        site: SiteId,
        outside: &mut Vec<OpId>,
    ) -> (Vec<OpId>, Map<ValueId, ValueId>) {
        let function = &mut self.function;
        let (mut checks, mut replacements, mut exports) =
            (Vec::new(), Map::default(), Values::new());
        for &id in &ops {
            let op = function[id].clone();
            if let OpKind::Require(_) = op.kind {
                let copy = function.add_op(op.kind.clone(), &op.operands, &[], op.site);
                replacements.insert(op.result(0), function[copy].result(0));
                checks.push(copy);
            } else {
                exports.extend(op.results());
            }
        }

        let mut runs = function.constant(Constant::bool(true));
        for &extent in extents {
            let zero = function.constant(Constant::index(0));
            let mut scalar = |op, operands: &[ValueId]| {
                let id = function.add_op(OpKind::Scalar(op), operands, &[], site);
                outside.push(id);
                function[id].result(0)
            };
            let has_turns = scalar(ScalarOp::Lt, &[zero, extent]);
            runs = scalar(ScalarOp::And, &[runs, has_turns]);
        }
        let (yes, no) = (function.add_region(&[], &[]), function.add_region(&[], &[]));
        function[no].yields = exports
            .iter()
            .map(|&value| placeholder(function, function.ty(value), no, site))
            .collect();
        function[yes].ops = ops.into();
        function[yes].yields = exports.clone();
        let guard = function.add_op(OpKind::If, &[runs], &[yes, no], site);
        outside.push(guard);
        replacements.extend(exports.into_iter().zip(function[guard].results()));
        (checks, replacements)
    }
}

/// A zero or an empty array, made in `region`, for a loop that will not run.
fn placeholder(function: &mut Function, ty: Type, region: RegionId, site: SiteId) -> ValueId {
    let zero = function.constant(Constant::from_int(ty.scalar, 0));
    if !ty.is_array() {
        return zero;
    }
    let extents = vec![function.constant(Constant::index(0)); ty.rank()];
    let body = function.add_region(&extents, &[]);
    function[body].yields.push(zero);
    let kind = OpKind::Sweep { rank: ty.rank(), sinks: [Sink::Store].into() };
    let empty = function.add_op(kind, &extents, &[body], site);
    function[region].ops.push(empty);
    function[empty].result(0)
}
