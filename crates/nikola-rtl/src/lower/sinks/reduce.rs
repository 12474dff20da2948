//! Reductions, in the canonical order.

use super::tree::{Element, Operator};
use crate::graph::{NodeId, Op, Port, Range};
use crate::lower::walk::Walk;
use crate::lower::{Lanes, Lowerer, refusal};
use crate::parts::REDUCE;
use nikola_core::ir::{OpId, SinkLayout};
use nikola_lang::Result;

/// The clocks that the unit adds to each use of the operator, and that its pairs may wait.
const TURN_CLOCKS: u32 = 2;
const QUEUE_CLOCKS: u32 = 8;

impl Lowerer<'_> {
    pub(super) fn reduce(
        &mut self,
        id: OpId,
        layout: &SinkLayout,
        walk: &Walk,
        fields: &[Lanes],
        is_outermost: bool,
    ) -> Result<()> {
        let op = &self.function[id];
        let operator = self.operator(op, layout)?;
        let is_dense = walk.extents.len() == 1 || operator.plain.is_some();
        let total = match is_outermost {
            true if is_dense || walk.lanes == 1 => self.reduce_job(&operator, walk, fields)?,
            true => self.reduce_rows_as_one(id, &operator, walk, fields)?,
            false if is_dense => self.reduce_row(&operator, walk, fields)?,
            false => {
                return self.refuse(
                    op,
                    "a reduction of several axes inside an element",
                    "its order runs across their rows",
                );
            }
        };
        self.bind_singles(layout.results.clone().map(|number| op.result(number)), &total);
        Ok(())
    }

    /// The blocks of the tree do not start where rows do, so a second stage gets them packed.
    fn reduce_rows_as_one(
        &mut self,
        id: OpId,
        operator: &Operator,
        walk: &Walk,
        fields: &[Lanes],
    ) -> Result<Element> {
        let packed = self.pack_together(walk, &self.context.active.clone(), fields)?;
        let count = self.element_count(&walk.extents);
        if let Some(memory) = &mut self.memory {
            memory.stand_ins.insert(packed[0].extents[0], (count, false));
        }
        let (streams, key) =
            (packed.iter().flat_map(|array| array.stream), (id, self.function[id].result(0)));
        let second = self.stages.len();
        let total = self.stage(id, "a reduction of all rows as one", |this| {
            let walk = this.walk(id, &packed[0].extents, walk.lanes, packed[0].stream);
            let fields: Vec<_> = streams.map(|stream| this.elements(key, stream, &walk)).collect();
            this.reduce_job(operator, &walk, &fields)
        });
        // Waiting for the same, this stage has the read that a table can replace.
        let own = self.this_stage().ends.clone();
        self.graph.awaited.extend(self.stages[second].awaits.difference(&own));
        total
    }

    /// The total so far, which at the last beat is the row's.
    fn reduce_row(
        &mut self,
        operator: &Operator,
        walk: &Walk,
        fields: &[Lanes],
    ) -> Result<Element> {
        let blocks = self.blocks(operator, walk, fields)?;
        let whole = &blocks[blocks.len() - 1][0];
        if operator.plain.is_some() {
            return self.accumulate(operator, walk, whole).map(|[_, after]| after);
        }
        let [before, after] = self.prefixes(operator, walk, whole)?;
        let is_whole = self.context.active[walk.lanes - 1];
        let whole_beats = self.graph.choose_each(is_whole, &after, &before);
        self.add_last_blocks(operator, walk, &blocks, whole_beats)
    }

    fn reduce_job(
        &mut self,
        operator: &Operator,
        walk: &Walk,
        fields: &[Lanes],
    ) -> Result<Element> {
        if operator.plain.is_some() {
            let total = self.reduce_row(operator, walk, fields)?;
            return Ok(self.latch(&total, Some(walk.last)));
        }
        let blocks = self.blocks(operator, walk, fields)?;
        let whole_beats = self.share_operator(operator, walk, &blocks[blocks.len() - 1][0])?;
        let total = self.add_last_blocks(operator, walk, &blocks, whole_beats)?;
        Ok(self.latch(&total, None))
    }

    /// Adds the block for each set bit of the count of a beat that is not full, the largest first.
    fn add_last_blocks(
        &mut self,
        operator: &Operator,
        walk: &Walk,
        blocks: &[Vec<Element>],
        mut total: Element,
    ) -> Result<Element> {
        for level in (0..walk.lanes.ilog2()).rev() {
            let (is_there, pair) = (
                self.graph.bits(walk.count, level, 1),
                self.graph.shift(walk.count, -1 - level as i32),
            );
            let field = |field: usize| {
                let lefts: Vec<_> =
                    blocks[level as usize].iter().step_by(2).map(|block| block[field]).collect();
                self.graph.pick(pair, &lefts)
            };
            let block: Element = (0..total.len()).map(field).collect();
            total = self.combine_if(operator, [&total, &block, &total], is_there)?;
        }
        Ok(total)
    }

    /// A segment that is one copy of the operator, for a unit to send pairs through. It never stalls.
    /// Gives the unit's ports for it, and its latency.
    pub(super) fn lend_operator(
        &mut self,
        operator: &Operator,
        tag: Option<Range>,
    ) -> Result<(Vec<(&'static str, Port)>, u32)> {
        let (outer, entry) = (
            self.graph.current,
            self.graph.begin_segment("an operator that all levels of a tree share"),
        );
        let [left, right] = [(); 2].map(|()| {
            operator.ranges.iter().map(|&range| self.graph.input(range)).collect::<Element>()
        });
        let always = self.graph.constant(1);
        let (combined, graph) = (self.combine(operator, &left, &right, always)?, &mut self.graph);
        if graph.nodes.iter().any(|node| node.segment == graph.current && node.op == Op::Carried) {
            let why =
                "all rows share its hardware; apply that value in a `map` before the reduction";
            return Err(refusal(
                self.function,
                operator.site,
                "an operator that uses a value of its own row",
                why,
            ));
        }
        let mut ports = vec![
            ("pair_valid", Port::Drives(entry.valid)),
            ("pair_left", graph.gives(&left)),
            ("pair_right", graph.gives(&right)),
            ("back_valid", Port::Reads(graph.leaves(None))),
            ("back_data", graph.takes_like(&combined, &left)),
        ];
        if let Some(tag) = tag.map(|range| graph.input(range)) {
            ports.extend([
                ("pair_level", graph.gives(&[tag])),
                ("back_level", graph.takes([graph.field(tag)])),
            ]);
        }
        let clocks = graph.segment().depth + TURN_CLOCKS;
        graph.current = outer;
        Ok((ports, clocks))
    }

    /// Goes on with the last beat alone, and gives the total of the beats that are full.
    fn share_operator(
        &mut self,
        operator: &Operator,
        walk: &Walk,
        whole: &[NodeId],
    ) -> Result<Element> {
        let (ports, clocks) = self.lend_operator(operator, Some(Range::of_bits(6, false)))?;
        let fields = |nodes: &[NodeId]| {
            nodes
                .iter()
                .copied()
                .zip(operator.ranges.iter().map(|range| range.bits()))
                .collect::<Vec<_>>()
        };
        let graph = &mut self.graph;
        let (exit, data, seed) =
            (graph.exit(None), graph.takes(fields(whole)), graph.takes(fields(&operator.seeds)));
        let (is_whole, last) = (
            graph.takes([(self.context.active[walk.lanes - 1], 1)]),
            graph.takes([(walk.last, 1)]),
        );
        let (entry, after) = (graph.begin_segment("the end of its reduction"), graph.current);
        let total: Element = operator.ranges.iter().map(|&range| graph.input(range)).collect();
        let unit = graph
            .unit(&REDUCE)
            .width_of("WIDTH", "in_data")
            .width_of("KEPT", "in_kept")
            .fed_by(&exit);
        unit.port("in_whole", is_whole)
            .port("in_last", last)
            .port("in_data", data)
            .port("seed", seed)
            .port("in_kept", Port::Collects(after));
        unit.feeds(&entry)
            .port("out_data", Port::Gives(fields(&total)))
            .port("out_kept", Port::Delivers(after))
            .ports
            .extend(ports);
        self.own_segment(QUEUE_CLOCKS);
        // Each level takes a turn on the way up, and may take one in the total.
        self.this_stage().per_doubling += 2 * clocks;
        self.note(
            "reduces in the canonical order, with one operator for all levels above the lanes"
                .into(),
        );
        Ok(total)
    }
}
