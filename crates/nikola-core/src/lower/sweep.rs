//! A sweep: its schedule, its tasks and its sinks.

use super::rows::Visitor;
use super::schedule::{Nest, Schedule, is_single, is_small, serves_columns};
use super::sinks::{self, SinkCode};
use super::tasks::{Task, Tasks};
use super::{Binding, Lowerer};
use crate::analysis::is_flat;
use crate::ir::{Op, Sink, SinkLayout};
use crate::kernel::{Expr, Stmt, Var, Writer};
use std::rc::Rc;

/// A sweep that is being lowered.
pub struct Sweep<'f> {
    pub op: &'f Op,
    pub schedule: Schedule,
    /// The comment on its code.
    pub heading: String,
    pub extents: Vec<Expr>,
    /// What is added to its first index, where only some rows are wanted.
    pub first_row: Expr,
    pub count: Var,
    /// How it is cut up, if it is a launch. Otherwise it is one task.
    pub tasks: Option<Tasks>,
}

type Sinks = Vec<(Box<dyn SinkCode>, SinkLayout)>;

/// The key and the fields that a sink takes from what the body yields.
pub fn values_for(layout: &SinkLayout, values: &[Binding]) -> Vec<super::lanes::Lanes> {
    let scalar = |value: &Binding| match value {
        Binding::Lanes(lanes) => Some(lanes.clone()),
        Binding::Array(_) => None,
    };
    values[layout.key.start..layout.values.end].iter().filter_map(scalar).collect()
}

impl Lowerer<'_> {
    pub(super) fn sweep(&mut self, op: &Op) -> Vec<Binding> {
        let results = self.variables_for(op.results());
        self.scoped(|this| {
            if this.nest.is_some() {
                let made = this.with_scratch(|this| this.sweep_in_lanes(op));
                return this.set_all(&results, &made);
            }
            this.timed(op, |this| {
                let extents = this.scalars(op.extents());
                let count = this.count_elements(&extents, op.site);
                let write = |this: &mut Self, schedule| {
                    let made = this.with_scratch(|this| {
                        let sweep = this.begin_sweep(op, schedule, extents.clone(), count);
                        this.fill_sinks(&sweep)
                    });
                    this.set_all(&results, &made);
                };
                this.with_state_reused(op, |this| this.with_each_schedule(op, &write));
            });
        });
        results
    }

    /// Writes a sweep under its schedule. A nest whose outer axis may turn out too short for the
    /// lanes is written again, with the lanes inside.
    pub(super) fn with_each_schedule(&mut self, op: &Op, write: &dyn Fn(&mut Self, Schedule)) {
        let (function, width) = (self.function, self.width);
        let inner_lanes = |this: &mut Self| {
            let may_repeat = !this.may_overwrite_an_input(op);
            let schedule = Schedule::choose(function, &this.varies, op, width, may_repeat);
            write(this, if this.is_second_choice { schedule.brief() } else { schedule });
        };
        let is_nest =
            (!is_flat(function, op) || serves_columns(function, op)) && !is_single(function, op);
        let nest = is_nest.then(|| Nest::of(function, &self.varies, op)).flatten();
        let Some(nest) = nest.map(Rc::new) else { return inner_lanes(self) };
        let schedule = Schedule::for_nest(function, &nest, op, width);
        let outer_lanes = |this: &mut Self| {
            if nest.is_by_columns {
                this.pack_constant_panels(op, schedule.careful);
            }
            this.nest = Some(nest.clone());
            write(this, schedule);
            this.nest = None;
        };
        let suits = match nest.is_by_columns {
            true => self.suits_panels(op, &nest, schedule),
            false => Some(self.suits_outer_lanes(op, &nest, schedule)),
        };
        let Some(suits) = suits else { return outer_lanes(self) };
        match nest.rows_read.is_empty() {
            true => self.either(suits, outer_lanes, |this| this.as_second_choice(inner_lanes)),
            false => {
                self.either(!suits, inner_lanes, |this| this.as_second_choice(outer_lanes));
                self.notes.line("  or if its rows are short, the lanes run along this outer loop");
            }
        }
    }

    fn as_second_choice(&mut self, write: impl FnOnce(&mut Self)) {
        self.notes.mute();
        let was = std::mem::replace(&mut self.is_second_choice, true);
        write(self);
        self.is_second_choice = was;
        self.notes.unmute();
    }

    pub(super) fn begin_sweep<'o>(
        &mut self,
        op: &'o Op,
        schedule: Schedule,
        extents: Vec<Expr>,
        count: Var,
    ) -> Sweep<'o> {
        let is_kernel = self.kernel_start.is_none();
        // Which write to a place comes last is only known by going in order.
        let is_launch = is_kernel
            && !is_small(self.function, op)
            && op.sinks().all(|layout| !matches!(layout.sink, Sink::Scatter { .. }));
        let heading = self.notes.sweep(self.function, op, is_kernel);
        self.notes.schedule(op, schedule, self.nest.as_deref(), is_launch);
        self.emit(Stmt::Comment(heading.clone()));
        let mut sweep =
            Sweep { op, schedule, heading, extents, first_row: 0.into(), count, tasks: None };
        sweep.tasks = is_launch.then(|| self.cut_into_tasks(&sweep));
        sweep
    }

    pub(super) fn fill_sinks(&mut self, sweep: &Sweep) -> Vec<Binding> {
        let mut sinks: Sinks =
            sweep.op.sinks().map(|layout| (sinks::prepare(self, sweep, &layout), layout)).collect();
        self.for_each_task(sweep, |this, task| {
            let is_needed = match &sinks[..] {
                [(sink, _)] => sink.needs_pass(sweep, task),
                _ => None,
            };
            let mut pass = |this: &mut Self| {
                sinks.iter_mut().for_each(|(sink, _)| sink.open(this, sweep, task));
                this.walk(sweep, task, &sinks);
                sinks.iter().for_each(|(sink, _)| sink.close(this, sweep, task));
            };
            match is_needed {
                Some(is_needed) => this.when(is_needed, pass),
                None => pass(this),
            }
        });
        let results = sinks.iter().flat_map(|(sink, _)| sink.finish(self, sweep)).collect();
        self.notes.end();
        results
    }

    fn walk(&mut self, sweep: &Sweep, task: &Task, sinks: &Sinks) {
        let visitor = Visitor {
            is_aligned: sinks.iter().any(|(sink, _)| sink.needs_alignment()),
            output: sinks.iter().find_map(|(sink, _)| sink.output()),
            before: &|this, position| {
                sinks.iter().for_each(|(sink, _)| sink.make_room(this, sweep, position))
            },
            after: &|this, values, position| {
                for (sink, layout) in sinks {
                    match values.get(layout.values.start) {
                        Some(Binding::Array(part)) => sink.put_part(this, sweep, part, position),
                        _ => sink.put(this, sweep, &values_for(layout, values), position),
                    }
                }
            },
            pause: &|this| sinks.iter().for_each(|(sink, _)| sink.pause(this)),
        };
        match self.goes_by_columns() {
            true => self.walk_columns(sweep, task, &visitor),
            false => self.walk_rows(sweep, task, &visitor),
        }
    }

    pub(super) fn goes_by_columns(&self) -> bool {
        self.nest.as_ref().is_some_and(|nest| nest.is_by_columns)
    }
}
