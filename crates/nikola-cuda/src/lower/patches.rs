//! A sweep of several axes that only stores. A block takes a patch of its last two, and a thread a
//! small rectangle, so stencils reuse their neighbours in registers, and a transpose turns there.

use super::arrays::{Array, product};
use super::frame::Frame;
use super::launch::Grid;
use super::scalars::canonical;
use super::sweep::Sweep;
use super::tiles::Shape;
use super::windows::Windows;
use super::{BLOCK, Lowerer};
use nikola_core::analysis::is_straight;
use nikola_core::kernel::{Expr, Stmt, Writer, call, instance};

impl Lowerer<'_> {
    pub(super) fn in_patches(&mut self, sweep: &Sweep, arrays: &[(usize, Array)]) {
        let (rank, windows) = (sweep.extents.len(), Windows::of(self.function, sweep.op, 2));
        let shape @ Shape { runs, lanes } = self.choose_shape(sweep.op, &windows, 4, true);
        self.notes.line(&format!(
            "on the grid, in patches; a thread takes {runs} row(s) of {lanes} element(s)"
        ));
        // A squarer warp reads whole sectors of a transposed array, and its loops end more alike.
        let is_turned = windows.windows.iter().any(|window| {
            window.ranges.last().is_some_and(|range| range.least.axis == Some(rank - 2))
        });
        let widest =
            if is_turned || !is_straight(self.function, sweep.op.regions[0]) { 8 } else { 32 };

        let mut frames = sweep.extents.clone();
        frames[rank - 2] =
            self.declare_index("frames", (&frames[rank - 2] + (runs - 1)) / runs).into();
        let across = self.declare_index("across", (frames.remove(rank - 1) + (lanes - 1)) / lanes);
        let down = self.declare_index("down", product(&frames));
        let level = self.declare_index(
            "level",
            call("patch_level", &[], [across.into(), down.into(), widest.into()]),
        );
        let patches = self.declare_index("patches", ((across - 1) >> level) + 1);
        let height = self.declare_index("height", Expr::from(BLOCK) >> level);
        self.launch("", Grid::new(patches * ((down + (height - 1)) / height)), |this| {
            let team = this.join(BLOCK, BLOCK);
            let (patch, own) = (
                call("next_share", &[], [0.into()]),
                this.declare_index("thread", call("rank", &[], [team.into()])),
            );
            let patch = this.indices_at(&[0.into(), patches.into()], patch);
            let row = this.declare_index("row", &patch[0] * height + (own >> level));
            let column = this
                .declare_index("column", (&patch[1] << level) + (own - (own >> level << level)));
            this.emit(Stmt::Try(row.ge(down).or(column.ge(across))));
            let mut corner = this.indices_at(&frames, row);
            corner[rank - 2] = this.declare_index("index", &corner[rank - 2] * runs).into();
            corner.push(this.declare_index("index", column * lanes).into());
            this.fill_frame(sweep, &windows, &Frame { shape, corner, pitch: None }, arrays);
        });
    }

    fn fill_frame(
        &mut self,
        sweep: &Sweep,
        windows: &Windows,
        frame: &Frame,
        arrays: &[(usize, Array)],
    ) {
        let (rank, shape) = (sweep.extents.len(), frame.shape);
        let exists = |at: &[Expr]| {
            at[rank - 2].lt(&sweep.extents[rank - 2]).and(at[rank - 1].lt(&sweep.extents[rank - 1]))
        };
        let careful = |this: &mut Self, k: Expr| {
            let at: Vec<Expr> = frame
                .indices(k)
                .into_iter()
                .map(|index| this.declare_index("index", index).into())
                .collect();
            this.when(exists(&at), |this| {
                let values = this.element(sweep, at.clone(), &[]);
                for (number, array) in arrays {
                    this.store(
                        array.data,
                        array.offset(at.clone()),
                        canonical(values[*number].clone(), array.ty()),
                    );
                }
            });
        };
        if shape.size() == 1 {
            return careful(self, 0.into());
        }
        let is_inside =
            exists(&frame.indices(shape.size() - 1)).and(self.is_interior(windows, frame));
        let fast = |this: &mut Self| {
            let values = this.registers(sweep.op, shape);
            this.fast_copy(sweep, windows, frame, &values);
            for (number, array) in arrays {
                this.make_canonical(values[*number], shape);
                let place = [
                    array.data + array.offset(frame.corner.clone()),
                    sweep.extents[rank - 1].clone(),
                    values[*number].into(),
                ];
                this.emit(Stmt::Do(instance(
                    "store_window",
                    &[],
                    &[shape.runs, shape.lanes],
                    place,
                )));
            }
        };
        self.either(is_inside, fast, |this| {
            this.emit(Stmt::Unroll(false));
            this.for_range(0, shape.size(), |this, k| careful(this, k.into()));
        });
    }
}
