//! Moves between lanes and memory.

use super::Lowerer;
use super::lanes::{Form, Group, Lanes, affine_at};
use crate::ir::{Constant, ScalarOp, ScalarType};
use crate::kernel::{Expr, Kind, Stmt, Var, Writer, call};

impl Lowerer<'_> {
    /// How many elements the group holds.
    pub(super) fn element_count(&self) -> Expr {
        self.group.count.map_or(self.group.lanes.into(), Expr::from)
    }

    /// Whether every vector of `ty` in this group is full of elements.
    pub(super) fn fills_vectors(&self, ty: ScalarType) -> bool {
        self.group.count.is_none() && self.group.lanes >= self.per_vector(ty)
    }

    /// The group's elements, which lie side by side from `place` on.
    pub(super) fn load_run(&mut self, ty: ScalarType, place: &Expr) -> Lanes {
        if self.group.lanes == 1 {
            return self.name_uniform(ty, place.at(0));
        }
        let (stored, kinds) = (in_memory(ty), [Kind::Vector(in_memory(ty))]);
        let load = |part: usize| match (self.fills_vectors(ty), part * self.per_vector(ty)) {
            (true, first) => call("load", &kinds, [place + first]),
            (false, first) => {
                call("load_some", &kinds, [place.clone(), first.into(), self.element_count()])
            }
        };
        let parts = (0..self.part_count(ty)).map(load).collect();
        let loaded = self.name_parts(stored, stored, parts);
        self.as_loaded(ty, loaded)
    }

    /// A `ty` from the form that it has in memory.
    pub(super) fn as_loaded(&mut self, ty: ScalarType, stored: Lanes) -> Lanes {
        match ty {
            ScalarType::Bool => self.apply(
                ScalarOp::Ne,
                &[stored, Lanes::constant(Constant::from_int(in_memory(ty), 0))],
            ),
            _ => stored,
        }
    }

    /// Writes the group's elements side by side from `data[position]` on. `helper` stores a vector.
    pub(super) fn store_run_by(
        &mut self,
        helper: &'static str,
        data: Var,
        position: &Expr,
        value: &Lanes,
    ) {
        if self.group.lanes == 1 {
            return self.store(data, position, value.scalar());
        }
        let stored = self.convert(value, in_memory(value.ty));
        let (kinds, place) = ([Kind::Vector(stored.ty)], data + position);
        for (part, vector) in self.parts(&stored, stored.ty).into_iter().enumerate() {
            let first = part * self.per_vector(stored.ty);
            self.emit(Stmt::Do(match self.fills_vectors(stored.ty) {
                true => call(helper, &kinds, [&place + first, vector]),
                false => call(
                    "store_some",
                    &kinds,
                    [place.clone(), first.into(), self.element_count(), vector],
                ),
            }));
        }
    }

    pub(super) fn store_run(&mut self, data: Var, position: &Expr, value: &Lanes) {
        self.store_run_by("store", data, position, value);
    }

    /// Runs scalar code on `values` for each active lane in turn. It also gets the lane's number.
    pub(super) fn for_each_lane(
        &mut self,
        values: &[Lanes],
        body: impl FnOnce(&mut Self, Vec<Lanes>, Expr),
    ) {
        if self.group.lanes == 1 {
            return body(self, values.to_vec(), 0.into());
        }
        let (mask, count) =
            (self.group.mask.clone().filter(|_| self.group.has_diverged), self.element_count());
        let spilled: Vec<_> = self.in_group(Group::full(self.group.lanes), |this| {
            let spill = |value: &Lanes| {
                let lanes =
                    value.lane_type().map(|_| this.local("lanes", value.ty, this.group.lanes));
                lanes.inspect(|&lanes| this.store_run(lanes, &0.into(), value))
            };
            values.iter().chain(&mask).map(spill).collect()
        });
        self.for_range(0, count, |this, lane| {
            let read = |(value, spilled): (&Lanes, Option<Var>)| match (&value.form, spilled) {
                (_, Some(lanes)) => this.name_uniform(value.ty, lanes.at(lane)),
                (Form::Affine { base, stride }, _) => {
                    this.name_uniform(value.ty, affine_at(base, *stride, lane.into()))
                }
                _ => value.clone(),
            };
            let mut scalars: Vec<_> = values.iter().chain(&mask).zip(spilled).map(read).collect();
            let is_active = scalars.split_off(values.len()).pop();
            this.in_group(Group::SCALAR, |this| match is_active {
                Some(is_active) => {
                    this.when(is_active.scalar(), |this| body(this, scalars, lane.into()))
                }
                None => body(this, scalars, lane.into()),
            });
        });
    }
}

/// In memory a `bool` is a byte, 0 or 1.
pub fn in_memory(ty: ScalarType) -> ScalarType {
    if ty == ScalarType::Bool { ScalarType::U8 } else { ty }
}
