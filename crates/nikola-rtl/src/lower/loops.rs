//! Loops inside an element. A short one is unrolled. Any other is a ring, which stays full with
//! other beats while each goes round until all its lanes have ended.

use super::card::Work;
use super::{Lanes, Lowerer, lane};
use crate::design::Limit;
use crate::graph::{NodeId, Port, Range};
use crate::parts::LOOP;
use nikola_core::ir::{Op, OpId, OpKind, ScalarType, ValueId};
use nikola_lang::Result;

/// The most turns, and operations in all, of a loop that is unrolled.
const MAX_TURNS: i128 = 64;
const MAX_UNROLLED: i128 = 1024;
const TAG_BITS: u32 = 13;
/// The clocks that a beat takes from the ring's end to its start.
const RING_CLOCKS: u32 = 3;

impl Lowerer<'_> {
    pub(super) fn repeat(&mut self, id: OpId) -> Result<()> {
        let (function, op) = (self.function, &self.function[id]);
        if self.is_loop_of_passes(op) {
            return self.loop_of_passes(id);
        }
        let count = op.extents().first().map(|&count| self.scalar(count));
        let has_array = op.results().any(|result| function.ty(result).is_array());
        let walks = count.is_some() && self.width() == 1 && self.walks_a_stream(id);
        if let Some(turns) = count
            .as_deref()
            .and_then(|count| self.turns_to_unroll(op, count))
            .filter(|_| !has_array && !walks)
        {
            return self.unroll(op, turns);
        }
        match (count, self.context.stage) {
            (None, _) if has_array => self.refuse_array_state(op),
            (Some(count), Some(_)) if walks || has_array => {
                self.turns(count[0], op).and_then(|count| self.fold(id, count))
            }
            (Some(count), None) => self.stage(id, "a fold", |this| {
                this.turns(count[0], op).and_then(|count| this.fold(id, count))
            }),
            (count, Some(_)) => self.ring(op, count),
            (None, None) => self.stage(id, "a loop on scalars", |this| {
                let once = [this.graph.constant(1)];
                this.walk(id, &once, 1, None);
                this.ring(op, None)?;
                let state = this.singles(&op.results().collect::<Vec<_>>());
                let state = this.latch(&state, None);
                this.bind_singles(op.results(), &state);
                Ok(())
            }),
        }
    }

    /// A count as an extent. One that is negative is no mistake.
    fn turns(&mut self, count: NodeId, op: &Op) -> Result<NodeId> {
        let zero = self.graph.constant(0);
        let turns = self.graph.greatest(count, zero);
        self.limit(turns, super::walk::MAX_EXTENT, Limit::Extent, op.site);
        Ok(self.graph.assume(turns, Range(0, super::walk::MAX_EXTENT)))
    }

    pub(super) fn turns_to_unroll(&self, op: &Op, count: &[NodeId]) -> Option<i128> {
        let (mut size, mut has_loop) = (1, false);
        self.function.walk(op.regions[0], &mut |_, inner| {
            size += 1;
            has_loop |= inner.is_sweep() || matches!(inner.kind, OpKind::For | OpKind::While);
        });
        let turns = self
            .graph
            .value_of(count[0])
            .filter(|_| count.iter().all(|&other| other == count[0]))?;
        (turns <= 1 || !has_loop && turns <= MAX_TURNS && turns * size <= MAX_UNROLLED)
            .then_some(turns)
    }

    fn bind_all(&mut self, values: &[ValueId], state: &[Lanes]) {
        values.iter().zip(state).for_each(|(&value, lanes)| self.bind(value, lanes.clone()));
    }

    fn unroll(&mut self, op: &Op, turns: i128) -> Result<()> {
        let params = &self.function[op.regions[0]].params;
        let mut state: Vec<_> = op.operands[1..].iter().map(|&value| self.scalar(value)).collect();
        for turn in 0..turns {
            state.insert(0, vec![self.graph.constant(turn)]);
            self.bind_all(params, &state);
            state = self.region(op.regions[0])?;
        }
        self.bind_all(&op.results().collect::<Vec<_>>(), &state);
        Ok(())
    }

    /// Inputs of the current segment for a state with these ranges, which has the loop's index first.
    fn state_inputs(&mut self, ranges: &[(Range, usize)]) -> Vec<Lanes> {
        ranges
            .iter()
            .map(|&(range, lanes)| (0..lanes).map(|_| self.graph.input(range)).collect())
            .collect()
    }

    fn ring(&mut self, op: &Op, count: Option<Lanes>) -> Result<()> {
        let (function, lanes, outer) = (self.function, self.width(), self.graph.current);
        let mut first: Vec<_> =
            op.operands[op.extents().len()..].iter().map(|&value| self.scalar(value)).collect();
        let mut ranges: Vec<_> =
            op.results().map(|result| (Range::of(function.ty(result).scalar), lanes)).collect();
        if let Some(count) = &count {
            first.insert(0, vec![self.graph.constant(0)]);
            let most =
                count.iter().map(|&count| self.graph[count].range.1).max().expect("it has a lane");
            ranges.insert(0, (Range(0, (most.max(0) + 1).min(Range::of(ScalarType::I64).1)), 1));
        }
        let fields = |state: &[Lanes]| {
            let of_value = |(value, &(range, lanes)): (&Lanes, &(Range, usize))| {
                (0..lanes).map(|number| (lane(value, number), range.bits())).collect::<Vec<_>>()
            };
            state.iter().zip(&ranges).flat_map(of_value).collect::<Vec<_>>()
        };
        let (exit, first) = (self.graph.exit(None), self.graph.takes(fields(&first)));

        let (turn, inner, start) = (
            self.graph.begin_segment("a turn of a loop"),
            self.graph.current,
            self.this_stage().segments.len(),
        );
        self.own_segment(RING_CLOCKS);
        let (tag, state) =
            (self.graph.input(Range::of_bits(TAG_BITS, false)), self.state_inputs(&ranges));
        self.innermost_walk().rings.push(count.as_ref().map(|count| count[0]));
        self.record(Work::Beats);
        let goes_on = match count {
            Some(count) => self.each_lane(&[state[0].clone(), count], |this, both| {
                this.graph.less(both[0], both[1])
            }),
            None => {
                self.bind_all(&function[op.regions[0]].params, &state);
                let always = vec![self.graph.constant(1)];
                self.only_where(&always, |this| this.region(op.regions[0]))?.remove(0)
            }
        };
        let body = op.regions[op.regions.len() - 1];
        self.bind_all(&function[body].params, &state);
        let (stepped, going) =
            self.only_where(&goes_on, |this| (this.region(body), this.context.active.clone()));
        let (mut next, indices) = (Vec::new(), op.extents().len());
        if indices == 1 {
            let after = self.graph.plus(state[0][0], 1);
            next.push(vec![self.graph.assume(after, ranges[0].0)]);
        }
        for (new, old) in stepped?.into_iter().zip(&state[indices..]) {
            next.push(self.each_lane(&[going.clone(), new, old.clone()], |this, all| {
                this.graph.choose(all[0], all[1], all[2])
            }));
        }
        let again = self.graph.any(&going);
        let graph = &mut self.graph;
        let (back, again, back_tag, next) = (
            graph.leaves(None),
            graph.takes([(again, 1)]),
            graph.takes([(tag, TAG_BITS)]),
            graph.takes(fields(&next)),
        );
        let stage = &self.stages[self.stage_number()];
        let clocks: u32 = stage.segments[start..]
            .iter()
            .map(|segment| self.graph.segments[segment.index()].depth + RING_CLOCKS)
            .sum();
        // The slots beyond one round let the ring stay full behind a beat that takes long.
        let level = (4 * clocks).next_power_of_two().ilog2().clamp(4, TAG_BITS - 1);
        self.note(format!(
            "a loop: a turn of each beat every clock, with up to {} beats in it",
            1 << level
        ));
        self.this_stage().has_loop = true;

        self.innermost_walk().rings.pop();
        self.graph.current = outer;
        let (entry, after) = (self.graph.begin_segment("after a loop"), self.graph.current);
        self.own_segment(RING_CLOCKS);
        let last = self.state_inputs(&ranges);
        let unit = self.graph.unit(&LOOP).set("LEVEL", level).set("TAG", TAG_BITS);
        unit.width_of("STATE", "in_state")
            .width_of("FIXED", "in_fixed")
            .width_of("KEPT", "in_kept");
        unit.fed_by(&exit)
            .port("in_state", first)
            .port("in_fixed", Port::Collects(inner))
            .port("in_kept", Port::Collects(after));
        unit.drives("turn_valid", &turn.valid)
            .reads("turn_ready", &turn.ready)
            .port("turn_tag", Port::Gives(vec![(tag, TAG_BITS)]));
        unit.port("turn_state", Port::Gives(fields(&state)))
            .port("turn_fixed", Port::Delivers(inner));
        unit.reads("back_valid", &back)
            .port("back_again", again)
            .port("back_tag", back_tag)
            .port("back_state", next);
        unit.feeds(&entry)
            .port("out_state", Port::Gives(fields(&last)))
            .port("out_kept", Port::Delivers(after));
        self.bind_all(&op.results().collect::<Vec<_>>(), &last[indices..]);
        Ok(())
    }
}
