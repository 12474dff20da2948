//! The channel mux, and the wires that join it to the ports and the masters.

use super::{Builder, Connections, connect};
use crate::netlist::Logic;
use crate::parts::CHANNEL_MUX;

/// Each of these ports of the mux has a field for each of its neighbours of one kind.
#[derive(Default)]
pub(super) struct Buses {
    count: u32,
    inputs: Connections,
    outputs: Connections,
}

impl Buses {
    /// Adds the next neighbour's fields, in the same order each time.
    pub fn add(&mut self, inputs: &Connections, outputs: &Connections) {
        for (buses, fields) in [(&mut self.inputs, inputs), (&mut self.outputs, outputs)] {
            buses.resize_with(fields.len(), || ("", Logic::Join(Vec::new())));
            for (bus, (name, field)) in buses.iter_mut().zip(fields) {
                let Logic::Join(parts) = &mut bus.1 else { unreachable!("a bus is a join") };
                parts.push(field.clone());
                bus.0 = name;
            }
        }
        self.count += 1;
    }
}

#[derive(Default)]
pub(super) struct Links {
    readers: Buses,
    writers: Buses,
    /// The last line of each channel, which every reader sees.
    fill_data: Option<Logic>,
    settled: Vec<Logic>,
}

fn zeros(fields: &[(&'static str, u32)]) -> Connections {
    fields.iter().map(|&(name, width)| (name, Logic::number(0, width))).collect()
}

/// What goes from a port to the mux, and what comes back.
type Fields = [Vec<(&'static str, u32)>; 2];

impl Builder<'_> {
    fn read_fields(&self) -> Fields {
        let (channels, line) = (self.channels(), self.line_bits());
        [
            vec![
                ("ask_valid", 1),
                ("ask_channels", channels),
                ("ask_line", line),
                ("ask_length", 5),
            ],
            vec![("ask_ready", 1), ("fill_valid", channels)],
        ]
    }

    fn write_fields(&self) -> Fields {
        let burst = [("put_channel", 3), ("put_line", self.line_bits()), ("put_length", 5)];
        let beat = [("put_valid", 1), ("put_last", 1), ("put_beat", 9 * self.beat_bytes())];
        [[beat, burst].concat(), vec![("put_ready", 1), ("put_tokens", self.channels())]]
    }

    fn fill_data(&mut self, links: &mut Links) -> Logic {
        let width = self.channels() * self.beat_bytes() * 8;
        links.fill_data.get_or_insert_with(|| self.netlist.wire("fill_data", width)).clone()
    }

    /// The inputs and outputs of one half of a port. A half that is not used does not reach the mux.
    fn link(&mut self, [there, back]: Fields, buses: Option<&mut Buses>) -> [Connections; 2] {
        let outputs = self.wires(&there);
        let Some(buses) = buses else { return [zeros(&back), outputs] };
        let inputs = self.wires(&back);
        buses.add(&outputs, &inputs);
        [inputs, outputs]
    }

    pub(super) fn link_reads(
        &mut self,
        is_used: bool,
        links: &mut Links,
        inputs: &mut Connections,
        outputs: &mut Connections,
    ) {
        let [back, there] = self.link(self.read_fields(), is_used.then_some(&mut links.readers));
        inputs.extend(back);
        inputs.push(("fill_data", self.fill_data(links)));
        outputs.extend(there);
    }

    pub(super) fn link_writes(
        &mut self,
        is_used: bool,
        links: &mut Links,
        inputs: &mut Connections,
        outputs: &mut Connections,
    ) {
        let [back, there] = self.link(self.write_fields(), is_used.then_some(&mut links.writers));
        let is_settled = self.netlist.wire("is_settled", 1);
        inputs.extend(back);
        outputs.extend(there);
        outputs.push(("is_settled", is_settled.clone()));
        links.settled.push(is_settled);
    }

    /// Gives whether nothing is in flight.
    pub(super) fn mux(&mut self, mut links: Links, channels: Buses) -> Logic {
        // Verilog has no empty bus, so a side with no ports gets a silent one.
        for (buses, [there, back]) in
            [(&mut links.readers, self.read_fields()), (&mut links.writers, self.write_fields())]
        {
            if buses.count == 0 {
                buses.add(&zeros(&there), &self.wires(&back));
            }
        }
        let (is_reading, fill_data) =
            (self.netlist.wire("is_reading", 1), self.fill_data(&mut links));
        let counts = vec![("READERS", links.readers.count), ("WRITERS", links.writers.count)];
        let mut inputs = connect([("reset", &self.clock.reset), ("flush", &self.is_flushing)]);
        let mut outputs = connect([("is_reading", &is_reading), ("fill_data", &fill_data)]);
        for buses in [links.readers, links.writers, channels] {
            inputs.extend(buses.inputs);
            outputs.extend(buses.outputs);
        }
        self.instance(&CHANNEL_MUX, [self.widths(), counts].concat(), inputs, outputs);
        self.netlist.name("is_settled", Logic::all(links.settled) & !is_reading)
    }
}
