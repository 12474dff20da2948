//! Loops. Where lanes may leave at different turns, they run under a mask.

use super::lanes::Lanes;
use super::{Binding, Lowerer};
use crate::analysis::Interior;
use crate::ir::{Constant, Op, OpKind, ScalarOp, ScalarType};
use crate::kernel::{LoopId, Var, Writer};

impl Lowerer<'_> {
    /// A `for` or a `while`.
    pub(super) fn repeat(&mut self, op: &Op) -> Vec<Binding> {
        let first = &self.function[op.regions[0]];
        let decider = if op.kind == OpKind::For { op.operands[0] } else { first.yields[0] };
        let is_uniform = self.group.lanes == 1 || !self.is_varying(decider);
        if is_uniform && op.kind == OpKind::For {
            let interior = self.lift_loop_checks(op);
            return self.knowing(&interior, |this| this.count_turns(op));
        }
        let (state, turn) = (self.initial_state(op), self.declare_index("turn", 0));
        if is_uniform {
            self.forever(|this, id| {
                let goes_on = this.loop_test(op, &state, turn);
                this.break_if(id, !goes_on.scalar());
                this.loop_step(op, &state, turn);
            });
            return state;
        }

        // A lane's results are copied out until it leaves. Its state may then turn to junk, so a
        // state that nothing reads after the loop costs no blend, and a counter stays a scalar.
        let results = self.variables_for(op.results());
        let live = self.varying_variable(ScalarType::Bool);
        let entering = self.group.mask.clone().unwrap_or(Lanes::constant(Constant::bool(true)));
        self.set_lanes(&live, &entering);
        self.forever(|this, id| {
            this.under_mask(&live, |this| {
                this.set_where(&live, &results, &state);
                this.leave_when_all_have(op, &state, turn, &live, id);
                this.loop_step(op, &state, turn);
                this.assign(turn, turn + 1);
            });
        });
        results
    }

    pub(super) fn initial_state(&mut self, op: &Op) -> Vec<Binding> {
        let (params, skip) = (&self.function[op.regions[0]].params, op.extents().len());
        let state = self.variables_for(params[skip..].iter().copied());
        let initial = self.take(&op.operands[skip..]);
        self.set_all(&state, &initial);
        state
    }

    /// A `for` that all lanes leave together.
    fn count_turns(&mut self, op: &Op) -> Vec<Binding> {
        let state = self.initial_state(op);
        let done = self.turns_in_tiles(op, &state);
        self.for_range(done, self.lanes(op.operands[0]).scalar(), |this, turn| {
            this.loop_step(op, &state, turn)
        });
        state
    }

    pub(super) fn lift_loop_checks(&mut self, op: &Op) -> Interior {
        let (body, count) = (op.regions[0], self.lanes(op.operands[0]).scalar());
        self.lift_checks(body, self.function[body].params[0], &count, |this| {
            _ = this.count_turns(op)
        })
    }

    fn leave_when_all_have(
        &mut self,
        op: &Op,
        state: &[Binding],
        turn: Var,
        live: &Lanes,
        id: LoopId,
    ) {
        let mut goes_on = self.loop_test(op, state, turn);
        // A limit on the turns holds for all lanes or for none, and needs no mask.
        let test = self.function[op.regions[0]].yields[0];
        if let (OpKind::While, Some((ScalarOp::And, &[a, b]))) =
            (&op.kind, self.function.scalar_producer(test))
        {
            for [limit, rest] in [[a, b], [b, a]].map(|sides| sides.map(|side| self.lanes(side))) {
                if let Some(holds) = limit.as_uniform() {
                    self.break_if(id, !holds);
                    goes_on = rest;
                }
            }
        }
        let staying = self.active_where(&goes_on);
        self.set_lanes(live, &staying);
        let any_stays = self.any(live);
        self.break_if(id, !any_stays);
    }

    fn loop_test(&mut self, op: &Op, state: &[Binding], turn: Var) -> Lanes {
        if op.kind == OpKind::For {
            return self.apply(ScalarOp::Lt, &[Lanes::index(turn), self.lanes(op.operands[0])]);
        }
        self.bind(self.function[op.regions[0]].params.iter().copied(), state.to_vec());
        self.region(op.regions[0]).remove(0).into_lanes()
    }

    pub(super) fn loop_step(&mut self, op: &Op, state: &[Binding], turn: Var) {
        let (function, body) = (self.function, op.regions[op.regions.len() - 1]);
        let params = function[body].params.iter().copied();
        let index = op.extents().iter().map(|_| Binding::Lanes(Lanes::index(turn)));
        self.bind(params, index.chain(state.to_vec()));
        let next = self.region(body);
        self.set_all(state, &next);
    }
}
