//! Scans, in the canonical order.
//!
//! With beats counted from 0, one whose number ends in `k` ones ends a block of `2^k` beats. On the
//! way *up*, it gets that block's total; on the way *down*, it adds that to the prefix before the
//! block. Both come from earlier beats, so no value goes back, and a beat passes in each clock. The
//! lowest levels have operators of their own; the rest are so rare that one serves them all.

use super::tree::{Element, Operator};
use crate::graph::{NodeId, Port};
use crate::lower::walk::Walk;
use crate::lower::{Lanes, Lowerer};
use crate::parts::CARRY;
use nikola_core::ir::{Op, SinkLayout};
use nikola_lang::Result;

/// The clocks that the shared levels take for a block, beside their two turns of the operator.
const BLOCK_CLOCKS: u32 = 2;
const QUEUE_CLOCKS: u32 = 6;

impl Lowerer<'_> {
    pub(super) fn scan(
        &mut self,
        op: &Op,
        layout: &SinkLayout,
        walk: &Walk,
        fields: &[Lanes],
        inclusive: bool,
    ) -> Result<()> {
        let operator = self.operator(op, layout)?;
        let blocks = self.blocks(&operator, walk, fields)?;
        let whole = &blocks[blocks.len() - 1][0];
        let [before, after] = match operator.plain {
            Some(_) => {
                let ends = self.accumulate(&operator, walk, whole)?;
                self.next_segment("the prefixes in a beat", None);
                ends
            }
            None => self.prefixes(&operator, walk, whole)?,
        };
        let mut prefixes = vec![before];
        for count in 1..walk.lanes {
            let (level, is_there) =
                (count.trailing_zeros() as usize, self.context.active[count - 1]);
            let block = &blocks[level][(count >> level) - 1];
            prefixes.push(self.combine(
                &operator,
                &prefixes[count - (1 << level)],
                block,
                is_there,
            )?);
        }
        prefixes.push(after);
        for (field, result) in layout.results.clone().enumerate() {
            let elements: Vec<_> = prefixes[usize::from(inclusive)..][..walk.lanes]
                .iter()
                .map(|prefix| prefix[field])
                .collect();
            let array = self.store(walk, &elements, op.result(result));
            self.bind_array(op.result(result), array);
        }
        Ok(())
    }

    /// Whether the low `bits` of the beat's number are `value`.
    fn beat_ends_in(&mut self, walk: &Walk, bits: u32, value: i128) -> NodeId {
        let low = self.graph.bits(walk.beat, 0, bits);
        self.graph.is(low, value)
    }

    /// The same, for a beat that is full.
    fn whole_beat_ends_in(&mut self, walk: &Walk, bits: u32, value: i128) -> NodeId {
        let ends_so = self.beat_ends_in(walk, bits, value);
        self.graph.and(ends_so, self.context.active[walk.lanes - 1])
    }

    /// `element` in the last beat for which `when` held, or the seeds if `is_first`.
    fn earlier(
        &mut self,
        operator: &Operator,
        element: &[NodeId],
        when: NodeId,
        is_first: NodeId,
    ) -> Element {
        let held: Element = element.iter().map(|&field| self.graph.held(field, when)).collect();
        self.graph.choose_each(is_first, &operator.seeds, &held)
    }

    /// The prefixes before and after each beat, whose own total is `whole`. For a beat that is not
    /// full, the second is junk.
    pub(super) fn prefixes(
        &mut self,
        operator: &Operator,
        walk: &Walk,
        whole: &[NodeId],
    ) -> Result<[Element; 2]> {
        let (needed, mut clocks) = ((self.graph[walk.beat].range.1 + 1).ilog2() + 1, 0);
        let (mut total, mut levels) = (whole.to_vec(), 0);
        let mut shared = None;
        if needed > 4 {
            let (ports, turn) = self.lend_operator(operator, None)?;
            (shared, clocks) = (Some(ports), turn);
        }
        let own_levels = if shared.is_some() {
            (2 * clocks + BLOCK_CLOCKS + 1).next_power_of_two().ilog2()
        } else {
            needed
        };
        while levels < own_levels {
            let (is_left, is_right) = (
                self.beat_ends_in(walk, levels + 1, (1 << levels) - 1),
                self.whole_beat_ends_in(walk, levels + 1, (2 << levels) - 1),
            );
            let left: Element =
                total.iter().map(|&field| self.graph.held(field, is_left)).collect();
            total = self.combine_if(operator, [&left, &total, &total], is_right)?;
            levels += 1;
        }
        let mut prefix = match shared {
            Some(ports) => self.shared_levels(operator, walk, (&total, levels), ports, clocks),
            None => total.clone(),
        };
        for level in (0..levels).rev() {
            let (is_higher, is_own) = (
                self.beat_ends_in(walk, level + 1, (2 << level) - 1),
                self.whole_beat_ends_in(walk, level + 1, (1 << level) - 1),
            );
            let is_first = self.graph.is_below(walk.beat, 2 << level);
            let base = self.earlier(operator, &prefix, is_higher, is_first);
            prefix = self.combine_if(operator, [&base, &total, &prefix], is_own)?;
        }
        self.note(format!(
            "scans in the canonical order, with {} operators above the lanes",
            2 * levels + u32::from(clocks > 0)
        ));
        let always = self.graph.constant(1);
        Ok([self.earlier(operator, &prefix, always, walk.first), prefix])
    }

    /// The prefix after each beat that ends a block of `2^level`. The beats wait for it in a queue.
    fn shared_levels(
        &mut self,
        operator: &Operator,
        walk: &Walk,
        (total, level): (&[NodeId], u32),
        ports: Vec<(&'static str, Port)>,
        clocks: u32,
    ) -> Element {
        let (ends_block, starts) = (
            self.whole_beat_ends_in(walk, level, (1 << level) - 1),
            self.graph.is_below(walk.beat, 1 << level),
        );
        let widths = || operator.ranges.iter().map(|range| range.bits());
        let fields = total
            .iter()
            .chain(&operator.seeds)
            .copied()
            .zip(widths().chain(widths()))
            .chain([(starts, 1)]);
        let (graph, most_levels) = (&mut self.graph, u32::BITS);
        let (exit, data, passes) =
            (graph.exit(Some(ends_block)), graph.takes(fields), graph.not(ends_block));
        let longest = (graph[walk.beat].range.bits().min(most_levels) + 1) * clocks + QUEUE_CLOCKS;
        graph.next_segment("the way down its scan", None, longest as usize + 2);
        let passes = graph.here(passes);
        let (answer, prefix) = (
            graph.join(Some(passes)),
            operator.ranges.iter().map(|&range| graph.input(range)).collect::<Element>(),
        );
        let given = graph.gives(&prefix);
        let unit =
            graph.unit(&CARRY).width_of("WIDTH", "out_data").fed_by(&exit).port("in_data", data);
        unit.feeds(&answer).port("out_data", given).ports.extend(ports);
        self.own_segment(QUEUE_CLOCKS + clocks);
        self.this_stage().per_doubling += clocks;
        prefix
    }
}
