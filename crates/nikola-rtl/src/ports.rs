//! The ports of a design's top module, as those who drive it see them.

use crate::design::Design;
use nikola_core::interface::Interface;
use nikola_core::ir::Type;

/// The width of an extent.
pub const EXTENT_BITS: usize = 32;

/// Vitis requires this name of a kernel's port, though Verilator reserves it as a word of some C++.
pub const INTERRUPT: &str = "interrupt";

/// A port's place in [`Ports::all`].
pub type PortId = usize;

pub struct Port {
    pub name: String,
    pub bits: usize,
    pub is_input: bool,
}

#[derive(Clone, Copy)]
pub struct Handshake {
    pub valid: PortId,
    pub ready: PortId,
}

#[derive(Clone, Copy)]
pub struct Stream {
    pub handshake: Handshake,
    pub data: PortId,
    pub keep: PortId,
    pub last: PortId,
}

/// The ports of one flat parameter or result.
pub struct Group {
    pub name: String,
    pub ty: Type,
    /// What passes at `start` or at `done`: a scalar, or an array's extents.
    pub words: Vec<PortId>,
    pub stream: Option<Stream>,
}

pub struct Ports {
    pub all: Vec<Port>,
    pub lanes: usize,
    pub reset: PortId,
    pub start: Handshake,
    pub params: Vec<Group>,
    pub results: Vec<Group>,
    pub done: Handshake,
    pub fault: PortId,
    pub fault_number: PortId,
    pub fault_details: PortId,
}

struct List {
    ports: Vec<Port>,
    lanes: usize,
}

impl List {
    fn port(&mut self, name: impl Into<String>, bits: usize, is_input: bool) -> PortId {
        self.ports.push(Port { name: name.into(), bits, is_input });
        self.ports.len() - 1
    }

    fn handshake(&mut self, prefix: &str, is_input: bool) -> Handshake {
        Handshake {
            valid: self.port(format!("{prefix}valid"), 1, is_input),
            ready: self.port(format!("{prefix}ready"), 1, !is_input),
        }
    }

    fn group(&mut self, name: String, ty: Type, is_input: bool) -> Group {
        if !ty.is_array() {
            let words = vec![self.port(&name, 8 * ty.scalar.size(), is_input)];
            return Group { name, ty, words, stream: None };
        }
        let extent = |axis| self.port(format!("{name}_shape{axis}"), EXTENT_BITS, is_input);
        let words = (0..ty.rank()).map(extent).collect();
        let bytes = self.lanes * ty.scalar.size();
        let stream = Stream {
            handshake: self.handshake(&format!("{name}_t"), is_input),
            data: self.port(format!("{name}_tdata"), 8 * bytes, is_input),
            keep: self.port(format!("{name}_tkeep"), bytes, is_input),
            last: self.port(format!("{name}_tlast"), 1, is_input),
        };
        Group { name, ty, words, stream: Some(stream) }
    }
}

impl Ports {
    pub fn of(design: &Design, interface: &Interface) -> Self {
        let mut list = List { ports: Vec::new(), lanes: design.lanes };
        list.port("aclk", 1, true);
        let (params, results) = (interface.params.iter(), interface.results.iter());
        Self {
            lanes: design.lanes,
            reset: list.port("aresetn", 1, true),
            start: list.handshake("start_", true),
            params: (params.enumerate())
                .map(|(number, &ty)| list.group(format!("arg{number}"), ty, true))
                .collect(),
            results: (results.enumerate())
                .map(|(number, outlet)| list.group(format!("result{number}"), outlet.ty, false))
                .collect(),
            done: list.handshake("done_", false),
            fault: list.port("fault", 1, false),
            fault_number: list.port("fault_number", 16, false),
            fault_details: list.port("fault_details", 64 * design.detail_count(), false),
            all: list.ports,
        }
    }

    /// Every `valid` and `ready` that the core drives.
    pub fn handshake_outputs(&self) -> impl Iterator<Item = PortId> {
        let streams = self.params.iter().chain(&self.results).filter_map(|group| group.stream);
        let handshakes = streams.map(|stream| stream.handshake).chain([self.start, self.done]);
        handshakes.flat_map(|pair| [pair.valid, pair.ready]).filter(|&id| !self.all[id].is_input)
    }
}
