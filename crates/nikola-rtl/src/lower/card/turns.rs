//! A sweep whose elements each run a loop down a column, as in a product of matrices. It is turned
//! inside out: a whole row of elements takes each turn before any takes the next, with their states in
//! a queue. Memory is then read along its rows, and the other beats hide the time that a turn takes.

use super::Work;
use super::runs::slope;
use crate::design::Limit;
use crate::graph::{NodeId, Range};
use crate::lower::access::Access;
use crate::lower::walk::{MAX_EXTENT, Walk};
use crate::lower::{Lanes, Lowerer, lane};
use nikola_core::analysis::{fed_within, needed, ops_fed_by, unchecked};
use nikola_core::ir::{Op, OpId, OpKind, ValueId};
use nikola_lang::Result;

impl Lowerer<'_> {
    /// Whether `load` goes along the rows of a constant matrix, which can be stored transposed.
    fn reads_weights_across(&self, load: &Op, sweep: &Op, turn: ValueId) -> bool {
        let (function, array) = (self.function, load.operands[0]);
        let Some(matrix) = self.made(array).filter(|_| self.streams_from_card(array)) else {
            return false;
        };
        let at = load.operands[1..].iter().map(|&index| unchecked(function, index));
        matrix.data.is_some()
            && sweep.extents().len() == 1
            && at.eq([function[sweep.regions[0]].params[0], turn])
            && matrix.extents.iter().all(|&extent| self.graph.value_of(extent).is_some())
            && self.is_same(sweep.extents()[0], matrix.extents[0])
    }

    /// Whether `inner` is straight, and in each turn a row of elements would read a run.
    fn reads_down_columns(&self, sweep: &Op, inner: &Op) -> bool {
        let (function, (mut reads, mut is_straight)) = (self.function, (false, true));
        let column = function[sweep.regions[0]].params[sweep.extents().len() - 1];
        let turn = function[inner.regions[0]].params[0];
        let [by_column, by_turn] =
            [column, turn].map(|index| fed_within(function, &sweep.regions[..1], [index]));
        function.walk(inner.regions[0], &mut |_, op| {
            is_straight &= op.regions.is_empty() || op.kind == OpKind::If;
            if let (OpKind::Load, [array, outer @ .., last]) = (&op.kind, &op.operands[..])
                && self.streams_from_card(*array)
            {
                let slope =
                    |&index| slope(function, index, column, &|value| !by_column.contains(&value));
                let is_along_row =
                    slope(last) == Some(1) && outer.iter().all(|index| slope(index) == Some(0));
                let moves = op.operands.iter().any(|index| by_turn.contains(index));
                reads |= is_along_row && moves || self.reads_weights_across(op, sweep, turn);
            }
        });
        reads && is_straight
    }

    /// The loop in the body of `sweep` that is better outside its last axis.
    pub(in crate::lower) fn loop_to_turn_inside_out(
        &mut self,
        sweep: &Op,
        extents: &[NodeId],
    ) -> Option<OpId> {
        let (function, mut is_flat) = (self.function, self.memory.is_some());
        let body = &function[sweep.regions[0]];
        function.walk(sweep.regions[0], &mut |_, op| is_flat &= !op.is_sweep());
        is_flat &= body.yields.iter().all(|&value| !function.ty(value).is_array());
        let is_bounded = self.graph.value_of(extents[extents.len() - 1]).is_some();
        body.ops.iter().copied().filter(|&id| is_flat && function[id].kind == OpKind::For).find(
            |&id| {
                let inner = &function[id];
                let count = self.steady_or_constant(inner.operands[0]);
                // Unrolled, a short loop needs no bound on the row.
                let suits = |count| is_bounded || self.turns_to_unroll(inner, &[count]).is_none();
                count.is_some_and(suits)
                    && inner.results().all(|result| !function.ty(result).is_array())
                    && self.reads_down_columns(sweep, inner)
            },
        )
    }

    /// Opens the walk that has the turns of `inner` as its last axis but one.
    fn walk_turns(
        &mut self,
        id: OpId,
        inner: &Op,
        extents: &[NodeId],
        count: NodeId,
    ) -> Result<Walk> {
        let (function, axis, one) = (self.function, extents.len() - 1, self.graph.constant(1));
        let (turn, turns) = (function[inner.regions[0]].params[0], self.graph.greatest(count, one));
        self.limit(turns, MAX_EXTENT, Limit::Extent, inner.site);
        let mut extents = extents.to_vec();
        extents.insert(axis, self.graph.assume(turns, Range(1, MAX_EXTENT)));
        self.walk(id, &extents, self.settings.lanes, None);
        self.innermost_walk().params.insert(axis, turn);
        let walk = self.innermost_walk().clone();
        walk.params
            .iter()
            .zip(&walk.indices)
            .for_each(|(&param, index)| self.bind(param, index.clone()));
        self.plan_loads(id, &walk)?;
        for load in self.loads_in(id) {
            if self.reads_weights_across(&function[load], &function[id], turn) {
                let array = function[load].operands[0];
                let stream = self.stream_from_card(array, extents[0], true);
                let elements = self.elements((id, array), stream, &walk);
                self.context.accesses.insert(load, Access::Element(elements));
            }
        }
        Ok(walk)
    }

    /// Lowers `ops`, with no lane active unless `condition` holds.
    fn ops_if(&mut self, condition: NodeId, ops: &[OpId]) -> Result<()> {
        match self.graph.value_of(condition) {
            Some(1) => self.ops(ops),
            _ => self.only_where(&vec![condition], |this| this.ops(ops)),
        }
    }

    /// Lowers the body of the sweep `id`, with its loop `inner_id` outside. Gives the sweep's own
    /// walk, whose beats are those of the last turn, and what it yields.
    pub(in crate::lower) fn walk_by_turns(
        &mut self,
        id: OpId,
        inner_id: OpId,
        extents: &[NodeId],
    ) -> Result<(Walk, Vec<Lanes>)> {
        let (function, inner, axis) = (self.function, &self.function[inner_id], extents.len() - 1);
        let (body, turn_body) = (&function[function[id].regions[0]], &function[inner.regions[0]]);
        let count = self.steady_or_constant(inner.operands[0]).expect("that is why it was chosen");
        let room =
            self.graph.value_of(extents[axis]).unwrap_or_else(|| self.room_for(extents[axis]));
        self.limit(extents[axis], room, Limit::Length, inner.site);
        self.note(format!("takes each turn of a loop for a row of up to {room} elements at once"));
        let mut walk = self.walk_turns(id, inner, extents, count)?;

        let mut before = needed(function, &body.ops, &inner.results().collect::<Vec<_>>());
        let after: Vec<_> = body.ops.iter().copied().filter(|op| !before.contains(op)).collect();
        before.retain(|&op| op != inner_id);
        let (ahead, within) = ops_fed_by(function, inner.regions[0], &turn_body.params[1..]);
        let (has_turns, turn) = (self.graph.is_at_least(count, 1), walk.indices.remove(axis)[0]);
        self.ops(&before)?;
        self.ops_if(has_turns, &ahead)?;
        let (is_first, last_turn) =
            (self.graph.is(turn, 0), self.graph.plus(walk.extents[axis], -1));
        let ends: Vec<_> =
            [self.graph.equal(turn, last_turn)].into_iter().chain(walk.is_empty).collect();
        let is_last = self.graph.any(&ends);

        self.next_segment("its recurrence", None);
        let (start, skips) = (self.this_stage().segments.len() - 1, self.graph.here(is_first));
        let (back, mut queued) = (self.graph.join(Some(skips)), Vec::new());
        for (&param, &seed) in turn_body.params[1..].iter().zip(&inner.operands[1..]) {
            let (range, seeds) = (Range::of(function.ty(param).scalar), self.scalar(seed));
            let state: Lanes = (0..walk.lanes).map(|_| self.graph.input(range)).collect();
            queued.extend(&state);
            let state = self.each_lane(&[seeds, state], |this, both| {
                this.graph.choose(is_first, both[0], both[1])
            });
            self.bind(param, state);
        }
        self.ops_if(has_turns, &within)?;
        let mut next = Vec::new();
        for (number, result) in inner.results().enumerate() {
            let both = [turn_body.yields[number], turn_body.params[1 + number]]
                .map(|value| self.scalar(value));
            let state =
                self.each_lane(&both, |this, both| this.graph.choose(has_turns, both[0], both[1]));
            next.extend((0..walk.lanes).map(|number| lane(&state, number)));
            self.bind(result, state);
        }
        let (graph, beats) = (&mut self.graph, (room as usize).div_ceil(walk.lanes));
        let goes_on = graph.not(is_last);
        let (exit, taken, given) =
            (graph.exit(Some(goes_on)), graph.takes_like(&next, &queued), graph.gives(&queued));
        graph.queue(beats + 1, (&exit, taken), (&back, given));
        let segments = self.this_stage().segments[start..].to_vec();
        self.record(Work::Turns(segments));

        self.next_segment("after its last turn", Some(is_last));
        let counters = walk.indices[..axis].iter().map(|index| index[0]).chain([walk.beat]);
        let at_start: Vec<_> = counters.map(|counter| self.graph.is(counter, 0)).collect();
        walk.params.remove(axis);
        (walk.extents, walk.first) = (extents.into(), self.graph.all(&at_start));
        *self.innermost_walk() = walk.clone();
        self.ops(&after)?;
        Ok((walk, body.yields.iter().map(|&value| self.scalar(value)).collect()))
    }
}
