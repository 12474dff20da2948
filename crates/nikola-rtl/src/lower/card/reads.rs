//! Loads from the card's memory. In order through an array, they are one run; in order along a
//! row, a run for each row; and otherwise a gather.

use super::{ADDRESS_BITS, LINE_LEVEL, PortKind, Source, Work};
use crate::card::LINE_BYTES;
use crate::graph::{Channel, NodeId, Port, Range};
use crate::lower::walk::Walk;
use crate::lower::{Lanes, Lowerer, StreamId};
use crate::netlist::Logic;
use crate::parts::{GATHER, RUN_READER};
use nikola_core::ir::{OpId, ScalarType, ValueId};

/// The beats that may wait for their elements, which is more than the memory's latency.
const WAITING_BEATS: usize = 64;

/// A run as `nk_run_reader` takes it.
pub struct Request {
    kind: PortKind,
    line: NodeId,
    lines: NodeId,
    skip: NodeId,
    rows: NodeId,
    width: NodeId,
}

impl Lowerer<'_> {
    pub(super) fn bytes_of(&mut self, count: NodeId, ty: ScalarType) -> NodeId {
        self.graph.shift(count, ty.size().ilog2() as i32)
    }

    /// The address of the element of `array` at `at`, in or out of range.
    fn address_in(&mut self, array: ValueId, at: &[NodeId]) -> NodeId {
        let (base, extents) = (self.block_of(array).address, self.extents(array));
        let (graph, mut place) = (&mut self.graph, at[0]);
        for (&index, &extent) in at.iter().zip(&extents).skip(1) {
            let before = graph.bits(place, 0, ADDRESS_BITS);
            let row = graph.mul(before, extent, ADDRESS_BITS);
            place = graph.add(row, index);
        }
        self.address_after(base, place, self.function.ty(array).scalar)
    }

    pub(super) fn address_after(&mut self, base: NodeId, count: NodeId, ty: ScalarType) -> NodeId {
        let offset = self.bytes_of(count, ty);
        let address = self.graph.add(base, offset);
        self.graph.bits(address, 0, ADDRESS_BITS)
    }

    pub(super) fn logical_request(
        &mut self,
        address: NodeId,
        bytes: NodeId,
        [rows, width]: [NodeId; 2],
    ) -> Request {
        let graph = &mut self.graph;
        let (line, skip) =
            (graph.shift(address, -LINE_LEVEL), graph.bits(address, 0, LINE_LEVEL as u32));
        let span = graph.add(skip, bytes);
        let span = graph.plus(span, LINE_BYTES as i128 - 1);
        let lines = graph.shift(span, -LINE_LEVEL);
        Request { kind: PortKind::Reader, line, lines, skip, rows, width }
    }

    /// Adds a reader of `lanes` elements a beat. It takes the request once, or with each beat that
    /// comes by `from`. Gives its ports for the beats.
    fn run_reader(
        &mut self,
        request: Request,
        from: Option<&Channel>,
        ty: ScalarType,
        lanes: usize,
    ) -> (Channel, Logic) {
        let Request { kind, line, lines, skip, rows, width } = request;
        let card = self.memory().constants.card;
        let line_bytes = match kind {
            PortKind::Streamer => (card.channels() * card.beat_bytes()) as u32,
            _ => LINE_BYTES as u32,
        };
        let mut ports = self.client(
            kind,
            &[("request_valid", 1), ("data_ready", 1), ("line", 40), ("count", 16)],
            &[("request_ready", 1), ("data_valid", 1), ("data", 8 * line_bytes)],
        );
        let fields = [
            ("in_line", (line, 40)),
            ("in_lines", (lines, 40)),
            ("in_skip", (skip, 6)),
            ("in_rows", (rows, 40)),
            ("in_width", (width, 32)),
        ];
        ports.extend(fields.map(|(name, field)| (name, self.graph.takes([field]))));
        let (valid, graph) = (self.this_stage().started.clone(), &mut self.graph);
        let once = from.is_none();
        let from = from
            .cloned()
            .unwrap_or_else(|| Channel { valid, ready: graph.netlist.wire("spare", 1) });
        let (channel, level) = (graph.channel(), lanes.ilog2());
        let beat = graph.netlist.wire("beat", (ty.bits() << level) + level + 2);
        let unit = graph.unit(&RUN_READER).set("LINE", line_bytes).set("BYTES", ty.size());
        unit.set("LEVEL", level)
            .set("ONCE", once)
            .fed_by(&from)
            .feeds(&channel)
            .drives("out_data", &beat);
        unit.ports.extend(ports);
        (channel, beat)
    }

    /// A stream of `array`, as far as `wanted` along its first axis. A constant matrix may come
    /// transposed, `by_columns`.
    pub(in crate::lower) fn stream_from_card(
        &mut self,
        array: ValueId,
        wanted: NodeId,
        by_columns: bool,
    ) -> StreamId {
        let (ty, mut extents) = (self.function.ty(array).scalar, self.extents(array));
        if by_columns {
            extents.reverse();
        }
        extents[0] = self.graph.least(wanted, extents[0]);
        let ((bytes, [rows, width]), zero) =
            (self.size_of_run(extents, ty), self.graph.constant(0));
        let (source, request) = match self.weights_of(array, by_columns) {
            Some([first_line, lines]) => {
                let [line, lines] =
                    [first_line, lines].map(|number| self.graph.constant(number.into()));
                let request =
                    Request { kind: PortKind::Streamer, line, lines, skip: zero, rows, width };
                (Source::Weights { first_line }, request)
            }
            None => {
                let address = self.block_of(array).address;
                (Source::Logical { address }, self.logical_request(address, bytes, [rows, width]))
            }
        };
        self.record(Work::Run { source, bytes, is_write: false });
        self.stream_of_run(request, ty)
    }

    /// The bytes of a run with these `extents`, and its rows and their width.
    pub(super) fn size_of_run(
        &mut self,
        mut extents: Vec<NodeId>,
        ty: ScalarType,
    ) -> (NodeId, [NodeId; 2]) {
        let (count, [zero, one]) =
            (self.element_count(&extents), [0, 1].map(|n| self.graph.constant(n)));
        let (bytes, is_empty) = (self.bytes_of(count, ty), self.graph.is(count, 0));
        let width = extents.pop().expect("an array has an axis");
        let rows = if extents.is_empty() { one } else { self.element_count(&extents) };
        (bytes, [rows, self.graph.choose(is_empty, zero, width)])
    }

    pub(super) fn stream_of_run(&mut self, request: Request, ty: ScalarType) -> StreamId {
        let (channel, beat) = self.run_reader(request, None, ty, self.settings.lanes);
        let domain = self.rates.domain(None);
        let id = self.new_stream(ty.bits(), Range::of(ty), domain);
        let stream = &mut self.streams[id.index()];
        (stream.channel, stream.beat, stream.maker) = (channel, beat, None);
        id
    }

    pub(in crate::lower) fn load_from_card(&mut self, id: OpId, at: &[Lanes]) -> Lanes {
        let (array, indices) =
            self.function[id].operands.split_first().expect("a load has an array");
        let walk = self.context.walks.last().filter(|walk| walk.rings.is_empty()).cloned();
        let slopes = walk.as_ref().and_then(|walk| self.slopes_in(walk, indices));
        let along_row = slopes.as_ref().and_then(|slopes| slopes.split_last());
        match (walk, along_row.filter(|(_, outer)| outer.iter().all(|&slope| slope == 0))) {
            (Some(walk), Some((1, _))) => self.read_rows(*array, at, &walk),
            (_, along_row) => self.gather(id, *array, at, matches!(along_row, Some((0, _)))),
        }
    }

    /// Goes on in a segment whose beats have waited for what they asked for.
    fn wait_for_memory(&mut self) {
        self.graph.next_segment("with what it has read", None, WAITING_BEATS);
        self.own_segment(2);
    }

    /// Has the first beat of each row ask for the run that starts at `at`.
    pub(super) fn read_rows(&mut self, array: ValueId, at: &[Lanes], walk: &Walk) -> Lanes {
        let (ty, width) = (self.function.ty(array).scalar, walk.extents[walk.extents.len() - 1]);
        let address = self.address_in(array, &at.iter().map(|lanes| lanes[0]).collect::<Vec<_>>());
        let (bytes, one) = (self.bytes_of(width, ty), self.graph.constant(1));
        let request = self.logical_request(address, bytes, [one, width]);
        let starts = [self.graph.is(walk.beat, 0), self.graph.is_at_least(walk.count, 1)];
        let starts_row = self.graph.all(&starts);
        let exit = self.graph.exit(Some(starts_row));
        let (channel, beat) = self.run_reader(request, Some(&exit), ty, walk.lanes);
        self.record(Work::RowRuns(ty.size()));
        self.note("reads a run for each row".into());

        self.wait_for_memory();
        let is_empty = walk.is_empty.map(|is_empty| self.graph.here(is_empty));
        let own = self.graph.join(is_empty);
        self.graph.connect(Port::Reads(channel.valid), Port::Drives(own.valid));
        self.graph.connect(Port::Reads(own.ready), Port::Drives(channel.ready));
        let (elements, given) = self.element_inputs(ty, walk.lanes);
        self.graph.connect(Port::Reads(beat.slice(0, ty.bits() * walk.lanes as u32)), given);
        elements
    }

    fn element_inputs(&mut self, ty: ScalarType, lanes: usize) -> (Lanes, Port) {
        let elements: Lanes = (0..lanes).map(|_| self.graph.input(Range::of(ty))).collect();
        let given = Port::Gives(elements.iter().map(|&element| (element, ty.bits())).collect());
        (elements, given)
    }

    /// The elements of `array` at `at`. Outside any stage, that takes a pass of its own.
    pub(super) fn gather(
        &mut self,
        id: OpId,
        array: ValueId,
        at: &[Lanes],
        is_steady_in_row: bool,
    ) -> Lanes {
        if self.context.stage.is_none() {
            return self.stage(id, "reads one element", |this| {
                let once = [this.graph.constant(1)];
                this.walk(id, &once, 1, None);
                let element = this.gather(id, array, at, true);
                this.latch(&element, None)
            });
        }
        let ty = self.function.ty(array).scalar;
        let addresses = self.each_lane(at, |this, at| this.address_in(array, at));
        let wanted = match addresses.len() {
            1 => vec![self.graph.any(&self.context.active)],
            _ => self.context.active.clone(),
        };
        let mut ports = self.client(
            PortKind::Card,
            &[("valid", 1), ("answer_ready", 1), ("line", 40)],
            &[("ready", 1), ("answer_valid", 1), ("answer", 512)],
        );
        ports.extend([
            (
                "in_addresses",
                self.graph.takes(addresses.iter().map(|&address| (address, ADDRESS_BITS))),
            ),
            ("in_wanted", self.graph.takes(wanted.iter().map(|&wanted| (wanted, 1)))),
        ]);
        let exit = self.graph.exit(None);
        self.record(Work::Scattered { is_write: false, is_steady_in_row });
        self.note(format!(
            "gathers {} element(s) a beat through a card port, one a clock",
            addresses.len()
        ));

        self.wait_for_memory();
        let (answer, (elements, given)) =
            (self.graph.join(None), self.element_inputs(ty, addresses.len()));
        let unit = self.graph.unit(&GATHER).set("BYTES", ty.size()).set("LANES", addresses.len());
        unit.fed_by(&exit).feeds(&answer).port("out_data", given).ports.extend(ports);
        elements
    }
}
