//! The loops of a sweep: tasks, rows, and the fast and the careful copy of its body.

use super::lanes::{Form, Group, Lanes};
use super::schedule::Schedule;
use super::sinks::{self, SinkCode};
use super::{Binding, Lowerer};
use crate::analysis::{GUESSED_TURNS, op_cost, unchecked};
use crate::ir::{Constant, Op, OpKind, RegionId, ScalarType, ValueId};
use crate::kernel::{Expr, Kind, Stmt, Var, call};
use std::ops::Range;

/// As `NK_MAX_TASKS` in the header.
pub const MAX_TASKS: usize = 256;

/// A sweep that is being lowered.
pub struct Sweep<'f> {
    pub op: &'f Op,
    pub schedule: Schedule,
    pub extents: Vec<Expr>,
    pub count: Var,
    /// How it is cut up, if it is a launch. Otherwise it is one task.
    pub tasks: Option<Tasks>,
}

/// Each task is an aligned block of `2^level` positions, save that the last may be short.
#[derive(Clone, Copy)]
pub struct Tasks {
    pub level: Var,
    pub size: Var,
    pub count: Var,
}

/// The positions of one task, in row-major order.
pub struct Task {
    pub number: Expr,
    pub begin: Expr,
    pub end: Expr,
}

/// Each sink, and which of the body's values it takes.
type Sinks = Vec<(Box<dyn SinkCode>, Range<usize>)>;

impl Lowerer<'_> {
    pub(super) fn sweep(&mut self, op: &Op) -> Vec<Binding> {
        let schedule = Schedule::choose(self.function, &self.varies, op, self.width);
        let is_kernel = self.kernel_start.is_none();
        let heading = self.notes.begin(self.function, op, schedule, is_kernel);
        let extents: Vec<_> = self.all_lanes(op.extents()).iter().map(Lanes::scalar).collect();
        let count = self.count_elements(&extents, op.site);
        let tasks = is_kernel.then(|| self.cut_into_tasks(op, schedule, count));
        let sweep = Sweep { op, schedule, extents, count, tasks };

        let mut sinks: Sinks = op
            .sinks()
            .map(|layout| (sinks::prepare(self, &sweep, &layout), layout.values))
            .collect();
        self.for_each_task(&sweep, &heading, |this, task| {
            sinks.iter_mut().for_each(|(sink, _)| sink.open(this, &sweep, task));
            this.rows(&sweep, task, &sinks);
            sinks.iter().for_each(|(sink, _)| sink.close(this, &sweep, task));
        });
        let results = sinks.iter().flat_map(|(sink, _)| sink.finish(self, &sweep)).collect();
        self.notes.end();
        results
    }

    fn cut_into_tasks(&mut self, op: &Op, schedule: Schedule, count: Var) -> Tasks {
        let float = |value: f64| Expr::from(Constant::from_float(ScalarType::F64, value));
        let first_inside = self.function[op.regions[0]].params[0];
        let work = self.estimate_work(op.regions[0], first_inside)
            + float(2.0 * op.sinks().count() as f64);
        // Some inner loop gets the lanes if this one does not.
        let lanes =
            if schedule.lanes > 1 { schedule.lanes } else { self.per_vector(ScalarType::F64) };
        let least = schedule.step().ilog2() as usize;
        let level = call(
            "task_level",
            &[],
            [Expr::Worker, count.into(), work * float(1.0 / lanes as f64), least.into()],
        );
        let level = self.declare_index("level", level);
        let size = self.declare_index("size", call("power_of_two", &[], [level.into()]));
        Tasks { level, size, count: self.declare_index("tasks", (count + size - 1) >> level) }
    }

    /// The cost of one run of `region`, using the extents of inner loops where they are known.
    fn estimate_work(&mut self, region: RegionId, first_inside: ValueId) -> Expr {
        let function = self.function;
        let float = |value: u64| Expr::from(Constant::from_int(ScalarType::F64, value.into()));
        let work = self.declare("work", Kind::Scalar(ScalarType::F64), float(0));
        let mut fixed = 1u64;
        for op in function[region].ops.iter().map(|&id| &function[id]) {
            if !matches!(op.kind, OpKind::For | OpKind::Sweep { .. }) {
                fixed = fixed.saturating_add(op_cost(function, op));
                continue;
            }
            let mut inner = self.estimate_work(op.regions[0], first_inside);
            for extent in op.extents().iter().map(|&extent| unchecked(function, extent)) {
                let is_known = extent < first_inside || function.as_constant(extent).is_some();
                inner = inner
                    * if is_known {
                        self.lanes(extent).scalar().cast(work.kind)
                    } else {
                        float(GUESSED_TURNS)
                    };
            }
            self.assign(work, work + inner);
        }
        work + float(fixed)
    }

    /// Runs `body` on each task: in a launch, or on the spot for an inner sweep.
    pub(super) fn for_each_task(
        &mut self,
        sweep: &Sweep,
        heading: &str,
        body: impl FnOnce(&mut Self, &Task),
    ) {
        let Some(tasks) = sweep.tasks else {
            self.emit(Stmt::Comment(heading.into()));
            return body(
                self,
                &Task { number: 0.into(), begin: 0.into(), end: sweep.count.into() },
            );
        };
        let task = self.fresh("task", Kind::INDEX);
        self.kernel_start = Some(self.function[sweep.op.regions[0]].params[0]);
        let body = self.nested(|this| {
            this.emit(Stmt::Comment(heading.into()));
            let begin = this.declare_index("begin", task << tasks.level);
            let end = this.declare_index("end", sweep.count.min(begin + tasks.size));
            body(this, &Task { number: task.into(), begin: begin.into(), end: end.into() });
        });
        self.kernel_start = None;
        self.emit(Stmt::Launch { number: self.notes.kernels, task, tasks: tasks.count, body });
    }

    /// Walks a task's positions row by row.
    fn rows(&mut self, sweep: &Sweep, task: &Task, sinks: &Sinks) {
        let position = self.declare_index("position", &task.begin);
        let Some((row_length, outer_extents)) =
            sweep.extents.split_last().filter(|(_, outer)| !outer.is_empty())
        else {
            return self.along_row(
                sweep,
                &Row { outer: &[], start: 0.into(), stop: task.end.clone(), position },
                sinks,
            );
        };
        // A launch has no empty task, and an inner sweep starts at 0, so nothing divides by zero.
        let divisor = |extent: &Expr| {
            Expr::Apply(crate::ir::ScalarOp::Max, Kind::INDEX, vec![extent.clone(), 1.into()])
        };
        let mut rest = self.declare_index("row", &task.begin / divisor(row_length));
        let start = self.declare_index("row_start", rest * row_length);
        let mut outer = Vec::new();
        for extent in outer_extents.iter().rev() {
            outer.insert(0, self.declare_index("index", rest % divisor(extent)));
            rest = self.declare_index("row", rest / divisor(extent));
        }
        self.while_true(position.lt(&task.end), |this| {
            let stop = this.declare_index("stop", task.end.min(start + row_length));
            this.along_row(
                sweep,
                &Row { outer: &outer, start: start.into(), stop: stop.into(), position },
                sinks,
            );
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

    fn along_row(&mut self, sweep: &Sweep, row: &Row, sinks: &Sinks) {
        let (Schedule { lanes, interleave }, step, position) =
            (sweep.schedule, sweep.schedule.step(), row.position);
        let needs_alignment = sinks.iter().any(|(sink, _)| sink.needs_alignment());
        self.forever(|this, row_loop| {
            let fast = |this: &mut Self| {
                this.forever(|this, fast_loop| {
                    this.break_if(fast_loop, row.stop.lt(position + step));
                    this.step(
                        sweep,
                        row,
                        Group { give_up: Some(fast_loop), ..Group::full(step) },
                        sinks,
                    );
                });
            };
            match (interleave, needs_alignment) {
                (0, _) => {}
                (_, true) => this.when((position & (step - 1)).equals(0), fast),
                (_, false) => fast(this),
            }
            this.break_if(row_loop, position.ge(&row.stop));
            let mut group = Group::full(lanes);
            if lanes > 1 {
                let room = if needs_alignment {
                    Expr::from(lanes) - (position & (lanes - 1))
                } else {
                    lanes.into()
                };
                let count = this.declare_index("count", room.min(&row.stop - position));
                group.mask = Some(this.in_group(group.clone(), |this| this.first_lanes(count)));
                group.count = Some(count);
            }
            this.step(sweep, row, group, sinks);
        });
    }

    /// One copy of the body, which takes a group of elements to the sinks and moves on.
    fn step(&mut self, sweep: &Sweep, row: &Row, group: Group, sinks: &Sinks) {
        self.in_group(group, |this| {
            let base = this.declare_index("index", row.position - &row.start).into();
            let form = if this.group.lanes > 1 {
                Form::Affine { base, stride: 1 }
            } else {
                Form::Uniform(base)
            };
            let indices = row
                .outer
                .iter()
                .map(|&index| Lanes::index(index))
                .chain([Lanes { ty: ScalarType::I64, form }]);
            let body = sweep.op.regions[0];
            this.bind(this.function[body].params.iter().copied(), indices.map(Binding::Lanes));
            let values = this.region(body, &[]);
            // From here on there are effects, which must not happen twice.
            this.group.give_up = None;
            sinks.iter().for_each(|(sink, taken)| {
                sink.put(this, sweep, &values[taken.clone()], row.position)
            });
            this.assign(row.position, row.position + this.element_count());
        });
    }
}

/// The part of one row that a task has.
struct Row<'a> {
    /// The indices on the axes before the last.
    outer: &'a [Var],
    /// The position of the row's first element, which may be before the task's.
    start: Expr,
    stop: Expr,
    position: Var,
}
