//! The `bins` sink, in the canonical order. A task is an aligned block of leaves, so its list is a
//! leaf of the tree over the tasks.

use super::SinkCode;
use super::columns::Columns;
use super::lists::{Entries, Lists};
use super::scatter::{Target, Update};
use super::tree::combine;
use crate::ir::{BIN_BLOCK_LEVEL, Check, RegionId, ScalarType, SinkLayout};
use crate::kernel::{Expr, Var, Writer, call};
use crate::lower::lanes::Lanes;
use crate::lower::sweep::Sweep;
use crate::lower::tasks::{MAX_TASKS, Task};
use crate::lower::{Binding, Lowerer};
use nikola_lang::library::array::identity;

const LEAF: usize = 1 << BIN_BLOCK_LEVEL;

pub struct Bins {
    target: Target,
    operator: RegionId,
    /// The lists of all tasks, each in a stretch of `capacity`, and how many entries each ended with.
    entries: Entries,
    capacity: Var,
    lengths: Var,
    /// The open task's lists, and its first position.
    open: Option<(Lists, Expr)>,
}

/// The most entries that lists of `levels` levels and an open leaf can have, for `inputs` inputs.
fn capacity(code: &mut Lowerer, inputs: Expr, bins: Var, levels: Expr) -> Var {
    code.declare_index("capacity", call("least_of_product", &[], [inputs, bins.into(), levels + 2]))
}

impl Bins {
    pub fn new(code: &mut Lowerer, sweep: &Sweep, layout: &SinkLayout) -> Self {
        let target = Target::new(code, sweep, layout);
        code.notes.line("fills bins in the canonical order");
        let inputs = sweep
            .tasks
            .map_or(sweep.extents[0].min(sweep.count), |tasks| tasks.items.min(tasks.size));
        let levels = call("top_bit", &[], [(&inputs >> BIN_BLOCK_LEVEL) | 1]) + 1;
        let capacity = capacity(code, inputs, target.len, levels);
        let entries = Entries::new(
            code,
            &Columns::of(&target.arrays).types(),
            &target.width,
            capacity * sweep.task_count(),
            sweep.op.site,
        );
        let lengths = code.local("lengths", ScalarType::I64, sweep.most_tasks());
        Self {
            target,
            operator: sweep.op.regions[layout.regions.start],
            entries,
            capacity,
            lengths,
            open: None,
        }
    }

    fn opened(&self) -> &(Lists, Expr) {
        self.open.as_ref().expect("a task is open")
    }

    /// Starts a leaf with an identity in each of a few bins, which changes no bit. Whether a bin is
    /// new to the leaf would otherwise often be mispredicted. The full leaf before it has paid for the room.
    fn list_every_bin(&self, code: &mut Lowerer, lists: &Lists) {
        let (ty, operator) =
            (self.target.arrays[0].ty(), code.function.plain_operator(self.operator));
        let identity = operator
            .and_then(|op| identity(op, ty))
            .filter(|_| self.target.width.elements == 1.into());
        let Some(identity) = identity else { return };
        code.for_range(0, self.target.len * self.target.len.le(LEAF / 4), |code, bin| {
            lists.find(code, bin.into());
            self.target.width.across(code, &|code, column| {
                lists.write(code, &[Lanes::constant(identity)], column)
            });
        });
    }

    /// Combines the entries `first..first + length` into the bins themselves, in order.
    fn apply(&self, code: &mut Lowerer, entries: &Entries, first: Expr, length: Expr) {
        let bins = Columns::of(&self.target.arrays);
        code.for_range(&first, &first + length, |code, entry| {
            entries.read(code, entry, &|code, block, column| {
                let position = entries.bins.at(entry) * &entries.width.elements + column;
                let old = bins.get_run(code, &position);
                let new = combine(code, self.operator, &old, block);
                bins.set_run(code, &position, &new);
            });
        });
    }

    /// Builds and applies the tree over the first `whole` tasks.
    fn merge_tasks(&self, code: &mut Lowerer, sweep: &Sweep, inputs: Var, whole: Var) {
        let site = sweep.op.site;
        let room =
            capacity(code, inputs.into(), self.target.len, (MAX_TASKS.ilog2() as usize).into());
        let merged =
            Entries::new(code, &self.entries.fields.types(), &self.target.width, room.into(), site);
        let lists = Lists::new(code, self.operator, merged.clone(), self.target.len, site);
        code.for_range(0, whole, |code, task| {
            code.for_range(
                task * self.capacity,
                task * self.capacity + self.lengths.at(task),
                |code, entry| {
                    lists.find(code, self.entries.bins.at(entry));
                    self.entries.read(code, entry, &|code, fields, column| {
                        lists.write(code, fields, column)
                    });
                },
            );
            lists.end_leaf(code);
        });
        self.apply(code, &merged, 0.into(), lists.end.into());
    }
}

impl SinkCode for Bins {
    fn open(&mut self, code: &mut Lowerer, sweep: &Sweep, task: &Task) {
        self.target.open(code, sweep, task);
        let own = self.entries.skip(code, &(&task.number * self.capacity));
        self.open = Some((
            Lists::new(code, self.operator, own, self.target.len, sweep.op.site),
            task.begin.clone(),
        ));
    }

    fn put(&self, code: &mut Lowerer, sweep: &Sweep, values: &[Lanes], position: Var) {
        let (lists, begin) = self.opened();
        let update = Update {
            check: Check::Key,
            find: &|code, key, number| {
                code.when(
                    call("unlikely", &[], [lists.leaves.lt(number >> BIN_BLOCK_LEVEL)]),
                    |code| {
                        lists.end_leaf(code);
                        self.list_every_bin(code, lists);
                    },
                );
                lists.find(code, key);
            },
            write: &|code, fields, column| lists.write(code, fields, column),
        };
        self.target.update(code, sweep, values, (position, begin), &update);
    }

    fn close(&self, code: &mut Lowerer, _: &Sweep, task: &Task) {
        let (lists, _) = self.opened();
        lists.end_leaf(code);
        code.store(self.lengths, &task.number, lists.end);
    }

    fn finish(&self, code: &mut Lowerer, sweep: &Sweep) -> Vec<Binding> {
        let rest = code.declare_index("rest", 0);
        if let Some(tasks) = sweep.tasks {
            // A task is whole if it has all of its leaves, even if the last of those is short.
            code.when(Expr::from(1).lt(tasks.count), |code| {
                code.assign(rest, (tasks.items + (LEAF - 1)) >> tasks.level);
                code.with_scratch(|code| self.merge_tasks(code, sweep, tasks.items, rest));
            });
        }
        code.when(rest.lt(sweep.task_count()), |code| {
            self.apply(code, &self.entries, rest * self.capacity, self.lengths.at(rest))
        });
        self.target.results()
    }
}
