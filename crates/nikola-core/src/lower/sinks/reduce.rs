//! The `reduce` sink, in the canonical order. Groups and tasks are aligned blocks of the one tree,
//! so neither the vector width nor the number of threads shows in the result.

use super::SinkCode;
use super::columns::Columns;
use super::tree::{Level, Stack};
use super::waiting::Waiting;
use crate::ir::{ScalarType, SinkLayout};
use crate::kernel::{Expr, Var, Writer};
use crate::lower::lanes::Lanes;
use crate::lower::schedule::is_light_operator;
use crate::lower::sweep::Sweep;
use crate::lower::tasks::Task;
use crate::lower::{Binding, Lowerer};

/// The largest group whose short form is reduced without a loop.
const MAX_TAIL: usize = 16;

pub struct Reduce {
    seed: Vec<Lanes>,
    types: Vec<ScalarType>,
    /// The stack of the whole sweep.
    whole: Stack,
    /// The tree of each full task, for a launch.
    pub partials: Columns,
    /// The stack of the open task, and its first position.
    own: (Stack, Expr),
    waiting: Option<Waiting>,
}

impl Reduce {
    pub fn new(code: &mut Lowerer, sweep: &Sweep, layout: &SinkLayout) -> Self {
        let seed = code.all_lanes(&sweep.op.operands[layout.operands.clone()]);
        let types: Vec<_> = seed.iter().map(|field| field.ty).collect();
        code.notes.line("reduces in the canonical order");
        let whole = Stack::new(code, sweep.op.regions[layout.regions.start], &types, sweep.op.site);
        let partials = sweep
            .tasks
            .map(|_| Columns::table(code, "partials", &types, sweep.most_tasks(), sweep.op.site));
        Self {
            seed,
            types,
            own: (whole.clone(), 0.into()),
            waiting: None,
            whole,
            partials: partials.unwrap_or_default(),
        }
    }
}

impl SinkCode for Reduce {
    fn needs_alignment(&self) -> bool {
        true
    }

    fn open(&mut self, code: &mut Lowerer, sweep: &Sweep, task: &Task) {
        if let Some(tasks) = sweep.tasks {
            self.own = (
                Stack::new(code, self.whole.operator, &self.types, sweep.op.site),
                task.begin.clone(),
            );
            // A full task sets this, but gcc warns as if one could be empty.
            self.own.0.blocks.set(code, tasks.level, &self.seed);
        }
        if is_light_operator(code.function, self.whole.operator) && sweep.is_one_row() {
            self.waiting = Waiting::new(code, &self.types, sweep.schedule.fast, sweep.op.site);
        }
    }

    fn put(&self, code: &mut Lowerer, sweep: &Sweep, values: &[Lanes], position: Var) {
        let ((stack, begin), fields, lanes) = (&self.own, values, code.group.lanes);
        if let Some(waiting) = self.waiting.as_ref().filter(|_| code.group.count.is_none()) {
            return waiting.add(code, stack, fields, &(position - begin));
        }
        let one_by_one = |code: &mut Lowerer| {
            code.for_each_lane(fields, |code, element, lane| {
                _ = stack.push(code, &element, position - begin + lane, 0)
            });
        };
        let all_at_once = |code: &mut Lowerer| {
            let block = Level::of(fields, lanes).climb(code, stack.operator, 1);
            stack.push(code, &block.fields, position - begin, lanes.ilog2() as usize);
        };
        match code.group.count {
            _ if !is_light_operator(code.function, stack.operator) => one_by_one(code),
            Some(count) if sweep.is_one_row() && lanes <= MAX_TAIL => {
                code.either(count.equals(lanes), all_at_once, |code| {
                    stack.set_tail(code, fields, count)
                })
            }
            Some(count) => code.either(count.equals(lanes), all_at_once, one_by_one),
            None => all_at_once(code),
        }
    }

    fn pause(&self, code: &mut Lowerer) {
        if let Some(waiting) = &self.waiting {
            waiting.flush(code, &self.own.0);
        }
    }

    fn close(&self, code: &mut Lowerer, sweep: &Sweep, task: &Task) {
        let (Some(tasks), (own, _)) = (sweep.tasks, &self.own) else { return };
        let length = code.declare_index("length", &task.end - &task.begin);
        let full = |code: &mut Lowerer| {
            let block = own.blocks.get(code, tasks.level);
            self.partials.set(code, &task.number, &block);
        };
        // Only the last task can be short, and its blocks are the low levels of the whole stack.
        code.either(length.equals(tasks.size), full, |code| {
            code.for_range(0, tasks.level, |code, level| {
                code.when((length >> level) & 1, |code| {
                    let block = own.blocks.get(code, level);
                    self.whole.blocks.set(code, level, &block);
                });
            });
        });
    }

    fn finish(&self, code: &mut Lowerer, sweep: &Sweep) -> Vec<Binding> {
        if let Some(tasks) = sweep.tasks {
            code.for_range(0, sweep.count >> tasks.level, |code, task| {
                let block = self.partials.get(code, task);
                self.whole.push(code, &block, task << tasks.level, tasks.level);
            });
        }
        self.whole.total(code, &self.seed, sweep.count).into_iter().map(Binding::Lanes).collect()
    }
}
