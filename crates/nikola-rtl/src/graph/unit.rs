//! Instances of modules in the graph. Their ports may name nodes, whose wires come later.

use super::{Graph, Join, NodeId, SegmentId};
use crate::module::Module;
use crate::netlist::Logic;
use crate::parts::{FIFO, SLICE};

/// A handshake. A word passes in a clock in which both are high.
#[derive(Clone)]
pub struct Channel {
    pub valid: Logic,
    pub ready: Logic,
}

/// A node, and the bits that it has in a port.
pub type Field = (NodeId, u32);

#[derive(Clone)]
pub enum Port {
    Reads(Logic),
    Drives(Logic),
    /// Nodes as they leave their segment, the first lowest.
    Takes(Vec<Field>),
    /// Inputs of a segment, as they enter it.
    Sees(Vec<Field>),
    /// The same, where this unit is what gives them.
    Gives(Vec<Field>),
    /// What is carried into a segment, as it leaves the parent.
    Collects(SegmentId),
    /// The same, as it enters. With no unit to hold it, it may be wired to the other.
    Delivers(SegmentId),
}

pub struct Unit {
    /// Without one, it wires its first port to its second.
    pub module: Option<&'static Module>,
    pub parameters: Vec<(&'static str, u32)>,
    /// Parameters that are the width of a port.
    pub widths: Vec<(&'static str, &'static str)>,
    pub ports: Vec<(&'static str, Port)>,
    /// The segment that it is listed with.
    pub home: SegmentId,
    pub step: usize,
}

impl Unit {
    pub fn set(&mut self, name: &'static str, value: impl TryInto<u32>) -> &mut Self {
        self.parameters.push((name, value.try_into().ok().expect("a parameter is small")));
        self
    }

    pub fn width_of(&mut self, name: &'static str, port: &'static str) -> &mut Self {
        self.widths.push((name, port));
        self
    }

    pub fn port(&mut self, name: &'static str, port: Port) -> &mut Self {
        self.ports.push((name, port));
        self
    }

    pub fn reads(&mut self, name: &'static str, value: &Logic) -> &mut Self {
        self.port(name, Port::Reads(value.clone()))
    }

    pub fn drives(&mut self, name: &'static str, wire: &Logic) -> &mut Self {
        self.port(name, Port::Drives(wire.clone()))
    }

    pub fn fed_by(&mut self, channel: &Channel) -> &mut Self {
        self.reads("in_valid", &channel.valid).drives("in_ready", &channel.ready)
    }

    pub fn feeds(&mut self, channel: &Channel) -> &mut Self {
        self.drives("out_valid", &channel.valid).reads("out_ready", &channel.ready)
    }
}

impl Graph {
    pub fn channel(&mut self) -> Channel {
        Channel { valid: self.netlist.wire("valid", 1), ready: self.netlist.wire("ready", 1) }
    }

    /// Its `clk` and `clear` are connected for it.
    pub fn unit(&mut self, module: &'static Module) -> &mut Unit {
        self.add_unit(Some(module))
    }

    fn add_unit(&mut self, module: Option<&'static Module>) -> &mut Unit {
        let (parameters, widths, ports) = Default::default();
        self.units.push_mut(Unit {
            module,
            parameters,
            widths,
            ports,
            home: self.current,
            step: self.step,
        })
    }

    pub fn connect(&mut self, from: Port, to: Port) {
        self.add_unit(None).port("from", from).port("to", to);
    }

    /// A queue of at least `depth` words.
    pub fn queue(
        &mut self,
        depth: usize,
        (from, data): (&Channel, Port),
        (to, out): (&Channel, Port),
    ) {
        let unit = match depth {
            ..=2 => self.unit(&SLICE),
            _ => self.unit(&FIFO).set("LEVEL", depth.next_power_of_two().ilog2().max(4)),
        };
        unit.width_of("WIDTH", "in_data")
            .fed_by(from)
            .port("in_data", data)
            .feeds(to)
            .port("out_data", out);
    }

    /// A new way out of the current segment, for the beats for which `only` holds.
    pub fn exit(&mut self, only: Option<NodeId>) -> Channel {
        let (channel, only) = (self.channel(), only.map(|only| self.here(only)));
        self.segment().exits.push((channel.clone(), only));
        channel
    }

    /// A wire that is high in each clock in which such a beat leaves the current segment.
    pub fn leaves(&mut self, only: Option<NodeId>) -> Logic {
        let Channel { valid, ready } = self.exit(only);
        self.connect(Port::Reads(Logic::TRUE), Port::Drives(ready));
        valid
    }

    /// Has each beat that enters the current segment take a word from the unit that drives `valid`.
    pub fn join(&mut self, unless: Option<NodeId>) -> Channel {
        let channel = self.channel();
        self.segment().joins.push(Join {
            valid: channel.valid.clone(),
            take: channel.ready.clone(),
            unless,
        });
        channel
    }

    /// Goes on in a new segment, which gets the beats for which `only` holds, through a queue.
    pub fn next_segment(&mut self, heading: &str, only: Option<NodeId>, depth: usize) {
        let (exit, entry) = (self.exit(only), self.begin_segment(heading));
        let next = self.current;
        self.queue(depth, (&exit, Port::Collects(next)), (&entry, Port::Delivers(next)));
    }

    /// The port for these nodes, as they leave the current segment.
    pub fn takes(&mut self, fields: impl IntoIterator<Item = Field>) -> Port {
        Port::Takes(fields.into_iter().map(|(node, width)| (self.here(node), width)).collect())
    }

    /// A node with the bits that its range needs.
    pub fn field(&self, node: NodeId) -> Field {
        (node, self[node].range.bits())
    }

    pub fn gives(&self, nodes: &[NodeId]) -> Port {
        Port::Gives(nodes.iter().map(|&node| self.field(node)).collect())
    }

    /// The port for `nodes`, each with the bits of its counterpart in `like`.
    pub fn takes_like(&mut self, nodes: &[NodeId], like: &[NodeId]) -> Port {
        let fields: Vec<_> =
            nodes.iter().zip(like).map(|(&node, &like)| (node, self.field(like).1)).collect();
        self.takes(fields)
    }
}
