//! The `compact` sink. Each task packs what it keeps at the start of its own stretch of a scratch
//! array, and a second launch closes the gaps.

use super::SinkCode;
use super::columns::Columns;
use crate::ir::{ScalarType, SinkLayout, ValueId};
use crate::kernel::{Kind, Var};
use crate::lower::lanes::Lanes;
use crate::lower::sweep::Sweep;
use crate::lower::tasks::Task;
use crate::lower::{Binding, Lowerer};

pub struct Compact {
    results: Vec<ValueId>,
    packed: Columns,
    /// After a leading 0, how many each task kept; and then their running sum.
    kept: Var,
    /// Where the open task puts its next element.
    next: Option<Var>,
}

impl Compact {
    pub fn new(code: &mut Lowerer, sweep: &Sweep, layout: &SinkLayout) -> Self {
        let results: Vec<_> = layout.results.clone().map(|k| sweep.op.result(k)).collect();
        let types: Vec<_> = results.iter().map(|&result| code.function.ty(result).scalar).collect();
        code.notes.line("keeps some elements, in order, through scratch memory");
        let packed = Columns::scratch(code, &types, sweep.count.into(), sweep.op.site);
        Self {
            results,
            packed,
            kept: code.local("kept", ScalarType::I64, sweep.most_tasks() + 1),
            next: None,
        }
    }

    fn next(&self) -> Var {
        self.next.expect("a task is open")
    }
}

impl SinkCode for Compact {
    fn open(&mut self, code: &mut Lowerer, _: &Sweep, task: &Task) {
        self.next = Some(code.declare_index("next", &task.begin));
    }

    // Every element is stored and only some are counted, since a branch would often be mispredicted.
    fn put(&self, code: &mut Lowerer, _: &Sweep, values: &[Lanes], _: Var) {
        let mut values = values.to_vec();
        for (field, &result) in values[1..].iter_mut().zip(&self.results) {
            if code.is_seen(result) {
                *field = code.canonical(field);
            }
        }
        code.for_each_lane(&values, |code, element, _| {
            self.packed.set(code, self.next(), &element[1..]);
            code.assign(self.next(), self.next() + element[0].scalar().cast(Kind::INDEX));
        });
    }

    fn close(&self, code: &mut Lowerer, _: &Sweep, task: &Task) {
        code.store(self.kept, &task.number + 1, self.next() - &task.begin);
    }

    fn finish(&self, code: &mut Lowerer, sweep: &Sweep) -> Vec<Binding> {
        let kept = self.kept;
        code.store(kept, 0, 0);
        code.for_range(0, sweep.task_count(), |code, task| {
            code.store(kept, task + 1, kept.at(task + 1) + kept.at(task))
        });
        let total = code.declare_index("total", kept.at(sweep.task_count()));
        let arrays: Vec<_> = self
            .results
            .iter()
            .map(|&result| code.place(result, &[total.into()], total, sweep.op.site))
            .collect();
        code.for_each_task(sweep, |code, task| {
            let (first, end) = (kept.at(&task.number), kept.at(&task.number + 1));
            for (array, &packed) in arrays.iter().zip(&self.packed.0) {
                code.copy_elements(array.data + &first, packed, task.begin.clone(), &end - &first);
            }
        });
        arrays.into_iter().map(Binding::Array).collect()
    }
}
