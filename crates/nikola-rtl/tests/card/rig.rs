//! A shell whose clients' wires are all ports of the top module, so that Rust can drive them.

use crate::client::{Client, Pins};
use nikola_rtl::card::shell::{self, Counts, Reader};
use nikola_rtl::card::{Card, Map, Shell};
use nikola_rtl::design::TOP;
use nikola_rtl::module::Module;
use nikola_rtl::netlist::{Logic, Netlist};
use nikola_rtl::ports::{Handshake, Port, PortId};
use nikola_rtl::simulate::Channels;
use nikola_rtl::simulate::board::{self, Host, Slave};
use nikola_rtl::simulate::model::{Instance, Model};
use nikola_rtl::simulate::noise::Noise;

// The maps share models between the tests, since a model takes seconds to build.
pub const USUAL: Map = Map::new(Card::new(), 1000);
/// Nothing of it is a power of two.
pub const ODD: Map = Map::new(
    Card::new()
        .with_channels(3)
        .with_beat_bytes(72)
        .with_granule_lines(5)
        .with_channel_bytes(3 << 20),
    701,
);
pub const WIDE: Map = Map::new(Card::new().with_channels(2).with_beat_bytes(72), 600);

const COUNTS: Counts = Counts { readers: 3, writers: 2, card_ports: 1, streamers: 1 };
// The numbers of the clients.
pub const READERS: [usize; 3] = [0, 1, 2];
pub const WRITERS: [usize; 2] = [3, 4];
pub const CARD_PORT: usize = 5;
pub const STREAMER: usize = 6;

/// Each file of a design: its module's name, and its text. The top is first.
pub fn files(netlist: &Netlist) -> Vec<(&'static str, String)> {
    let mut files = vec![(TOP, format!("module {TOP}{netlist}"))];
    let mut modules: Vec<&Module> = netlist.instances().map(|instance| instance.module).collect();
    while let Some(module) = modules.pop() {
        if files.iter().all(|file| file.0 != module.name) {
            files.push((module.name, module.text.into()));
            modules.extend(module.uses);
        }
    }
    files
}

pub fn source(netlist: &Netlist) -> String {
    files(netlist).into_iter().map(|file| file.1).collect()
}

pub struct Top {
    pub netlist: Netlist,
    ports: Vec<Port>,
    clients: Vec<Pins>,
    pins: JobPins,
}

#[derive(Clone, Copy, Default)]
pub struct JobPins {
    pub start: PortId,
    pub done: PortId,
    pub flush: PortId,
    pub is_quiet: PortId,
    pub bus_error: PortId,
    pub interrupt: PortId,
}

impl Top {
    /// Its two results are its two arguments, swapped.
    pub fn new(map: &Map, counts: Counts) -> Self {
        let mut netlist = Netlist::default();
        let clock = shell::clock(&mut netlist);
        let shell = Shell::new(&mut netlist, &clock, map, counts, 2, 2);
        for (result, argument) in shell.results.iter().zip(shell.arguments.iter().rev()) {
            netlist.assign(result, argument.clone());
        }
        let ports = shell::ports(map.card());
        let mut top = Self { netlist, ports, clients: Vec::new(), pins: JobPins::default() };
        top.pins = JobPins {
            start: top.output(&shell.start),
            done: top.input(&shell.done),
            flush: top.input(&shell.flush),
            is_quiet: top.output(&shell.is_quiet),
            bus_error: top.output(&shell.bus_error),
            interrupt: top.ports.iter().position(|port| port.name == "interrupt").unwrap(),
        };
        shell.readers.iter().for_each(|reader| top.reader(reader));
        for writer in &shell.writers {
            let pins = top.requests(&writer.valid, &writer.ready, &writer.line);
            let written = Some((top.input(&writer.data), top.input(&writer.mask)));
            top.clients.push(Pins { written, ..pins });
        }
        for port in &shell.card_ports {
            let pins = Pins {
                is_write: Some(top.input(&port.is_write)),
                written: Some((top.input(&port.data), top.input(&port.mask))),
                answer: Some(top.answers(&port.answer_valid, &port.answer_ready, &port.answer)),
                ..top.requests(&port.valid, &port.ready, &port.line)
            };
            top.clients.push(pins);
        }
        shell.streamers.iter().for_each(|streamer| top.reader(streamer));
        top
    }

    fn port(&mut self, wire: &Logic, is_input: bool) -> PortId {
        let (name, width) = (format!("pin{}", self.ports.len()), wire.width());
        if is_input {
            let pin = self.netlist.input(&name, width);
            self.netlist.assign(wire, pin);
        } else {
            let pin = self.netlist.output(&name, width);
            self.netlist.assign(&pin, wire.clone());
        }
        self.ports.push(Port { name, bits: width as usize, is_input });
        self.ports.len() - 1
    }

    fn input(&mut self, wire: &Logic) -> PortId {
        self.port(wire, true)
    }

    fn output(&mut self, wire: &Logic) -> PortId {
        self.port(wire, false)
    }

    fn requests(&mut self, valid: &Logic, ready: &Logic, line: &Logic) -> Pins {
        let request = Handshake { valid: self.input(valid), ready: self.output(ready) };
        let line = self.input(line);
        Pins { request, line, count: None, is_write: None, written: None, answer: None }
    }

    fn answers(&mut self, valid: &Logic, ready: &Logic, data: &Logic) -> (Handshake, PortId) {
        (Handshake { valid: self.output(valid), ready: self.input(ready) }, self.output(data))
    }

    fn reader(&mut self, reader: &Reader) {
        let pins = Pins {
            count: Some(self.input(&reader.count)),
            answer: Some(self.answers(&reader.data_valid, &reader.data_ready, &reader.data)),
            ..self.requests(&reader.request_valid, &reader.request_ready, &reader.line)
        };
        self.clients.push(pins);
    }
}

pub struct Rig {
    pub map: Map,
    pub core: Instance,
    pub pins: JobPins,
    pub channels: Channels,
    pub clients: Vec<Client>,
    pub slaves: Vec<Slave>,
    pub host: Host,
    pub now: u64,
    noise: Noise,
    idle_clocks: u64,
}

impl Rig {
    /// With a seed, every port stalls at random.
    pub fn new(map: Map, seed: Option<u64>) -> Self {
        let (Top { netlist, ports, clients, pins }, card) = (Top::new(&map, COUNTS), map.card());
        let model = Model::of(&source(&netlist), &ports).unwrap();
        let mut core = model.instance(&ports, seed.unwrap_or(0)).unwrap();
        board::reset(&mut core, &ports).unwrap();
        core.set_bit(pins.flush, false);
        core.set_bit(pins.done, false);
        Self {
            map,
            core,
            pins,
            channels: Channels::new(card),
            clients: clients.into_iter().map(Client::new).collect(),
            slaves: (0..card.channels()).map(|k| Slave::new(&ports, card, k, 0)).collect(),
            host: Host::new(&ports),
            now: 0,
            noise: Noise::new(seed),
            idle_clocks: 0,
        }
    }

    /// One clock. Gives `is_quiet`.
    pub fn step(&mut self) -> bool {
        let Self { core, channels, noise, now, .. } = self;
        self.host.drive(core, noise);
        self.slaves.iter_mut().for_each(|slave| slave.drive(core, channels, noise, *now));
        self.clients.iter_mut().for_each(|client| client.drive(core, noise));
        core.settle();
        let (flushes, is_quiet) = (core.is_high(self.pins.flush), core.is_high(self.pins.is_quiet));
        assert!(!flushes || !self.clients.iter().any(|client| client.is_port_open(core)));
        assert!(!is_quiet || flushes && !self.slaves.iter().any(|slave| slave.is_busy(core)));
        let mut has_moved = self.host.observe(core).unwrap();
        for slave in &mut self.slaves {
            has_moved |= slave.observe(core, channels, noise, *now).unwrap();
        }
        for client in &mut self.clients {
            has_moved |= client.observe(core, *now);
        }
        core.tick();
        *now += 1;
        self.idle_clocks = if has_moved { 0 } else { self.idle_clocks + 1 };
        assert!(self.idle_clocks < 3000, "a deadlock on {:?}", self.map);
        is_quiet
    }

    pub fn wait(&mut self, clocks: u64) {
        (0..clocks).for_each(|_| _ = self.step());
    }

    /// Runs every script to its end.
    pub fn run(&mut self) {
        while !self.clients.iter().all(Client::has_ended) {
            self.step();
        }
    }

    /// Gives the clocks before the one with `is_quiet`.
    pub fn flush(&mut self) -> u64 {
        self.core.set_bit(self.pins.flush, true);
        let clocks = (0..).find(|_| self.step()).unwrap();
        self.core.set_bit(self.pins.flush, false);
        clocks
    }

    pub fn clear_clients(&mut self) {
        self.clients.iter_mut().for_each(Client::clear);
    }

    pub fn write_register(&mut self, offset: u64, value: u32, strobes: u8) {
        self.host.write(offset, value, strobes);
        self.answer();
    }

    pub fn read_register(&mut self, offset: u64) -> u32 {
        self.host.read(offset);
        self.answer()
    }

    fn answer(&mut self) -> u32 {
        loop {
            self.step();
            if let Some(answer) = self.host.answer() {
                return answer;
            }
        }
    }
}
