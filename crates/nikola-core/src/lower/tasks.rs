//! Cutting a sweep into tasks, and launching them.

use super::Lowerer;
use super::sweep::Sweep;
use crate::analysis::{GUESSED_TURNS, op_cost, segment_of, segment_offsets, unchecked};
use crate::ir::{BIN_BLOCK_LEVEL, Constant, Op, OpKind, RegionId, ScalarType, Sink, ValueId};
use crate::kernel::{Expr, Kind, Stmt, Var, Writer, call};

/// As `NK_MAX_TASKS` in the header.
pub const MAX_TASKS: usize = 256;

/// Each task is an aligned block of `2^level` items, save that the last may be short.
#[derive(Clone, Copy)]
pub struct Tasks {
    pub level: Var,
    pub size: Var,
    pub count: Var,
    pub items: Var,
    item: Item,
}

#[derive(Clone, Copy)]
enum Item {
    /// A position, or where the sweep goes by columns, a tile.
    Single,
    /// As many positions as this.
    Row(Var),
    /// A position, but the tasks' ends move until each has as much of these offsets' span.
    Segment(ValueId),
}

/// The positions of one task, in row-major order.
pub struct Task {
    pub number: Expr,
    pub begin: Expr,
    pub end: Expr,
}

pub fn float(value: f64) -> Expr {
    Constant::from_float(ScalarType::F64, value).into()
}

pub fn as_float(value: impl Into<Expr>) -> Expr {
    value.into().cast(Kind::Scalar(ScalarType::F64))
}

impl Sweep<'_> {
    pub fn task_count(&self) -> Expr {
        self.tasks.map_or(1.into(), |tasks| tasks.count.into())
    }

    /// How long a table with an entry for each task must be.
    pub fn most_tasks(&self) -> usize {
        self.tasks.map_or(1, |_| MAX_TASKS)
    }

    /// Whether it is walked with no break between rows.
    pub fn is_one_row(&self) -> bool {
        self.extents.len() == 1 || self.schedule.is_flattened
    }

    /// Whether its sink combines whole rows into bins.
    pub fn bins_rows(&self) -> bool {
        self.extents.len() > 1 && self.op.sinks().any(|layout| layout.sink.updates())
    }
}

impl Lowerer<'_> {
    pub(super) fn cut_into_tasks(&mut self, sweep: &Sweep) -> Tasks {
        let (op, mut cycles) = (sweep.op, self.cycles_each(sweep.op, sweep.schedule.lanes));
        let mut least = Expr::from(sweep.schedule.step().ilog2() as usize);
        let (mut items, mut item) = (sweep.count, Item::Single);
        let has_order = op.sinks().any(|layout| layout.sink.has_operand_per_field())
            || op.sinks().any(|layout| matches!(layout.sink, Sink::Compact { .. }));
        if self.goes_by_columns() {
            let tiles = self.tiles(sweep);
            (items, least) = (tiles.count, 0.into());
            cycles = cycles * as_float(tiles.height * sweep.schedule.careful);
        } else if sweep.bins_rows() {
            let length = self.declare_index("length", &sweep.extents[1]);
            items = self.declare_index("rows", sweep.extents[0].min(sweep.count));
            (item, cycles) = (Item::Row(length), cycles * as_float(length));
        } else if let Some(offsets) = segment_offsets(self.function, op).filter(|_| !has_order) {
            self.notes.line("gives each task an equal share of the segments' elements");
            item = Item::Segment(offsets);
        }
        for layout in op.sinks().filter(|layout| matches!(layout.sink, Sink::Bins { .. })) {
            // A task has tables of its own, which must cost little beside its inputs.
            let bins = self.array(op.operands[layout.operands.start]).extents.remove(0);
            least = least.max(call("level_above", &[], [bins, 6.into(), BIN_BLOCK_LEVEL.into()]));
        }
        let level = call("task_level", &[], [Expr::Worker, items.into(), cycles, least]);
        let level = self.declare_index("level", level);
        let size = self.declare_index("size", call("power_of_two", &[], [level.into()]));
        let count = self.declare_index("tasks", (items + (size - 1)) >> level);
        Tasks { level, size, count, items, item }
    }

    /// A guess at the cycles that each position of `op` takes, in vectors of `lanes`.
    pub(super) fn cycles_each(&mut self, op: &Op, lanes: usize) -> Expr {
        // Some inner loop gets the lanes if this one does not.
        let is_flat = crate::analysis::is_flat(self.function, op);
        let lanes = if lanes > 1 || is_flat { lanes } else { self.per_vector(ScalarType::F64) };
        let sink = |layout: crate::ir::SinkLayout| {
            let goes_lane_by_lane = layout.sink.updates() && op.extents().len() == 1;
            2.0 * layout.values.len() as f64 / if goes_lane_by_lane { 2.0 } else { lanes as f64 }
        };
        let body = self.estimate_work(op.regions[0], self.function[op.regions[0]].params[0]);
        body * float(1.0 / lanes as f64) + float(op.sinks().map(sink).sum())
    }

    /// The cost of one run of `region`, using the extents of inner loops where they are known.
    fn estimate_work(&mut self, region: RegionId, first_inside: ValueId) -> Expr {
        /// What it costs to start and to end an inner sweep.
        const OVERHEAD: u64 = 64;
        let function = self.function;
        let (mut work, mut fixed) = (Vec::new(), 1u64);
        for op in function[region].ops.iter().map(|&id| &function[id]) {
            if !matches!(op.kind, OpKind::For | OpKind::Sweep { .. }) {
                fixed = fixed.saturating_add(op_cost(function, op));
            } else if !(self.goes_by_columns()
                && op.results().any(|made| function.ty(made).is_array()))
            {
                fixed = fixed.saturating_add(if op.is_sweep() { OVERHEAD } else { 0 });
                let each = self.estimate_work(op.regions[0], first_inside);
                let turns =
                    op.extents().iter().map(|&extent| self.guess_turns(extent, first_inside));
                work.push(turns.fold(each, |work, turns| work * turns));
            }
        }
        let add =
            |sum, work| self.declare("work", Kind::Scalar(ScalarType::F64), sum + work).into();
        work.into_iter().fold::<Expr, _>(float(fixed as f64), add)
    }

    fn guess_turns(&self, extent: ValueId, first_inside: ValueId) -> Expr {
        let (function, plain) = (self.function, unchecked(self.function, extent));
        match segment_of(function, extent, first_inside) {
            _ if plain < first_inside || function.as_constant(plain).is_some() => {
                as_float(self.lanes(plain).scalar())
            }
            Some(segment) if segment.offsets < first_inside => {
                self.on_offsets("mean_length", segment.offsets, [])
            }
            _ => float(GUESSED_TURNS as f64),
        }
    }

    fn on_offsets<const N: usize>(
        &self,
        helper: &'static str,
        offsets: ValueId,
        rest: [Expr; N],
    ) -> Expr {
        let offsets = self.array(offsets);
        let array = [offsets.data.into(), offsets.extents[0].clone()];
        call(helper, &[Kind::Scalar(offsets.ty())], array.into_iter().chain(rest))
    }

    /// Runs `body` on each task: in a launch, or on the spot for a sweep that is one task.
    pub(super) fn for_each_task(&mut self, sweep: &Sweep, body: impl FnOnce(&mut Self, &Task)) {
        let Some(tasks) = sweep.tasks else {
            return body(
                self,
                &Task { number: 0.into(), begin: 0.into(), end: sweep.count.into() },
            );
        };
        let first_inside = self.function[sweep.op.regions[0]].params[0];
        self.launch(tasks.count, first_inside, &sweep.heading, |this, task| {
            let first = this.declare_index("first", task << tasks.level);
            let [begin, end] = [first.into(), tasks.items.min(first + tasks.size)].map(|item| {
                let position = match tasks.item {
                    Item::Single => item,
                    Item::Row(length) => item * length,
                    Item::Segment(offsets) => {
                        this.on_offsets("balanced_row", offsets, [tasks.items.into(), item])
                    }
                };
                this.declare_index("end", position).into()
            });
            body(this, &Task { number: task.into(), begin, end });
        });
    }

    /// Runs `body` for each number below `tasks`, on any thread. It only borrows the arrays from
    /// before the value `first_inside`.
    pub(super) fn launch(
        &mut self,
        tasks: Var,
        first_inside: ValueId,
        heading: &str,
        body: impl FnOnce(&mut Self, Var),
    ) {
        let task = self.fresh("task", Kind::INDEX);
        self.kernel_start = Some(first_inside);
        let body = self.nested(|this| {
            this.emit(Stmt::Comment(heading.into()));
            this.with_scratch(|this| body(this, task));
        });
        self.kernel_start = None;
        self.emit(Stmt::Launch { task, tasks, body });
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
