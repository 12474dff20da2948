//! A mapping laid on a graph: each actor's entry and node, before any budget is looked at.

use super::entry::{Entry, Needs};
use super::platform::{Host, Platform, TYPES};
use super::words::{listed, nearest, quoted};
use super::xml::{Place, Source};
use super::{Mapping, NodeKind, Placement, Usage, names, tally};
use crate::outline::{Actor, Edge, Link, Outline};
use nikola_lang::{Error, Result};
use std::sync::Arc;

pub struct Layout<'a> {
    pub outline: &'a Outline,
    pub platform: &'a Platform,
    pub entries: Vec<Option<&'a Entry>>,
    pub placement: Placement,
    /// Whether merging is strict even for actors whose entries do not say so.
    pub strict: bool,
}

impl<'a> Layout<'a> {
    /// Gives each actor the node that `mapping` says, if it can run there.
    pub fn new(mapping: &'a Mapping, platform: &'a Platform, outline: &'a Outline) -> Result<Self> {
        let entries = names::match_entries(&mapping.items, outline)?;
        let start = Place::new(&mapping.source, 0);
        let node = |entry: &Option<&Entry>| {
            entry.and_then(|entry| entry.node.as_ref()).map(|id| platform.find(id)).transpose()
        };
        let mut homes = entries.iter().map(node).collect::<Result<Vec<_>>>()?;
        check_all_mapped(outline, &entries, &homes, &start)?;
        settle_splits(outline, outline.chain(), platform, &mut homes);
        // Where every node is a given block, the refusal below names one.
        let homes = homes.into_iter().map(|home| home.unwrap_or(0)).collect();
        let nodes = platform.nodes.iter().map(|host| host.node.clone()).collect();
        let layout = Self {
            outline,
            platform,
            entries,
            strict: false,
            placement: Placement::new(outline, nodes, homes),
        };
        layout.refusal(&mapping.source).map_or(Ok(layout), Err)
    }

    /// Why some actor may not be where it is, if there is one.
    fn refusal(&self, file: &Arc<Source>) -> Option<Error> {
        let misfit = |actor| Some((actor, self.misfit(actor, self.placement.node_of(actor))?));
        let (actor, why) = (0..self.entries.len())
            .find_map(misfit)
            .or_else(|| self.unmerged().into_iter().next())?;
        Some(self.place_of(actor).unwrap_or(&Place::new(file, 0)).error(why))
    }

    /// The same, or else the first budget that is exceeded.
    pub fn fault(&self, file: &Arc<Source>) -> Option<Error> {
        self.refusal(file).or_else(|| tally::tally(self).iter().find_map(Usage::error))
    }

    pub fn needs(&self, actor: usize) -> Needs {
        self.entries[actor].map(|entry| entry.needs).unwrap_or_default()
    }

    pub fn host(&self, actor: usize) -> &'a Host {
        &self.platform.nodes[self.placement.node_of(actor)]
    }

    /// The nodes at an edge's two ends. The source and the sink have none.
    pub fn ends(&self, edge: &Edge) -> [Option<usize>; 2] {
        [edge.from, edge.to].map(|end| end.map(|actor| self.placement.node_of(actor)))
    }

    /// Whether an edge is a queue, and not inside a merged program.
    pub fn is_queue(&self, edge: &Edge) -> bool {
        let [from, to] =
            [edge.from, edge.to].map(|end| end.map(|actor| self.placement.group_of(actor)));
        from != to
    }

    /// Whether an edge has a backlog: it is a queue, or a FIFO inside an FPGA's top.
    pub fn has_backlog(&self, edge: &Edge) -> bool {
        self.is_queue(edge) || edge.to.is_some_and(|to| self.host(to).node.kind == NodeKind::Fpga)
    }

    /// The actors of each node.
    pub fn residents(&self) -> Vec<Vec<usize>> {
        let mut residents = vec![Vec::new(); self.platform.nodes.len()];
        for group in self.placement.groups() {
            residents[group.node].extend(group.actors.clone());
        }
        residents
    }

    fn place_of(&self, actor: usize) -> Option<&'a Place> {
        self.entries[actor]
            .map(|entry| entry.node.as_ref().map_or(&entry.element.place, |node| &node.place))
    }

    /// Why `actor` can't run on `node`, if it can't.
    pub fn misfit(&self, actor: usize, node: usize) -> Option<String> {
        let (host, described) = (&self.platform.nodes[node], &self.outline.actors()[actor]);
        let (name, id) = (|| quoted(&described.name), || quoted(&host.node.id));
        let block = described.filter().and_then(|filter| filter.block.as_deref());
        if let NodeKind::Block(given) = &host.node.kind
            && block != Some(given)
        {
            let hint = match (block, nearest(given, TYPES)) {
                (Some(block), _) => format!("its block is {}", quoted(block)),
                (None, Some((..=2, kind))) => format!("did you mean the type `{kind}`?"),
                (None, _) => format!("the types that run any filter are {}", listed(TYPES)),
            };
            let (id, given, name) = (id(), quoted(given), name());
            return Some(format!(
                "node {id} is the given block {given}, which does not implement {name}; {hint}"
            ));
        }
        let floats = self
            .needs(actor)
            .floats
            .unwrap_or(described.filter().is_some_and(|filter| filter.floats));
        (floats && host.means.floats == Some(false))
            .then(|| format!("{} needs floating point, but node {} has fp=\"false\"", name(), id()))
    }

    /// Each actor that shares a node with a program that it may not share it with, and why not.
    pub fn unmerged(&self) -> Vec<(usize, String)> {
        let (actors, mut found) = (self.outline.actors(), Vec::new());
        let mut firsts = vec![None; self.platform.nodes.len()];
        for group in self.placement.groups() {
            // A lone split or join only routes, and is no program.
            let Some(actor) = group.actors.clone().find(|&actor| actors[actor].filter().is_some())
            else {
                continue;
            };
            let strict =
                self.entries[group.actors.clone()].iter().flatten().any(|entry| entry.strict);
            let Some((first, first_strict)) = firsts[group.node] else {
                firsts[group.node] = Some((actor, strict));
                continue;
            };
            let host = &self.platform.nodes[group.node];
            let why = match host.node.kind {
                NodeKind::Block(_) => "a given block runs one filter",
                _ if strict || first_strict || host.strict || self.strict => {
                    "they can't merge, as merge=\"strict\" demands: only neighbours in a pipeline, and whole split-joins, do"
                }
                _ => continue,
            };
            let names = listed([first, actor].map(|actor| &*actors[actor].name));
            found.push((
                actor,
                format!("{names} are both on node {}, but {why}", quoted(&host.node.id)),
            ));
        }
        found
    }
}

fn check_all_mapped(
    outline: &Outline,
    entries: &[Option<&Entry>],
    homes: &[Option<usize>],
    start: &Place,
) -> Result<()> {
    let actors = outline.actors();
    let unmapped = (0..actors.len())
        .filter(|&actor| homes[actor].is_none() && actors[actor].filter().is_some());
    let unmapped: Vec<_> = unmapped.collect();
    let Some(&first) = unmapped.first() else { return Ok(()) };
    // The error points at its entry, or else at a neighbour's, beside which it belongs.
    let near = entries[..=first].iter().rev().chain(&entries[first..]).flatten().next();
    let names = listed(unmapped.iter().map(|&actor| &*actors[actor].name));
    let subject = if unmapped.len() == 1 {
        format!("the filter {names} is")
    } else {
        format!("the filters {names} are")
    };
    Err(near
        .map_or(start, |entry| &entry.element.place)
        .error(format!("{subject} not mapped to a node")))
}

/// Gives a node to each split and join that has none: that of its branches if they share one, so
/// that they merge, or else the nearest CPU thread.
fn settle_splits(
    outline: &Outline,
    chain: &[Link],
    platform: &Platform,
    homes: &mut [Option<usize>],
) {
    for link in chain.iter().filter(|link| !link.branches.is_empty()) {
        link.branches.iter().for_each(|branch| settle_splits(outline, branch, platform, homes));
        let (split, join) = (link.actors.start, link.actors.end - 1);
        let inside: Vec<_> = homes[split + 1..join].iter().flatten().copied().collect();
        let routes = |&node: &usize| !matches!(platform.nodes[node].node.kind, NodeKind::Block(_));
        let shared = inside
            .first()
            .copied()
            .filter(|first| routes(first) && inside.iter().all(|node| node == first));
        let [Actor { inputs, .. }, Actor { outputs, .. }] =
            [split, join].map(|end| &outline.actors()[end]);
        for (end, neighbour) in
            [(split, outline.edges()[inputs[0]].from), (join, outline.edges()[outputs[0]].to)]
        {
            let beside = neighbour.and_then(|actor| homes[actor]);
            let near =
                beside.into_iter().chain(inside.iter().copied()).chain(0..platform.nodes.len());
            let thread = || near.clone().find(|&node| platform.nodes[node].is_cpu());
            homes[end] =
                homes[end].or(shared).or_else(thread).or_else(|| near.clone().find(routes));
        }
    }
}
