//! Loads: one element, a run, a strided run, or a gather.

use super::Lowerer;
use super::arrays::Array;
use super::lanes::{Group, Lanes};
use super::runs::in_memory;
use crate::analysis::index_is_proven;
use crate::ir::{Check, Constant, Def, Op, ScalarOp, ScalarType, ValueId};
use crate::kernel::{Expr, Kind, call};

/// The widest constant stride that is read as whole vectors and then thinned.
const MAX_THINNED_STRIDE: i64 = 4;

/// The row-major position of `at`.
fn offset(array: &Array, at: impl IntoIterator<Item = Expr>) -> Expr {
    array
        .extents
        .iter()
        .zip(at)
        .fold(0.into(), |offset: Expr, (extent, index)| offset * extent + index)
}

fn is_outside(index: &Expr, extent: &Expr) -> Expr {
    !call("is_index", &[], [index.clone(), extent.clone()])
}

impl Lowerer<'_> {
    pub(super) fn load(&mut self, op: &Op) -> Lanes {
        let (array, at) = (self.array(op.operands[0]), self.all_lanes(&op.operands[1..]));
        let Some(terms) = at.iter().map(Lanes::as_affine).collect::<Option<Vec<_>>>() else {
            return self.gather(op, &array, &at);
        };
        if terms.iter().all(|&(_, stride)| stride == 0) {
            return self.load_one(op, &array, &at);
        }
        let mut spans = Vec::new();
        for (axis, &(base, stride)) in terms.iter().enumerate() {
            if !self.is_safe_in_all_lanes(op, axis) {
                let Some(span) = self.span_is_within(base, stride, &array.extents[axis]) else {
                    return self.gather(op, &array, &at);
                };
                spans.push(span);
            }
        }
        let (last_stride, outer) = (terms[terms.len() - 1].1, &terms[..terms.len() - 1]);
        let stride = outer.iter().all(|&(_, stride)| stride == 0).then_some(last_stride);
        let start = array.data + offset(&array, terms.iter().map(|&(base, _)| base.clone()));
        match spans.into_iter().reduce(|a, b| a.and(b)) {
            Some(is_inside) if !self.give_up_if(&!&is_inside) => {
                if stride != Some(1) {
                    return self.gather(op, &array, &at);
                }
                let result = self.varying_variable(array.ty());
                let whole = |this: &mut Self| {
                    let run = this.load_run(array.ty(), &start);
                    this.set_lanes(&result, &run);
                };
                self.either(is_inside, whole, |this| {
                    let gathered = this.gather(op, &array, &at);
                    this.set_lanes(&result, &gathered);
                });
                result
            }
            _ if stride == Some(1) => self.load_run(array.ty(), &start),
            _ if self.group.count.is_some() => self.gather(op, &array, &at),
            _ => {
                let start = self.declare("start", array.data.kind, start).into();
                if let Some(stride @ (-1 | 2..=MAX_THINNED_STRIDE)) = stride
                    && let Some(thinned) = self.load_thinned(array.ty(), &start, stride)
                {
                    return thinned;
                }
                let step =
                    offset(&array, terms.iter().map(|&(_, stride)| Constant::index(stride).into()));
                let step = self.declare_index("step", step);
                self.load_lanes(array.ty(), |lane| start.at(step * lane))
            }
        }
    }

    /// A proof covers the lanes that are active, and a loop's own index is valid in all.
    fn is_safe_in_all_lanes(&self, load: &Op, axis: usize) -> bool {
        let is_loop_index = matches!(self.function.def(load.operands[1 + axis]), Def::Index { .. });
        (is_loop_index || !self.group.has_diverged) && index_is_proven(self.function, load, axis)
    }

    fn load_one(&mut self, op: &Op, array: &Array, at: &[Lanes]) -> Lanes {
        let at: Vec<_> = at.iter().map(Lanes::scalar).collect();
        for (axis, (index, extent)) in at.iter().zip(&array.extents).enumerate() {
            if !index_is_proven(self.function, op, axis)
                && !self.give_up_if(&is_outside(index, extent))
            {
                let check = Check::index(axis, at.len());
                self.fail_if(
                    is_outside(index, extent),
                    &check,
                    op.site,
                    &[index.clone(), extent.clone()],
                );
            }
        }
        self.name_uniform(array.ty(), array.data.at(offset(array, at)))
    }

    fn load_lanes(&mut self, ty: ScalarType, element: impl Fn(usize) -> Expr) -> Lanes {
        let parts = self.lane_by_lane(in_memory(ty), element);
        let stored = self.name_parts(in_memory(ty), in_memory(ty), parts);
        self.as_loaded(ty, stored)
    }

    /// Loads whole vectors from within the span of the lanes, and shuffles the wanted lanes out.
    fn load_thinned(&mut self, ty: ScalarType, start: &Expr, stride: i64) -> Option<Lanes> {
        let (stored, each) = (in_memory(ty), self.per_vector(ty) as i64);
        self.fills_vectors(ty).then_some(())?;
        let part = |part: i64| {
            let places: Vec<_> = (0..each).map(|lane| (part * each + lane) * stride).collect();
            let (low, high) =
                (places[0].min(places[places.len() - 1]), places[0].max(places[places.len() - 1]));
            // The last window moves back, so that it reads nothing past the last lane's element.
            let windows =
                (low..=high).step_by(each as usize).map(|first| first.min(high + 1 - each));
            let load =
                |first| call("load", &[Kind::Vector(stored)], [start + Constant::index(first)]);
            windows.fold(load(low), |merged, first| {
                let pick = |(lane, place): (usize, &i64)| match place - first {
                    within @ 0.. if within < each => (each + within) as usize,
                    _ => lane,
                };
                Expr::Shuffle(
                    stored,
                    Box::new([merged, load(first)]),
                    places.iter().enumerate().map(pick).collect(),
                )
            })
        };
        let parts = (0..self.part_count(ty) as i64).map(part).collect();
        let loaded = self.name_parts(stored, stored, parts);
        Some(self.as_loaded(ty, loaded))
    }

    /// The integer that an index was widened from, whose lanes are cheaper to take out.
    fn narrowest(&self, index: ValueId) -> Lanes {
        match self.function.scalar_producer(index) {
            Some((ScalarOp::Cast(_), &[source])) if self.function.ty(source).scalar.is_int() => {
                self.lanes(source)
            }
            _ => self.lanes(index),
        }
    }

    fn gather(&mut self, op: &Op, array: &Array, at: &[Lanes]) -> Lanes {
        if self.group.give_up.is_none() {
            return self.gather_carefully(op, array, at);
        }
        let mut indices = vec![Vec::new(); self.group.lanes];
        for (axis, extent) in array.extents.iter().enumerate() {
            let mut index = self.narrowest(op.operands[1 + axis]);
            let is_uniform = index.as_uniform().is_some();
            if let Some(mask) = self.group.mask.clone().filter(|_| !is_uniform) {
                index =
                    self.select(&mask, &index, &Lanes::constant(Constant::from_int(index.ty, 0)));
            }
            for (lane, indices) in indices.iter_mut().enumerate() {
                let scalar =
                    Expr::from(self.declare_index("at", self.lane(&index, lane).cast(Kind::INDEX)));
                if !self.is_safe_in_all_lanes(op, axis) && (lane == 0 || !is_uniform) {
                    self.give_up_if(&is_outside(&scalar, extent));
                }
                indices.push(scalar);
            }
        }
        self.load_lanes(array.ty(), |lane| array.data.at(offset(array, indices[lane].clone())))
    }

    fn gather_carefully(&mut self, op: &Op, array: &Array, at: &[Lanes]) -> Lanes {
        let (ty, whole) = (array.ty(), Group::full(self.group.lanes));
        let result = self.varying_variable(ty);
        self.scoped(|this| {
            let gathered = this.local("gathered", ty, this.group.lanes);
            let zero = Lanes::constant(Constant::from_int(ty, 0));
            this.in_group(whole.clone(), |this| this.store_run(gathered, &0.into(), &zero));
            this.for_each_lane(at, |this, at, lane| {
                let element = this.load_one(op, array, &at);
                this.store(gathered, lane, element.scalar());
            });
            let lanes = this.in_group(whole, |this| this.load_run(ty, &gathered.into()));
            this.set_lanes(&result, &lanes);
        });
        result
    }
}
