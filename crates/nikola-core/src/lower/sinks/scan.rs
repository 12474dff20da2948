//! The `scan` sink, in the canonical order.
//!
//! One task scans as it goes. A launch takes two passes: the first stores the elements where the
//! results will be and reduces each task, the host finds the prefix before each task, and the
//! second scans in place.

use super::SinkCode;
use super::columns::Columns;
use super::reduce::Reduce;
use super::tree::{Stack, combine};
use crate::ir::{RegionId, SinkLayout};
use crate::kernel::{Expr, Var, call};
use crate::lower::arrays::Array;
use crate::lower::lanes::{Group, Lanes};
use crate::lower::schedule::is_light_operator;
use crate::lower::sweep::{Span, Sweep};
use crate::lower::tasks::{MAX_TASKS, Task};
use crate::lower::{Binding, Lowerer};

/// The level at which a run of prefixes keeps the one that it started from. No count reaches it.
const START: usize = 62;

/// The reduction of all that has come so far.
#[derive(Clone)]
struct Prefixes {
    stack: Stack,
    /// At each level of the stack, the prefix that ends with that block.
    through: Columns,
    current: Vec<Lanes>,
    /// In a task, its level, and the prefix at its end, which belongs to the tree over the tasks.
    ending: Option<(Var, Columns, Expr)>,
}

impl Prefixes {
    fn new(code: &mut Lowerer, sweep: &Sweep, operator: RegionId, start: &[Lanes]) -> Self {
        let types: Vec<_> = start.iter().map(|field| field.ty).collect();
        let through = Columns::table(code, "through", &types, START + 1, sweep.op.site);
        through.set(code, START, start);
        Self {
            stack: Stack::new(code, operator, &types, sweep.op.site),
            through,
            current: code.scalar_variables(start),
            ending: None,
        }
    }

    /// Takes in the block of `2^level` elements that comes after `done` others.
    fn push(&self, code: &mut Lowerer, block: &[Lanes], done: Expr, level: impl Into<Expr>) {
        let (merged, level) = self.stack.push(code, block, done.clone(), level);
        code.in_group(Group::SCALAR, |code| {
            let extend = |code: &mut Lowerer| {
                let earlier = (done >> level << level) | call("power_of_two", &[], [START.into()]);
                let before = self.through.get(code, call("low_bit", &[], [earlier]));
                let longer = combine(code, self.stack.operator, &before, &merged);
                code.set_all_lanes(&self.current, &longer);
            };
            match &self.ending {
                None => extend(code),
                Some((top, starts, next)) => code.either(level.lt(*top), extend, |code| {
                    let last = starts.get(code, next);
                    code.set_all_lanes(&self.current, &last);
                }),
            }
            self.through.set(code, level, &self.current);
        });
    }

    /// The exclusive and the inclusive prefixes of a full group: up its tree, and down again.
    fn scan_group(&self, code: &mut Lowerer, elements: &[Lanes], done: Expr) -> [Vec<Lanes>; 2] {
        let (lanes, operator) = (code.group.lanes, self.stack.operator);
        let (mut nodes, mut lefts) = (elements.to_vec(), Vec::new());
        for count in (0..lanes.ilog2()).rev().map(|level| 1 << level) {
            let [left, right] = code.in_group(Group::full(2 * count), |code| {
                [0, 1].map(|side| {
                    let picks: Vec<_> = (0..count).map(|pair| 2 * pair + side).collect();
                    nodes.iter().map(|field| code.pick_lanes(field, &picks)).collect::<Vec<_>>()
                })
            });
            nodes =
                code.in_group(Group::full(count), |code| combine(code, operator, &left, &right));
            lefts.push((count, left));
        }
        let mut before = code.scalar_variables(&self.current);
        self.push(code, &nodes, done, lanes.ilog2() as usize);
        let mut after = self.current.clone();
        for (count, left) in lefts.into_iter().rev() {
            code.in_group(Group::full(count), |code| {
                let middle = combine(code, operator, &before, &left);
                let mut zip = |evens: &[Lanes], odds: &[Lanes]| {
                    evens.iter().zip(odds).map(|(a, b)| code.zip_lanes(a, b)).collect()
                };
                (before, after) = (zip(&before, &middle), zip(&middle, &after));
            });
        }
        [before, after]
    }
}

pub struct Scan {
    arrays: Vec<Array>,
    seen: Vec<bool>,
    inclusive: bool,
    operator: RegionId,
    seed: Vec<Lanes>,
    way: Way,
}

enum Way {
    OnePass(Prefixes),
    TwoPasses(Reduce),
}

impl Scan {
    pub fn new(code: &mut Lowerer, sweep: &Sweep, layout: &SinkLayout, inclusive: bool) -> Self {
        let (op, operator) = (sweep.op, sweep.op.regions[layout.regions.start]);
        let results = || layout.results.clone().map(|k| op.result(k));
        let seed = code.all_lanes(&op.operands[layout.operands.clone()]);
        let way = match sweep.tasks {
            Some(_) => Way::TwoPasses(Reduce::new(code, sweep, layout)),
            None => Way::OnePass(Prefixes::new(code, sweep, operator, &seed)),
        };
        code.notes.line(if sweep.tasks.is_some() {
            "then scans in place"
        } else {
            "scans in the canonical order"
        });
        let arrays = results()
            .map(|result| code.place(result, &sweep.extents, sweep.count, op.site))
            .collect();
        Self {
            arrays,
            seen: results().map(|result| code.is_seen(result)).collect(),
            inclusive,
            operator,
            seed,
            way,
        }
    }

    fn scan(
        &self,
        code: &mut Lowerer,
        prefixes: &Prefixes,
        elements: &[Lanes],
        position: Var,
        begin: &Expr,
    ) {
        let write = |code: &mut Lowerer, elements: &[Lanes], position: Expr| {
            let both = prefixes.scan_group(code, elements, &position - begin);
            Columns::of(&self.arrays).set_run(
                code,
                &position,
                &both[usize::from(self.inclusive)],
                &self.seen,
            );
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
}

impl SinkCode for Scan {
    fn needs_alignment(&self) -> bool {
        true
    }

    fn open(&mut self, code: &mut Lowerer, sweep: &Sweep, task: &Task) {
        if let Way::TwoPasses(first) = &mut self.way {
            first.open(code, sweep, task);
        }
    }

    fn put(&self, code: &mut Lowerer, sweep: &Sweep, values: &[Lanes], position: Var) {
        match &self.way {
            Way::OnePass(prefixes) => self.scan(code, prefixes, values, position, &0.into()),
            Way::TwoPasses(first) => {
                Columns::of(&self.arrays).set_run(code, &position.into(), values, &[]);
                first.put(code, sweep, values, position);
            }
        }
    }

    fn close(&self, code: &mut Lowerer, sweep: &Sweep, task: &Task) {
        if let Way::TwoPasses(first) = &self.way {
            first.close(code, sweep, task);
        }
    }

    fn finish(&self, code: &mut Lowerer, sweep: &Sweep) -> Vec<Binding> {
        if let (Way::TwoPasses(first), Some(tasks)) = (&self.way, sweep.tasks) {
            let starts = Columns::table(
                code,
                "starts",
                &first.partials.types(),
                MAX_TASKS + 1,
                sweep.op.site,
            );
            let over_tasks = Prefixes::new(code, sweep, self.operator, &self.seed);
            starts.set(code, 0, &self.seed);
            code.for_range(0, sweep.count >> tasks.level, |code, task| {
                let block = first.partials.get(code, task);
                over_tasks.push(code, &block, task.into(), 0);
                starts.set(code, task + 1, &over_tasks.current);
            });
            code.for_each_task(sweep, |code, task| {
                let start = starts.get(code, &task.number);
                let ending = Some((tasks.level, starts.clone(), &task.number + 1));
                let prefixes =
                    Prefixes { ending, ..Prefixes::new(code, sweep, self.operator, &start) };
                let position = code.declare_index("position", &task.begin);
                code.for_each_group(
                    sweep.schedule,
                    &Span { position, stop: task.end.clone(), is_aligned: true },
                    &|code| {
                        code.group.give_up = None;
                        let elements: Vec<_> = self
                            .arrays
                            .iter()
                            .map(|array| code.load_run(array.ty(), &(array.data + position)))
                            .collect();
                        self.scan(code, &prefixes, &elements, position, &task.begin);
                    },
                );
            });
        }
        self.arrays.iter().cloned().map(Binding::Array).collect()
    }
}
