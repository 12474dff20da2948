//! Walking a product or a transpose tile by tile. A tile is a few vectors wide and many rows tall, so
//! what a column needs is packed or fetched once, and then read from the cache by every row.

use super::lockstep::Copy;
use crate::analysis::ops_fed_by;
use crate::kernel::{Expr, Var, Writer, call};
use crate::lower::lanes::Lanes;
use crate::lower::rows::Visitor;
use crate::lower::sweep::Sweep;
use crate::lower::tasks::Task;
use crate::lower::{Binding, Lowerer};

/// With two vectors to a row, these fill twelve of the sixteen registers that most machines have.
const ROWS_IN_LOCKSTEP: usize = 6;

/// How the last two axes are cut.
pub struct Tiles {
    pub height: Var,
    across: Var,
    down: Var,
    pub count: Var,
}

impl Lowerer<'_> {
    pub(in crate::lower) fn tiles(&mut self, sweep: &Sweep) -> Tiles {
        let [batches @ .., rows, columns] = &sweep.extents[..] else { unreachable!("it has rows") };
        let width = sweep.schedule.careful;
        let across = self.declare_index("across", (columns + (width - 1)) / width);
        let height =
            call("tile_height", &[], [rows.clone(), across.into(), ROWS_IN_LOCKSTEP.into()]);
        let height = self.declare_index("height", height);
        let down = self.declare_index("down", (rows + height - 1) / height);
        let count = batches.iter().fold(across * down, |count, extent| count * extent);
        Tiles { height, across, down, count: self.declare_index("tiles", count) }
    }

    pub(in crate::lower) fn walk_columns(&mut self, sweep: &Sweep, task: &Task, visitor: &Visitor) {
        let (function, body, width) = (self.function, sweep.op.regions[0], sweep.schedule.careful);
        let [batch_indices @ .., row, column] = &function[body].params[..] else {
            unreachable!("it has rows")
        };
        let [batches @ .., rows, columns] = &sweep.extents[..] else { unreachable!("it has rows") };
        let Tiles { height, across, down, count } = self.tiles(sweep);
        let (for_column, for_row) = ops_fed_by(function, body, &[*row]);
        let together = if self.shares_a_loop(&for_row, *row) { ROWS_IN_LOCKSTEP } else { 1 };
        self.notes.line(&format!("goes down each tile, and takes {together} row(s) at a time"));
        if for_column.iter().any(|&op| function.ty(function[op].result(0)).is_array()) {
            self.notes.line("packs a panel for each tile");
        }
        self.vector_lanes = sweep.schedule.lanes;
        let end = if sweep.tasks.is_some() { task.end.clone() } else { count.into() };
        self.for_range(&task.begin, end, |this, tile| {
            let left = this.declare_index("left", tile % across * width);
            let strip = this.declare_index("strip", tile / across);
            let top = this.declare_index("top", strip % down * height);
            let batch = this.declare_index("batch", strip / down);
            let indices = this.unravel(batch, batches).into_iter().map(Lanes::index);
            this.bind(batch_indices.iter().copied(), indices.map(Binding::Lanes));
            let count = this.declare_index("count", (columns - left).min(width));
            let group = this.partial_group(width, count);
            this.in_group(group, |this| {
                this.bind_lane_index(*column, left.into());
                this.scalar_ops(&for_column);
                let length = Expr::from(this.declare_index("length", height.min(rows - top)));
                this.in_steps(&length, together, |this, turns| {
                    let turns: Vec<_> =
                        turns.iter().map(|&turn| this.declare_index("row", top + turn)).collect();
                    let mut copies: Vec<_> = turns.iter().map(|&at| Copy::at(*row, at)).collect();
                    this.in_lockstep(&for_row, &mut copies);
                    for (copy, at) in copies.iter().zip(turns) {
                        let values = this.yields_of(body, copy);
                        let position = (batch * rows + at) * columns + left;
                        let position = this.declare_index("position", position);
                        (visitor.after)(this, &values, position);
                    }
                });
                let made = for_column.iter().flat_map(|&op| function[op].results());
                let panels: Vec<_> = made.filter(|&value| function.ty(value).is_array()).collect();
                this.release_all(&panels);
            });
        });
    }
}
