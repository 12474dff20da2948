//! The `scatter` sink, and the `bins` sink where order cannot matter.

use super::SinkCode;
use super::accumulate::Regroupable;
use super::columns::Columns;
use crate::ir::{Check, ScalarOp, SinkLayout};
use crate::kernel::{Expr, Kind, Var, call};
use crate::lower::arrays::Array;
use crate::lower::lanes::Lanes;
use crate::lower::sweep::Sweep;
use crate::lower::tasks::Task;
use crate::lower::{Binding, Lowerer};

/// The arrays that a sink changes.
pub struct Target {
    pub arrays: Vec<Array>,
    /// How many places they have in common.
    pub len: Var,
}

impl Target {
    pub fn new(code: &mut Lowerer, sweep: &Sweep, layout: &SinkLayout) -> Self {
        let operands = &sweep.op.operands[layout.operands.clone()];
        let arrays: Vec<_> =
            operands.iter().map(|&operand| code.own_copy(sweep.op, operand)).collect();
        code.notes.line("updates its array in place, or a copy if that is still needed");
        let len = arrays.iter().map(|array| array.extents[0].clone()).reduce(|a, b| a.min(b));
        Self { len: code.declare_index("len", len.expect("a sink has a field")), arrays }
    }

    /// Runs `write` on the key and the fields of each element in turn, once the key is checked.
    pub fn for_each(
        &self,
        code: &mut Lowerer,
        sweep: &Sweep,
        values: &[Lanes],
        check: Check,
        write: impl FnOnce(&mut Lowerer, Expr, &[Lanes]),
    ) {
        code.for_each_lane(values, |code, element, _| {
            let details = [element[0].scalar(), self.len.into()];
            code.fail_if(!call("is_index", &[], details.clone()), &check, sweep.op.site, &details);
            write(code, element[0].scalar(), &element[1..]);
        });
    }

    pub fn results(&self) -> Vec<Binding> {
        self.arrays.iter().cloned().map(Binding::Array).collect()
    }
}

pub struct Scatter(Target);

impl Scatter {
    pub fn new(code: &mut Lowerer, sweep: &Sweep, layout: &SinkLayout) -> Self {
        Self(Target::new(code, sweep, layout))
    }
}

impl SinkCode for Scatter {
    fn put(&self, code: &mut Lowerer, sweep: &Sweep, values: &[Lanes], _: Var) {
        let columns = Columns::of(&self.0.arrays);
        self.0.for_each(code, sweep, values, Check::index(0, 1), |code, key, fields| {
            columns.set(code, key, fields)
        });
    }

    fn finish(&self, _: &mut Lowerer, _: &Sweep) -> Vec<Binding> {
        self.0.results()
    }
}

/// The first task works on the bins themselves, and each other on a table of its own.
pub struct Histogram {
    target: Target,
    operator: Regroupable,
    /// The tables of the tasks after the first, for a launch.
    others: Option<Var>,
    /// The open task's table.
    table: Var,
}

impl Histogram {
    pub fn new(
        code: &mut Lowerer,
        sweep: &Sweep,
        layout: &SinkLayout,
        operator: Regroupable,
    ) -> Self {
        let target = Target::new(code, sweep, layout);
        code.notes.line(&format!("fills bins by `{}` in any order", operator.op.name()));
        let others = sweep.tasks.map(|tasks| {
            let later_tasks =
                Expr::Apply(ScalarOp::Max, Kind::INDEX, vec![tasks.count - 1, 0.into()]);
            code.scratch(operator.identity.ty, later_tasks * target.len, sweep.op.site)
        });
        Self { table: target.arrays[0].data, target, operator, others }
    }

    fn add(&self, code: &mut Lowerer, table: Var, bin: Expr, value: &Lanes) {
        let sum = code
            .apply(self.operator.op, &[Lanes::uniform(value.ty, table.at(&bin)), value.clone()]);
        code.store(table, bin, sum.scalar());
    }
}

impl SinkCode for Histogram {
    fn open(&mut self, code: &mut Lowerer, _: &Sweep, task: &Task) {
        let Some(others) = self.others else { return };
        self.table = code.declare("table", others.kind, self.table);
        code.when(task.number.differs(0), |code| {
            code.assign(self.table, others + (&task.number - 1) * self.target.len);
            code.for_range(0, self.target.len, |code, bin| {
                code.store(self.table, bin, self.operator.identity.scalar())
            });
        });
    }

    fn put(&self, code: &mut Lowerer, sweep: &Sweep, values: &[Lanes], _: Var) {
        self.target.for_each(code, sweep, values, Check::Key, |code, key, fields| {
            self.add(code, self.table, key, &fields[0])
        });
    }

    fn finish(&self, code: &mut Lowerer, sweep: &Sweep) -> Vec<Binding> {
        if let Some(others) = self.others {
            code.for_range(0, sweep.task_count() - 1, |code, other| {
                code.for_range(0, self.target.len, |code, bin| {
                    let value = Lanes::uniform(
                        self.operator.identity.ty,
                        others.at(other * self.target.len + bin),
                    );
                    self.add(code, self.target.arrays[0].data, bin.into(), &value);
                });
            });
        }
        self.target.results()
    }
}
