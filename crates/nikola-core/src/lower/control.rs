//! Variables and branches. Where lanes may disagree, the arms run under masks.

use super::arrays::Array;
use super::lanes::{Form, Group, Lanes};
use super::{Binding, Lowerer};
use crate::analysis::{is_speculable, region_cost};
use crate::ir::{Constant, Op, RegionId, ScalarType, ValueId};
use crate::kernel::{Expr, Kind, Var, Writer, call};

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

    pub(super) fn set_all_lanes(&mut self, targets: &[Lanes], sources: &[Lanes]) {
        let bindings =
            |values: &[Lanes]| values.iter().cloned().map(Binding::Lanes).collect::<Vec<_>>();
        self.set_all(&bindings(targets), &bindings(sources));
    }

    pub(super) fn set_lanes(&mut self, target: &Lanes, source: &Lanes) {
        self.set_all_lanes(std::slice::from_ref(target), std::slice::from_ref(source));
    }

    /// Sets `targets` in the lanes of `mask` alone.
    pub(super) fn set_where(&mut self, mask: &Lanes, targets: &[Binding], sources: &[Binding]) {
        let blend = |(old, new): (&Binding, &Binding)| {
            Binding::Lanes(self.select(mask, &new.clone().into_lanes(), &old.clone().into_lanes()))
        };
        let blended: Vec<_> = targets.iter().zip(sources).map(blend).collect();
        self.set_all(targets, &blended);
    }

    pub(super) fn under_mask<R>(&mut self, mask: &Lanes, write: impl FnOnce(&mut Self) -> R) -> R {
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
}
