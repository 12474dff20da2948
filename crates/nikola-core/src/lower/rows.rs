//! Walking a task's positions row by row, and running the body on each group.

use super::groups::Span;
use super::interior::Turns;
use super::lanes::{Form, Lanes};
use super::sweep::Sweep;
use super::tasks::Task;
use super::{Binding, Lowerer};
use crate::analysis::{Interior, is_flat, ops_fed_by};
use crate::ir::{Constant, OpId, ScalarType, Set, ValueId};
use crate::kernel::{Expr, Var, Writer};

/// What becomes of each group: the walk gives the position, and a way to run the body there.
pub struct Visitor<'a> {
    pub is_aligned: bool,
    pub output: Option<Var>,
    /// Before the body runs.
    pub before: &'a dyn Fn(&mut Lowerer, Var),
    /// Takes what the body yields.
    pub after: &'a dyn Fn(&mut Lowerer, &[Binding], Var),
    /// Each time that the fast copy stops.
    pub pause: &'a dyn Fn(&mut Lowerer),
}

/// A row, of which the positions up to `stop` are wanted.
struct Row {
    indices: Vec<Expr>,
    start: Expr,
    stop: Expr,
}

impl Lowerer<'_> {
    pub(super) fn walk_rows(&mut self, sweep: &Sweep, task: &Task, visitor: &Visitor) {
        let position = self.declare_index("position", &task.begin);
        let (row_length, outer_extents) = sweep.extents.split_last().expect("a sweep has an axis");
        let is_one = |extent: &Expr| *extent == 1.into();
        if sweep.schedule.is_flattened || outer_extents.iter().all(is_one) {
            let indices = vec![0.into(); outer_extents.len()];
            let row = Row { indices, start: 0.into(), stop: task.end.clone() };
            if outer_extents.is_empty() {
                return self.along_row(sweep, row, position, visitor);
            }
            // What is computed for a row must not fail where the row has no element.
            return self.when(position.lt(&task.end), |this| {
                this.along_row(sweep, row, position, visitor)
            });
        }
        let number = self.declare_index("row", &task.begin / row_length.max(1));
        let start = self.declare_index("row_start", number * row_length);
        let outer = self.unravel(number, outer_extents);
        self.while_true(position.lt(&task.end), |this| {
            let stop = this.declare_index("stop", task.end.min(start + row_length));
            let indices = outer.iter().map(|&index| index.into()).collect();
            let row = Row { indices, start: start.into(), stop: stop.into() };
            this.along_row(sweep, row, position, visitor);
            this.assign(start, stop);
            this.advance(&outer, outer_extents);
        });
    }

    /// The indices of the row-major `position`.
    pub(super) fn unravel(&mut self, mut position: Var, extents: &[Expr]) -> Vec<Var> {
        let mut indices = Vec::new();
        for extent in extents.iter().skip(1).rev() {
            indices.insert(0, self.declare_index("index", position % extent.max(1)));
            position = self.declare_index("rest", position / extent.max(1));
        }
        indices.splice(..0, extents.first().map(|_| self.declare_index("index", position)));
        indices
    }

    fn advance(&mut self, indices: &[Var], extents: &[Expr]) {
        let Some((&last, outer)) = indices.split_last() else { return };
        self.assign(last, last + 1);
        if !outer.is_empty() {
            self.when(last.equals(&extents[outer.len()]), |this| {
                this.assign(last, 0);
                this.advance(outer, extents);
            });
        }
    }

    fn along_row(&mut self, sweep: &Sweep, mut row: Row, position: Var, visitor: &Visitor) {
        let (function, body) = (self.function, sweep.op.regions[0]);
        let (&index, outer) = function[body].params.split_last().expect("a sweep has an index");
        match row.indices.first_mut() {
            Some(first) => *first = &*first + &sweep.first_row,
            None => row.start = Expr::from(0) - &sweep.first_row,
        }
        self.bind(outer.iter().copied(), row.indices.iter().map(Lanes::index).map(Binding::Lanes));

        let splits = !outer.is_empty() && is_flat(function, sweep.op);
        let (for_row, for_group) = match splits {
            true => ops_fed_by(function, body, &[index]),
            false => (Vec::new(), Vec::new()),
        };
        self.scalar_ops(&for_row);
        let interior = match sweep.schedule.fast {
            0 => Interior::default(),
            _ => self.interior(body, index, &self.results_of(&for_row), true, true),
        };
        if !interior.limits.is_empty() {
            self.notes.line(if interior.has_edges {
                "tests for edges and bounds once a row"
            } else {
                "checks bounds before the loop"
            });
        }
        let inside = self.positions_inside(&interior, &row, position);
        let Visitor { is_aligned, output, pause, .. } = *visitor;
        let length = sweep.extents[sweep.extents.len() - 1].clone();
        let cut = |&turn: &ValueId| {
            &row.start + self.lanes(turn).scalar().max(Constant::index(-1)).min(&length)
        };
        let cuts = interior.cuts.iter().map(cut).collect();
        let span = Span {
            position,
            stop: row.stop,
            is_aligned,
            interior: &interior,
            inside,
            cuts,
            output,
            pause,
        };

        self.prefetch = self.prefetch_in(sweep);
        let is_whole =
            interior.limits.is_empty() && interior.expected.is_empty() && span.cuts.is_empty();
        let was_unbroken = std::mem::replace(&mut self.is_unbroken, is_whole);
        let mut schedule = sweep.schedule;
        if self.is_second_choice && is_whole && schedule.only_spares_masks(function, sweep.op) {
            schedule.fast = 0;
        }
        self.for_each_group(schedule, &span, &|this, at| {
            this.bind_lane_index(index, at - &row.start);
            this.prefetch_coming_rows(at - &row.start);
            (visitor.before)(this, at);
            let values = if splits {
                this.scalar_ops(&for_group);
                this.take(&function[body].yields)
            } else {
                this.region(body)
            };
            // From here on there are effects, which must not happen twice.
            this.group.give_up = None;
            (visitor.after)(this, &values, at);
        });
        self.prefetch = None;
        self.is_unbroken = was_unbroken;
    }

    /// The positions from here to the row's stop that are in `interior`.
    fn positions_inside(&mut self, interior: &Interior, row: &Row, position: Var) -> Turns {
        let (mut first, mut past) = (Expr::from(position), row.stop.clone());
        if !interior.limits.is_empty() || !interior.expected.is_empty() {
            let turns = self.turns_inside(interior);
            first = first.max(&row.start + turns.first);
            past = past.min(&row.start + turns.past);
        }
        Turns { first: self.declare_index("first", first), past: self.declare_index("past", past) }
    }

    /// Binds the index that runs along the lanes.
    pub(super) fn bind_lane_index(&mut self, index: ValueId, first: Expr) {
        let base = self.declare_index("index", first).into();
        let form = match self.group.lanes {
            1 => Form::Uniform(base),
            _ => Form::Affine { base, stride: 1 },
        };
        self.bind([index], [Binding::Lanes(Lanes { ty: ScalarType::I64, form })]);
    }

    fn results_of(&self, ops: &[OpId]) -> Set<ValueId> {
        ops.iter().flat_map(|&op| self.function[op].results()).collect()
    }
}
