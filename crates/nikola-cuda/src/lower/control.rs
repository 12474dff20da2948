//! Branches and loops.

use super::arrays::{Array, OWNER};
use super::{Binding, Level, Lowerer};
use nikola_core::ir::{Op, OpKind, ValueId};
use nikola_core::kernel::{Expr, Kind, Var, Writer};

fn variable(expr: &Expr) -> Var {
    match expr {
        Expr::Var(var) => *var,
        _ => unreachable!("state is held in variables"),
    }
}

impl Lowerer<'_> {
    pub(super) fn zeroed(&mut self, role: &'static str, kind: Kind) -> Var {
        self.declare(role, kind, Expr::zero(kind))
    }

    /// Variables that can hold each of `values`.
    pub(super) fn variables_for(
        &mut self,
        values: impl IntoIterator<Item = ValueId>,
    ) -> Vec<Binding> {
        let make = |value: ValueId| match self.function.ty(value) {
            ty if ty.is_array() => Binding::Array(Array {
                data: self.zeroed("array", Kind::Pointer(ty.scalar)),
                owner: self.zeroed("owner", OWNER).into(),
                extents: (0..ty.rank())
                    .map(|_| self.zeroed("extent", Kind::INDEX).into())
                    .collect(),
                level: self.level,
            }),
            _ if self.level == Level::Host && self.residence.is_on_device(value) => {
                Binding::Cell(self.cells.fresh())
            }
            ty => Binding::Scalar(self.zeroed("s", Kind::Scalar(ty.scalar)).into()),
        };
        values.into_iter().map(make).collect()
    }

    /// Sets variables to `values` all at once.
    fn set_all(&mut self, targets: &[Binding], values: &[ValueId]) {
        let (mut to_cells, mut others) = (Vec::new(), Vec::new());
        for (target, &value) in targets.iter().zip(values) {
            match target {
                Binding::Cell(cell) => to_cells.push((*cell, value)),
                _ => others.push((target, value)),
            }
        }
        self.flush(&to_cells);
        let (targets, values): (Vec<_>, Vec<_>) = others.into_iter().unzip();
        let sources = self.take(&values);
        self.assign_bindings(targets.into_iter().zip(sources));
    }

    pub(super) fn assign_bindings<'b>(
        &mut self,
        pairs: impl Iterator<Item = (&'b Binding, Binding)>,
    ) {
        let mut moves = Vec::new();
        for pair in pairs {
            match pair {
                (Binding::Array(target), Binding::Array(source)) => {
                    moves.extend([
                        (target.data, source.data.into()),
                        (variable(&target.owner), source.owner),
                    ]);
                    moves.extend(target.extents.iter().map(variable).zip(source.extents));
                }
                (Binding::Scalar(target), Binding::Scalar(source)) => {
                    moves.push((variable(target), source))
                }
                _ => unreachable!("the verifier matched these types"),
            }
        }
        self.assign_all(moves);
    }

    pub(super) fn conditional(&mut self, op: &Op) -> Vec<Binding> {
        let condition = self.scalar(op.operands[0]);
        if let Some(known) = condition.as_constant().filter(|_| self.level != Level::Host) {
            return self.region(op.regions[usize::from(known.is(0))]);
        }
        let results = self.variables_for(op.results());
        let arm = |number: usize| {
            let results = &results;
            move |this: &mut Self| {
                this.region_then(op.regions[number], |this, yields| this.set_all(results, yields))
            }
        };
        self.either(condition, arm(0), arm(1));
        results
    }

    /// A `for` or a `while`.
    pub(super) fn repeat(&mut self, op: &Op) -> Vec<Binding> {
        let (function, skip) = (self.function, op.extents().len());
        let params = &function[op.regions[0]].params;
        let state = self.variables_for(params[skip..].iter().copied());
        self.set_all(&state, &op.operands[skip..]);
        self.run_turns(op, &state);
        state
    }

    pub(super) fn run_turns(&mut self, op: &Op, state: &[Binding]) {
        let (function, skip) = (self.function, op.extents().len());
        let params = &function[op.regions[0]].params;
        self.make_room_for_state(state);
        let step = |this: &mut Self| {
            let body = op.regions[op.regions.len() - 1];
            this.bind(function[body].params[skip..].iter().copied(), state.to_vec());
            this.region_then(body, |this, yields| this.set_all(state, yields));
        };
        self.loop_depth += 1;
        if op.kind == OpKind::For {
            let count = self.scalar(op.operands[0]);
            self.for_range(0, count, |this, turn| {
                this.bind_scalars(&params[..1], [turn.into()]);
                step(this);
            });
        } else {
            self.forever(|this, id| {
                this.bind(params.iter().copied(), state.to_vec());
                let goes_on = this.region(op.regions[0]).remove(0).into_scalar();
                this.flush(&[]);
                this.break_if(id, !goes_on);
                step(this);
            });
        }
        self.loop_depth -= 1;
    }
}
