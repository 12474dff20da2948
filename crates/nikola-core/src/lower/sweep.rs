//! The loops of a sweep: its rows, and the fast and the careful copy of its body.

use super::lanes::{Form, Group, Lanes};
use super::schedule::Schedule;
use super::sinks::{self, SinkCode};
use super::tasks::{Task, Tasks};
use super::{Binding, Lowerer};
use crate::ir::{Op, ScalarOp, ScalarType, Sink, SinkLayout};
use crate::kernel::{Expr, Kind, Stmt, Var};

/// A sweep that is being lowered.
pub struct Sweep<'f> {
    pub op: &'f Op,
    pub schedule: Schedule,
    /// The comment on its code.
    pub heading: String,
    pub extents: Vec<Expr>,
    pub count: Var,
    /// How it is cut up, if it is a launch. Otherwise it is one task.
    pub tasks: Option<Tasks>,
}

/// Positions that lie side by side, from `position`, which moves, up to `stop`.
pub struct Span {
    pub position: Var,
    pub stop: Expr,
    /// Whether each group must lie within an aligned block of its own size.
    pub is_aligned: bool,
}

type Sinks = Vec<(Box<dyn SinkCode>, SinkLayout)>;

impl Lowerer<'_> {
    pub(super) fn sweep(&mut self, op: &Op) -> Vec<Binding> {
        let results = self.variables_for(op.results());
        self.scoped(|this| {
            let made = this.timed(op, |this| this.with_scratch(|this| this.fill_sinks(op)));
            this.set_all(&results, &made);
        });

        results
    }

    fn fill_sinks(&mut self, op: &Op) -> Vec<Binding> {
        let schedule = Schedule::choose(self.function, &self.varies, op, self.width);
        let is_kernel = self.kernel_start.is_none();
        // Which write to a place comes last is only known by going in order.
        let is_launch =
            is_kernel && op.sinks().all(|layout| !matches!(layout.sink, Sink::Scatter { .. }));
        let heading = self.notes.sweep(self.function, op, schedule, is_kernel, is_launch);
        self.emit(Stmt::Comment(heading.clone()));
        let extents = self.scalars(op.extents());
        let count = self.count_elements(&extents, op.site);
        let tasks = is_launch.then(|| self.cut_into_tasks(op, schedule, count));
        let sweep = Sweep { op, schedule, heading, extents, count, tasks };

        let mut sinks: Sinks =
            op.sinks().map(|layout| (sinks::prepare(self, &sweep, &layout), layout)).collect();
        self.for_each_task(&sweep, |this, task| {
            sinks.iter_mut().for_each(|(sink, _)| sink.open(this, &sweep, task));
            this.rows(&sweep, task, &sinks);
            sinks.iter().for_each(|(sink, _)| sink.close(this, &sweep, task));
        });
        let results = sinks.iter().flat_map(|(sink, _)| sink.finish(self, &sweep)).collect();
        self.notes.end();
        results
    }

    /// Walks a task's positions row by row.
    fn rows(&mut self, sweep: &Sweep, task: &Task, sinks: &Sinks) {
        let position = self.declare_index("position", &task.begin);
        let is_aligned = sinks.iter().any(|(sink, _)| sink.needs_alignment());
        let along_row = |this: &mut Self, outer: &[Var], start: Expr, stop: Expr| {
            this.for_each_group(sweep.schedule, &Span { position, stop, is_aligned }, &|this| {
                this.body(sweep, outer, position - &start, position, sinks);
            });
        };
        let Some((row_length, outer_extents)) =
            sweep.extents.split_last().filter(|(_, outer)| !outer.is_empty())
        else {
            return along_row(self, &[], 0.into(), task.end.clone());
        };
        let divisor =
            |extent: &Expr| Expr::Apply(ScalarOp::Max, Kind::INDEX, vec![extent.clone(), 1.into()]);
        let mut rest = self.declare_index("row", &task.begin / divisor(row_length));
        let start = self.declare_index("row_start", rest * row_length);
        let mut outer = Vec::new();
        for extent in outer_extents.iter().rev() {
            outer.insert(0, self.declare_index("index", rest % divisor(extent)));
            rest = self.declare_index("row", rest / divisor(extent));
        }
        self.while_true(position.lt(&task.end), |this| {
            let stop = this.declare_index("stop", task.end.min(start + row_length));
            along_row(this, &outer, start.into(), stop.into());
            this.assign(start, stop);
            this.advance(&outer, outer_extents);
        });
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

    /// Writes `step` as the fast copy and as the careful one, in loops that cover `span`.
    pub(super) fn for_each_group(
        &mut self,
        schedule: Schedule,
        span: &Span,
        step: &dyn Fn(&mut Self),
    ) {
        let (lanes, most, position) = (schedule.lanes, schedule.step(), span.position);
        let take = |this: &mut Self, group: Group| {
            this.in_group(group, |this| {
                step(this);
                this.assign(position, position + this.element_count());
            });
        };
        self.forever(|this, span_loop| {
            let fast = |this: &mut Self| {
                this.forever(|this, fast_loop| {
                    this.break_if(fast_loop, span.stop.lt(position + most));
                    take(this, Group { give_up: Some(fast_loop), ..Group::full(most) });
                });
            };
            match (schedule.interleave, span.is_aligned) {
                (0, _) => {}
                (_, true) => this.when((position & (most - 1)).equals(0), fast),
                (_, false) => fast(this),
            }
            this.break_if(span_loop, position.ge(&span.stop));
            let mut group = Group::full(lanes);
            if lanes > 1 {
                let room = if span.is_aligned {
                    Expr::from(lanes) - (position & (lanes - 1))
                } else {
                    lanes.into()
                };
                let count = this.declare_index("count", room.min(&span.stop - position));
                group.mask = Some(this.in_group(group.clone(), |this| this.first_lanes(count)));
                group.count = Some(count);
            }
            take(this, group);
        });
    }

    /// One copy of the body, which takes a group of elements to the sinks.
    fn body(
        &mut self,
        sweep: &Sweep,
        outer: &[Var],
        last_index: Expr,
        position: Var,
        sinks: &Sinks,
    ) {
        let base = self.declare_index("index", last_index).into();
        let form = if self.group.lanes > 1 {
            Form::Affine { base, stride: 1 }
        } else {
            Form::Uniform(base)
        };
        let indices = outer
            .iter()
            .map(|&index| Lanes::index(index))
            .chain([Lanes { ty: ScalarType::I64, form }]);
        let body = sweep.op.regions[0];
        self.bind(self.function[body].params.iter().copied(), indices.map(Binding::Lanes));
        sinks.iter().for_each(|(sink, _)| sink.make_room(self, sweep, position));
        let values = self.region(body);
        // From here on there are effects, which must not happen twice.
        self.group.give_up = None;
        for (sink, layout) in sinks {
            let scalar = |value: &Binding| {
                if let Binding::Lanes(lanes) = value { Some(lanes.clone()) } else { None }
            };
            let scalars: Vec<_> =
                values[layout.key.start..layout.values.end].iter().filter_map(scalar).collect();
            sink.put(self, sweep, &scalars, position);
        }
    }
}
