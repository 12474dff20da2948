//! Branches and loops. Where lanes may disagree, they run under masks.

use super::arrays::Array;
use super::lanes::{Form, Group, Lanes};
use super::{Binding, Lowerer};
use crate::analysis::{Interior, is_speculable, region_cost};
use crate::ir::{Constant, Op, OpKind, RegionId, ScalarOp, ScalarType, Set, ValueId};
use crate::kernel::{Expr, Kind, LoopId, Var, call};

/// An arm that costs no more than this is computed in all lanes, without testing whether any needs it.
const CHEAP_ARM: u64 = 8;

fn variable(expr: &Expr) -> Var {
    match expr {
        Expr::Var(var) => *var,
        _ => unreachable!("state is held in variables"),
    }
}

impl Lowerer<'_> {
    fn zeroed(&mut self, role: &'static str, kind: Kind) -> Var {
        self.declare(role, kind, Expr::zero(kind))
    }

    /// Vectors that `set_lanes` can change.
    pub(super) fn varying_variable(&mut self, ty: ScalarType) -> Lanes {
        let lane_type = Lanes::constant(Constant::from_int(ty, 0)).natural_type();
        let parts =
            (0..self.part_count(lane_type)).map(|_| self.zeroed("s", Kind::Vector(lane_type)));
        Lanes { ty, form: Form::Varying(parts.collect()) }
    }

    /// Variables that start as `values`, with room for each lane of the group.
    pub(super) fn variables(&mut self, values: &[Lanes]) -> Vec<Lanes> {
        if self.group.lanes == 1 {
            return values
                .iter()
                .map(|value| self.name_uniform(value.ty, value.scalar()))
                .collect();
        }
        let variables: Vec<_> =
            values.iter().map(|value| self.varying_variable(value.ty)).collect();
        self.set_all_lanes(&variables, values);
        variables
    }

    /// Variables that can hold each of `values`.
    pub(super) fn variables_for(
        &mut self,
        values: impl IntoIterator<Item = ValueId>,
    ) -> Vec<Binding> {
        let make = |value: ValueId| match self.function.ty(value) {
            ty if ty.is_array() => Binding::Array(Array {
                data: self.zeroed("array", Kind::Pointer(ty.scalar)),
                owner: self.zeroed("owner", Kind::Owner).into(),
                extents: (0..ty.rank())
                    .map(|_| self.zeroed("extent", Kind::INDEX).into())
                    .collect(),
                lanes: self.group.lanes,
                ring: None,
            }),
            ty if self.group.lanes > 1 && self.is_varying(value) => {
                Binding::Lanes(self.varying_variable(ty.scalar))
            }
            ty => {
                Binding::Lanes(Lanes::uniform(ty.scalar, self.zeroed("s", Kind::Scalar(ty.scalar))))
            }
        };
        values.into_iter().map(make).collect()
    }

    /// Sets variables all at once: no new value sees another.
    pub(super) fn set_all(&mut self, targets: &[Binding], sources: &[Binding]) {
        let mut moves = Vec::new();
        for pair in targets.iter().zip(sources) {
            match pair {
                (Binding::Array(target), Binding::Array(source)) => {
                    moves.extend([
                        (target.data, source.data.into()),
                        (variable(&target.owner), source.owner.clone()),
                    ]);
                    moves.extend(target.extents.iter().map(variable).zip(source.extents.clone()));
                }
                (Binding::Lanes(target), Binding::Lanes(source)) => match &target.form {
                    Form::Varying(parts) => moves.extend(
                        parts.iter().copied().zip(self.parts(source, target.natural_type())),
                    ),
                    _ => moves.push((variable(&target.scalar()), source.scalar())),
                },
                _ => unreachable!("the verifier matched these types"),
            }
        }
        self.assign_all(moves);
    }

    /// Assigns to all at once.
    pub(super) fn assign_all(&mut self, mut moves: Vec<(Var, Expr)>) {
        let targets: Set<Var> = moves.iter().map(|&(target, _)| target).collect();
        for (target, source) in &mut moves {
            let mut reads_a_target = false;
            source.reads(&mut |var| reads_a_target |= targets.contains(&var));
            if reads_a_target {
                *source = self.declare("next", target.kind, &*source).into();
            }
        }
        moves.into_iter().for_each(|(target, source)| self.assign(target, source));
    }

    pub(super) fn set_all_lanes(&mut self, targets: &[Lanes], sources: &[Lanes]) {
        let bindings =
            |values: &[Lanes]| values.iter().cloned().map(Binding::Lanes).collect::<Vec<_>>();
        self.set_all(&bindings(targets), &bindings(sources));
    }

    pub(super) fn set_lanes(&mut self, target: &Lanes, source: &Lanes) {
        self.set_all_lanes(std::slice::from_ref(target), std::slice::from_ref(source));
    }

    /// Sets `targets` in the lanes of `mask` alone.
    fn set_where(&mut self, mask: &Lanes, targets: &[Binding], sources: &[Binding]) {
        let blend = |(old, new): (&Binding, &Binding)| {
            Binding::Lanes(self.select(mask, &new.clone().into_lanes(), &old.clone().into_lanes()))
        };
        let blended: Vec<_> = targets.iter().zip(sources).map(blend).collect();
        self.set_all(targets, &blended);
    }

    fn under_mask<R>(&mut self, mask: &Lanes, write: impl FnOnce(&mut Self) -> R) -> R {
        self.in_group(
            Group { mask: Some(mask.clone()), has_diverged: true, ..self.group.clone() },
            write,
        )
    }

    pub(super) fn conditional(&mut self, op: &Op) -> Vec<Binding> {
        let condition = self.lanes(op.operands[0]);
        let Some(condition) = condition.as_uniform() else {
            return self.diverging_conditional(op, &condition);
        };

        if let Some(known) = condition.as_constant() {
            return self.region(op.regions[usize::from(known.is(0))]);
        }
        let results = self.variables_for(op.results());
        let arm = |number: usize| {
            let results = &results;
            move |this: &mut Self| {
                let values = this.region(op.regions[number]);
                this.set_all(results, &values);
            }
        };
        self.either(condition, arm(0), arm(1));
        results
    }

    fn is_cheap_arm(&self, arm: RegionId) -> bool {
        let function = self.function;
        function[arm].ops.iter().all(|&op| is_speculable(function, &function[op]))
            && region_cost(function, arm) <= CHEAP_ARM
    }

    fn diverging_conditional(&mut self, op: &Op, condition: &Lanes) -> Vec<Binding> {
        let results = self.variables_for(op.results());
        let mut arms =
            [(op.regions[0], condition.clone()), (op.regions[1], self.negated(condition))];
        // A cheap arm goes first, and then needs no blend: the other writes over it.
        arms.sort_by_key(|&(arm, _)| !self.is_cheap_arm(arm));
        for (order, (arm, taken)) in arms.into_iter().enumerate() {
            let write = |this: &mut Self| {
                let values = this.region(arm);
                if order == 0 {
                    this.set_all(&results, &values)
                } else {
                    this.set_where(&taken, &results, &values)
                }
            };
            if self.is_cheap_arm(arm) {
                write(self);
            } else {
                let active = self.active_where(&taken);
                let mut is_needed = self.any(&active);
                // An arm that mends a value for some lanes should not take registers from the rest.
                if op.regions.iter().any(|&other| self.function[other].ops.is_empty()) {
                    is_needed = call("unlikely", &[], [is_needed]);
                }
                self.when(is_needed, |this| this.under_mask(&active, write));
            }
        }
        results
    }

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
        self.for_range(0, self.lanes(op.operands[0]).scalar(), |this, turn| {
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
