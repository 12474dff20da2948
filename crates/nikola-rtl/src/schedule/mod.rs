//! From the graph to the netlist: which nodes are needed, how long each pipeline is, and the
//! registers that bring each value to the clocks where it is used.

mod nodes;

use crate::graph::{Field, Graph, NodeId, Op, Port, STEADY, SegmentId, Unit};
use crate::netlist::{Instance, Logic, Netlist};
use nikola_core::ir::Map;
use std::collections::BTreeSet;

/// The wires that every part of a core has.
#[derive(Clone)]
pub struct Controls {
    pub clock: Logic,
    /// For each step, high while it does not run.
    pub clears: Vec<Logic>,
}

/// What the graph needs, before any of it is written.
pub struct Schedule {
    is_live: Vec<bool>,
    /// The registers on each segment's way. For the steady one, the clocks in which it settles.
    pub lengths: Vec<u32>,
}

struct Writer<'g> {
    graph: &'g Graph,
    schedule: &'g Schedule,
    netlist: Netlist,
    clock: Logic,
    /// That of the step which is being written.
    clear: Logic,
    /// Each needed node at each clock where it is needed.
    values: Map<(NodeId, u32), Logic>,
    /// What is carried into each segment.
    carried: Vec<Vec<NodeId>>,
}

fn is_carried(graph: &Graph, node: NodeId) -> bool {
    graph[node].op == Op::Carried
}

/// The nodes that are taken as they leave their segments, and as they enter.
fn roots(graph: &Graph) -> [Vec<NodeId>; 2] {
    let (mut leaving, mut entering) = (Vec::new(), Vec::new());
    for (_, port) in graph.units.iter().flat_map(|unit| &unit.ports) {
        match port {
            Port::Takes(fields) => leaving.extend(fields.iter().map(|field| field.0)),
            Port::Sees(fields) | Port::Gives(fields) => {
                entering.extend(fields.iter().map(|field| field.0))
            }
            _ => {}
        }
    }
    for segment in &graph.segments {
        leaving.extend(segment.exits.iter().filter_map(|exit| exit.1));
        entering.extend(segment.joins.iter().filter_map(|join| join.unless));
    }
    [leaving, entering]
}

impl Schedule {
    pub fn of(graph: &Graph) -> Self {
        let (mut is_live, mut lengths) =
            (vec![false; graph.nodes.len()], vec![0; graph.segments.len()]);
        roots(graph).iter().flatten().for_each(|root| is_live[root.index()] = true);
        for (number, node) in graph.nodes.iter().enumerate().rev() {
            if is_live[number] {
                node.args.iter().for_each(|arg| is_live[arg.index()] = true);
                let end = if node.segment == STEADY {
                    nodes::settled_at(node)
                } else {
                    node.clock_for_units()
                };
                lengths[node.segment.index()] = end.max(lengths[node.segment.index()]);
            }
        }
        Self { is_live, lengths }
    }

    /// For each of `steps`, the clocks in which the steady nodes that it uses settle.
    pub fn settling(&self, graph: &Graph, steps: usize) -> Vec<u32> {
        let mut clocks = vec![1; steps];
        let mut uses = |step: usize, node: NodeId| {
            if graph.is_steady(node) {
                clocks[step] = nodes::settled_at(&graph[node]).max(clocks[step]);
            }
        };
        for node in self.live(graph).map(|id| &graph[id]).filter(|node| node.segment != STEADY) {
            node.args.iter().for_each(|&arg| uses(graph.segments[node.segment.index()].step, arg));
        }
        for unit in &graph.units {
            for (_, port) in &unit.ports {
                if let Port::Takes(fields) | Port::Sees(fields) = port {
                    fields.iter().for_each(|field| uses(unit.step, field.0));
                }
            }
        }
        for segment in &graph.segments {
            let skips = segment.joins.iter().map(|join| join.unless);
            let conditions = segment.exits.iter().map(|exit| exit.1).chain(skips).flatten();
            conditions.for_each(|node| uses(segment.step, node));
        }
        clocks
    }

    pub fn live<'g>(&self, graph: &'g Graph) -> impl Iterator<Item = NodeId> + use<'g, '_> {
        (0..graph.nodes.len()).filter(|&number| self.is_live[number]).map(NodeId::new)
    }
}

pub fn write(mut graph: Graph, controls: &Controls) -> (Netlist, Graph, Schedule) {
    let (netlist, schedule) = (std::mem::take(&mut graph.netlist), Schedule::of(&graph));
    let (mut members, mut carried) =
        (vec![Vec::new(); graph.segments.len()], vec![Vec::new(); graph.segments.len()]);
    let mut units: Vec<Vec<&Unit>> = vec![Vec::new(); graph.segments.len()];
    graph.units.iter().for_each(|unit| units[unit.home.index()].push(unit));
    for node in schedule.live(&graph) {
        members[graph[node].segment.index()].push(node);
        carried[graph[node].segment.index()].extend(is_carried(&graph, node).then_some(node));
    }
    let mut writer = Writer {
        graph: &graph,
        schedule: &schedule,
        netlist,
        clock: controls.clock.clone(),
        clear: controls.clears[0].clone(),
        values: Map::default(),
        carried,
    };
    let needs = writer.needs();
    for (number, segment) in graph.segments.iter().enumerate() {
        writer.netlist.comment(&segment.heading);
        writer.clear = controls.clears[segment.step].clone();
        let enable =
            if number == STEADY.index() { Logic::TRUE } else { writer.netlist.wire("advance", 1) };
        members[number].iter().for_each(|&node| writer.node(node, &enable, &needs[node.index()]));
        if number != STEADY.index() {
            writer.handshakes(SegmentId::new(number), &enable);
        }
        for unit in &units[number] {
            writer.clear = controls.clears[unit.step].clone();
            writer.unit(unit);
        }
    }
    (writer.netlist, graph, schedule)
}

impl Writer<'_> {
    /// The clocks in which each node is used.
    fn needs(&mut self) -> Vec<BTreeSet<u32>> {
        let (graph, mut needs) = (self.graph, vec![BTreeSet::new(); self.graph.nodes.len()]);
        let [leaving, entering] = roots(graph);
        leaving.iter().for_each(|&node| _ = needs[node.index()].insert(self.clock_at_exit(node)));
        entering.iter().for_each(|&node| _ = needs[node.index()].insert(self.clock_at_entry(node)));
        for id in self.schedule.live(graph) {
            let node = &graph[id];
            for &arg in &node.args {
                let clock = if is_carried(graph, id) {
                    self.clock_at_exit(arg)
                } else {
                    self.clock_for(arg, node.segment, node.start)
                };
                needs[arg.index()].insert(clock);
            }
            // A unit may be listed before the segment that it feeds.
            if matches!(node.op, Op::Input | Op::Carried) {
                self.values.insert((id, 0), self.netlist.wire("in", node.range.bits()));
            }
        }
        needs
    }

    /// Which copy of `node` serves at `clock` in `segment`. A steady node needs one register at most.
    fn clock_for(&self, node: NodeId, segment: SegmentId, clock: u32) -> u32 {
        match &self.graph[node] {
            node if node.segment != STEADY => clock,
            node if segment == STEADY && clock == node.clock => clock,
            node => nodes::settled_at(node),
        }
    }

    fn clock_at_entry(&self, node: NodeId) -> u32 {
        let node = &self.graph[node];
        if node.segment == STEADY { nodes::settled_at(node) } else { 0 }
    }

    fn clock_at_exit(&self, node: NodeId) -> u32 {
        let segment = self.graph[node].segment;
        if segment == STEADY {
            nodes::settled_at(&self.graph[node])
        } else {
            self.schedule.lengths[segment.index()]
        }
    }

    fn at_exit(&self, node: NodeId) -> Logic {
        self.values[&(node, self.clock_at_exit(node))].clone()
    }

    fn at_entry(&self, node: NodeId) -> Logic {
        self.values[&(node, self.clock_at_entry(node))].clone()
    }

    fn handshakes(&mut self, id: SegmentId, advance: &Logic) {
        let (segment, running) = (&self.graph.segments[id.index()], !self.clear.clone());
        let skips =
            |unless: Option<NodeId>| unless.map_or(Logic::FALSE, |unless| self.at_entry(unless));
        let skips: Vec<_> = segment.joins.iter().map(|join| skips(join.unless)).collect();
        let joined = Logic::all(
            segment.joins.iter().zip(&skips).map(|(join, skip)| join.valid.clone() | skip.clone()),
        );
        let enters = self.netlist.name("enters", segment.entry.valid.clone() & joined.clone());
        self.netlist.assign(&segment.entry.ready, advance.clone() & joined);
        for (join, skip) in segment.joins.iter().zip(skips) {
            let takes = enters.clone() & advance.clone();
            self.netlist
                .assign(&join.take, if skip == Logic::FALSE { takes } else { takes & !skip });
        }

        let length = self.schedule.lengths[id.index()];
        let mut valids = enters.clone();
        if length > 0 {
            let busy = self.netlist.blank_register("busy", length);
            valids = Logic::join([enters, busy.clone()]);
            let next = running.choose(valids.slice(0, length), Logic::number(0, length));
            self.netlist.clock(&busy, &(advance.clone() | self.clear.clone()), next);
        }
        // A pipeline that waited only for a beat at its end would have a long way to its `enable`.
        self.netlist
            .assign(advance, Logic::all(segment.exits.iter().map(|exit| exit.0.ready.clone())));
        for (channel, only) in &segment.exits {
            let only = only.map_or(Logic::TRUE, |only| self.at_exit(only));
            self.netlist.assign(&channel.valid, valids.slice(length, 1) & advance.clone() & only);
        }
        self.held_registers(id, &valids, advance);
    }

    fn fields(&self, fields: &[Field], value: impl Fn(&Self, NodeId) -> Logic) -> Logic {
        Logic::join(fields.iter().map(|&(node, width)| {
            value(self, node).resize(width, self.graph[node].range.is_signed())
        }))
    }

    /// A port's wires, and whether the unit drives them.
    fn port(&mut self, port: &Port) -> (Logic, bool) {
        let graph = self.graph;
        match port {
            Port::Reads(value) => (value.clone(), false),
            Port::Drives(wire) => (wire.clone(), true),
            Port::Takes(fields) => (self.fields(fields, Self::at_exit), false),
            Port::Sees(fields) => (self.fields(fields, Self::at_entry), false),
            Port::Gives(fields) => {
                let mut parts = Vec::new();
                for &(node, width) in fields {
                    let spare = width - graph[node].range.bits();
                    parts.push(self.values[&(node, 0)].clone());
                    parts.extend((spare > 0).then(|| self.netlist.wire("spare", spare)));
                }
                (Logic::join(parts), true)
            }
            Port::Collects(segment) if self.carried[segment.index()].is_empty() => {
                (Logic::FALSE, false)
            }
            Port::Delivers(segment) if self.carried[segment.index()].is_empty() => {
                (self.netlist.wire("spare", 1), true)
            }
            Port::Collects(segment) => (
                Logic::join(
                    self.carried[segment.index()]
                        .iter()
                        .map(|&node| self.at_exit(graph[node].args[0])),
                ),
                false,
            ),
            Port::Delivers(segment) => (
                Logic::join(self.carried[segment.index()].iter().map(|&node| self.at_entry(node))),
                true,
            ),
        }
    }

    fn unit(&mut self, unit: &Unit) {
        let ports: Vec<_> =
            unit.ports.iter().map(|(name, port)| (*name, self.port(port))).collect();
        let Some(module) = unit.module else {
            return self.netlist.assign(&ports[1].1.0, ports[0].1.0.clone());
        };
        let width = |wanted| {
            ports.iter().find(|port| port.0 == wanted).expect("it has that port").1.0.width()
        };
        let widths = unit.widths.iter().map(|&(name, port)| (name, width(port)));
        let parameters = unit.parameters.iter().copied().chain(widths).collect();
        let mut inputs = vec![("clk", self.clock.clone())];
        // The few modules that outlast a job have no `clear`.
        inputs.extend(module.text.contains("input clear,").then(|| ("clear", self.clear.clone())));
        let mut outputs = Vec::new();
        for (name, (wires, is_output)) in ports {
            if is_output { &mut outputs } else { &mut inputs }.push((name, wires));
        }
        self.netlist.instance(Instance { module, parameters, inputs, outputs });
    }
}
