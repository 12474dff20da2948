//! The ports that a kernel's logic reaches memory through. It assigns the wires marked (in).

use super::mux::Links;
use super::{Builder, connect};
use crate::netlist::Logic;
use crate::parts::{CARD_PORT, FAST_PORT, READ_CREDIT};

const LOGICAL_BITS: u32 = 40;

/// Gives the lines of its requests in order, one a clock.
#[derive(Clone)]
pub struct Reader {
    /// (in)
    pub request_valid: Logic,
    pub request_ready: Logic,
    /// (in) 40 bits: a logical line, or for a streamer a line of every channel.
    pub line: Logic,
    /// (in) 16 bits: from 1 to 256.
    pub count: Logic,
    pub data_valid: Logic,
    /// (in)
    pub data_ready: Logic,
    /// A logical line, or for a streamer a beat of each channel, the first lowest.
    pub data: Logic,
}

/// Takes a line a clock. What it has taken may stay in it until a flush.
#[derive(Clone)]
pub struct Writer {
    /// (in)
    pub valid: Logic,
    pub ready: Logic,
    /// (in) 40 bits.
    pub line: Logic,
    /// (in) 512 bits.
    pub data: Logic,
    /// (in) A bit for each byte to write.
    pub mask: Logic,
}

/// Takes one line a request. Between flushes it is used only for reads or only for writes.
#[derive(Clone)]
pub struct CardPort {
    /// (in)
    pub valid: Logic,
    pub ready: Logic,
    /// (in)
    pub is_write: Logic,
    /// (in) These three are as a writer's.
    pub line: Logic,
    pub data: Logic,
    pub mask: Logic,
    /// Only reads are answered, in order.
    pub answer_valid: Logic,
    /// (in)
    pub answer_ready: Logic,
    pub answer: Logic,
}

impl Builder<'_> {
    /// The parameters of a module that places logical lines.
    fn geometry(&self) -> Vec<(&'static str, u32)> {
        let weights = self.map.weight_lines() % (1 << self.line_bits());
        let granule = self.map.card().granule_lines();
        [self.widths(), vec![("GRANULE", granule as u32), ("WEIGHTS", weights as u32)]].concat()
    }

    /// A wire for the client to assign, or zeros if there is no client.
    fn offered(&mut self, is_used: bool, role: &str, width: u32) -> Logic {
        if is_used { self.netlist.wire(role, width) } else { Logic::number(0, width) }
    }

    fn reader(&mut self, is_used: bool, data_bits: u32) -> Reader {
        Reader {
            request_valid: self.offered(is_used, "request_valid", 1),
            request_ready: self.netlist.wire("request_ready", 1),
            line: self.offered(is_used, "request_line", LOGICAL_BITS),
            count: self.offered(is_used, "request_count", 16),
            data_valid: self.netlist.wire("read_valid", 1),
            data_ready: self.offered(is_used, "read_ready", 1),
            data: self.netlist.wire("read_data", data_bits),
        }
    }

    fn writer(&mut self, is_used: bool) -> Writer {
        Writer {
            valid: self.offered(is_used, "write_valid", 1),
            ready: self.netlist.wire("write_ready", 1),
            line: self.offered(is_used, "write_line", LOGICAL_BITS),
            data: self.offered(is_used, "write_data", 512),
            mask: self.offered(is_used, "write_mask", 64),
        }
    }

    /// The reader and the writer with one number are the halves of one fast port.
    pub(super) fn fast_ports(
        &mut self,
        readers: usize,
        writers: usize,
        links: &mut Links,
    ) -> (Vec<Reader>, Vec<Writer>) {
        let port = |number| self.fast_port(number < readers, number < writers, links);
        let mut ports: (Vec<_>, Vec<_>) = (0..readers.max(writers)).map(port).unzip();
        ports.0.truncate(readers);
        ports.1.truncate(writers);
        ports
    }

    fn fast_port(&mut self, reads: bool, writes: bool, links: &mut Links) -> (Reader, Writer) {
        let (reader, writer) = (self.reader(reads, 512), self.writer(writes));
        let mut inputs = connect([
            ("reset", &self.clock.reset),
            ("flush", &self.is_flushing),
            ("request_valid", &reader.request_valid),
            ("request_line", &reader.line),
            ("request_count", &reader.count.slice(0, 9)),
            ("read_ready", &reader.data_ready),
            ("write_valid", &writer.valid),
            ("write_line", &writer.line),
            ("write_data", &writer.data),
            ("write_mask", &writer.mask),
        ]);
        let mut outputs = connect([
            ("request_ready", &reader.request_ready),
            ("read_valid", &reader.data_valid),
            ("read_data", &reader.data),
            ("write_ready", &writer.ready),
        ]);
        self.link_reads(reads, links, &mut inputs, &mut outputs);
        self.link_writes(writes, links, &mut inputs, &mut outputs);
        let halves = vec![("READS", reads.into()), ("WRITES", writes.into())];
        self.instance(&FAST_PORT, [self.geometry(), halves].concat(), inputs, outputs);
        (reader, writer)
    }

    /// The weights need no placing, so a streamer is a read credit alone.
    pub(super) fn streamer(&mut self, links: &mut Links) -> Reader {
        let streamer = self.reader(true, self.channels() * self.beat_bytes() * 8);
        let (has_room, has_data) =
            (self.netlist.wire("has_room", 1), self.netlist.wire("has_data", 1));
        let is_open = !self.is_flushing.clone();
        self.netlist.assign(&streamer.request_ready, has_room.clone() & is_open.clone());
        self.netlist.assign(&streamer.data_valid, has_data.clone() & is_open);
        let mut inputs = connect([
            ("clear", &(self.clock.reset.clone() | self.is_flushing.clone())),
            ("run_valid", &streamer.request_valid),
            ("run_channel", &Logic::number(0, 3)),
            ("run_line", &streamer.line.slice(0, self.line_bits())),
            ("run_count", &streamer.count.slice(0, 9)),
            ("out_ready", &streamer.data_ready),
        ]);
        let mut outputs = connect([
            ("run_ready", &has_room),
            ("out_valid", &has_data),
            ("out_data", &streamer.data),
        ]);
        self.link_reads(true, links, &mut inputs, &mut outputs);
        self.instance(
            &READ_CREDIT,
            [self.widths(), vec![("ABREAST", 1)]].concat(),
            inputs,
            outputs,
        );
        streamer
    }

    pub(super) fn card_port(&mut self, links: &mut Links) -> CardPort {
        let mut wire = |role, width| self.netlist.wire(role, width);
        let port = CardPort {
            valid: wire("card_valid", 1),
            ready: wire("card_ready", 1),
            is_write: wire("card_is_write", 1),
            line: wire("card_line", LOGICAL_BITS),
            data: wire("card_data", 512),
            mask: wire("card_mask", 64),
            answer_valid: wire("answer_valid", 1),
            answer_ready: wire("answer_ready", 1),
            answer: wire("answer", 512),
        };
        let mut inputs = connect([
            ("reset", &self.clock.reset),
            ("flush", &self.is_flushing),
            ("valid", &port.valid),
            ("is_write", &port.is_write),
            ("line", &port.line),
            ("data", &port.data),
            ("mask", &port.mask),
            ("answer_ready", &port.answer_ready),
        ]);
        let mut outputs = connect([
            ("ready", &port.ready),
            ("answer_valid", &port.answer_valid),
            ("answer", &port.answer),
        ]);
        self.link_reads(true, links, &mut inputs, &mut outputs);
        self.link_writes(true, links, &mut inputs, &mut outputs);
        self.instance(&CARD_PORT, self.geometry(), inputs, outputs);
        port
    }
}
