//! Loads: one element, a run, or a strided run.

use super::Lowerer;
use super::arrays::Array;
use super::lanes::{Group, Lanes};
use super::runs::in_memory;
use crate::analysis::{Fact, index_is_proven};
use crate::ir::{Check, Constant, Def, Op, ScalarType};
use crate::kernel::{Expr, Kind, Writer, call};

/// The widest constant stride that is read as whole vectors and then thinned.
const MAX_THINNED_STRIDE: i64 = 4;

impl Lowerer<'_> {
    pub(super) fn load(&mut self, op: &Op) -> Lanes {
        let (array, at) = (self.array(op.operands[0]), self.all_lanes(&op.operands[1..]));
        if let Some(column) = self.tile_columns.get(&op.result(0)).cloned() {
            return self.load_run(array.ty(), &column);
        }
        let Some(terms) = at.iter().map(Lanes::as_affine).collect::<Option<Vec<_>>>() else {
            return self.load_nearby(op, &array).unwrap_or_else(|| self.gather(op, &array));
        };
        let start = array.address(terms.iter().map(|&(base, _)| base.clone()).collect());
        let (&(_, last_stride), outer) = terms.split_last().expect("an array has an axis");
        let stride = outer.iter().all(|&(_, stride)| stride == 0).then_some(last_stride);
        if stride == Some(0) {
            self.check_element(op, &array, &at);
            return self.load_element(&array, &start);
        }
        let is_whole = self.group.count.is_none() && (array.ring.is_none() || terms[0].1 == 0);
        let spans = (0..at.len()).filter(|&axis| !self.is_safe_in_all_lanes(op, axis));
        let spans: Option<Vec<_>> = spans
            .map(|axis| self.span_is_within(terms[axis].0, terms[axis].1, &array.extents[axis]))
            .collect();
        let Some(spans) = spans.filter(|_| stride == Some(1) || is_whole) else {
            return self.gather(op, &array);
        };

        match spans.into_iter().reduce(|a, b| a.and(b)) {
            None => {}
            Some(is_inside) if self.group.give_up.is_some() || !self.group.has_diverged => {
                self.check_load_if(&!is_inside, op, &array)
            }
            Some(is_inside) if stride == Some(1) => {
                return self.run_or_gather(is_inside, &start, op, &array);
            }
            Some(_) => return self.gather(op, &array),
        }
        if stride == Some(1) {
            self.prefetch_for(op, &array, &start);
            return self.load_run(array.ty(), &start);
        }
        let start = self.declare("start", array.data.kind, start).into();
        if let Some(stride @ (-1 | 2..=MAX_THINNED_STRIDE)) = stride
            && let Some(thinned) = self.load_thinned(array.ty(), &start, stride)
        {
            return thinned;
        }
        let step = array.offset(terms.iter().map(|&(_, stride)| Constant::index(stride).into()));
        let step = self.declare_index("step", step);
        self.load_lanes(array.ty(), |lane| start.at(step * lane))
    }

    /// Under a mask, a run may reach outside the array in lanes that are not active.
    fn run_or_gather(&mut self, is_inside: Expr, start: &Expr, op: &Op, array: &Array) -> Lanes {
        let result = self.varying_variable(array.ty());
        let whole = |this: &mut Self| {
            let run = this.load_run(array.ty(), start);
            this.set_lanes(&result, &run);
        };
        self.either(is_inside, whole, |this| {
            let gathered = this.gather(op, array);
            this.set_lanes(&result, &gathered);
        });
        result
    }

    /// Whether the index on `axis` is known to be valid in the active lanes.
    pub(super) fn is_in_range(&self, load: &Op, axis: usize) -> bool {
        self.knows(Fact::InRange(load.result(0), axis))
            || index_is_proven(self.function, load, axis)
    }

    /// A proof covers the lanes that are active. A loop's own index is valid in all, and so is one
    /// whose check was lifted.
    fn is_safe_in_all_lanes(&self, load: &Op, axis: usize) -> bool {
        let is_loop_index = matches!(self.function.def(load.operands[1 + axis]), Def::Index { .. });
        self.knows(Fact::InRange(load.result(0), axis))
            || (is_loop_index || !self.group.has_diverged) && self.is_in_range(load, axis)
    }

    /// Checks one element's index, which is the same in all lanes.
    fn check_element(&mut self, op: &Op, array: &Array, at: &[Lanes]) {
        for (axis, (index, extent)) in at.iter().map(Lanes::scalar).zip(&array.extents).enumerate()
        {
            let is_outside = !call("is_index", &[], [index.clone(), extent.clone()]);
            if !self.is_in_range(op, axis) && !self.give_up_if(&is_outside) {
                let check = Check::index(axis, at.len());
                self.fail_if(is_outside, &check, op.site, &[index, extent.clone()]);
            }
        }
    }

    /// Where `is_suspect` holds, gives up, or checks each active lane.
    pub(super) fn check_load_if(&mut self, is_suspect: &Expr, op: &Op, array: &Array) {
        if !self.give_up_if(is_suspect) {
            let at = self.all_lanes(&op.operands[1..]);
            self.when(call("unlikely", &[], [is_suspect.clone()]), |this| {
                this.for_each_lane(&at, |this, at, _| this.check_element(op, array, &at));
            });
        }
    }

    /// The element at `address`, which in a nest's own array is one for each lane.
    pub(super) fn load_element(&mut self, array: &Array, address: &Expr) -> Lanes {
        self.in_group(Group::full(array.lanes), |this| this.load_run(array.ty(), address))
    }

    pub(super) fn load_lanes(&mut self, ty: ScalarType, element: impl Fn(usize) -> Expr) -> Lanes {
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
}
