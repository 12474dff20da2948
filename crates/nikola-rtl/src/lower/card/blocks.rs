//! Finding room for arrays. Outside loops each goes after the last. In a loop each takes the first gap
//! between those that are still needed, so that the turns use the same room again.

use super::{ADDRESSES, LINE_LEVEL};
use crate::design::Limit;
use crate::graph::NodeId;
use crate::lower::Lowerer;
use nikola_core::ir::SiteId;

/// Where an array lies.
#[derive(Clone, Copy)]
pub struct Block {
    pub address: NodeId,
    pub end: NodeId,
    pub owner: Owner,
    /// Whether it may lie in the room of the open loops.
    pub is_in_loop: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    Job,
    Argument(usize),
    Constants,
    /// A branch or a loop decides.
    Unknown,
}

impl Lowerer<'_> {
    /// Room for `count` records of `bits`, which the open stage will write.
    pub(super) fn allocate(&mut self, count: NodeId, bits: u32, site: SiteId) -> Block {
        let (graph, line_level) = (&mut self.graph, LINE_LEVEL + 3);
        let (bits, zero) = (graph.constant(bits.into()), graph.constant(0));
        let size = graph.mul(count, bits, 100);
        let size = graph.plus(size, (1 << line_level) - 1);
        let lines = graph.shift(size, -line_level);
        let bytes = graph.shift(lines, LINE_LEVEL);
        let bytes = graph.choose(self.context.enabled, bytes, zero);

        let (address, limit) = (self.first_gap(bytes), self.memory().room[1]);
        let end = self.graph.add(address, bytes);
        self.outside_the_stage(|this| this.limit_to(end, limit, Limit::Memory, site));
        let (end, memory) = (self.graph.assume(end, ADDRESSES), self.memory());
        let block = Block { address, end, owner: Owner::Job, is_in_loop: !memory.loops.is_empty() };
        if block.is_in_loop {
            memory.held.push(block);
        } else {
            memory.top = end;
        }
        block
    }

    fn first_gap(&mut self, bytes: NodeId) -> NodeId {
        let (floor, held) = (self.memory().top, self.memory().held.clone());
        let graph = &mut self.graph;
        let mut starts: Vec<_> =
            held.iter().map(|block| graph.greatest(block.end, floor)).collect();
        starts.push(floor);
        let above_all = graph.tree(&starts, &mut |graph, a, b| graph.greatest(a, b));
        let above_all = above_all.expect("there is the floor");
        let if_clear = |&start: &NodeId| {
            let end = graph.add(start, bytes);
            let overlaps = |block: &Block| {
                let sides = [graph.less(block.address, end), graph.less(start, block.end)];
                graph.all(&sides)
            };
            let overlaps: Vec<_> = held.iter().map(overlaps).collect();
            let is_taken = graph.any(&overlaps);
            graph.choose(is_taken, above_all, start)
        };
        let clear: Vec<_> = starts.iter().map(if_clear).collect();
        graph.tree(&clear, &mut |graph, a, b| graph.least(a, b)).expect("there is the floor")
    }

    /// Whether the job itself placed `block`.
    pub(super) fn is_in_room(&mut self, block: Block) -> NodeId {
        let [free, limit] = self.memory().room;
        let is_below = self.graph.less(block.address, free);
        let sides = [self.graph.not(is_below), self.graph.less(block.address, limit)];
        self.graph.all(&sides)
    }

    /// Has all later blocks go after this one, which a loop has left.
    pub(super) fn keep_after_loop(&mut self, block: Block) -> Block {
        let (is_in_room, top) = (self.is_in_room(block), self.memory().top);
        let higher = self.graph.greatest(top, block.end);
        self.memory().top = self.graph.choose(is_in_room, higher, top);
        Block { is_in_loop: false, ..block }
    }

    pub(in crate::lower) fn choose_block(
        &mut self,
        condition: NodeId,
        yes: Block,
        no: Block,
    ) -> Block {
        Block {
            address: self.graph.choose(condition, yes.address, no.address),
            end: self.graph.choose(condition, yes.end, no.end),
            owner: Owner::Unknown,
            is_in_loop: yes.is_in_loop || no.is_in_loop,
        }
    }
}
