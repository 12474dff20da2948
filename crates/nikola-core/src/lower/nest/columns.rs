//! Walking a product or a transpose tile by tile. A tile is a few vectors wide and many rows tall, so
//! what a column needs is packed or fetched once, and then read from the cache by every row.

use super::lockstep::Copy;
use crate::analysis::ops_fed_by;
use crate::ir::{OpId, ValueId};
use crate::kernel::{Expr, Var, Writer, call};
use crate::lower::arrays::Array;
use crate::lower::lanes::{Group, Lanes};
use crate::lower::rows::Visitor;
use crate::lower::sweep::Sweep;
use crate::lower::tasks::Task;
use crate::lower::{Binding, Lowerer};

/// With two vectors to a row, these fill twelve of the sixteen registers that most machines have.
const ROWS_IN_LOCKSTEP: usize = 6;
/// Vectors of 64 bytes come with twice the registers.
const MOST_IN_LOCKSTEP: usize = 8;
/// A tall tile spreads the cost of packing, but its rows should stay in the last cache.
const TALL: usize = 1536;
/// With nothing to pack, they can stay in the second.
const SHORT: usize = 96;

/// What the axes of a sweep are to its tiles: batches, then rows, and last the columns.
struct Roles {
    /// The first axis of the rows. They take in each axis that the panels ignore.
    first_row: usize,
    for_column: Vec<OpId>,
    for_row: Vec<OpId>,
    panels: Vec<ValueId>,
    /// How many rows share a loop.
    together: usize,
}

/// How the rows and columns are cut.
pub struct Tiles {
    pub height: Var,
    rows: Var,
    across: Var,
    down: Var,
    pub count: Var,
}

impl Lowerer<'_> {
    fn roles(&self, sweep: &Sweep) -> Roles {
        let (function, body) = (self.function, sweep.op.regions[0]);
        let indices = &function[body].params[..sweep.extents.len() - 1];
        let arrays = |ops: &[OpId]| -> Vec<_> {
            let made = ops.iter().flat_map(|&op| function[op].results());
            made.filter(|&value| function.ty(value).is_array()).collect()
        };
        let split = |first_row| (first_row, ops_fed_by(function, body, &indices[first_row..]));
        let (first_row, (for_column, for_row)) = (0..indices.len())
            .map(split)
            .find(|(_, (for_column, for_row))| {
                !arrays(for_column).is_empty() && arrays(for_row).is_empty()
            })
            .unwrap_or_else(|| split(indices.len() - 1));
        let together = match self.shares_a_loop(&for_row, indices[first_row]) {
            true => self.rows_together(&sweep.extents[first_row..indices.len()]),
            false => 1,
        };
        Roles { first_row, panels: arrays(&for_column), for_column, for_row, together }
    }

    /// The last row stands in for those past the end, so a few known rows are cut to waste least.
    fn rows_together(&self, extents: &[Expr]) -> usize {
        let times = |rows: usize, extent: &Expr| {
            rows.checked_mul(extent.as_constant()?.as_int().try_into().ok()?)
        };
        let most = if self.width == 64 { MOST_IN_LOCKSTEP } else { ROWS_IN_LOCKSTEP };
        match extents.iter().try_fold(1, times) {
            Some(rows @ 1..) if rows <= most => rows,
            Some(rows @ 1..=SHORT) => {
                let fewest = (ROWS_IN_LOCKSTEP..=most)
                    .min_by_key(|&together| rows.next_multiple_of(together));
                fewest.expect("there is a choice")
            }
            _ => ROWS_IN_LOCKSTEP,
        }
    }

    pub(in crate::lower) fn tiles(&mut self, sweep: &Sweep) -> Tiles {
        let Roles { first_row, panels, together, .. } = self.roles(sweep);
        let (columns, outer) = sweep.extents.split_last().expect("it has columns");
        let (batches, rows) = outer.split_at(first_row);
        let rows = self.declare_index("rows", Expr::product(rows));
        let width = sweep.schedule.careful;
        let across = self.declare_index("across", (columns + (width - 1)) / width);
        let is_packed =
            !panels.is_empty() && panels.iter().all(|panel| self.packed_panels.contains_key(panel));
        let tallest = if is_packed { SHORT } else { TALL };
        let height = call(
            "tile_height",
            &[],
            [rows.into(), across.into(), together.max(ROWS_IN_LOCKSTEP).into(), tallest.into()],
        );
        let height = self.declare_index("height", height);
        let down = self.declare_index("down", (rows + height - 1) / height);
        let count = batches.iter().fold(across * down, |count, extent| count * extent);
        Tiles { height, rows, across, down, count: self.declare_index("tiles", count) }
    }

    pub(in crate::lower) fn walk_columns(&mut self, sweep: &Sweep, task: &Task, visitor: &Visitor) {
        let (function, body, width) = (self.function, sweep.op.regions[0], sweep.schedule.careful);
        let Roles { first_row, for_column, for_row, panels, together } = self.roles(sweep);
        let (column, outer_indices) = function[body].params.split_last().expect("it has columns");
        let (batch_indices, row_indices) = outer_indices.split_at(first_row);
        let (columns, outer) = sweep.extents.split_last().expect("it has columns");
        let (batches, row_extents) = outer.split_at(first_row);
        let Tiles { height, rows, across, down, count } = self.tiles(sweep);
        self.notes.line(&format!("goes down each tile, and takes {together} row(s) at a time"));
        let (packed, unpacked): (Vec<_>, Vec<_>) =
            panels.iter().partition(|panel| self.packed_panels.contains_key(panel));
        if !packed.is_empty() {
            self.notes.line("reads panels that were packed while compiling");
        }
        if !unpacked.is_empty() {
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
            let is_even =
                columns.as_constant().is_some_and(|known| known.as_int() % width as i128 == 0);
            let group = if is_even {
                Group::full(width)
            } else {
                let count = this.declare_index("count", (columns - left).min(width));
                this.partial_group(width, count)
            };
            this.in_group(group, |this| {
                this.bind_lane_index(*column, left.into());
                this.column_ops(&for_column, left);
                let length = Expr::from(this.declare_index("length", height.min(rows - top)));
                this.in_steps(&length, together, |this, turns| {
                    let turns: Vec<_> =
                        turns.iter().map(|&turn| this.declare_index("row", top + turn)).collect();
                    let copy = |&at: &Var| {
                        Copy::at(row_indices.iter().copied().zip(this.unravel(at, row_extents)))
                    };
                    let mut copies: Vec<_> = turns.iter().map(copy).collect();
                    this.in_lockstep(&for_row, &mut copies);
                    for (copy, at) in copies.iter().zip(turns) {
                        let values = this.yields_of(body, copy);
                        let position = (batch * rows + at) * columns + left;
                        let position = this.declare_index("position", position);
                        (visitor.after)(this, &values, position);
                    }
                });
                this.release_all(&unpacked);
            });
        });
    }

    /// Lowers what the rows of the tile that starts at the column `left` have in common.
    fn column_ops(&mut self, ops: &[OpId], left: Var) {
        for &id in ops {
            let results = self.function[id].results();
            let firsts: Option<Vec<_>> =
                results.map(|result| self.packed_panels.get(&result).cloned()).collect();
            let Some(firsts) = firsts else {
                self.scalar_ops(&[id]);
                continue;
            };
            for (result, first) in self.function[id].results().zip(firsts) {
                let data =
                    self.declare("panel", first.data.kind, first.data + left * &first.extents[0]);
                self.bind([result], [Binding::Array(Array { data, ..first })]);
            }
        }
    }
}
