//! The scalars of the host plan that stay on the device. Their operations wait until something
//! needs them, and then run together in a kernel of one thread.

use super::launch::Grid;
use super::residence::makes_scalars;
use super::{Binding, Level, Lowerer};
use nikola_core::ir::{Function, Map, Op, OpId, ValueId};
use nikola_core::kernel::{Expr, Kind, Stmt, Writer, call, instance};

pub struct Cells {
    pub count: usize,
    pending: Vec<OpId>,
    uses: Vec<u32>,
    /// Whether the host is in a branch that it computes by itself.
    is_held: bool,
}

impl Cells {
    pub fn new(function: &Function) -> Self {
        Self { count: 0, pending: Vec::new(), uses: function.use_counts(), is_held: false }
    }

    pub fn fresh(&mut self) -> usize {
        self.count += 1;
        self.count - 1
    }
}

impl Lowerer<'_> {
    /// Whether `op` is left for a later `flush`.
    pub(super) fn defer(&mut self, id: OpId) -> bool {
        let op = &self.function[id];
        if self.level != Level::Host || self.cells.is_held {
            return false;
        }
        if self.residence.is_deferred(id) {
            self.cells.pending.push(id);
        } else if makes_scalars(self.function, op) {
            self.cells.is_held = true;
            self.lower_op(id);
            self.cells.is_held = false;
        } else {
            self.flush(&[]);
            self.lower_op(id);
        }
        true
    }

    /// On the host, this waits for the device.
    pub(super) fn read_cell(&mut self, cell: usize, kind: Kind) -> Expr {
        if self.level == Level::Host {
            return self.declare("x", kind, call("cell", &[kind], [cell.into()])).into();
        }
        let fresh = self.fresh("cell", kind);
        (*self.draft().cells.entry(cell).or_insert(fresh)).into()
    }

    pub(super) fn set_cell(&mut self, cell: usize, kind: Kind, value: Expr) {
        self.emit(Stmt::Do(instance("set_cell", &[kind], &[], [Expr::Worker, cell.into(), value])));
    }

    /// Runs the operations that wait, and then sets cells to values, all at once.
    pub(super) fn flush(&mut self, moves: &[(usize, ValueId)]) {
        if self.level != Level::Host || self.cells.is_held {
            return;
        }
        let is_in_place = |&(cell, value): &(usize, ValueId)| {
            let binding = &self.bindings[value.index()];
            matches!(*binding, Some(Binding::Cell(own)) if own == cell)
        };
        let mut moves: Vec<_> = moves.iter().copied().filter(|each| !is_in_place(each)).collect();
        let (function, pending) = (self.function, std::mem::take(&mut self.cells.pending));
        let mut inside = Map::<ValueId, u32>::default();
        let ops = || pending.iter().map(|&id| &function[id]);
        ops().for_each(|op| {
            function.walk_uses(op, &mut |used| *inside.entry(used).or_default() += 1)
        });
        let is_wanted = |value: &ValueId| {
            self.cells.uses[value.index()] > inside.get(value).copied().unwrap_or(0)
        };
        let wanted: Vec<_> = ops().flat_map(Op::results).filter(is_wanted).collect();
        let kept: Vec<_> = wanted.into_iter().map(|value| (self.cells.fresh(), value)).collect();
        moves.extend(&kept);
        if moves.is_empty() {
            return;
        }
        let (subject, handed) =
            (std::mem::take(&mut self.notes.subject), std::mem::take(&mut self.handed));
        self.launch("scalars", Grid::one_thread(), |this| {
            pending.iter().for_each(|&id| this.lower_op(id));
            for (cell, value) in moves {
                let scalar = this.scalar(value);
                this.set_cell(cell, this.kind(value), scalar);
            }
        });
        (self.notes.subject, self.handed) = (subject, handed);
        kept.into_iter().for_each(|(cell, value)| self.bind([value], [Binding::Cell(cell)]));
    }
}
