//! Loads, and the readers that bring a stream's elements to them.

use super::access::Access;
use super::walk::Walk;
use super::{Binding, Lanes, Lowerer, Reader, Settings, StreamId};
use crate::design::{Latency, Limit};
use crate::graph::{Channel, NodeId, Port, Range};
use crate::netlist::Logic;
use crate::parts::{READER, UNPACK};
use crate::rates::ReadKey;
use nikola_core::analysis::{index_is_proven, unchecked};
use nikola_core::ir::{Check, Def, Op, OpId, ScalarOp, ScalarType, ValueId};
use nikola_lang::Result;

/// A beat as a reader offers it.
pub struct Offer {
    pub channel: Channel,
    pub elements: Logic,
    count: Logic,
    last: Logic,
    ended: Logic,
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

    pub(super) fn offer(
        &mut self,
        key: ReadKey,
        stream: StreamId,
        walk: &Walk,
        lead: Latency,
    ) -> Offer {
        self.limit_waiting_row(key.0);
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

    /// An inner walk that follows another has its row wait in a queue, which it must fit.
    fn limit_waiting_row(&mut self, id: OpId) {
        let is_earlier = |reader: &Reader| {
            reader.is_inner
                && reader.stage == self.context.stage
                && reader.key.is_some_and(|key| key.0 != id)
        };
        if self.context.walks.len() < 2
            || self.memory.is_some()
            || !self.streams.iter().flat_map(|stream| &stream.readers).any(is_earlier)
        {
            return;
        }
        let mut extents: Vec<_> =
            self.context.walks[1..].iter().flat_map(|walk| walk.extents.clone()).collect();
        let Settings { lanes, max_width, .. } = self.settings;
        self.outside_the_stage(|this| {
            if let [_, .., width] = &mut extents[..] {
                let padded = this.graph.plus(*width, lanes as i128 - 1);
                let beats = this.graph.shift(padded, -(lanes.ilog2() as i32));
                *width = this.graph.shift(beats, lanes.ilog2() as i32);
            }
            let size = this.element_count(&extents);
            this.limit(size, max_width as i128, Limit::Width, this.function[id].site);
        });
    }

    /// Has each beat of `walk` take from `channel`, and gives the elements on `wires` as its inputs.
    pub(super) fn join(
        &mut self,
        walk: &Walk,
        stream: StreamId,
        channel: &Channel,
        wires: Logic,
    ) -> Lanes {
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
        let has_it = |binding: &Option<Binding>| matches!(binding, Some(Binding::Array(array)) if self.arrays[array.index()].stream == Some(stream));
        self.bindings.iter().position(has_it).map(ValueId::new)
    }

    /// The elements of `array` at the indices of `walk`, in a stage that the IR has no loads for.
    pub(super) fn read_whole(&mut self, id: OpId, array: ValueId, walk: &Walk) -> Result<Lanes> {
        if self.is_on_card(array) {
            let stream = self.stream_from_card(array, walk.extents[0], false);
            return Ok(self.elements((id, array), stream, walk));
        }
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
            None if self.is_on_card(op.operands[0]) => Ok(self.load_from_card(id, &at)),
            None => self.look_up(id, op.operands[0], &at),
        }
    }

    fn is_in_range(&self, load: &Op, axis: usize, extent: NodeId) -> bool {
        let (function, index) = (self.function, unchecked(self.function, load.operands[1 + axis]));
        let shows_it = |&fact: &ValueId| matches!(function.scalar_producer(fact), Some((ScalarOp::Within, &[tested, bound])) if unchecked(function, tested) == index && self.is_same(bound, extent));
        index_is_proven(function, load, axis)
            || matches!(function.def(index), Def::Index { extent: own } if self.is_same(own, extent))
            || self.context.known.iter().any(shows_it)
    }
}
