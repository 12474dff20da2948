//! Several turns of a loop at once, which share each loop inside them. Their recurrences then
//! overlap, and what they load in common is loaded once: a tile in registers.

use crate::analysis::{Interior, is_straight, unchecked};
use crate::ir::{Map, Op, OpId, OpKind, RegionId, Type, ValueId};
use crate::kernel::{Expr, Writer};
use crate::lower::lanes::Lanes;
use crate::lower::{Binding, Lowerer};

/// The most operations, and the most values of state, that a shared loop may have.
const MAX_OPERATIONS: usize = 16;
const MAX_STATE: usize = 1;

/// The values that one of the turns has for itself.
pub struct Copy(Map<ValueId, Binding>);

impl Copy {
    /// With these values of its indices.
    pub fn at(indices: impl IntoIterator<Item = (ValueId, impl Into<Expr>)>) -> Self {
        let bound = |(index, turn)| (index, Binding::Lanes(Lanes::index(turn)));
        Self(indices.into_iter().map(bound).collect())
    }
}

impl Lowerer<'_> {
    pub(super) fn gains_by_lockstep(&self, body: RegionId) -> bool {
        let body = &self.function[body];
        self.shares_a_loop(&body.ops, body.params[body.params.len() - 1])
    }

    pub(super) fn shares_a_loop(&self, ops: &[OpId], index: ValueId) -> bool {
        let function = self.function;
        ops.len() <= 8 * MAX_OPERATIONS
            && ops
                .iter()
                .all(|&op| function[op].results().all(|made| !function.ty(made).is_array()))
            && ops.iter().any(|&op| self.can_share(&function[op], index))
    }

    /// Whether `op` is a short loop whose count comes from before the value `first`.
    fn can_share(&self, op: &Op, first: ValueId) -> bool {
        let function = self.function;
        let is_fixed = |count| count < first || function.as_constant(count).is_some();
        // Checks and indices are mostly lifted out of the loop.
        let is_work = |&&id: &&OpId| {
            !matches!(function[id].kind, OpKind::Require(_))
                && function[id]
                    .operands
                    .first()
                    .is_none_or(|&first| function.ty(first) != Type::INDEX)
        };
        op.kind == OpKind::For
            && is_fixed(unchecked(function, op.operands[0]))
            && !self.is_varying(op.operands[0])
            && op.results().len() <= MAX_STATE
            && function[op.regions[0]].ops.iter().filter(is_work).count() <= MAX_OPERATIONS
            && is_straight(function, op.regions[0])
    }

    fn enter(&mut self, copy: &Copy) {
        self.bind(copy.0.keys().copied(), copy.0.values().cloned());
    }

    /// Lowers `ops`, which make no array, for each of `copies`.
    pub(super) fn in_lockstep(&mut self, ops: &[OpId], copies: &mut [Copy]) {
        let function = self.function;
        let first = *copies[0].0.keys().min().expect("a copy has an index");
        let shared = ops.iter().position(|&op| self.can_share(&function[op], first));
        let (before, rest) = ops.split_at(shared.unwrap_or(ops.len()));
        for copy in copies.iter_mut() {
            self.enter(copy);
            self.scalar_ops(before);
            let results = before.iter().flat_map(|&op| function[op].results());
            copy.0.extend(results.map(|value| (value, self.binding(value))));
        }
        if let Some((&shared, after)) = rest.split_first() {
            self.shared_loop(&function[shared], copies);
            self.in_lockstep(after, copies);
        }
    }

    fn shared_loop(&mut self, op: &Op, copies: &mut [Copy]) {
        let mut interior = Interior::default();
        let mut states = Vec::new();
        for copy in copies.iter_mut() {
            self.enter(copy);
            interior = self.lift_loop_checks(op);
            states.push(self.initial_state(op));
        }
        self.for_range(0, self.lanes(op.operands[0]).scalar(), |this, turn| {
            for (copy, state) in copies.iter().zip(&states) {
                this.enter(copy);
                this.knowing(&interior, |this| this.loop_step(op, state, turn));
            }
        });
        for (copy, state) in copies.iter_mut().zip(states) {
            copy.0.extend(op.results().zip(state));
        }
    }

    pub(super) fn yields_of(&mut self, body: RegionId, copy: &Copy) -> Vec<Binding> {
        self.enter(copy);
        self.function[body].yields.iter().map(|&value| self.binding(value)).collect()
    }
}
