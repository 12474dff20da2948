//! Loops in which each lane goes along a row of its own, as in `matvec`. Gathering would take the lanes
//! one at a time, so square tiles are read row by row and transposed, ahead of their turns.

use super::arrays::Array;
use super::lanes::Lanes;
use super::{Binding, Lowerer};
use crate::analysis::{Fact, is_straight, unchecked};
use crate::ir::{Constant, Op, OpKind, ScalarType, ValueId};
use crate::kernel::{Expr, Kind, Stmt, Var, Writer, call};

/// A longer body is not written a second time, and hardly feels a gather.
const MAX_OPERATIONS: usize = 40;
const MAX_TILES: usize = 4;

impl Lowerer<'_> {
    /// Runs those first turns of the `for` loop `op` that fill tiles, and gives their number.
    pub(super) fn turns_in_tiles(&mut self, op: &Op, state: &[Binding]) -> Expr {
        let (function, count) = (self.function, self.lanes(op.operands[0]).scalar());
        let body = &function[op.regions[0]];
        let loads = body.ops.iter().map(|&id| &function[id]);
        let loads: Vec<_> =
            loads.filter(|load| self.goes_along_rows(load, body.params[0])).collect();
        let sides = loads.iter().map(|load| self.per_vector(function.ty(load.result(0)).scalar));
        let mut operations = 0;
        function.walk(op.regions[0], &mut |_, _| operations += 1);
        let Some(turns) = sides.max().filter(|&turns| {
            loads.len() <= MAX_TILES
                && operations <= MAX_OPERATIONS
                && is_straight(function, op.regions[0])
                && count.as_constant().is_none_or(|count| count.as_int() >= turns as i128)
        }) else {
            return 0.into();
        };
        self.notes.line("transposes tiles of the rows that its lanes go along");
        let first = self.declare_index("turn", 0);
        self.while_true((first + turns).le(&count), |this| {
            let tiles: Vec<_> = loads.iter().map(|load| this.tile(load, first, turns)).collect();
            this.for_range(0, turns, |this, number| {
                for (load, &tile) in loads.iter().zip(&tiles) {
                    this.tile_columns.insert(load.result(0), tile + number * this.group.lanes);
                }
                let turn = this.declare_index("turn", first + number);
                this.loop_step(op, state, turn);
            });
            this.assign(first, first + turns);
        });
        loads.iter().for_each(|load| _ = self.tile_columns.remove(&load.result(0)));
        first.into()
    }

    /// Whether `load` needs no check, and reads element `turn` of a row that is another in each lane.
    fn goes_along_rows(&self, load: &Op, turn: ValueId) -> bool {
        let (OpKind::Load, [array, row @ .., last]) = (&load.kind, &load.operands[..]) else {
            return false;
        };
        let is_at_hand = |value| value < turn || self.function.as_constant(value).is_some();
        let stride = |&at: &ValueId| is_at_hand(at).then(|| Some(self.lanes(at).as_affine()?.1))?;
        let ty = self.function.ty(*array).scalar;
        // A tile is read before its turns, and so before any check that they make.
        let is_ready = *last == turn || self.knows(Fact::InRange(load.result(0), row.len()));
        unchecked(self.function, *last) == turn
            && is_ready
            && is_at_hand(*array)
            && ty.size() >= 4
            && self.fills_vectors(ty)
            && !self.group.has_diverged
            && matches!(self.array(*array), Array { lanes: 1, ring: None, .. })
            && row.iter().all(|at| stride(at).is_some())
            && row.iter().any(|at| stride(at) != Some(0))
            && (0..=row.len()).all(|axis| self.is_in_range(load, axis))
    }

    /// What `load` gives in `turns` turns from `first` on, each with its lanes side by side.
    fn tile(&mut self, load: &Op, first: Var, turns: usize) -> Var {
        let (array, lanes) = (self.array(load.operands[0]), self.group.lanes);
        let (ty, row) = (array.ty(), self.all_lanes(&load.operands[1..load.operands.len() - 1]));
        let (each, kinds) = (self.per_vector(ty), [Kind::Vector(ty)]);
        let tile = self.local("tile", ty, turns * lanes);
        let strides = row.iter().filter_map(Lanes::as_affine).map(|(_, stride)| stride).chain([0]);
        let pitch = array.offset(strides.map(|stride| Constant::index(stride).into())) * ty.size();
        let ahead = self.declare_index("ahead", call("tile_ahead", &[], [pitch, lanes.into()]));
        for (top, left) in corners(lanes, turns, each) {
            let load_row = |lane| {
                let at = row.iter().map(|at| self.lane(at, lane)).chain([first + left]).collect();
                let start = self.declare("start", array.data.kind, array.address(at));
                self.emit(Stmt::Do(call("prefetch", &[], [start.into(), ahead.into(), 1.into()])));
                self.declare("v", kinds[0], call("load", &kinds, [start.into()]))
            };
            let rows = (top..top + each).map(load_row).collect();
            for (turn, column) in (left..).zip(self.transposed(ty, rows)) {
                let place = tile + (turn * lanes + top);
                self.emit(Stmt::Do(call("store", &kinds, [place, column.into()])));
            }
        }
        tile
    }

    /// Each round swaps one bit of the row's number with that bit of the lane's.
    fn transposed(&mut self, ty: ScalarType, mut rows: Vec<Var>) -> Vec<Var> {
        let each = rows.len();
        for bit in (0..each.ilog2()).map(|level| 1 << level) {
            let swapped = |row: usize| {
                let pair = Box::new([rows[row & !bit].into(), rows[row | bit].into()]);
                let pick = |lane: usize| (lane & bit) / bit * each + (lane & !bit) + (row & bit);
                let shuffle = Expr::Shuffle(ty, pair, (0..each).map(pick).collect());
                self.declare("v", Kind::Vector(ty), shuffle)
            };
            rows = (0..each).map(swapped).collect();
        }
        rows
    }
}

/// Where the squares of this `side` start that cover `height` by `width`.
fn corners(height: usize, width: usize, side: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..height)
        .step_by(side)
        .flat_map(move |top| (0..width).step_by(side).map(move |left| (top, left)))
}
