//! The `scan` sink.
//!
//! One task scans as it goes. A launch takes two passes: the first reduces each task, the host finds
//! the prefix before each task, and the second scans. That runs a cheap body again; the elements of a
//! costly one are stored by the first pass, where the results will be.

use super::accumulate::{Accumulate, Regroupable};
use super::columns::Columns;
use super::prefixes::{Prefixes, Running};
use super::reduce::Reduce;
use super::store::Store;
use super::{SinkCode, can_run_again};
use crate::ir::{RegionId, ScalarType, SinkLayout};
use crate::kernel::{Expr, Var, Writer};
use crate::lower::lanes::Lanes;
use crate::lower::schedule::is_light_operator;
use crate::lower::sweep::Sweep;
use crate::lower::tasks::{MAX_TASKS, Task, Tasks};
use crate::lower::{Binding, Lowerer};

pub struct Scan {
    layout: SinkLayout,
    outputs: Vec<Store>,
    inclusive: bool,
    operator: RegionId,
    any_order: Option<Regroupable>,
    seed: Vec<Lanes>,
    passes: Passes,
}

enum Passes {
    One(Scanner),
    /// The first pass leaves the reduction of each task in `partials`.
    Two {
        first: Box<dyn SinkCode>,
        partials: Columns,
        runs_again: bool,
    },
}

enum Scanner {
    Canonical(Prefixes),
    AnyOrder(Running),
}

impl Scanner {
    fn new(
        code: &mut Lowerer,
        sweep: &Sweep,
        operator: RegionId,
        any_order: &Option<Regroupable>,
        start: &[Lanes],
    ) -> Self {
        match any_order.clone() {
            Some(operator) => {
                Self::AnyOrder(Running { operator, total: code.variables(start).remove(0) })
            }
            None => Self::Canonical(Prefixes::new(code, sweep, operator, start)),
        }
    }
}

impl Scan {
    pub fn new(
        code: &mut Lowerer,
        sweep: &Sweep,
        layout: &SinkLayout,
        inclusive: bool,
        any_order: Option<Regroupable>,
    ) -> Self {
        let (op, operator) = (sweep.op, sweep.op.regions[layout.regions.start]);
        let seed = code.all_lanes(&op.operands[layout.operands.clone()]);
        let any_order = any_order.filter(|operator| operator.identity.ty != ScalarType::Bool);
        let runs_again = sweep.tasks.is_some() && can_run_again(code, sweep);
        let passes = match (sweep.tasks, any_order.clone()) {
            (None, _) => Passes::One(Scanner::new(code, sweep, operator, &any_order, &seed)),
            (_, Some(operator)) => {
                let first = Box::new(Accumulate::new(code, sweep, layout, operator));
                Passes::Two {
                    partials: Columns { fields: vec![first.partials], lanes: 1 },
                    first,
                    runs_again,
                }
            }
            (_, None) => {
                let first = Box::new(Reduce::new(code, sweep, layout));
                Passes::Two { partials: first.partials.clone(), first, runs_again }
            }
        };
        code.notes.line(match sweep.tasks {
            None if any_order.is_some() => "scans in any order",
            None => "scans in the canonical order",
            Some(_) if runs_again => "then runs again, and scans",
            Some(_) => "then scans in place",
        });
        let may_stream = runs_again && any_order.is_some() && sweep.schedule.may_stream;
        let outputs = layout
            .results
            .clone()
            .map(|k| Store::new(code, sweep, op.result(k), may_stream))
            .collect();
        Self { layout: layout.clone(), outputs, inclusive, operator, any_order, seed, passes }
    }

    fn columns(&self) -> Columns {
        Columns { fields: self.outputs.iter().map(|output| output.array.data).collect(), lanes: 1 }
    }

    fn write(&self, code: &mut Lowerer, prefixes: &[Lanes], position: &Expr) {
        self.outputs
            .iter()
            .zip(prefixes)
            .for_each(|(output, field)| output.write(code, field, position));
    }

    fn scan(
        &self,
        code: &mut Lowerer,
        scanner: &Scanner,
        elements: &[Lanes],
        position: Var,
        begin: &Expr,
    ) {
        let side = usize::from(self.inclusive);
        let prefixes = match scanner {
            Scanner::Canonical(prefixes) => prefixes,
            Scanner::AnyOrder(running) => {
                let both = running.scan_group(code, &elements[0]);
                return self.write(code, &both[side..=side], &position.into());
            }
        };
        let write = |code: &mut Lowerer, elements: &[Lanes], position: Expr| {
            let both = prefixes.scan_group(code, elements, &position - begin);
            self.write(code, &both[side], &position);
        };
        let one_by_one = |code: &mut Lowerer| {
            code.for_each_lane(elements, |code, element, lane| {
                write(code, &element, position + lane)
            })
        };
        let all_at_once = |code: &mut Lowerer| write(code, elements, position.into());
        match code.group.count {
            _ if !is_light_operator(code.function, self.operator) => one_by_one(code),
            Some(count) => code.either(count.equals(code.group.lanes), all_at_once, one_by_one),
            None => all_at_once(code),
        }
    }

    /// The prefix before each task, and in the canonical order, the one after the last full task.
    fn starts(
        &self,
        code: &mut Lowerer,
        sweep: &Sweep,
        tasks: Tasks,
        partials: &Columns,
    ) -> Columns {
        let starts =
            Columns::table(code, "starts", &partials.types(), MAX_TASKS + 1, sweep.op.site);
        let scanner = Scanner::new(code, sweep, self.operator, &self.any_order, &self.seed);
        starts.set(code, 0, &self.seed);
        code.for_range(0, self.reduced_tasks(sweep, tasks), |code, task| {
            let block = partials.get(code, task);
            let after = match &scanner {
                Scanner::AnyOrder(running) => running.scan_group(code, &block[0])[1..].to_vec(),
                Scanner::Canonical(prefixes) => {
                    prefixes.push(code, &block, task.into(), 0);
                    prefixes.current.clone()
                }
            };
            starts.set(code, task + 1, &after);
        });
        starts
    }

    /// How many tasks' reductions the second pass needs.
    fn reduced_tasks(&self, sweep: &Sweep, tasks: Tasks) -> Expr {
        if self.any_order.is_some() { tasks.count - 1 } else { sweep.count >> tasks.level }
    }
}

impl SinkCode for Scan {
    fn needs_alignment(&self) -> bool {
        self.any_order.is_none()
    }

    fn needs_pass(&self, sweep: &Sweep, task: &Task) -> Option<Expr> {
        let tasks =
            sweep.tasks.filter(|_| matches!(self.passes, Passes::Two { runs_again: true, .. }))?;
        Some(task.number.lt(self.reduced_tasks(sweep, tasks)))
    }

    fn open(&mut self, code: &mut Lowerer, sweep: &Sweep, task: &Task) {
        if let Passes::Two { first, .. } = &mut self.passes {
            first.open(code, sweep, task);
        }
    }

    fn put(&self, code: &mut Lowerer, sweep: &Sweep, values: &[Lanes], position: Var) {
        match &self.passes {
            Passes::One(scanner) => self.scan(code, scanner, values, position, &0.into()),
            Passes::Two { first, runs_again, .. } => {
                if !runs_again {
                    self.columns().set_run(code, &position.into(), values);
                }
                first.put(code, sweep, values, position);
            }
        }
    }

    fn pause(&self, code: &mut Lowerer) {
        if let Passes::Two { first, .. } = &self.passes {
            first.pause(code);
        }
    }

    fn close(&self, code: &mut Lowerer, sweep: &Sweep, task: &Task) {
        if let Passes::Two { first, .. } = &self.passes {
            first.close(code, sweep, task);
        }
    }

    fn finish(&self, code: &mut Lowerer, sweep: &Sweep) -> Vec<Binding> {
        if let (Passes::Two { partials, runs_again, .. }, Some(tasks)) = (&self.passes, sweep.tasks)
        {
            let starts = self.starts(code, sweep, tasks, partials);
            code.for_each_task(sweep, |code, task| {
                let start = starts.get(code, &task.number);
                let mut scanner = Scanner::new(code, sweep, self.operator, &self.any_order, &start);
                if let Scanner::Canonical(prefixes) = &mut scanner {
                    prefixes.ending = Some((tasks.level, starts.clone(), &task.number + 1));
                }
                let scan = |code: &mut Lowerer, elements: &[Lanes], position| {
                    self.scan(code, &scanner, elements, position, &task.begin)
                };
                if *runs_again {
                    code.run_again(sweep, task, &self.layout, self.needs_alignment(), &scan);
                } else {
                    code.for_each_aligned_group(
                        sweep.schedule,
                        &task.begin,
                        &task.end,
                        &|code, position| {
                            let elements = self.columns().get_run(code, &position.into());
                            scan(code, &elements, position);
                        },
                    );
                }
                self.outputs.iter().for_each(|output| output.close(code, sweep, task));
            });
        }
        self.outputs.iter().flat_map(|output| output.finish(code, sweep)).collect()
    }
}
