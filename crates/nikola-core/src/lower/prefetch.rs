//! Asking early for what the next turn of a kernel's outer loop will load.

use super::Lowerer;
use super::arrays::Array;
use super::sweep::Sweep;
use crate::analysis::{reach, segment_of};
use crate::ir::{Op, OpKind, ValueId};
use crate::kernel::{Expr, Stmt, Var, Writer, call};
use std::collections::BTreeSet;

/// The bytes between a load from a segment and what is fetched with it.
const DISTANCE: usize = 1024;
const ROWS_DOWN: usize = 8;

#[derive(Clone, Copy)]
pub enum Prefetch {
    /// While a costly sweep computes on the row with this index, the next can arrive.
    NextRow(ValueId),
    /// Segments lie end to end, but their loops end too often for the hardware to run ahead.
    Ahead,
    /// A nest goes down its columns by this index, in steps too large for the hardware to follow.
    Down(ValueId),
}

impl Lowerer<'_> {
    pub(super) fn prefetch_in(&self, sweep: &Sweep) -> Option<Prefetch> {
        let own_index = self.function[sweep.op.regions[0]].params[0];
        let outer = self.kernel_start.filter(|&outer| outer < own_index && self.nest.is_none())?;
        match segment_of(self.function, sweep.op.extents()[0], outer) {
            Some(_) => Some(Prefetch::Ahead),
            None => (!sweep.schedule.may_stream).then_some(Prefetch::NextRow(outer)),
        }
    }

    /// The row of each matrix that `stage` will be the first to read, once it comes to `row`.
    pub(super) fn rows_reached(&mut self, stage: &Op, row: &Expr) -> Vec<Var> {
        let (function, mut matrices) = (self.function, BTreeSet::new());
        let own_index = function[stage.regions[0]].params[0];
        function.walk(stage.regions[0], &mut |_, op| {
            let loaded = op.operands.first().filter(|_| op.kind == OpKind::Load);
            matrices.extend(loaded.filter(|&&it| it < own_index && function.ty(it).rank() == 2));
        });
        let start = |matrix: ValueId| {
            let (furthest, array) = (row + reach(function, stage, matrix)?, self.array(matrix));
            let start = array.row(furthest.min(&array.extents[0]).max(0));
            Some(self.declare("coming", array.data.kind, start))
        };
        matrices.into_iter().filter_map(start).collect()
    }

    /// A chain's first stage would wait for memory, and its last has no need of it. So each fast group
    /// of the last asks for the same columns of those rows.
    pub(super) fn prefetch_coming_rows(&mut self, column: Expr) {
        for row in self.coming_rows.clone() {
            if self.group.give_up.is_some() && self.group.lanes > 1 {
                self.notes.line("fetches the chain's next rows meanwhile");
                let size = row.kind.scalar().size();
                let given = [row.into(), &column * size, (self.group.lanes * size).into()];
                self.emit(Stmt::Do(call("prefetch", &[], given)));
            }
        }
    }

    /// Goes with the load of a run from `start`.
    pub(super) fn prefetch_for(&mut self, load: &Op, array: &Array, start: &Expr) {
        let size = array.ty().size();
        let (distance, note) = match (self.prefetch, &load.operands[1..]) {
            (Some(Prefetch::Ahead), [_]) => (DISTANCE.into(), "fetches later segments meanwhile"),
            (Some(Prefetch::NextRow(outer)), &[row, _])
                if row == outer && array.ring.is_none() && self.group.give_up.is_some() =>
            {
                (&array.extents[1] * size, "fetches the next row meanwhile")
            }
            (Some(Prefetch::Down(index)), &[row, _]) if row == index && array.ring.is_none() => {
                (&array.extents[1] * (size * ROWS_DOWN), "fetches later rows meanwhile")
            }
            _ => return,
        };
        self.notes.line(note);
        let given = [start.clone(), distance, (self.group.lanes * size).into()];
        self.emit(Stmt::Do(call("prefetch", &[], given)));
    }
}
