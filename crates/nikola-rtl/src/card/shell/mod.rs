//! All of a kernel but its own logic: the `clients`' ports, their `mux`, the `masters` and the `control`
//! block, behind the top module's `pins`.

mod clients;
mod control;
mod masters;
mod mux;
mod pins;

pub use clients::{CardPort, Reader, Writer};
pub use control::Registers;
pub use pins::{CONTROL_PREFIX, master_prefix, ports};

use super::Map;
use crate::module::Module;
use crate::netlist::{Instance, Logic, Netlist};
use mux::Links;
use pins::Pins;

#[derive(Clone)]
pub struct Clock {
    pub clock: Logic,
    /// Synchronous, and high.
    pub reset: Logic,
}

/// Declares the top module's clock and reset. It comes before all else.
pub fn clock(netlist: &mut Netlist) -> Clock {
    let (pin, resetn) = (netlist.input("ap_clk", 1), netlist.input("ap_rst_n", 1));
    Clock { clock: netlist.name_exactly("aclk", pin), reset: netlist.name("reset", !resetn) }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub readers: usize,
    pub writers: usize,
    pub card_ports: usize,
    pub streamers: usize,
}

/// The wires between the shell and its client, which assigns those marked (in).
///
/// A client may withdraw a `valid`, and no `ready` depends on one in the same clock. Each `ready` and
/// `valid` of the shell's does depend on `flush`.
pub struct Shell {
    /// 64 bits each, and still while a job runs.
    pub arguments: Vec<Logic>,
    /// (in) 64 bits each, held still from `done` to the next `start`.
    pub results: Vec<Logic>,
    /// A pulse.
    pub start: Logic,
    /// (in) A pulse, once nothing is in flight.
    pub done: Logic,
    pub readers: Vec<Reader>,
    pub streamers: Vec<Reader>,
    pub writers: Vec<Writer>,
    pub card_ports: Vec<CardPort>,
    /// (in) No port takes a request, reads are dropped, and writes are finished. This goes on until
    /// nothing is in flight, even if `flush` falls sooner.
    pub flush: Logic,
    /// `flush` is high, and nothing is in flight: every write can be seen from every port.
    pub is_quiet: Logic,
    /// A response since `start` was not OKAY.
    pub bus_error: Logic,
}

/// What every part of a shell is built with.
struct Builder<'a> {
    netlist: &'a mut Netlist,
    clock: &'a Clock,
    map: &'a Map,
    pins: Pins,
    is_flushing: Logic,
}

type Connections = Vec<(&'static str, Logic)>;

impl Shell {
    pub fn new(
        netlist: &mut Netlist,
        clock: &Clock,
        map: &Map,
        counts: Counts,
        arguments: usize,
        results: usize,
    ) -> Self {
        netlist.comment("The card's memory");
        let pins = Pins::declare(netlist, map.card());
        let flush = netlist.wire("flush", 1);
        let is_draining = netlist.blank_register("is_draining", 1);
        let is_flushing = netlist.name("is_flushing", flush.clone() | is_draining.clone());
        let mut builder = Builder { netlist, clock, map, pins, is_flushing: is_flushing.clone() };

        let control = builder.control(arguments, results);
        let mut links = Links::default();
        let (readers, writers) = builder.fast_ports(counts.readers, counts.writers, &mut links);
        let streamers = (0..counts.streamers).map(|_| builder.streamer(&mut links)).collect();
        let card_ports = (0..counts.card_ports).map(|_| builder.card_port(&mut links)).collect();
        let (channels, is_failing) = builder.masters(&control.bases);
        let is_settled = builder.mux(links, channels);

        let drains = !clock.reset.clone() & is_flushing;
        netlist.clock(&is_draining, &Logic::TRUE, drains.clone() & !is_settled.clone());
        let was_quiet = netlist.register("was_quiet", &Logic::TRUE, drains & is_settled);
        let has_failed = netlist.blank_register("has_failed", 1);
        let bus_error = netlist.name("bus_error", has_failed.clone() & !control.start.clone());
        let fails = !clock.reset.clone() & (bus_error.clone() | is_failing);
        netlist.clock(&has_failed, &Logic::TRUE, fails);
        Self {
            arguments: control.arguments,
            results: control.results,
            start: control.start,
            done: control.done,
            readers,
            streamers,
            writers,
            card_ports,
            is_quiet: netlist.name("is_quiet", flush.clone() & was_quiet),
            flush,
            bus_error,
        }
    }
}

impl Builder<'_> {
    fn channels(&self) -> u32 {
        self.map.card().channels() as u32
    }

    fn beat_bytes(&self) -> u32 {
        self.map.card().beat_bytes() as u32
    }

    /// The bits of a channel line's number.
    fn line_bits(&self) -> u32 {
        self.map.card().channel_lines().next_power_of_two().ilog2()
    }

    /// The parameters of a module that faces every channel.
    fn widths(&self) -> Vec<(&'static str, u32)> {
        vec![("CHANNELS", self.channels()), ("BEAT", self.beat_bytes()), ("LINE", self.line_bits())]
    }

    /// A new wire for each of these names and widths.
    fn wires(&mut self, fields: &[(&'static str, u32)]) -> Connections {
        fields.iter().map(|&(name, width)| (name, self.netlist.wire(name, width))).collect()
    }

    /// Adds an instance, and its clock.
    fn instance(
        &mut self,
        module: &'static Module,
        parameters: Vec<(&'static str, u32)>,
        mut inputs: Connections,
        outputs: Connections,
    ) {
        inputs.insert(0, ("clk", self.clock.clock.clone()));
        self.netlist.instance(Instance { module, parameters, inputs, outputs });
    }
}

/// Connections, from pairs of a name and a wire.
fn connect<const N: usize>(pairs: [(&'static str, &Logic); N]) -> Connections {
    pairs.map(|(name, wire)| (name, wire.clone())).into()
}
