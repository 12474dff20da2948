//! Loads, and the readers and windows that bring a stream's elements to them.

use super::access::{Access, Reach};
use super::walk::Walk;
use super::{Lanes, Lowerer, Reader, StreamId, lane};
use crate::design::{Latency, Limit};
use crate::graph::{Channel, Graph, NodeId, Port, Range};
use crate::netlist::Logic;
use crate::parts::{READER, UNPACK, WINDOW};
use nikola_core::analysis::{index_is_proven, unchecked};
use nikola_core::ir::{Check, Op, OpId, ScalarOp, ScalarType, ValueId};
use nikola_lang::Result;

/// The operation that reads, and the array.
pub type ReadKey = (OpId, ValueId);

/// The elements round those of a beat.
pub struct Window {
    /// By row and then by place, from the least offset of each.
    taps: Vec<Lanes>,
    least: [i64; 2],
    /// The walk's index along each axis of the array.
    indices: Vec<Lanes>,
    lanes: usize,
}

/// A beat as a reader offers it.
struct Offer {
    channel: Channel,
    elements: Logic,
    count: Logic,
    last: Logic,
    ended: Logic,
}

impl Window {
    /// The element at `at`, whose offsets are within `reaches`.
    fn pick(&self, graph: &mut Graph, at: &[Lanes], reaches: &[Reach], number: usize) -> NodeId {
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
    /// A new reader of `stream`, with beats of `lanes`.
    pub(super) fn subscribe(
        &mut self,
        key: Option<ReadKey>,
        stream: StreamId,
        lanes: usize,
        lead: Latency,
    ) -> (Channel, Logic) {
        let (width, level) = (self.streams[stream.index()].width, self.settings.lanes.ilog2());
        let (channel, beat) =
            (self.graph.channel(), self.graph.netlist.wire("beat", (width << level) + level + 2));
        let (stage, is_inner) = (self.context.stage, self.context.walks.len() > 1);
        self.streams[stream.index()].readers.push(Reader {
            channel: channel.clone(),
            beat: beat.clone(),
            stage,
            key,
            lead,
            is_inner,
        });
        if lanes == self.settings.lanes {
            return (channel, beat);
        }
        let (narrow, element) = (self.graph.channel(), self.graph.netlist.wire("beat", width + 2));
        let unpack = self.graph.unit(&UNPACK).set("WIDTH", width).set("LEVEL", level);
        unpack.fed_by(&channel).reads("in_data", &beat).feeds(&narrow).drives("out_data", &element);
        self.this_stage().unit_clocks += 1;
        (narrow, element)
    }

    fn offer(&mut self, key: ReadKey, stream: StreamId, walk: &Walk, lead: Latency) -> Offer {
        let (from, beat) = self.subscribe(Some(key), stream, walk.lanes, lead);
        let (bits, level) =
            (self.streams[stream.index()].width * walk.lanes as u32, walk.lanes.ilog2());
        let (channel, ended, last) = (
            self.graph.channel(),
            self.graph.netlist.wire("ended", 1),
            beat.slice(bits + level + 1, 1),
        );
        let (started, finished) =
            (self.this_stage().started.clone(), self.this_stage().finished.clone());
        let reader = self
            .graph
            .unit(&READER)
            .reads("started", &started)
            .reads("finished", &finished)
            .fed_by(&from);
        reader
            .reads("in_last", &last)
            .drives("out_valid", &channel.valid)
            .reads("take", &channel.ready)
            .drives("ended", &ended);
        self.rates.read(key, self.streams[stream.index()].domain, walk.domain);
        Offer {
            channel,
            elements: beat.slice(0, bits),
            count: beat.slice(bits, level + 1),
            last,
            ended,
        }
    }

    /// Has each beat of `walk` take from `channel`, and gives the elements on `wires` as its inputs.
    fn join(&mut self, walk: &Walk, stream: StreamId, channel: &Channel, wires: Logic) -> Lanes {
        let (width, range) =
            (self.streams[stream.index()].width, self.streams[stream.index()].range);
        self.graph.in_segment(walk.segment, |graph| {
            let own = graph.join(walk.is_empty);
            graph.connect(Port::Reads(channel.valid.clone()), Port::Drives(own.valid));
            graph.connect(Port::Reads(own.ready), Port::Drives(channel.ready.clone()));
            let elements: Vec<_> = (0..wires.width() / width).map(|_| graph.input(range)).collect();
            graph.connect(
                Port::Reads(wires),
                Port::Gives(elements.iter().map(|&element| (element, width)).collect()),
            );
            elements
        })
    }

    /// The elements of `stream` that go with each beat of `walk`.
    pub(super) fn elements(&mut self, key: ReadKey, stream: StreamId, walk: &Walk) -> Lanes {
        if let Some((_, elements)) = walk.leader.as_ref().filter(|leader| leader.0 == stream) {
            return elements.clone();
        }
        let offer = self.offer(key, stream, walk, Latency::default());
        self.join(walk, stream, &offer.channel, offer.elements)
    }

    /// The same, with each beat's count, whether it is the last, and the wire for when that has gone.
    pub(super) fn follow(
        &mut self,
        id: OpId,
        stream: StreamId,
        walk: &Walk,
    ) -> (Lanes, NodeId, NodeId, Logic) {
        let array = self.array_with(stream).unwrap_or(self.function[id].result(0));
        let offer = self.offer((id, array), stream, walk, Latency::default());
        let (count, last) =
            (self.graph.input(Range(0, walk.lanes as i128)), self.graph.input(Range::BIT));
        self.graph.connect(
            Port::Reads(Logic::join([offer.count, offer.last])),
            self.graph.gives(&[count, last]),
        );
        (self.join(walk, stream, &offer.channel, offer.elements), count, last, offer.ended)
    }

    fn array_with(&self, stream: StreamId) -> Option<ValueId> {
        let has_it = |binding: &Option<super::Binding>| matches!(binding, Some(super::Binding::Array(array)) if self.arrays[array.index()].stream == Some(stream));
        self.bindings.iter().position(has_it).map(ValueId::new)
    }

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

    /// Makes a check on steady values before the stage starts, and whatever its branches do.
    pub(super) fn outside_the_stage(&mut self, check: impl FnOnce(&mut Self)) {
        let active = std::mem::replace(&mut self.context.active, vec![self.graph.constant(1)]);
        let segment = std::mem::replace(&mut self.graph.current, crate::graph::STEADY);
        check(self);
        (self.context.active, self.graph.current) = (active, segment);
    }

    /// The elements of `array` at the indices of `walk`, in a stage that the IR has no loads for.
    pub(super) fn read_whole(&mut self, id: OpId, array: ValueId, walk: &Walk) -> Result<Lanes> {
        match self.arrays[self.array(array).index()]
            .stream
            .filter(|_| !self.buffered.contains(&(id, array)))
        {
            Some(stream) => Ok(self.elements((id, array), stream, walk)),
            None => self.look_up(id, array, &walk.indices),
        }
    }

    pub(super) fn load(&mut self, id: OpId) -> Result<Lanes> {
        let op = &self.function[id];
        let at: Vec<_> = op.operands[1..].iter().map(|&index| self.scalar(index)).collect();
        for (axis, (index, extent)) in at.iter().zip(self.extents(op.operands[0])).enumerate() {
            if !self.is_in_range(op, axis, extent) {
                let operands = [index.clone(), vec![extent]];
                let ok = self.each_lane(&operands, |this, both| {
                    super::scalars::apply(&mut this.graph, ScalarOp::Within, ScalarType::I64, both)
                });
                self.check(&ok, &Check::index(axis, at.len()), op.site, &operands);
            }
        }
        match self.context.accesses.get(&id).cloned() {
            Some(Access::Element(elements)) => Ok(elements),
            Some(Access::Near(window, reaches)) => Ok((0..window.lanes)
                .map(|number| window.pick(&mut self.graph, &at, &reaches, number))
                .collect()),
            None => self.look_up(id, op.operands[0], &at),
        }
    }

    fn is_in_range(&self, load: &Op, axis: usize, extent: NodeId) -> bool {
        let (function, index) = (self.function, unchecked(self.function, load.operands[1 + axis]));
        let shows_it = |&fact: &ValueId| matches!(function.scalar_producer(fact), Some((ScalarOp::Within, &[tested, bound])) if unchecked(function, tested) == index && self.is_same(bound, extent));
        index_is_proven(function, load, axis)
            || matches!(function.def(index), nikola_core::ir::Def::Index { extent: own } if self.is_same(own, extent))
            || self.context.known.iter().any(shows_it)
    }
}
