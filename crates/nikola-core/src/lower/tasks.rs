//! Cutting a sweep into tasks, and launching them.

use super::Lowerer;
use super::schedule::Schedule;
use super::sweep::Sweep;
use crate::analysis::{GUESSED_TURNS, op_cost, unchecked};
use crate::ir::{
    BIN_BLOCK_LEVEL, Constant, Op, OpKind, RegionId, ScalarOp, ScalarType, Sink, ValueId,
};
use crate::kernel::{Expr, Kind, Stmt, Var, call};

/// As `NK_MAX_TASKS` in the header.
pub const MAX_TASKS: usize = 256;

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

fn float(value: f64) -> Expr {
    Constant::from_float(ScalarType::F64, value).into()
}

impl Sweep<'_> {
    pub fn task_count(&self) -> Expr {
        self.tasks.map_or(1.into(), |tasks| tasks.count.into())
    }

    /// How long a table with an entry for each task must be.
    pub fn most_tasks(&self) -> usize {
        self.tasks.map_or(1, |_| MAX_TASKS)
    }
}

impl Lowerer<'_> {
    pub(super) fn cut_into_tasks(&mut self, op: &Op, schedule: Schedule, count: Var) -> Tasks {
        // Some inner loop gets the lanes if this one does not.
        let lanes =
            if schedule.lanes > 1 { schedule.lanes } else { self.per_vector(ScalarType::F64) };
        let body = self.estimate_work(op.regions[0], self.function[op.regions[0]].params[0]);
        let mut least = Expr::from(schedule.step().ilog2() as usize);
        let mut sinks = 0.0;
        for layout in op.sinks() {
            let goes_lane_by_lane = matches!(layout.sink, Sink::Compact { .. } | Sink::Bins { .. });
            sinks += 2.0 * layout.values.len() as f64
                / if goes_lane_by_lane { 1.0 } else { lanes as f64 };
            if let Sink::Bins { .. } = layout.sink {
                // A task has tables of its own, which must cost little beside its inputs.
                let bins = self.array(op.operands[layout.operands.start]).extents.remove(0);
                let level = call("level_above", &[], [bins, 6.into(), BIN_BLOCK_LEVEL.into()]);
                least = Expr::Apply(ScalarOp::Max, Kind::INDEX, vec![least, level]);
            }
        }
        let cycles = body * float(1.0 / lanes as f64) + float(sinks);
        let level = self.declare_index(
            "level",
            call("task_level", &[], [Expr::Worker, count.into(), cycles, least]),
        );
        let size = self.declare_index("size", call("power_of_two", &[], [level.into()]));
        Tasks { level, size, count: self.declare_index("tasks", (count + (size - 1)) >> level) }
    }

    /// The cost of one run of `region`, using the extents of inner loops where they are known.
    fn estimate_work(&mut self, region: RegionId, first_inside: ValueId) -> Expr {
        let function = self.function;
        let work = self.declare("work", Kind::Scalar(ScalarType::F64), float(0.0));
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
                        float(GUESSED_TURNS as f64)
                    };
            }
            self.assign(work, work + inner);
        }
        work + float(fixed as f64)
    }

    /// Runs `body` on each task: in a launch, or on the spot for a sweep that is one task.
    pub(super) fn for_each_task(&mut self, sweep: &Sweep, body: impl FnOnce(&mut Self, &Task)) {
        let Some(tasks) = sweep.tasks else {
            return body(
                self,
                &Task { number: 0.into(), begin: 0.into(), end: sweep.count.into() },
            );
        };
        let task = self.fresh("task", Kind::INDEX);
        self.kernel_start = Some(self.function[sweep.op.regions[0]].params[0]);
        let body = self.nested(|this| {
            this.emit(Stmt::Comment(sweep.heading.clone()));
            let begin = this.declare_index("begin", task << tasks.level);
            let end = this.declare_index("end", sweep.count.min(begin + tasks.size));
            this.with_scratch(|this| {
                body(this, &Task { number: task.into(), begin: begin.into(), end: end.into() })
            });
        });
        self.kernel_start = None;
        self.emit(Stmt::Launch { task, tasks: tasks.count, body });
    }

    /// Writes an operation of the host plan so that `profile` can time it.
    pub(super) fn timed<R>(&mut self, op: &Op, write: impl FnOnce(&mut Self) -> R) -> R {
        if self.kernel_start.is_some() {
            return write(self);
        }
        self.emit(Stmt::Do(call("begin_kernel", &[], [Expr::Worker])));
        let written = write(self);
        self.emit(Stmt::Do(call("end_kernel", &[], [Expr::Worker, op.site.index().into()])));
        written
    }
}
