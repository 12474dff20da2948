//! The `compact` sink. Where the body is cheap, a first pass counts and a second writes each element
//! to its place. Otherwise each task packs what it keeps at the start of its own stretch of a scratch
//! array, and the second pass closes the gaps.

use super::columns::Columns;
use super::{SinkCode, can_run_again};
use crate::ir::{ScalarType, SinkLayout, ValueId};
use crate::kernel::{Expr, Kind, Stmt, Var, Writer, call};
use crate::lower::lanes::Lanes;
use crate::lower::sweep::Sweep;
use crate::lower::tasks::Task;
use crate::lower::{Binding, Lowerer};

pub struct Compact {
    layout: SinkLayout,
    results: Vec<ValueId>,
    scratch: Option<Columns>,
    /// After a leading 0, how many each task kept; and then their running sum.
    kept: Var,
    open: Option<Cursor>,
}

/// Where a task puts its next element, and where its room ends.
struct Cursor {
    next: Var,
    end: Expr,
}

impl Compact {
    pub fn new(code: &mut Lowerer, sweep: &Sweep, layout: &SinkLayout) -> Self {
        let results: Vec<_> = layout.results.clone().map(|k| sweep.op.result(k)).collect();
        let types: Vec<_> = results.iter().map(|&result| code.function.ty(result).scalar).collect();
        let scratch = (!can_run_again(code, sweep))
            .then(|| Columns::scratch(code, &types, sweep.count.into(), sweep.op.site));
        code.notes.line(match scratch {
            Some(_) => "keeps some elements, in order, through scratch memory",
            None => "counts the elements to keep, and then writes them",
        });
        let kept = code.local("kept", ScalarType::I64, sweep.most_tasks() + 1);
        Self { layout: layout.clone(), results, scratch, kept, open: None }
    }

    fn cursor(&self) -> &Cursor {
        self.open.as_ref().expect("a task is open")
    }

    /// Writes the elements that their key keeps. Others may follow them, up to the cursor's end,
    /// since a branch for each would often be mispredicted.
    fn pack(
        &self,
        code: &mut Lowerer,
        into: &Columns,
        Cursor { next, end }: &Cursor,
        values: &[Lanes],
    ) {
        let mut values = values.to_vec();
        for (field, &result) in values[1..].iter_mut().zip(&self.results) {
            if code.is_seen(result) {
                *field = code.canonical(field);
            }
        }
        let is_packable = |field: &Lanes| {
            field.ty != ScalarType::Bool && code.group.lanes >= code.per_vector(field.ty)
        };
        if !values[1..].iter().all(is_packable) {
            return code.for_each_lane(&values, |code, element, _| {
                code.when(next.lt(end), |code| into.set(code, *next, &element[1..]));
                code.assign(*next, *next + element[0].scalar().cast(Kind::INDEX));
            });
        }
        let (keeps, start) = (code.active_where(&values[0]), code.declare_index("start", *next));
        for (field, &column) in values[1..].iter().zip(&into.fields) {
            code.assign(*next, start);
            let masks = code.parts(&keeps, field.ty.signed());
            for (part, mask) in code.parts(field, field.ty).into_iter().zip(masks) {
                let (given, kinds) =
                    ([column + *next, end - *next, part, mask.clone()], [Kind::Vector(field.ty)]);
                code.emit(Stmt::Do(call("pack", &kinds, given)));
                code.assign(*next, *next + count_lanes(field.ty, mask));
            }
        }
    }
}

/// How many lanes hold, in a mask for lanes of `ty`.
fn count_lanes(ty: ScalarType, mask: Expr) -> Expr {
    call("count_lanes", &[], [mask.cast(Kind::Vector(ScalarType::I8)), ty.size().into()])
}

impl Lowerer<'_> {
    /// In how many active lanes `condition` holds.
    fn count_true(&mut self, condition: &Lanes) -> Expr {
        let condition = self.active_where(condition);
        let Some(ty) = condition.lane_type() else {
            return condition.scalar().cast(Kind::INDEX) * self.group.lanes;
        };
        let counts = self.parts_in_group(&condition).into_iter().map(|part| count_lanes(ty, part));
        counts.reduce(|a, b| a + b).expect("a mask has a part")
    }
}

impl SinkCode for Compact {
    fn open(&mut self, code: &mut Lowerer, _: &Sweep, task: &Task) {
        let next = code.declare_index("next", &task.begin);
        self.open = Some(Cursor { next, end: task.end.clone() });
    }

    fn put(&self, code: &mut Lowerer, _: &Sweep, values: &[Lanes], _: Var) {
        match &self.scratch {
            Some(scratch) => self.pack(code, scratch, self.cursor(), values),
            None => {
                let count = code.count_true(&values[0]);
                code.assign(self.cursor().next, self.cursor().next + count);
            }
        }
    }

    fn close(&self, code: &mut Lowerer, _: &Sweep, task: &Task) {
        code.store(self.kept, &task.number + 1, self.cursor().next - &task.begin);
    }

    fn finish(&self, code: &mut Lowerer, sweep: &Sweep) -> Vec<Binding> {
        let kept = self.kept;
        code.store(kept, 0, 0);
        code.for_range(0, sweep.task_count(), |code, task| {
            code.store(kept, task + 1, kept.at(task + 1) + kept.at(task))
        });
        let total = code.declare_index("total", kept.at(sweep.task_count()));
        let place = |&result: &ValueId| code.place(result, &[total.into()], total, sweep.op.site);
        let arrays: Vec<_> = self.results.iter().map(place).collect();
        code.for_each_task(sweep, |code, task| {
            let next = code.declare_index("next", kept.at(&task.number));
            let end = Expr::from(code.declare_index("end", kept.at(&task.number + 1)));
            let Some(scratch) = &self.scratch else {
                let cursor = Cursor { next, end };
                return code.run_again(sweep, task, &self.layout, false, &|code, values, _| {
                    self.pack(code, &Columns::of(&arrays), &cursor, values)
                });
            };
            for (array, &packed) in arrays.iter().zip(&scratch.fields) {
                code.copy_elements(array.data + next, packed, task.begin.clone(), &end - next);
            }
        });
        arrays.into_iter().map(Binding::Array).collect()
    }
}
