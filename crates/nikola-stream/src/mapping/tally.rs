//! Adds up what a layout needs of each node and processing element, and of what lies between them.

use super::layout::Layout;
use super::means::{Budget, Means};
use super::queues::{self, Backlogs};
use super::report::{Resource, Usage};
use super::traffic::traffic;
use super::words::quoted;
use super::xml::Given;
use std::collections::{BTreeMap, BTreeSet};

/// Every sum, beside its budget if it has one.
pub fn tally(layout: &Layout) -> Vec<Usage> {
    let queues = queues::by_node(layout);
    let backlogs = Backlogs::new(layout, &queues);
    let mut tally =
        Tally { layout, residents: layout.residents(), queues, backlogs, usages: Vec::new() };
    let mut sharers: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (node, host) in layout.platform.nodes.iter().enumerate() {
        if tally.residents[node].is_empty() {
            continue;
        }
        let place = format!("node {}", quoted(&host.node.id));
        tally.means(&place, &[node], &host.means);
        if let (Some(thread), Some(_)) = (&host.thread, &host.means.threads) {
            tally.add(
                &place,
                Resource::Threads,
                thread.value as f64 + 1.0,
                &host.means.threads,
                Vec::new(),
            );
        }
        host.pe
            .into_iter()
            .for_each(|pe| sharers.entry((host.node.rank, pe)).or_default().push(node));
    }
    for ((rank, pe), nodes) in sharers.into_iter().filter(|(_, nodes)| nodes.len() > 1) {
        let described = layout.platform.pes.iter().find(|(id, _)| *id == pe);
        let means = described.map(|(_, means)| means.clone()).unwrap_or_default();
        let place = if rank == 0 { format!("pe {pe}") } else { format!("pe {pe} of rank {rank}") };
        tally.means(&place, &nodes, &means);
        tally.add(&place, Resource::Threads, nodes.len() as f64, &means.threads, Vec::new());
    }
    tally.listed_queues();
    tally.usages.extend(traffic(layout, &queues::bandwidths(layout)));
    tally.usages
}

struct Tally<'a> {
    layout: &'a Layout<'a>,
    residents: Vec<Vec<usize>>,
    queues: Vec<[Vec<usize>; 2]>,
    backlogs: Backlogs<'a>,
    usages: Vec<Usage>,
}

impl Tally<'_> {
    /// Notes a sum, unless there is nothing to say of it. `actors` are those that add to it.
    fn add(
        &mut self,
        place: &str,
        resource: Resource,
        needed: f64,
        budget: &Budget,
        actors: Vec<usize>,
    ) {
        if needed > 0.0 || budget.is_some() {
            let users =
                actors.iter().map(|&actor| self.layout.outline.actors()[actor].name.clone());
            self.usages.push(Usage::new(place, resource, needed, budget.clone(), users.collect()));
        }
    }

    /// Notes the sum of `shares`, each of which an actor needs.
    fn sum(&mut self, place: &str, resource: Resource, budget: &Budget, shares: Vec<(usize, f64)>) {
        let needed = shares.iter().map(|&(_, share)| share).sum();
        let actors: BTreeSet<_> =
            shares.iter().filter(|(_, share)| *share > 0.0).map(|&(actor, _)| actor).collect();
        self.add(place, resource, needed, budget, actors.into_iter().collect());
    }

    /// What `nodes` together need of `means`.
    fn means(&mut self, place: &str, nodes: &[usize], means: &Means) {
        let layout = self.layout;
        let actors: Vec<_> = nodes.iter().flat_map(|&node| self.residents[node].clone()).collect();
        let each = |need: &dyn Fn(usize) -> f64| {
            actors.iter().map(|&actor| (actor, need(actor))).collect()
        };
        self.sum(place, Resource::Memory, &means.memory, each(&|actor| memory(layout, actor)));
        self.sum(
            place,
            Resource::Mips,
            &means.mips,
            each(&|actor| layout.needs(actor).mips.unwrap_or(0.0)),
        );

        let [ins, outs] = [0, 1].map(|way| {
            nodes.iter().flat_map(|&node| self.queues[node][way].clone()).collect::<Vec<_>>()
        });
        let edges = layout.outline.edges();
        let actors = nodes.iter().flat_map(|&node| &self.residents[node]);
        let read = actors.flat_map(|&actor| &layout.outline.actors()[actor].inputs);
        let backlogs =
            read.filter_map(|&edge| edges[edge].to.zip(self.backlogs.taken(edge))).collect();
        self.sum(place, Resource::QueueMemory, &means.backlog, backlogs);

        let readers: Vec<_> = ins.iter().filter_map(|&edge| Some((edges[edge].to?, 1.0))).collect();
        let writers: Vec<_> =
            outs.iter().filter_map(|&edge| Some((edges[edge].from?, 1.0))).collect();
        let [fifos_in, fifos_out, either] = &means.fifos;
        let total = |fifos: &[&Budget]| {
            let given = fifos.iter().copied().flatten().cloned();
            given.reduce(|sum, more| Given { value: sum.value + more.value, ..sum })
        };
        self.sum(place, Resource::QueuesIn, &total(&[fifos_in, either]), readers.clone());
        self.sum(place, Resource::QueuesOut, &total(&[fifos_out, either]), writers.clone());
        if either.is_some() {
            self.sum(
                place,
                Resource::Queues,
                &total(&[either, fifos_in, fifos_out]),
                [readers, writers].concat(),
            );
        }
    }

    /// Each backlog that is asked of a `<queue>` with a size of its own.
    fn listed_queues(&mut self) {
        for (index, edge) in self.layout.outline.edges().iter().enumerate() {
            if let (Some(asked), [Some(size), _], Some(reader)) =
                (self.backlogs.asked[index], self.backlogs.listed[index], edge.to)
            {
                let place =
                    format!("a queue of node {}", quoted(&self.layout.host(reader).node.id));
                self.add(&place, Resource::QueueMemory, asked, &Some(size.clone()), vec![reader]);
            }
        }
    }
}

/// The bytes that an actor needs: as declared, or else its state and the blocks of one firing.
fn memory(layout: &Layout, actor: usize) -> f64 {
    let needs = layout.needs(actor);
    let least = layout.outline.actors()[actor].filter().map_or(0.0, |filter| {
        let input = (filter.takes + filter.look_back) as f64 * filter.input_bytes as f64;
        filter.state_bytes as f64 + input + filter.gives as f64 * filter.output_bytes as f64
    });
    needs.memory.unwrap_or(least) + needs.dynamic.unwrap_or(0.0)
}
