//! Delay lines and line buffers, for loads near a walk's own index.

use super::access::Reach;
use super::walk::Walk;
use super::{Lanes, Lowerer, StreamId, lane};
use crate::design::{Latency, Limit};
use crate::graph::{Graph, NodeId, Range};
use crate::parts::WINDOW;
use crate::rates::ReadKey;

/// The elements round those of a beat.
pub struct Window {
    /// By row and then by place, from the least offset of each.
    taps: Vec<Lanes>,
    least: [i64; 2],
    /// The walk's index along each axis of the array.
    indices: Vec<Lanes>,
    pub lanes: usize,
}

impl Window {
    /// The element at `at`, whose offsets are within `reaches`.
    pub fn pick(
        &self,
        graph: &mut Graph,
        at: &[Lanes],
        reaches: &[Reach],
        number: usize,
    ) -> NodeId {
        let mut choice = |axis: Option<usize>| {
            let Some(axis) = axis else { return (graph.constant(0), 0..=0) };
            let ((least, most), own) = (reaches[axis], lane(&self.indices[axis], number));
            // Only the low bits of so small a difference matter.
            let bits = Range(0, (most - least).into()).bits();
            let [wanted, own] =
                [lane(&at[axis], number), own].map(|index| graph.bits(index, 0, bits));
            let offset = graph.sub(wanted, own);
            (graph.plus(offset, (-least).into()), least..=most)
        };
        let ((row, rows), (place, places)) =
            (choice(at.len().checked_sub(2)), choice(Some(at.len() - 1)));
        let column = |offset: i64| {
            let tap = |row: i64| {
                self.taps[(row - self.least[0]) as usize]
                    [(number as i64 + offset - self.least[1]) as usize]
            };
            graph.pick(row, &rows.clone().map(tap).collect::<Vec<_>>())
        };
        let columns: Vec<_> = places.map(column).collect();
        let element = graph.pick(place, &columns);
        // A window starts a job full of zeros, which is what most filters want before the first sample.
        if let [(behind @ ..0, same)] = *reaches
            && behind == same
        {
            let has_come = graph.is_at_least(lane(&self.indices[0], number), (-behind).into());
            graph.zero_unless.insert([element, has_come]);
        }
        element
    }
}

impl Lowerer<'_> {
    /// The elements of `stream` that lie within `spans` of each beat of `walk`.
    pub(super) fn window(
        &mut self,
        key: ReadKey,
        stream: StreamId,
        walk: &Walk,
        spans: &[Reach],
    ) -> Window {
        let indices = self.context.walks.iter().flat_map(|walk| walk.indices.clone()).collect();
        let (rank, lanes) = (spans.len(), walk.lanes as i64);
        let ((top, bottom), (left, right)) =
            (rank.checked_sub(2).map_or((0, 0), |axis| spans[axis]), spans[rank - 1]);
        if spans.iter().all(|&span| span == (0, 0)) {
            return Window {
                taps: vec![self.elements(key, stream, walk)],
                least: [0, 0],
                indices,
                lanes: walk.lanes,
            };
        }
        let (behind, ahead) = (left.div_euclid(lanes), (right + lanes - 1) / lanes);
        let (rows, columns) = (bottom - top + 1, ahead - behind + 1);
        let width = self.extents(key.1)[rank - 1];
        let most = (self.settings.max_width as i128).min(self.graph[width].range.1).max(1);
        let (most_beats, mut last_beat) =
            (Range(0, (most - 1) / i128::from(lanes)), self.graph.constant(0));
        let mut lead = self.graph.constant(ahead.into());
        if rows > 1 {
            self.outside_the_stage(|this| {
                this.limit(width, most, Limit::Width, this.function[key.0].site)
            });
            self.note(format!(
                "keeps {} row(s) of up to {most} elements in line buffers",
                rows - 1
            ));
            last_beat = self.last_beat(width, walk.lanes);
            last_beat = self.graph.assume(last_beat, most_beats);
            let (beats, bottom) =
                (self.graph.plus(last_beat, 1), self.graph.constant(bottom.into()));
            let below = self.graph.mul(beats, bottom, 64);
            lead = self.graph.add(below, lead);
        }
        self.note(format!("reads through a window of {rows} by {}", right - left + 1));

        let offer = self.offer(
            key,
            stream,
            walk,
            Latency { clocks: ahead as u32, rows: bottom as u32, per_doubling: 0 },
        );
        let (beat, graph) = (offer.elements.width(), &mut self.graph);
        let (channel, taps) =
            (graph.channel(), graph.netlist.wire("taps", beat * (rows * columns) as u32));
        let (lead, last_beat) =
            (graph.takes([graph.field(lead)]), graph.takes([(last_beat, most_beats.bits())]));
        let unit = graph.unit(&WINDOW).set("WIDTH", beat).set("ROWS", rows).set("COLUMNS", columns);
        unit.width_of("LEVEL", "last_beat")
            .width_of("LEAD_BITS", "lead")
            .port("lead", lead)
            .port("last_beat", last_beat);
        unit.reads("in_valid", &offer.channel.valid)
            .drives("in_take", &offer.channel.ready)
            .reads("in_data", &offer.elements);
        unit.drives("out_valid", &channel.valid)
            .reads("take", &channel.ready)
            .drives("taps", &taps);
        let taps = self.join(walk, stream, &channel, taps);
        let row = |row: &[NodeId]| row.chunks(walk.lanes).rev().flatten().copied().collect();
        let taps = taps.chunks(walk.lanes * columns as usize).rev().map(row).collect();
        Window { taps, least: [top, behind * lanes], indices, lanes: walk.lanes }
    }
}
