//! Sorting: by bytes on the grid, and by merging inside a kernel. Each pass moves the keys from one
//! buffer to another.

use super::arrays::Array;
use super::launch::Grid;
use super::{BLOCK, Level, Lowerer};
use nikola_core::ir::{Op, ScalarType, SiteId};
use nikola_core::kernel::{Expr, Kind, Stmt, Var, Writer, call, instance};

/// What one pass reads and writes: the keys, their order, and the new place of each.
type Buffers = [Var; 4];

impl Lowerer<'_> {
    pub(super) fn sort(&mut self, op: &Op, order: bool) -> Array {
        self.as_kernel(op, |this| {
            this.notes.line(if this.level == Level::Host {
                "a radix sort, a byte in each pass"
            } else {
                "a merge sort"
            });
            let keys = this.array(op.operands[0]);
            let sorted = this.place(op.result(0), &keys.extents, &keys.extents[0], op.site);
            let bits = &(8 * keys.ty().size()).into();
            if order {
                let spare = this.allocate(keys.ty(), keys.len(), op.site);
                this.sort_into(&keys, bits, spare.data, Some(sorted.data), op.site);
                this.release(&spare);
            } else {
                this.sort_into(&keys, bits, sorted.data, None, op.site);
            }
            sorted
        })
    }

    /// Sorts keys that have at most `bits` bits, and at least one.
    pub(super) fn sort_into(
        &mut self,
        keys: &Array,
        bits: &Expr,
        sorted: Var,
        order: Option<Var>,
        site: SiteId,
    ) {
        let (count, on_grid, indices) =
            (&keys.extents[0], self.level == Level::Host, Kind::Pointer(ScalarType::I64));
        let passes =
            if on_grid { (bits + 7) / 8 } else { call("bits_below", &[], [count.clone()]).max(1) };
        let passes = self.declare_index("passes", passes);
        let mut spares = vec![self.allocate(keys.ty(), count, site)];
        spares.extend(order.map(|_| self.allocate(ScalarType::I64, count, site)));
        let pointer = |var: Option<Var>| var.map_or(Expr::Null, Expr::from);
        let (to, other) = (
            self.declare("to", sorted.kind, sorted),
            self.declare("other", sorted.kind, spares[0].data),
        );
        let (order_to, other_order) = (
            self.declare("to", indices, pointer(order)),
            self.declare("other", indices, pointer(spares.get(1).map(|spare| spare.data))),
        );
        let swaps = || {
            [(to, other), (other, to), (order_to, other_order), (other_order, order_to)]
                .map(|(a, b)| (a, b.into()))
                .to_vec()
        };
        // The last pass must end in `sorted`.
        self.when((passes & 1).equals(0), |this| this.assign_all(swaps()));
        let buffers @ [from, order_from, ..] = [
            self.declare("from", sorted.kind, keys.data),
            self.zeroed("from", indices),
            to,
            order_to,
        ];

        let counts = on_grid.then(|| self.count_digits(keys, passes, site));
        self.for_range(0, passes, |this, pass| {
            match &counts {
                Some(counts) => {
                    this.radix_pass(buffers, order.is_some(), count, pass, counts.data, site)
                }
                None => this.for_each("", count, |this, at| {
                    let arguments = buffers.map(Expr::from).into_iter().chain([
                        count.clone(),
                        pass.into(),
                        at.into(),
                    ]);
                    this.emit(Stmt::Do(instance(
                        "merge_pass",
                        &[],
                        &[order.is_some().into()],
                        arguments,
                    )));
                }),
            }
            this.assign_all(
                [swaps(), vec![(from, to.into()), (order_from, order_to.into())]].concat(),
            );
        });
        spares.iter().chain(&counts).for_each(|spare| self.release(spare));
    }

    fn count_digits(&mut self, keys: &Array, passes: Var, site: SiteId) -> Array {
        let (count, counts) = (&keys.extents[0], self.allocate_zeros(passes * 256, site));
        let tiles = self.declare_index("tiles", (count + (64 * BLOCK - 1)) / (64 * BLOCK));
        let blocks = ((tiles - 1) >> call("share_level", &[], [tiles.into(), 1.into()])) + 1;
        self.launch("counting digits", Grid::new(blocks), |this| {
            this.run(
                "count_digits",
                [keys.data.into(), count.clone(), passes.into(), counts.data.into()],
            )
        });
        counts
    }

    fn radix_pass(
        &mut self,
        buffers: Buffers,
        has_order: bool,
        count: &Expr,
        pass: Var,
        counts: Var,
        site: SiteId,
    ) {
        let each = match buffers[0].kind.scalar().size() {
            _ if self.tuning.has_small_tiles => 1,
            8 => 8,
            _ => 16,
        };
        let tiles = self.declare_index("tiles", (count + (each * BLOCK - 1)) / (each * BLOCK));
        let is_wide = self.declare_index(
            "is_wide",
            count.ge(if self.tuning.has_small_tiles { 0 } else { 1 << 29 }),
        );
        let board = self.allocate_zeros(((tiles * 128) << is_wide) + 1, site);
        self.launch("one pass", Grid::new(tiles), |this| {
            let rest =
                [count.clone(), pass.into(), counts.into(), board.data.into(), is_wide.into()];
            this.emit(Stmt::Do(instance(
                "sort_pass",
                &[],
                &[each, has_order.into()],
                buffers.map(Expr::from).into_iter().chain(rest),
            )));
        });
        self.release(&board);
    }
}
