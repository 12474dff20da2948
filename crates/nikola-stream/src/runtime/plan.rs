//! A graph that is built for its nodes: the programs, and the size of each queue.

use crate::engine::{self, Compiled, Processor};
use crate::hardware::Chip;
use crate::mapping::{Group, NodeKind, Placement};
use crate::merge::Unit;
use crate::network::Network;
use crate::outline::gcd;
use crate::ranks::{self, Round, World};
use crate::work::element_bytes;
use nikola_lang::Result;
use rayon::prelude::*;
use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

/// A queue between threads holds this many calls, so that neither end need wait for the other.
const CALLS: usize = 4;
/// What a source, a sink or another rank moves at a time, if no program here says.
const MOVED_BYTES: usize = 1 << 17;

pub(crate) struct Plan {
    pub network: Arc<Network>,
    pub placement: Placement,
    processor: Processor,
    /// The MPI job, if it spans one.
    pub(super) world: Option<&'static World>,
    /// One for each group.
    pub(super) units: Vec<Unit>,
    /// The same, but none for those of other ranks, or in hardware.
    pub(super) programs: Vec<Option<Compiled>>,
    /// For each node, its top if it is hardware of this rank.
    pub(super) chips: Vec<Option<Chip>>,
}

/// What one end of an edge needs of its queue, in elements.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub unit: usize,
    pub batch: usize,
    pub past: usize,
}

impl Plan {
    pub fn new(network: &Arc<Network>, placement: Placement, processor: Processor) -> Result<Self> {
        let world = ranks::world_for(&placement)?;
        let unit = |group: &Group| Unit::new(network, group.actors.clone());
        let units = placement.groups().iter().map(unit).collect();
        let (network, (programs, chips)) = (network.clone(), Default::default());
        let plan = Self { network, placement, processor, world, units, programs, chips };
        let build = |(group, unit)| {
            let build = || engine::build(unit, &plan.placement, group, processor);
            let is_program = plan.is_here(Some(group))
                && !plan.placement.is_chip(plan.placement.groups()[group].node);
            is_program.then(build).transpose()
        };
        // Gathered whole first, so that of several errors the first in the graph is given.
        let programs: Vec<_> = plan.units.par_iter().enumerate().map(build).collect();
        let programs: Result<Vec<_>> = programs.into_iter().collect();
        let built = programs.and_then(|programs| Ok((programs, plan.build_chips()?)));
        if let Some(world) = world {
            let own = built.as_ref().map(|_| Vec::new()).map_err(Clone::clone);
            Round::new(world, &mut *world.talk()?).end(own)?;
        }
        let (programs, chips) = built?;
        Ok(Self { programs, chips, ..plan })
    }

    fn build_chips(&self) -> Result<Vec<Option<Chip>>> {
        let (nodes, stalls) = (self.placement.nodes(), self.processor == Processor::Interpreted);
        let build = |node: usize| {
            let is_here = nodes[node].rank == self.world.map_or(0, World::rank);
            let build = || Chip::new(&self.network, &self.placement, node, stalls);
            (is_here && self.placement.is_chip(node)).then(build).transpose()
        };
        (0..nodes.len()).into_par_iter().map(build).collect::<Vec<_>>().into_iter().collect()
    }

    /// The rank of a group. The source and the sink, which are none, are on the first.
    pub(super) fn rank_of(&self, group: Option<usize>) -> usize {
        group.map_or(0, |group| self.placement.nodes()[self.placement.groups()[group].node].rank)
    }

    /// The node whose thread runs a group.
    pub(super) fn thread_of(&self, group: usize) -> usize {
        if self.processor == Processor::InTurn { 0 } else { self.placement.groups()[group].node }
    }

    pub(super) fn is_here(&self, group: Option<usize>) -> bool {
        self.rank_of(group) == self.world.map_or(0, World::rank)
    }

    /// The same on ranks whose messages will fit each other.
    pub(super) fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        format!("{:?}", (self.network.outline.root(), &self.network.fields, &self.placement))
            .hash(&mut hasher);
        hasher.finish()
    }

    /// The groups that write and read an edge. The source and the sink are none.
    pub(super) fn ends(&self, edge: usize) -> [Option<usize>; 2] {
        let edge = &self.network.outline.edges()[edge];
        [edge.from, edge.to].map(|actor| Some(self.placement.group_of(actor?)))
    }

    /// The pace of a group at one of its edges; or of what moves single elements there.
    pub(super) fn pace(&self, edge: usize, group: Option<usize>) -> Pace {
        match group.and_then(|group| Some((&self.units[group], self.programs[group].as_ref()?))) {
            Some((unit, program)) => {
                let (elements, past) = (unit.elements(edge), unit.reach(edge));
                Pace { unit: elements, batch: elements * program.batch(), past }
            }
            None => {
                let batch = MOVED_BYTES / element_bytes(&self.network.fields[edge]);
                Pace { unit: 1, batch: 1 << batch.max(1).ilog2(), past: 0 }
            }
        }
    }

    /// The elements in an edge's queue: what the mapping says, but enough for the graph to go on.
    pub(super) fn capacity(&self, edge: usize, [from, to]: [Pace; 2], is_loop_back: bool) -> usize {
        let least = (from.unit + to.unit - gcd(from.unit, to.unit)).max(self.lead(edge));
        let (larger, smaller) = (from.batch.max(to.batch), from.batch.min(to.batch));
        let wanted = match is_loop_back {
            true if larger.is_multiple_of(smaller) => larger,
            true => 2 * larger,
            false => CALLS * larger,
        };
        self.placement.backlog(edge).unwrap_or(wanted).max(least)
    }

    /// How far one branch may have to run ahead of another: a whole period of the outermost
    /// split-join round the edge. Room for that on each of its edges lets every period end.
    fn lead(&self, edge: usize) -> usize {
        let outline = &self.network.outline;
        let edge = &outline.edges()[edge];
        let (Some(from), Some(to)) = (edge.from, edge.to) else { return 0 };
        let link =
            &outline.chain()[outline.chain().partition_point(|link| link.actors.end <= from)];
        if link.actors.contains(&to) {
            edge.elements / self.network.periods(link.actors.clone())
        } else {
            0
        }
    }

    pub fn explain(&self) -> String {
        let mut text = String::new();
        for (group, program) in self.placement.groups().iter().zip(&self.programs) {
            let node = &self.placement.nodes()[group.node];
            let kind = match &node.kind {
                NodeKind::Cpu { core: Some(core), .. } => format!("core {core}"),
                NodeKind::Cpu { .. } => "any core".into(),
                NodeKind::Cuda { device } => format!("GPU {device}"),
                NodeKind::Fpga => "an FPGA".into(),
                NodeKind::Block(name) => format!("the block `{name}`"),
            };
            let actors = self.network.outline.actors()[group.actors.clone()].iter().enumerate();
            let names: Vec<_> = actors.map(|(k, actor)| format!("#{k} `{}`", actor.name)).collect();
            _ = writeln!(
                text,
                "node `{}` ({kind} of rank {}) runs {}",
                node.id,
                node.rank,
                names.join(", ")
            );
            for line in
                program.as_ref().map(|program| program.explain()).unwrap_or_default().lines()
            {
                _ = writeln!(text, "  {line}");
            }
        }
        for (node, chip) in self.placement.nodes().iter().zip(&self.chips) {
            if let Some(chip) = chip {
                _ = writeln!(text, "node `{}` is one Verilog top", node.id);
                chip.explanation.lines().for_each(|line| _ = writeln!(text, "  {line}"));
            }
        }
        text
    }
}
