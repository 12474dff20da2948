//! The `scatter` sink, and what it shares with `bins`: arrays that are changed at keys.

use super::SinkCode;
use super::columns::Columns;
use crate::analysis::always_fits;
use crate::ir::{Check, SinkLayout, ValueId};
use crate::kernel::{Expr, Kind, Var, Writer, call};
use crate::lower::arrays::Array;
use crate::lower::lanes::{Group, Lanes};
use crate::lower::schedule::Schedule;
use crate::lower::sweep::Sweep;
use crate::lower::tasks::Task;
use crate::lower::{Binding, Lowerer};

/// The arrays that a sink changes.
pub struct Target {
    pub arrays: Vec<Array>,
    /// How many places they have in common; none, if their rows are empty.
    pub len: Var,
    pub width: Width,
    key: ValueId,
    /// Whether no value of the key's type is outside the arrays.
    is_key_proven: bool,
    /// In the open task, the number of the current input, and where the next one's row starts.
    cursor: Option<(Var, Var)>,
}

/// How many elements each key stands for: one, or a row.
#[derive(Clone)]
pub struct Width {
    pub elements: Expr,
    row_schedule: Option<Schedule>,
}

impl Width {
    /// Runs `body` on each group of a row, with its place in that.
    pub fn across(&self, code: &mut Lowerer, body: &dyn Fn(&mut Lowerer, Expr)) {
        match self.row_schedule {
            None => body(code, 0.into()),
            Some(schedule) => {
                code.for_each_aligned_group(schedule, &0.into(), &self.elements, &|code, at| {
                    body(code, at.into())
                })
            }
        }
    }
}

/// What a sink does with each input: first with its key and its number, and then with its fields
/// and their place in the row.
pub struct Update<'a> {
    pub check: Check,
    pub find: &'a dyn Fn(&mut Lowerer, Expr, Expr),
    pub write: &'a dyn Fn(&mut Lowerer, &[Lanes], Expr),
}

impl Target {
    pub fn new(code: &mut Lowerer, sweep: &Sweep, layout: &SinkLayout) -> Self {
        let operands = &sweep.op.operands[layout.operands.clone()];
        let arrays: Vec<_> =
            operands.iter().map(|&operand| code.own_copy(sweep.op, operand)).collect();
        code.notes.line("updates its array in place, or a copy if that is still needed");
        let mut width = Width { elements: 1.into(), row_schedule: None };
        if let [_, length] = &sweep.extents[..] {
            for array in &arrays {
                let details = [&array.extents[..], &sweep.extents].concat();
                code.fail_if(
                    array.extents[1].differs(length),
                    &Check::Shapes,
                    sweep.op.site,
                    &details,
                );
            }
            let row_schedule = Some(Schedule { fast: 0, ..sweep.schedule });
            width = Width { elements: length.clone(), row_schedule };
        }
        let len = arrays.iter().map(|array| array.extents[0].clone()).reduce(|a, b| a.min(b));
        let len =
            code.declare_index("len", len.expect("a sink has a field") * width.elements.differs(0));
        let key = code.function[sweep.op.regions[0]].yields[layout.key.start];
        let is_key_proven = operands.iter().all(|&array| always_fits(code.function, key, array));
        if is_key_proven {
            code.notes.line("needs no check on its keys");
        }
        Self { arrays, len, width, key, is_key_proven, cursor: None }
    }

    pub fn open(&mut self, code: &mut Lowerer, sweep: &Sweep, task: &Task) {
        let number = code.declare_index("input", Expr::from(0) - 1);
        let start = code.declare_index("next_row", &task.begin);
        self.cursor = Some((number, start)).filter(|_| sweep.bins_rows());
    }

    /// Updates by the group at `position`. Inputs are numbered from the position `begin`.
    pub fn update(
        &self,
        code: &mut Lowerer,
        sweep: &Sweep,
        values: &[Lanes],
        (position, begin): (Var, &Expr),
        update: &Update,
    ) {
        let find = |code: &mut Lowerer, key: Expr, number: Expr| {
            let details =
                [code.declare_index("key", key.cast(Kind::INDEX)).into(), self.len.into()];
            if !self.is_key_proven {
                code.fail_if(
                    !call("is_index", &[], details.clone()),
                    &update.check,
                    sweep.op.site,
                    &details,
                );
            }
            (update.find)(code, details[0].clone(), number);
        };
        let Some((number, next_row)) = self.cursor else {
            let values = [&[code.narrowest(self.key)], &values[1..]].concat();
            return code.for_each_lane(&values, |code, element, lane| {
                find(code, element[0].scalar(), position - begin + lane);
                (update.write)(code, &element[1..], 0.into());
            });
        };
        let key = code.lane(&values[0], 0);
        code.in_group(Group::SCALAR, |code| {
            code.when(position.ge(next_row), |code| {
                code.assign(number, number + 1);
                code.assign(next_row, next_row + &self.width.elements);
                find(code, key, number.into());
            })
        });
        (update.write)(code, &values[1..], position - (next_row - &self.width.elements));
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
    fn put(&self, code: &mut Lowerer, sweep: &Sweep, values: &[Lanes], position: Var) {
        let (columns, place) = (Columns::of(&self.0.arrays), code.declare_index("place", 0));
        let update = Update {
            check: Check::index(0, 1),
            find: &|code, key, _| code.assign(place, key),
            write: &|code, fields, _| columns.set(code, place, fields),
        };
        self.0.update(code, sweep, values, (position, &0.into()), &update);
    }

    fn finish(&self, _: &mut Lowerer, _: &Sweep) -> Vec<Binding> {
        self.0.results()
    }
}
