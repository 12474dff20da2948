//! Sweeps whose elements are arrays. The operation that makes each one writes it straight after the
//! last, so none is kept on the chip.

use super::blocks::Block;
use crate::graph::NodeId;
use crate::lower::walk::Walk;
use crate::lower::{Array, Lanes, Lowerer};
use nikola_core::ir::{
    Check, Def, MAX_ELEMENTS, Op, OpId, OpKind, Sink, SinkLayout, SiteId, ValueId,
};
use nikola_lang::Result;

/// What a sink expects of the array that its sweep's body yields.
#[derive(Clone)]
pub struct Row {
    pub block: Block,
    shape: Vec<NodeId>,
    check: Check,
    site: SiteId,
}

impl<'f> Lowerer<'f> {
    fn offset(&mut self, id: OpId, offsets: ValueId, index: NodeId) -> Result<NodeId> {
        let at: [Lanes; 1] = [vec![index]];
        let is_on_card = self.is_on_card(offsets);
        Ok(if is_on_card {
            self.gather(id, offsets, &at, false)
        } else {
            self.look_up(id, offsets, &at)?
        }[0])
    }

    /// Checks the ends of a `Runs` sink's offsets, and gives its result their last as its length.
    pub(super) fn measure_runs(&mut self, id: OpId, layout: &SinkLayout) -> Result<()> {
        let op = &self.function[id];
        let (offsets, count) = (op.operands[layout.operands.start], self.singles(op.extents())[0]);
        let lengths = [self.graph.plus(count, 1), self.extents(offsets)[0]];
        let (ok, zero) = (self.graph.equal(lengths[0], lengths[1]), self.graph.constant(0));
        self.check(&[ok], &Check::Shapes, op.site, &lengths.map(|length| vec![length]));
        let (first, total) = (self.offset(id, offsets, zero)?, self.offset(id, offsets, count)?);
        let is_sound = self.graph.is_below(total, MAX_ELEMENTS as i128);
        self.check(&[is_sound], &Check::Size, op.site, &[vec![total]]);
        let ok = self.graph.is(first, 0);
        self.check(
            &[ok],
            &Check::Cover,
            op.site,
            &[first, total, total].map(|detail| vec![detail]),
        );
        self.bind_array(
            op.result(layout.results.start),
            Array { extents: vec![total], ..Array::default() },
        );
        Ok(())
    }

    /// The length of the run that the element `number` must make.
    fn run_length(
        &mut self,
        id: OpId,
        offsets: ValueId,
        number: NodeId,
        total: NodeId,
    ) -> Result<NodeId> {
        let next = self.graph.plus(number, 1);
        let (start, end) = (self.offset(id, offsets, number)?, self.offset(id, offsets, next)?);
        let faults = [self.graph.less(end, start), self.graph.less(total, end)];
        let is_wrong = self.graph.any(&faults);
        let (ok, details) =
            (self.graph.not(is_wrong), [number, start, end, total].map(|detail| vec![detail]));
        self.check(&[ok], &Check::Offsets, self.function[id].site, &details);
        Ok(self.graph.sub(end, start))
    }

    /// Finds room for the sinks of the sweep `id` that take arrays, before its body is lowered.
    pub(in crate::lower) fn expect_rows(&mut self, id: OpId, walk: &Walk) -> Result<()> {
        let (function, op) = (self.function, &self.function[id]);
        let body = &function[op.regions[0]];
        for layout in
            op.sinks().filter(|layout| matches!(layout.sink, Sink::Rows { .. } | Sink::Runs))
        {
            let (row, result) = (body.yields[layout.values.start], op.result(layout.results.start));
            let is_made_here =
                matches!(function.def(row), Def::Result(maker) if body.ops.contains(&maker));
            let is_from_outside = self.made(row).is_some();
            if !is_from_outside && (!is_made_here || self.uses[row.index()] > 1) {
                let why = "each must be made by a map, a scan or a `fold_map` of its own, outside any branch, and have no other use";
                return self.refuse(op, "these rows", why);
            }
            let operands = &op.operands[layout.operands];
            let (mut extents, shape, check) = if layout.sink == Sink::Runs {
                let extents = self.extents(result);
                let length = self.run_length(id, operands[0], walk.indices[0][0], extents[0])?;
                (extents, vec![length], Check::Shapes)
            } else {
                let shape = self.singles(operands);
                ([&walk.extents[..], &shape].concat(), shape, Check::Rows)
            };
            let block = match self.memory().rows.get(&result) {
                Some(outer) => outer.block,
                None => {
                    self.outside_the_stage(|this| extents = this.checked_shape(&extents, op.site));
                    let block = self.room_for_array(result, &extents);
                    self.bind_array(
                        result,
                        Array { extents, block: Some(block), ..Array::default() },
                    );
                    block
                }
            };
            self.memory().rows.insert(row, Row { block, shape, check, site: op.site });
            if is_from_outside {
                self.copy_row(id, row)?;
            }
        }
        Ok(())
    }

    /// Writes an array that is the same for every element of the sweep `id`.
    fn copy_row(&mut self, id: OpId, row: ValueId) -> Result<()> {
        let (extents, active) = (self.extents(row), self.context.active.clone());
        self.check_row(row, extents.clone());
        let walk = self.walk(id, &extents, self.settings.lanes, None);
        let elements = match self.is_on_card(row) {
            true => self.read_rows(row, &walk.indices, &walk),
            false => self.look_up(id, row, &walk.indices)?,
        };
        self.store_on_card(&walk, &elements, row);
        self.end_inner_walk(&walk, active);
        self.memory().rows.remove(&row);
        Ok(())
    }

    /// Whether all the arrays that `op` makes are rows which it can write in order.
    pub(in crate::lower) fn is_awaited_row(&self, op: &'f Op) -> bool {
        let Some(memory) = &self.memory else { return false };
        let is_in_order = |layout: SinkLayout| {
            matches!(
                layout.sink,
                Sink::Store | Sink::Scan { .. } | Sink::Rows { .. } | Sink::Reduce { .. }
            )
        };
        let is_awaited =
            |result| !self.function.ty(result).is_array() || memory.rows.contains_key(&result);
        op.results().all(is_awaited)
            && (op.is_sweep() && op.sinks().all(is_in_order)
                || op.kind == OpKind::For && self.setters(op).is_some())
    }

    /// Checks the shape of each row that `id` will make.
    pub(super) fn check_rows(&mut self, id: OpId) {
        let op = &self.function[id];
        for (number, result) in op.results().enumerate() {
            let is_own = |layout: &SinkLayout| {
                layout.results.contains(&number) && matches!(layout.sink, Sink::Rows { .. })
            };
            let inner = op.sinks().find(is_own).map_or(0..0, |layout| layout.operands);
            let found = self.singles(&[op.extents(), &op.operands[inner]].concat());
            self.check_row(result, found);
        }
    }

    /// A row of the wrong shape must fail before it is written, since it might leave its block.
    fn check_row(&mut self, row: ValueId, found: Vec<NodeId>) {
        let Some(Row { shape, check, site, .. }) = self.memory().rows.get(&row).cloned() else {
            return;
        };
        let same: Vec<_> =
            shape.iter().zip(&found).map(|(&a, &b)| self.graph.equal(a, b)).collect();
        let details: Vec<_> = shape.into_iter().chain(found).map(|extent| vec![extent]).collect();
        let ok = self.graph.all(&same);
        self.check(&[ok], &check, site, &details);
    }
}
