//! The `bins` sink where order cannot matter. The first task works on the bins themselves, and each
//! other on a table of its own.

use super::SinkCode;
use super::accumulate::Regroupable;
use super::scatter::{Target, Update};
use crate::ir::{Check, SinkLayout};
use crate::kernel::{Expr, Var, Writer};
use crate::lower::lanes::Lanes;
use crate::lower::schedule::Schedule;
use crate::lower::sweep::Sweep;
use crate::lower::tasks::Task;
use crate::lower::{Binding, Lowerer};

pub struct Histogram {
    target: Target,
    operator: Regroupable,
    /// The elements in a table.
    size: Var,
    /// The tables of the tasks after the first, for a launch.
    others: Option<Var>,
    /// The open task's table, and where in it the current key's bin starts.
    table: Var,
    bin: Option<Var>,
}

impl Histogram {
    pub fn new(
        code: &mut Lowerer,
        sweep: &Sweep,
        layout: &SinkLayout,
        operator: Regroupable,
    ) -> Self {
        let target = Target::new(code, sweep, layout);
        let private = if sweep.tasks.is_some() { ", in a table for each task" } else { "" };
        code.notes.line(&format!("fills bins by `{}` in any order{private}", operator.op.name()));
        let size = code.declare_index("size", target.len * &target.width.elements);
        let others = sweep.tasks.map(|tasks| {
            code.scratch(operator.identity.ty, (tasks.count - 1).max(0) * size, sweep.op.site)
        });
        Self { table: target.arrays[0].data, target, operator, size, others, bin: None }
    }

    /// Combines the group's `values` into `table`, from `position` on.
    fn add(&self, code: &mut Lowerer, table: Var, position: &Expr, values: &Lanes) {
        let old = code.load_run(values.ty, &(table + position));
        let sum = code.apply(self.operator.op, &[old, values.clone()]);
        code.store_run(table, position, &sum);
    }

    fn across_table(&self, code: &mut Lowerer, body: &dyn Fn(&mut Lowerer, Expr)) {
        let lanes = code.per_vector(self.operator.identity.ty);
        let schedule = Schedule { lanes, fast: lanes, ..Schedule::SERIAL };
        code.for_each_aligned_group(schedule, &0.into(), &self.size.into(), &|code, at| {
            body(code, at.into())
        });
    }
}

impl SinkCode for Histogram {
    fn open(&mut self, code: &mut Lowerer, sweep: &Sweep, task: &Task) {
        self.target.open(code, sweep, task);
        self.bin = Some(code.declare_index("bin", 0));
        let Some(others) = self.others else { return };
        self.table = code.declare("table", others.kind, self.table);
        code.when(task.number.differs(0), |code| {
            code.assign(self.table, others + (&task.number - 1) * self.size);
            self.across_table(code, &|code, at| {
                code.store_run(self.table, &at, &self.operator.identity)
            });
        });
    }

    fn put(&self, code: &mut Lowerer, sweep: &Sweep, values: &[Lanes], position: Var) {
        let bin = self.bin.expect("a task is open");
        let update = Update {
            check: Check::Key,
            find: &|code, key, _| code.assign(bin, key * &self.target.width.elements),
            write: &|code, fields, column| self.add(code, self.table, &(bin + column), &fields[0]),
        };
        self.target.update(code, sweep, values, (position, &0.into()), &update);
    }

    fn finish(&self, code: &mut Lowerer, sweep: &Sweep) -> Vec<Binding> {
        if let Some(others) = self.others {
            code.for_range(0, sweep.task_count() - 1, |code, other| {
                self.across_table(code, &|code, at| {
                    let values = code
                        .load_run(self.operator.identity.ty, &(others + (other * self.size + &at)));
                    self.add(code, self.target.arrays[0].data, &at, &values);
                });
            });
        }
        self.target.results()
    }
}
