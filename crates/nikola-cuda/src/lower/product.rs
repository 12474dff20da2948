//! Products: a sweep whose loop combines something of its row with something of its column, as
//! `matmul` does. Any such loop is tiled through shared memory and registers.

use super::arrays::{Array, product};
use super::items::SHORT_CLOSURE;
use super::launch::Grid;
use super::scalars::{all, canonical};
use super::sweep::Sweep;
use super::{Lowerer, size_of_region};
use nikola_core::analysis::{as_before, can_fail, fed_along, is_speculable, needed, unchecked};
use nikola_core::ir::{Function, Op, OpId, OpKind, Set, ValueId, Values};
use nikola_core::kernel::{Expr, Kind, Stmt, Var, Writer, call, instance};

/// The most words in an operand, or in the state.
const MAX_WORDS: usize = 4;
/// With fewer rows or columns, most of a tile would be idle.
const LEAST_SIDE: usize = 16;

struct Product<'f> {
    inner: &'f Op,
    /// The body's operations before the loop, and then the loop's.
    path: Vec<OpId>,
    /// What a turn needs of its row, and of its column.
    operands: [Vec<ValueId>; 2],
    /// The operations that combine those with the state.
    step: Vec<OpId>,
    /// The number of turns, and the checks on it, as they are before the sweep.
    turns: ValueId,
    conditions: Values,
}

fn product_at<'f>(function: &'f Function, sweep: &Op, at: usize) -> Option<Product<'f>> {
    let body = &function[sweep.regions[0]];
    let inner = Some(&function[body.ops[at]]).filter(|op| op.kind == OpKind::For)?;
    let (turns, conditions) = as_before(function, inner.operands[0], body.params[0])?;
    let (each, &[.., row, column]) = (&function[inner.regions[0]], &body.params[..]) else {
        return None;
    };
    let path = [&body.ops[..at], &each.ops].concat();
    let [by_row, by_column, by_state] =
        [&[row], &[column], &each.params[1..]].map(|seeds| fed_along(function, &path, seeds));
    let is_mixed = |value: &ValueId| {
        by_state.contains(value) || by_row.contains(value) && by_column.contains(value)
    };
    let step: Vec<_> = each
        .ops
        .iter()
        .copied()
        .filter(|&id| function[id].results().any(|result| is_mixed(&result)))
        .collect();
    step.iter().all(|&id| is_speculable(function, &function[id])).then_some(())?;

    let made: Set<_> = step
        .iter()
        .flat_map(|&id| function[id].results())
        .chain(each.params[1..].iter().copied())
        .collect();
    let mut operands = [Vec::new(), Vec::new()];
    for &used in step.iter().flat_map(|&id| &function[id].operands).chain(&each.yields) {
        if used >= body.params[0] && function.as_constant(used).is_none() && !made.contains(&used) {
            let side = &mut operands[usize::from(by_column.contains(&used))];
            side.extend((!side.contains(&used)).then_some(used));
            (!is_mixed(&used)).then_some(())?;
        }
    }
    let is_cheap = |values: &Vec<ValueId>| {
        !values.is_empty()
            && needed(function, &path, values)
                .iter()
                .all(|&id| !matches!(function[id].kind, OpKind::For | OpKind::While))
    };
    (operands.iter().all(is_cheap) && step.len() <= SHORT_CLOSURE).then_some(Product {
        inner,
        path,
        operands,
        step,
        turns,
        conditions,
    })
}

impl<'f> Product<'f> {
    /// The load that an operand is, if that reads words which lie side by side, with no check.
    fn plain_load(&self, function: &'f Function, sweep: &Op, side: usize) -> Option<&'f Op> {
        let (&[_], &[id]) =
            (&self.operands[side][..], &needed(function, &self.path, &self.operands[side])[..])
        else {
            return None;
        };
        let (load, indices) = (&function[id], &function[sweep.regions[0]].params);
        let (last, others) = load.operands.split_last()?;
        let moving = [indices[indices.len() - 2 + side], function[self.inner.regions[0]].params[0]];
        let is_plain = load.kind == OpKind::Load
            && load.result(0) == self.operands[side][0]
            && !can_fail(function, load);
        (is_plain
            && function.ty(load.result(0)).scalar.size() == 4
            && moving.contains(last)
            && !others.contains(last))
        .then_some(load)
    }

    /// The one array that it fills, if that has a word for each element, as the state does.
    fn sole_result<'a>(
        &self,
        function: &Function,
        arrays: &'a [(usize, Array)],
    ) -> Option<&'a Array> {
        let [(_, array)] = arrays else { return None };
        let is_word = |state| function.ty(state).scalar.size() <= 4;
        (array.ty().size() == 4 && self.inner.results().len() == 1 && is_word(self.inner.result(0)))
            .then_some(array)
    }

    /// Whether the elements of an operand lie along its turns.
    fn is_along_turns(&self, function: &Function, side: usize) -> bool {
        let by_turn = fed_along(function, &self.path, &function[self.inner.regions[0]].params[..1]);
        let mut ops =
            needed(function, &self.path, &self.operands[side]).into_iter().map(|id| &function[id]);
        ops.any(|op| {
            op.kind == OpKind::Load
                && by_turn.contains(&unchecked(function, op.operands[op.operands.len() - 1]))
        })
    }
}

impl Lowerer<'_> {
    pub(super) fn as_product_or_patches(&mut self, sweep: &Sweep, arrays: &[(usize, Array)]) {
        let (function, rank) = (self.function, sweep.extents.len());
        let words = |found: &Product| {
            let state: Vec<_> = found.inner.results().collect();
            [&found.operands[0], &found.operands[1], &state].map(|values| self.fields(values).words)
        };
        let mut products = (0..function[sweep.op.regions[0]].ops.len())
            .filter_map(|at| product_at(function, sweep.op, at));
        let Some(found) =
            products.find(|found| words(found).iter().all(|&words| words <= MAX_WORDS))
        else {
            return self.in_patches(sweep, arrays);
        };
        let words = words(&found);
        self.notes
            .line("a product, tiled through shared memory, warps and registers; or if it is thin:");
        // Checks inside the loop may rest on those of its count, which the tiles make last.
        let (turns, conditions) = (self.scalar(found.turns), self.scalars(&found.conditions));
        let (rows, columns) = (&sweep.extents[rank - 2], &sweep.extents[rank - 1]);
        let suits =
            all(conditions.into_iter().chain([rows.min(columns).ge(LEAST_SIDE), turns.ge(1)]));
        let tiled = |side: usize| {
            let (found, turns) = (&found, &turns);
            move |this: &mut Self| this.in_product_tiles(sweep, found, side, words, turns, arrays)
        };
        let by_size = |this: &mut Self| match words == [1; 3] && !this.tuning.has_small_tiles {
            true => this.either(
                call("fills_device", &[], [&sweep.count / (128 * 128)]),
                tiled(8),
                tiled(4),
            ),
            false => tiled(4)(this),
        };
        self.either(suits, by_size, |this| this.in_patches(sweep, arrays));
    }

    /// A thread takes `side` by `side` elements.
    fn in_product_tiles(
        &mut self,
        sweep: &Sweep,
        found: &Product,
        side: usize,
        words: [usize; 3],
        turns: &Expr,
        arrays: &[(usize, Array)],
    ) {
        let (rank, span, mut tiles) = (sweep.extents.len(), 16 * side, sweep.extents.clone());
        for extent in &mut tiles[rank - 2..] {
            *extent = self.declare_index("tiles", (&*extent + (span - 1)) / span).into();
        }
        let (function, result) = (self.function, found.sole_result(self.function, arrays));
        let layout = |side| {
            [
                found.is_along_turns(function, side),
                found.plain_load(function, sweep.op, side).is_some(),
            ]
        };
        let layouts =
            [0, 1].into_iter().flat_map(layout).chain([result.is_some()]).map(usize::from);
        let sizes: Vec<_> = [side].into_iter().chain(words).chain(layouts).collect();
        self.launch("", Grid { resident: Some(2), ..Grid::new(product(&tiles)) }, |this| {
            let tile = this.indices_at(&tiles, call("next_share", &[], [0.into()]));
            let closures = this.product_closures(sweep, found, &tile[..rank - 2], arrays);
            let place = [&tile[rank - 2] * span, &tile[rank - 1] * span];
            let arguments = place
                .into_iter()
                .chain(sweep.extents[rank - 2..].to_vec())
                .chain([turns.clone()])
                .chain(closures.map(Expr::from))
                .chain([result.map_or(Expr::Null, |array| {
                    array.data + array.offset([&tile[..rank - 2], &[0.into(), 0.into()]].concat())
                })]);
            this.emit(Stmt::Do(instance("product", &[], &sizes, arguments)));
        });
    }

    /// The start, the two operands, the step and the finish.
    fn product_closures(
        &mut self,
        sweep: &Sweep,
        found: &Product,
        batch: &[Expr],
        arrays: &[(usize, Array)],
    ) -> [Var; 5] {
        let (function, inner) = (self.function, found.inner);
        let (body, each) = (&function[sweep.op.regions[0]], &function[inner.regions[0]]);
        let (state, kinds) =
            (self.fields(&each.yields), [Kind::INDEX, Kind::INDEX, Kind::Reference]);
        let is_short = size_of_region(function, sweep.op.regions[0])
            - size_of_region(function, inner.regions[0])
            <= SHORT_CLOSURE;
        let at = |row: Var, column: Var| [batch, &[row.into(), column.into()]].concat();
        let compute = |this: &mut Self, values: &[ValueId]| {
            needed(function, &found.path, values).into_iter().for_each(|id| this.lower_op(id));
            this.scalars(values)
        };
        let start = self.closure("start", kinds, is_short, |this, [row, column, item]| {
            this.bind_scalars(&body.params, at(row, column));
            let initial = compute(this, &inner.operands[1..]);
            this.put(&state, item, initial);
        });
        let [left, right] = [0, 1].map(|side| {
            self.closure("operand", kinds, true, |this, [index, turn, item]| {
                this.bind_scalars(&body.params, at(index, index));
                this.bind_scalars(&each.params[..1], [turn.into()]);
                if let Some(load) = found.plain_load(function, sweep.op, side) {
                    let (array, at) =
                        (this.array(load.operands[0]), this.scalars(&load.operands[1..]));
                    return this.run("point", [item.into(), array.data + array.offset(at)]);
                }
                let values = compute(this, &found.operands[side]);
                this.put(&this.fields(&found.operands[side]), item, values);
            })
        });
        let step = self.closure("step", [Kind::Reference; 3], true, |this, items| {
            for (values, item) in [&found.operands[0][..], &found.operands[1], &each.params[1..]]
                .into_iter()
                .zip(items)
            {
                let fields = this.unpack(&this.fields(values), item);
                this.bind_scalars(values, fields);
            }
            found.step.iter().for_each(|&id| this.lower_op(id));
            let next = this.scalars(&each.yields);
            this.put(&state, items[2], next);
        });
        let finish = self.closure("finish", kinds, is_short, |this, [row, column, item]| {
            this.bind_scalars(&body.params, at(row, column));
            let (results, ends): (Vec<_>, _) =
                (inner.results().collect(), this.unpack(&state, item));
            this.bind_scalars(&results, ends);
            body.ops
                .iter()
                .filter(|&&id| !std::ptr::eq(&function[id], inner))
                .for_each(|&id| this.lower_op(id));
            for (number, array) in arrays {
                let value = canonical(this.scalar(body.yields[*number]), array.ty());
                match found.sole_result(function, arrays) {
                    Some(_) => this.put(&this.fields(&[body.yields[*number]]), item, [value]),
                    None => this.store(array.data, array.offset(at(row, column)), value),
                }
            }
        });
        [start, left, right, step, finish]
    }
}
