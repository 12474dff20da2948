//! Loops round passes. The state lies in registers, an array as its place and its extents.

use super::ADDRESSES;
use super::blocks::{Block, Owner};
use crate::graph::{NodeId, Port, Range};
use crate::lower::walk::MAX_EXTENT;
use crate::lower::{Array, Lowerer};
use crate::netlist::Logic;
use nikola_core::ir::{Op, OpId, ValueId};
use nikola_lang::Result;

impl<'f> Lowerer<'f> {
    /// Whether the loop `op` is more than one stage can do.
    pub(in crate::lower) fn is_loop_of_passes(&self, op: &'f Op) -> bool {
        if self.memory.is_none() || self.context.stage.is_some() {
            return false;
        }
        let Some(setters) = self.setters(op) else { return true };
        let mut has_pass = false;
        for &region in &op.regions {
            self.function.walk(region, &mut |id, inner| {
                has_pass |= inner.is_sweep() && !setters.contains(&id)
            });
        }
        has_pass
    }

    fn state_ranges(&self, op: &Op) -> Vec<Range> {
        let of_result = |result| match self.function.ty(result) {
            ty if ty.is_array() => {
                [vec![ADDRESSES; 2], vec![Range(0, MAX_EXTENT); ty.rank()]].concat()
            }
            ty => vec![Range::of(ty.scalar)],
        };
        let index = op.extents().iter().map(|_| Range(0, i64::MAX.into()));
        index.chain(op.results().flat_map(of_result)).collect()
    }

    fn state_nodes(&mut self, values: &[ValueId]) -> Vec<NodeId> {
        let of_value = |&value: &ValueId| {
            if !self.function.ty(value).is_array() {
                return self.scalar(value);
            }
            let block = self.block_of(value);
            [vec![block.address, block.end], self.extents(value)].concat()
        };
        values.iter().flat_map(of_value).collect()
    }

    fn bind_state(&mut self, values: &[ValueId], mut nodes: &[NodeId]) {
        for &value in values {
            let rank = self.function.ty(value).rank();
            let count = if rank == 0 { 1 } else { 2 + rank };
            match *nodes.split_off(..count).expect("each value has its nodes") {
                [address, end, ref extents @ ..] => {
                    let mut block = Block { address, end, owner: Owner::Unknown, is_in_loop: true };
                    if self.memory().loops.is_empty() {
                        block = self.keep_after_loop(block);
                    }
                    self.bind_array(
                        value,
                        Array { extents: extents.into(), block: Some(block), ..Array::default() },
                    );
                }
                ref scalar => self.bind(value, scalar.into()),
            }
        }
    }

    /// Ends the open step. Gives when it does, and the wires of `nodes` with the bits of `ranges`.
    fn hand_over(&mut self, nodes: &[NodeId], ranges: &[Range]) -> (Logic, Logic) {
        let taps: Vec<_> =
            nodes.iter().zip(ranges).map(|(&node, range)| self.tap(node, range.bits())).collect();
        let finishes = self.open_step().finishes.clone();
        self.end_step();
        (finishes, Logic::join(taps))
    }

    pub(in crate::lower) fn loop_of_passes(&mut self, id: OpId) -> Result<()> {
        let (function, op) = (self.function, &self.function[id]);
        let (count, ranges) = (self.singles(op.extents()).pop(), self.state_ranges(op));
        let indices = op.extents().len();
        let mut first = vec![self.graph.constant(0); indices];
        first.extend(self.state_nodes(&op.operands[indices..]));
        let state: Vec<_> =
            ranges.iter().map(|&range| self.graph.steady_input(range, None)).collect();
        self.memory()
            .stand_ins
            .extend(state.iter().copied().zip(first.iter().map(|&first| (first, false))));
        let (enters, first) = self.hand_over(&first, &ranges);

        // What a check in the loop shows does not hold after one that has no turns.
        let (equals, test) = (self.equals.clone(), self.graph.step);
        self.memory().loops.push(count);
        op.regions.iter().for_each(|&region| self.bind_state(&function[region].params, &state));
        let goes_on = match count {
            Some(count) => self.graph.less(state[0], count),
            None => self.region(op.regions[0])?[0][0],
        };
        let goes_on = self.graph.and(goes_on, self.context.is_reached());
        let (leaves, way_out) = (!self.tap(goes_on, 1), self.graph.step);
        self.end_step();

        let body = &function[op.regions[op.regions.len() - 1]];
        self.ops(&body.ops)?;
        let mut next: Vec<_> =
            state[..indices].iter().map(|&index| self.graph.plus(index, 1)).collect();
        next.extend(self.state_nodes(&body.yields));
        self.open_step().jump = Some((Logic::TRUE, test));
        let (turns, next) = self.hand_over(&next, &ranges);
        self.memory().loops.pop();
        self.memory().steps[way_out].jump = Some((leaves, self.graph.step));
        self.equals = equals;

        let kept = self.graph.netlist.register(
            "state",
            &(enters.clone() | turns),
            enters.choose(first, next),
        );
        self.graph.connect(Port::Reads(kept), self.graph.gives(&state));
        self.bind_state(&op.results().collect::<Vec<_>>(), &state[indices..]);
        Ok(())
    }
}
