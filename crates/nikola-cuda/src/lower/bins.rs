//! Bins in the canonical order, which takes passes of its own over the body. `bins.cuh` has both ways.

use super::arrays::Array;
use super::items::Fields;
use super::launch::Grid;
use super::scalars::{canonical, is_index};
use super::sweep::Sweep;
use super::{BLOCK, Level, Lowerer};
use nikola_core::ir::{BIN_BLOCK_LEVEL, Check, RegionId, ScalarType, SinkLayout};
use nikola_core::kernel::{Expr, Kind, Stmt, Var, Writer, call, instance};

const LEAF: usize = 1 << BIN_BLOCK_LEVEL;

pub struct Bins<'a> {
    pub sweep: &'a Sweep<'a>,
    pub layout: &'a SinkLayout,
    pub arrays: &'a [Array],
    pub bins: &'a Expr,
    pub rows: Expr,
    pub width: Expr,
}

impl Bins<'_> {
    fn operator(&self) -> RegionId {
        self.sweep.op.regions[self.layout.regions.start]
    }

    fn element(&self, code: &mut Lowerer, row: Var, column: Expr) -> Vec<Expr> {
        code.element(
            self.sweep,
            [row.into(), column].into_iter().take(self.sweep.extents.len()).collect(),
            &[],
        )
    }

    fn key(&self, code: &mut Lowerer, row: Var) -> Expr {
        let key = self.element(code, row, 0.into()).remove(self.layout.key.start);
        code.fail_if(
            !is_index(&key, self.bins),
            &Check::Key,
            self.sweep.op.site,
            &[key.clone(), self.bins.clone()],
        );
        key
    }

    /// A closure for the values, the operator, and whether either has failed.
    fn closures(&self, code: &mut Lowerer, fields: &Fields) -> [Var; 3] {
        let failed = code.zeroed("failed", Kind::BOOL);
        let values = code.closure(
            "value",
            [Kind::INDEX, Kind::INDEX, Kind::Reference],
            true,
            |code, [row, column, item]| {
                let values = self.element(code, row, column.into());
                code.put(fields, item, values[self.layout.values.clone()].to_vec());
            },
        );
        [values, code.operator(self.operator(), failed), failed]
    }

    /// Replaces a cell by what `fold` makes of its old value and the operator, alone or in a team.
    fn update(
        &self,
        code: &mut Lowerer,
        fields: &Fields,
        cell: Var,
        team: Option<Var>,
        fold: impl FnOnce(Var, Var) -> Expr,
    ) {
        let failed = code.zeroed("failed", Kind::BOOL);
        let op = code.operator(self.operator(), failed);
        let old = code.item(fields, self.arrays.iter().map(|array| array.data.at(cell)));
        let total = code.declare("total", Kind::Inferred, fold(old, op));
        let store = |code: &mut Lowerer| {
            self.arrays.iter().zip(fields.get(total)).for_each(|(array, value)| {
                code.store(array.data, cell, canonical(value, array.ty()))
            })
        };
        match team {
            Some(team) => {
                code.run("meet", [team.into()]);
                code.when(call("leads", &[], [team.into()]), store);
            }
            None => {
                store(code);
                code.emit(Stmt::Try(failed.into()));
            }
        }
    }

    pub fn fill(&self, code: &mut Lowerer) {
        code.notes.line("fills bins in the canonical order: by lists if they are few, or a sort");
        let fields = code.fields(&code.function[self.operator()].yields);
        code.when(self.sweep.count.ge(1), |code| match code.level {
            Level::Host => code.either(
                self.bins.le(LEAF),
                |code| self.by_lists(code, &fields),
                |code| self.by_sorting(code, &fields),
            ),
            _ => self.by_sorting(code, &fields),
        });
    }

    fn by_lists(&self, code: &mut Lowerer, fields: &Fields) {
        let leaves = code.declare_index("leaves", (&self.rows + (LEAF - 1)) / LEAF);
        let cells = code.declare_index("cells", self.bins * &self.width);
        let slices = code.declare_index("slices", ((cells + (LEAF - 1)) / LEAF).max(1));
        let table =
            code.allocate(ScalarType::U32, cells * leaves * (fields.words + 1), self.sweep.op.site);
        code.launch("folding each leaf", Grid::new((leaves * slices).min(1 << 30)), |code| {
            let key =
                code.closure("key", [Kind::INDEX, Kind::Reference], true, |code, [row, found]| {
                    let key = self.key(code, row);
                    code.run("give", [found.into(), key]);
                });
            let ([values, op, _], team) = (self.closures(code, fields), code.join(BLOCK, BLOCK));
            code.in_turn(team, leaves * slices, |code, share| {
                let place = [
                    share / slices,
                    share % slices * LEAF,
                    self.rows.clone(),
                    self.width.clone(),
                    self.bins.clone(),
                ];
                let rest = [table.data, key, values, op].map(Expr::from);
                code.emit(Stmt::Do(instance(
                    "fold_leaves",
                    &[],
                    &[fields.words],
                    place.into_iter().chain(rest),
                )));
            });
        });
        let level = code.declare_index("level", call("bits_below", &[], [leaves.into()]).min(5));
        let width = code.declare_index("width", Expr::from(1) << level);
        code.launch(
            "combining the leaves",
            Grid::new((((cells << level) + (BLOCK - 1)) / BLOCK).min(1 << 30)),
            |code| {
                let team = code.join(32, width);
                code.in_turn(team, cells.into(), |code, cell| {
                    let entries = table.data + cell * leaves * (fields.words + 1);
                    self.update(code, fields, cell, Some(team), |old, op| {
                        call(
                            "fold_cell",
                            &[],
                            [team.into(), entries, leaves.into(), old.into(), op.into()],
                        )
                    });
                });
            },
        );
        code.release(&table);
    }

    fn by_sorting(&self, code: &mut Lowerer, fields: &Fields) {
        use ScalarType::{I64, U32, U64};
        let (site, count) = (self.sweep.op.site, &self.sweep.count);
        let [keys, sorted, order] = [U64, U64, I64].map(|ty| code.allocate(ty, &self.rows, site));
        code.for_each("finding the keys", &self.rows, |code, row| {
            let key = self.key(code, row);
            code.store(keys.data, row, key);
        });
        code.sort_into(
            &keys,
            &call("bits_below", &[], [self.bins.clone()]).max(1),
            sorted.data,
            Some(order.data),
            site,
        );
        code.release(&keys);
        let (folds, ends) =
            (code.allocate(U32, count * fields.words, site), code.allocate(I64, &self.rows, site));
        let place = |code: &mut Lowerer, at: Var| {
            let at = code.indices_at(&[0.into(), self.width.clone()], at);
            let arrays = [&sorted, &order, &folds, &ends].map(|array| array.data.into());
            [&at[..], &[self.rows.clone(), self.width.clone()], &arrays].concat()
        };
        code.for_each("folding each run", count, |code, at| {
            let (place, [values, op, failed]) = (place(code, at), self.closures(code, fields));
            code.emit(Stmt::Do(instance(
                "fold_run",
                &[],
                &[fields.words],
                place.into_iter().chain([values.into(), op.into()]),
            )));
            code.emit(Stmt::Try(failed.into()));
        });
        code.for_each("combining the runs", count, |code, at| {
            let place = place(code, at);
            let key = sorted.data.at(&place[0]);
            code.when(place[0].equals(0).or(sorted.data.at(&place[0] - 1).differs(&key)), |code| {
                let cell =
                    code.declare_index("cell", key.cast(Kind::INDEX) * &self.width + &place[1]);
                self.update(code, fields, cell, None, |old, op| {
                    call("fold_key", &[], place.iter().cloned().chain([old.into(), op.into()]))
                });
            });
        });
        [sorted, order, folds, ends].iter().for_each(|array| code.release(array));
    }
}
