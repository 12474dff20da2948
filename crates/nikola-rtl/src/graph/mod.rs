//! The dataflow graph: pipelines of arithmetic, and the units that pass beats between them.
//!
//! A *node* is an exact integer with a known range; a float is its bits. A *segment* is a pipeline
//! of nodes that moves or stalls as one. Each node gets its clock in the pipeline as it is made.
//! A node of an earlier segment is *carried* to where it is used, by the units in between.
//!
//! The first segment is *steady*: its nodes hold still through a job, once the *events* that they
//! wait for have come and they have settled. Any pipeline may use them, with no delay.
//!
//! Every other segment, and each unit, belongs to a *step*, and is cleared while that does not run. A
//! core has one step, and a kernel one for each pass through memory.

mod arithmetic;
mod range;
mod unit;

pub use range::Range;
pub use unit::{Channel, Field, Port, Unit};

use crate::netlist::{Logic, Netlist, WireId};
use crate::operators::Operator;
use nikola_core::ir::{Map, Set};
use nikola_lang::table_id;
use std::collections::BTreeSet;

table_id!(NodeId);
table_id!(SegmentId);
table_id!(EventId);

pub type Events = BTreeSet<EventId>;

pub const STEADY: SegmentId = SegmentId(0);

/// Times are in tenths of a nanosecond on an ECP5. This is the logic that fits one clock.
const CLOCK: u32 = 60;
/// When a unit's outputs are ready, and by when its inputs must be.
const FROM_UNIT: u32 = 10;
const TO_UNIT: u32 = 45;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The one value in its range.
    Constant,
    /// What a unit or a port gives.
    Input,
    Carried,
    Add,
    Sub,
    Mul,
    Bitwise(&'static str),
    Less,
    Equal,
    Choose,
    /// Moves the bits up, or down where it is negative.
    Shift(i32),
    ShiftUpBy,
    ShiftDownBy,
    /// The low bits, read as its range has them.
    Narrow,
    /// The first argument of the last beat for which the second held.
    Held,
    /// With the bits of its address.
    Read(WireId, u32),
    /// With the widths of its operands.
    Operator(Box<Operator>, Vec<u32>),
}

pub struct Node {
    pub op: Op,
    pub args: Vec<NodeId>,
    pub range: Range,
    pub segment: SegmentId,
    /// The clocks of its segment in which it takes its arguments, and has its value.
    pub start: u32,
    pub clock: u32,
    /// How far into that clock its value comes.
    pub arrival: u32,
    pub events: Events,
}

/// What a beat must have, beside its channel, to enter a segment.
pub struct Join {
    pub valid: Logic,
    pub take: Logic,
    /// An input that says when this beat needs none.
    pub unless: Option<NodeId>,
}

/// A check's outcome, its number among the design's faults, and its details.
#[derive(Clone)]
pub struct Trap {
    pub fails: NodeId,
    pub number: NodeId,
    pub details: Vec<NodeId>,
}

pub struct Segment {
    /// The segment that its values are carried from.
    pub parent: SegmentId,
    pub entry: Channel,
    pub joins: Vec<Join>,
    /// Where beats go, each with the node that says which do. Each must be ready whether or not a
    /// beat is offered, since none is until all are ready.
    pub exits: Vec<(Channel, Option<NodeId>)>,
    pub step: usize,
    /// Whether all its logic is in one clock, however long that takes.
    pub is_one_clock: bool,
    /// The latest clock of any node in it.
    pub depth: u32,
    pub heading: String,
}

pub struct Graph {
    pub netlist: Netlist,
    pub nodes: Vec<Node>,
    pub segments: Vec<Segment>,
    pub units: Vec<Unit>,
    /// Where new nodes go, unless they are steady.
    pub current: SegmentId,
    /// The step of new segments and units.
    pub step: usize,
    /// What the steady nodes that pipelines and units have used wait for.
    pub awaited: Events,
    /// Pairs of an input and a condition without which it is zero.
    pub zero_unless: Set<[NodeId; 2]>,
    shared: Map<(Op, Vec<NodeId>, Range, SegmentId), NodeId>,
}

impl Node {
    /// The first clock in which a unit may take it.
    pub fn clock_for_units(&self) -> u32 {
        self.clock + u32::from(self.arrival > TO_UNIT)
    }
}

impl std::ops::Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node.index()]
    }
}

impl Graph {
    pub fn new() -> Self {
        let (netlist, nodes, segments, units, awaited, zero_unless, shared) = Default::default();
        let (current, step) = (STEADY, 0);
        let mut graph =
            Self { netlist, nodes, segments, units, current, step, awaited, zero_unless, shared };
        graph.begin_segment("The job's scalars.");
        graph
    }

    /// Makes a segment that follows the current one, and goes on in it. Gives its way in.
    pub fn begin_segment(&mut self, heading: &str) -> Channel {
        let entry = self.channel();
        self.segments.push(Segment {
            parent: self.current,
            entry: entry.clone(),
            joins: Vec::new(),
            exits: Vec::new(),
            step: self.step,
            is_one_clock: false,
            depth: 0,
            heading: heading.into(),
        });
        self.current = SegmentId::new(self.segments.len() - 1);
        entry
    }

    pub fn segment(&mut self) -> &mut Segment {
        &mut self.segments[self.current.index()]
    }

    pub fn in_segment<R>(&mut self, segment: SegmentId, build: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.current, segment);
        let built = build(self);
        self.current = outer;
        built
    }

    pub fn constant(&mut self, value: i128) -> NodeId {
        self.node(Op::Constant, &[], Range(value, value))
    }

    pub fn value_of(&self, node: NodeId) -> Option<i128> {
        (self[node].op == Op::Constant).then_some(self[node].range.0)
    }

    pub fn is_steady(&self, node: NodeId) -> bool {
        self[node].segment == STEADY
    }

    /// What a unit gives at the start of the current segment.
    pub fn input(&mut self, range: Range) -> NodeId {
        self.push(Op::Input, Vec::new(), range, self.current)
    }

    /// What a unit gives, and holds from `event` on.
    pub fn steady_input(&mut self, range: Range, event: Option<EventId>) -> NodeId {
        let node = self.push(Op::Input, Vec::new(), range, STEADY);
        self.nodes[node.index()].events.extend(event);
        node
    }

    /// A word of `memory`, which is whole once `events` have come.
    pub fn read(
        &mut self,
        (memory, bits): (WireId, u32),
        address: NodeId,
        range: Range,
        events: &Events,
    ) -> NodeId {
        let word = self.node(Op::Read(memory, bits), &[address], range);
        if self.is_steady(word) { &mut self.nodes[word.index()].events } else { &mut self.awaited }
            .extend(events);
        word
    }

    /// `node` as the current segment has it.
    pub fn here(&mut self, node: NodeId) -> NodeId {
        if self.is_steady(node) {
            self.awaited.extend(&self.nodes[node.index()].events);
        }
        let mut path = Vec::new();
        let mut segment = self.current;
        while !self.is_steady(node) && segment != self[node].segment {
            assert!(segment != STEADY, "a node is used only after its own segment");
            path.push(segment);
            segment = self.segments[segment.index()].parent;
        }
        let range = self[node].range;
        path.into_iter()
            .rev()
            .fold(node, |node, segment| self.share(Op::Carried, vec![node], range, segment))
    }

    pub fn node(&mut self, op: Op, args: &[NodeId], range: Range) -> NodeId {
        if range.0 == range.1 {
            return self.share(Op::Constant, Vec::new(), range, STEADY);
        }
        if op != Op::Held && args.iter().all(|&arg| self.is_steady(arg)) {
            return self.share(op, args.to_vec(), range, STEADY);
        }
        let args = args.iter().map(|&arg| self.here(arg)).collect();
        self.share(op, args, range, self.current)
    }

    fn share(&mut self, op: Op, args: Vec<NodeId>, range: Range, segment: SegmentId) -> NodeId {
        let key = (op, args, range, segment);
        if let Some(&known) = self.shared.get(&key) {
            return known;
        }
        let node = self.push(key.0.clone(), key.1.clone(), range, segment);
        self.shared.insert(key, node);
        node
    }

    /// Adds a node, in the first clock that it fits.
    fn push(&mut self, op: Op, args: Vec<NodeId>, range: Range, segment: SegmentId) -> NodeId {
        let own = args.iter().map(|&arg| &self[arg]).filter(|arg| arg.segment == segment);
        let (mut start, mut arrival) =
            own.clone().map(|arg| (arg.clock, arg.arrival)).max().unwrap_or_default();
        let events = own.flat_map(|arg| &arg.events).copied().collect();
        let width = args.iter().map(|&arg| self[arg].range.bits()).max().unwrap_or(0);
        let (delay, latency) = timing(&op, width.max(range.bits()), segment);
        if arrival > 0 && arrival + delay > CLOCK && !self.segments[segment.index()].is_one_clock {
            (start, arrival) = (start + 1, 0);
        }
        let arrival = match op {
            Op::Operator(..) => 0,
            // Block memory is slow to answer.
            Op::Read(..) => CLOCK,
            _ if self.segments[segment.index()].is_one_clock => FROM_UNIT,
            _ => arrival + delay,
        };
        let node =
            Node { op, args, range, segment, start, clock: start + latency, arrival, events };
        let depth = &mut self.segments[segment.index()].depth;
        *depth = node.clock_for_units().max(*depth);
        self.nodes.push(node);
        NodeId::new(self.nodes.len() - 1)
    }
}

impl Default for Graph {
    fn default() -> Self {
        Self::new()
    }
}

/// The time that an operation on `width` bits takes before its first register, and its registers.
fn timing(op: &Op, width: u32, segment: SegmentId) -> (u32, u32) {
    match op {
        Op::Input | Op::Carried if segment != STEADY => (FROM_UNIT, 0),
        Op::Constant | Op::Input | Op::Carried | Op::Shift(_) | Op::Narrow | Op::Held => (0, 0),
        Op::Bitwise(_) | Op::Choose => (9, 0),
        Op::Equal => (9 * (1 + width.ilog2() / 2), 0),
        Op::Add | Op::Sub | Op::Less => (14 + width / 2, 0),
        Op::ShiftUpBy | Op::ShiftDownBy => (9 * width.ilog2().max(1), 0),
        Op::Mul => (CLOCK, 0),
        Op::Read(..) => (CLOCK - TO_UNIT, 1),
        Op::Operator(operator, _) => (CLOCK, operator.latency),
    }
}
