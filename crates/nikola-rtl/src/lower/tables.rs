//! Arrays in memory on the chip, for loads that are not in order.

use super::{Array, Lanes, Lowerer};
use crate::design::{Latency, Limit};
use crate::graph::{Events, Graph, NodeId, Port, Range};
use crate::netlist::{Logic, WireId};
use crate::parts::FILL;
use crate::rates::ReadKey;
use nikola_core::ir::{Data, OpId, ValueId};
use nikola_lang::Result;

#[derive(Clone)]
pub struct Table {
    memory: WireId,
    address_bits: u32,
    range: Range,
    /// What must come before it is read.
    events: Events,
}

impl Lowerer<'_> {
    pub(super) fn element_count(&mut self, extents: &[NodeId]) -> NodeId {
        let product = |graph: &mut Graph, a, b| {
            let product = graph.mul(a, b, 64);
            graph.wrap(product, Range::of_bits(64, false))
        };
        self.graph.tree(extents, &mut { product }).expect("an array has an axis")
    }

    /// The elements that a table for `count` of them has room for.
    pub(super) fn room_for(&self, count: NodeId) -> i128 {
        /// A table of a known length that is longer than this is held to the stated one, too.
        const LONGEST_UNASKED: i128 = 1 << 16;
        let most = self.graph[count].range.1;
        if most <= LONGEST_UNASKED { most } else { most.min(self.settings.max_length as i128) }
    }

    /// Whether a read in order may come from a table. That needs a length which the user or the
    /// program has stated, unless the array has a table anyway.
    pub fn may_buffer(&mut self, read: ReadKey) -> bool {
        if self.buffered.contains(&read) || !self.function.ty(read.1).is_array() {
            return false;
        }
        let count = self.element_count(&self.extents(read.1));
        self.settings.is_length_stated
            || self.arrays[self.array(read.1).index()].table.is_some()
            || self.room_for(count) == self.graph[count].range.1
    }

    fn constant_table(&mut self, data: &Data) -> Table {
        let values: Vec<_> = data.elements().map(super::scalars::value_of).collect();
        let range = values
            .iter()
            .map(|&value| Range(value, value))
            .reduce(Range::or)
            .unwrap_or(Range(0, 0));
        let address_bits = Range(0, values.len().max(1) as i128 - 1).bits();
        let words = values.into_iter().chain(std::iter::repeat(range.0)).take(1 << address_bits);
        let memory = self.graph.netlist.memory("constants", range.bits(), 1 << address_bits);
        self.graph
            .netlist
            .fill(memory, words.map(|word| Logic::number(word, range.bits())).collect());
        Table { memory, address_bits, range, events: Events::new() }
    }

    /// A stage that fills a table from the array's stream, an element a clock.
    fn filled_table(&mut self, id: OpId, array: ValueId) -> Table {
        let Array { extents, stream, exists, .. } = self.arrays[self.array(array).index()].clone();
        let (stream, count) =
            (stream.expect("an array has some form"), self.element_count(&extents));
        let (room, range) = (self.room_for(count), self.streams[stream.index()].range);
        let address_bits = Range(0, room.max(1) - 1).bits();
        self.stage(id, &format!("keeps up to {room} elements in a table"), |this| {
            // Loads in other branches may use the table too.
            this.context.active = vec![exists];
            this.limit(count, room, Limit::Length, this.function[id].site);
            let ((channel, beat), (event, done)) =
                (this.subscribe(None, stream, 1, Latency::default()), this.end_event());
            let domain = this.rates.domain(this.context.stage);
            this.rates.unite(this.streams[stream.index()].domain, domain);
            let netlist = &mut this.graph.netlist;
            let (write, address) =
                (netlist.wire("write", 1), netlist.wire("address", address_bits));
            let (memory, width) =
                (netlist.memory("table", range.bits(), 1 << address_bits), beat.width() - 2);
            netlist.clock(
                &netlist.word(memory, address.clone()),
                &write,
                beat.slice(0, range.bits()),
            );
            this.graph.connect(Port::Reads(Logic::TRUE), Port::Drives(channel.ready));
            let fill =
                this.graph.unit(&FILL).set("BITS", address_bits).reads("in_valid", &channel.valid);
            fill.reads("in_count", &beat.slice(width, 1))
                .reads("in_last", &beat.slice(width + 1, 1));
            fill.drives("write", &write).drives("address", &address).drives("done", &done);
            let events = this.graph[count].events.iter().copied().chain([event]).collect();
            Table { memory, address_bits, range, events }
        })
    }

    pub(super) fn table(&mut self, id: OpId, array: ValueId) -> Table {
        let own = self.array(array).index();
        let table = match (self.arrays[own].table.clone(), self.arrays[own].data.clone()) {
            (Some(table), _) => table,
            (_, Some(data)) => self.constant_table(&data),
            _ => self.filled_table(id, array),
        };
        self.arrays[own].table.insert(table).clone()
    }

    /// The elements of `array` at the indices `at`, from its table.
    pub(super) fn look_up(&mut self, id: OpId, array: ValueId, at: &[Lanes]) -> Result<Lanes> {
        let (Table { memory, address_bits: bits, range, events }, extents) =
            (self.table(id, array), self.extents(array));
        let data = self.arrays[self.array(array).index()].data.clone();
        Ok(self.each_lane(at, |this, at| {
            let graph = &mut this.graph;
            let mut address = graph.constant(0);
            for (&index, &extent) in at.iter().zip(&extents) {
                let [index, extent] = [index, extent].map(|number| graph.bits(number, 0, bits));
                let row = graph.mul(address, extent, bits);
                let place = graph.add(row, index);
                address = graph.bits(place, 0, bits);
            }
            let known = graph
                .value_of(address)
                .zip(data.as_ref())
                .and_then(|(place, data)| data.elements().nth(place as usize));
            match known {
                Some(constant) => this.literal(constant),
                None => this.graph.read((memory, bits), address, range, &events),
            }
        }))
    }
}
