//! Making streams: from a walk's beats as they are, or packed where some elements are left out.

use super::access::Stride;
use super::walk::Walk;
use super::{Array, Lanes, Lowerer};
use crate::design::Latency;
use crate::graph::{Channel, Graph, NodeId, Port, Range};
use crate::netlist::Logic;
use crate::parts::PACK;
use crate::rates::{DomainId, ReadKey, Relation};
use nikola_core::ir::{Check, OpId, ValueId};
use nikola_lang::Result;

nikola_lang::table_id!(StreamId);

/// Every stream has the design's lanes. Its beats are `{last, count, elements}`.
pub struct Stream {
    pub channel: Channel,
    pub beat: Logic,
    /// The bits of each element.
    pub width: u32,
    pub range: Range,
    pub domain: DomainId,
    /// The stage that makes it, unless it comes from a port.
    pub maker: Option<usize>,
    pub step: usize,
    pub readers: Vec<Reader>,
}

pub struct Reader {
    pub channel: Channel,
    pub beat: Logic,
    /// Its stage, unless it is a port.
    pub stage: Option<usize>,
    pub key: Option<ReadKey>,
    /// How far it reads ahead of the beat that it serves.
    pub lead: Latency,
    /// Whether it serves an inner walk.
    pub is_inner: bool,
}

/// The elements of a beat that go on, and whether they end a row, or the array.
pub struct Kept<'k> {
    pub elements: &'k [NodeId],
    pub count: NodeId,
    pub flush: NodeId,
    pub last: NodeId,
}

/// Moves the elements that `keeps` holds for down to the first lanes, and counts them.
pub fn close_up(graph: &mut Graph, keeps: &[NodeId], fields: &[Lanes]) -> (Vec<Lanes>, NodeId) {
    let lanes = keeps.len();
    // Each moves down by the gaps below it, one bit of that distance at a time, and none collide.
    let mut gaps: Vec<_> = keeps.iter().map(|&keep| graph.not(keep)).collect();
    for step in (0..lanes.ilog2()).map(|level| 1 << level) {
        (0..lanes)
            .filter(|lane| lane & step != 0)
            .for_each(|lane| gaps[lane] = graph.add(gaps[lane], gaps[(lane & !(step - 1)) - 1]));
    }
    let (all, zero) = (graph.constant(lanes as i128), graph.constant(0));
    let count = graph.sub(all, gaps[lanes - 1]);
    let mut distances: Vec<_> =
        (0..lanes).map(|lane| graph.choose(keeps[lane], gaps[lane], zero)).collect();
    let mut fields: Vec<Lanes> = fields
        .iter()
        .map(|field| (0..lanes).map(|lane| super::lane(field, lane)).collect())
        .collect();
    for level in 0..lanes.ilog2() {
        let moves: Vec<_> =
            distances.iter().map(|&distance| graph.bits(distance, level, 1)).collect();
        let staying: Vec<_> =
            (0..lanes).map(|lane| graph.choose(moves[lane], zero, distances[lane])).collect();
        let mut moved = |from: &[NodeId], own: &[NodeId]| -> Lanes {
            let take = |lane: usize| {
                from.get(lane + (1 << level)).map_or(own[lane], |&above| {
                    graph.choose(moves[lane + (1 << level)], above, own[lane])
                })
            };
            (0..lanes).map(take).collect()
        };
        distances = moved(&distances, &staying);
        fields = fields.iter().map(|field| moved(field, field)).collect();
    }
    (fields, count)
}

impl Lowerer<'_> {
    pub(super) fn new_stream(&mut self, width: u32, range: Range, domain: DomainId) -> StreamId {
        let level = self.settings.lanes.ilog2();
        let (channel, beat) =
            (self.graph.channel(), self.graph.netlist.wire("beat", (width << level) + level + 2));
        self.streams.push(Stream {
            channel,
            beat,
            width,
            range,
            domain,
            maker: self.context.stage,
            step: self.graph.step,
            readers: Vec::new(),
        });
        StreamId::new(self.streams.len() - 1)
    }

    /// A stream of what leaves the current segment. Its beats are packed unless they are `is_whole`.
    pub(super) fn emit(&mut self, kept: &Kept, domain: DomainId, is_whole: bool) -> StreamId {
        let (lanes, zero) = (self.settings.lanes, self.graph.constant(0));
        let range = kept
            .elements
            .iter()
            .map(|&element| self.graph[element].range)
            .reduce(Range::or)
            .expect("it has a lane");
        let id = self.new_stream(range.bits(), range, domain);
        let (channel, beat) =
            (self.streams[id.index()].channel.clone(), self.streams[id.index()].beat.clone());
        let elements = kept
            .elements
            .iter()
            .chain(std::iter::repeat(&zero))
            .take(lanes)
            .map(|&element| (element, range.bits()));
        let data =
            self.graph.takes(elements.chain([(kept.count, lanes.ilog2() + 1), (kept.last, 1)]));
        let exit = self.graph.exit(None);
        if is_whole {
            self.graph.queue(2, (&exit, data), (&channel, Port::Drives(beat)));
        } else {
            let flush = self.graph.takes([(kept.flush, 1)]);
            let pack = self
                .graph
                .unit(&PACK)
                .set("WIDTH", range.bits())
                .set("LEVEL", lanes.ilog2())
                .fed_by(&exit);
            pack.port("in_data", data)
                .port("in_flush", flush)
                .feeds(&channel)
                .drives("out_data", &beat);
        }
        let clocks = if is_whole { 1 } else { 2 + lanes as u32 };
        self.this_stage().exit_clocks = clocks.max(self.this_stage().exit_clocks);
        id
    }

    /// The array `value`, of `elements` and with the shape of `walk`.
    pub(super) fn store(&mut self, walk: &Walk, elements: &[NodeId], value: ValueId) -> Array {
        if self.memory.is_some() {
            return self.store_on_card(walk, elements, value);
        }
        let elements: Vec<_> = (0..walk.lanes).map(|lane| super::lane(elements, lane)).collect();
        let kept =
            Kept { elements: &elements, count: walk.count, flush: walk.row_end, last: walk.last };
        let stream = self.emit(&kept, walk.domain, walk.lanes == self.settings.lanes);
        self.latch(&[], Some(walk.last));
        Array {
            extents: walk.extents.clone(),
            stream: Some(stream),
            is_open_ended: walk.leader.is_some(),
            ..Array::default()
        }
    }

    /// The stream of `array`, which a table gets from a stage that reads it out.
    pub(super) fn stream(&mut self, id: OpId, array: ValueId) -> Result<StreamId> {
        let Array { extents, stream: None, .. } = self.arrays[self.array(array).index()].clone()
        else {
            return Ok(self.arrays[self.array(array).index()].stream.expect("it has one"));
        };
        self.stage(id, "reads a table out", |this| {
            let walk = this.walk(id, &extents, this.settings.lanes, None);
            let elements = this.look_up(id, array, &walk.indices)?;
            Ok(this.store(&walk, &elements, array).stream.expect("it was just stored"))
        })
    }

    /// A stream of `counts` elements along each axis, taken from `source` by `strides`.
    pub(super) fn slice(
        &mut self,
        key: ReadKey,
        source: StreamId,
        strides: &[Stride],
        counts: &[NodeId],
    ) -> StreamId {
        let (mut extents, zero) = (self.extents(key.1), self.graph.constant(0));
        let mut ends = Vec::new();
        for (&Stride { start, step }, &count) in strides.iter().zip(counts) {
            let (last, step) = (self.graph.plus(count, -1), self.graph.constant(step));
            let span = self.graph.mul(last, step, 100);
            let end = self.graph.add(start, span);
            ends.push(self.graph.plus(end, 1));
        }
        // It stops after the last row that it needs.
        let rows = self.graph.greatest(ends[0], zero);
        extents[0] = self.graph.least(rows, extents[0]);
        let signature = strides
            .iter()
            .zip(counts)
            .map(|(stride, &count)| {
                (self.first_equal(stride.start), stride.step, self.first_equal(count))
            })
            .collect();
        self.stage(key.0, "takes part of an array", |this| {
            let walk = this.walk(key.0, &extents, this.settings.lanes, None);
            let (elements, graph) = (this.elements(key, source, &walk), &mut this.graph);
            let mut tests: Vec<Lanes> = Vec::new();
            for (axis, (index, &Stride { start, step })) in
                walk.indices.iter().zip(strides).enumerate()
            {
                let step = graph.constant(step);
                let phase = super::integers::divide(graph, index[0], step).1;
                let is_taken = |(lane, &index): (usize, &NodeId)| {
                    let start = graph.assume(start, Range(0, super::walk::MAX_EXTENT));
                    let turn = graph.value_of(step).expect("it is constant");
                    let ahead = graph.plus(start, (-(lane as i128)).rem_euclid(turn));
                    let wanted = super::integers::divide(graph, ahead, step).1;
                    let is_before = graph.less(index, start);
                    let tests = [
                        graph.equal(phase, wanted),
                        graph.not(is_before),
                        if axis == 0 { graph.constant(1) } else { graph.less(index, ends[axis]) },
                    ];
                    graph.all(&tests)
                };
                tests.push(index.iter().enumerate().map(is_taken).collect());
            }
            tests.push(this.context.active.clone());
            let keeps = this.each_lane(&tests, |this, tests| this.graph.all(tests));
            let (fields, count) = close_up(&mut this.graph, &keeps, &[elements]);
            let domain = this.rates.domain(this.context.stage);
            this.rates.relate(walk.domain, domain, Relation::Slice(signature));
            this.latch(&[], Some(walk.last));
            this.emit(
                &Kept { elements: &fields[0], count, flush: walk.row_end, last: walk.last },
                domain,
                false,
            )
        })
    }

    pub(super) fn reshape(&mut self, id: OpId) -> Result<()> {
        let op = &self.function[id];
        let (source, wanted) = (
            self.arrays[self.array(op.operands[0]).index()].clone(),
            self.singles(&op.operands[1..]),
        );
        let extents = self.checked_shape(&wanted, op.site);
        let (count, room) = (self.element_count(&source.extents), self.element_count(&extents));
        let (ok, details) = (
            self.graph.equal(count, room),
            [count].iter().chain(&wanted).map(|&detail| vec![detail]).collect::<Vec<_>>(),
        );
        self.check(&[ok], &Check::Reshape, op.site, &details);
        let array = match source.stream.filter(|_| !self.buffered.contains(&(id, op.operands[0]))) {
            // Rows start new beats, so with several lanes they must be cut anew.
            Some(stream) if self.settings.lanes > 1 => {
                self.stage(id, "cuts an array into other rows", |this| {
                    let walk = this.walk(id, &extents, 1, None);
                    let elements = this.elements((id, op.operands[0]), stream, &walk);
                    // Its beats are not those of its source.
                    let domain = this.rates.domain(this.context.stage);
                    this.rates.relate(walk.domain, domain, Relation::Own(domain));
                    this.store(&Walk { domain, ..walk }, &elements, op.result(0))
                })
            }
            Some(_) => Array { extents, is_open_ended: false, ..source },
            None if self.memory.is_some() => Array { extents, ..source },
            None => Array {
                extents,
                table: Some(self.table(id, op.operands[0])),
                data: source.data,
                ..Array::default()
            },
        };
        self.bind_array(op.result(0), array);
        Ok(())
    }
}
