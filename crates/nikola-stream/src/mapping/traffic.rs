//! Adds up what passes over each link, and through each rank's memory and channels.

use super::layout::Layout;
use super::report::{Resource, Usage};
use super::words::quoted;
use std::collections::{BTreeMap, BTreeSet};

/// The sums, if each edge carries so many bytes a second.
pub fn traffic(layout: &Layout, carried: &[f64]) -> Vec<Usage> {
    let platform = layout.platform;
    let mut links: BTreeMap<[usize; 2], f64> = BTreeMap::new();
    let mut ranks: BTreeMap<usize, [f64; 2]> = BTreeMap::new();
    for (edge, carried) in
        layout.outline.edges().iter().zip(carried).filter(|(edge, _)| layout.is_queue(edge))
    {
        let ends = layout.ends(edge);
        let link = ends[0].zip(ends[1]).filter(|(from, to)| from != to);
        if let Some((from, to)) = link {
            *links.entry([from.min(to), from.max(to)]).or_default() += carried;
        }
        let touched: BTreeSet<_> =
            ends.iter().flatten().map(|&node| platform.nodes[node].node.rank).collect();
        for rank in touched {
            let [memory, channels] = ranks.entry(rank).or_default();
            (*memory, *channels) = (*memory + carried, *channels + f64::from(link.is_some()));
        }
    }
    let mut usages = Vec::new();
    for (ends, needed) in links {
        let budget = platform
            .links
            .iter()
            .find(|(known, _)| *known == ends)
            .map(|(_, budget)| budget.clone());
        if needed > 0.0 || budget.is_some() {
            let [from, to] = ends.map(|node| quoted(&platform.nodes[node].node.id));
            let place = format!("the link between {from} and {to}");
            usages.push(Usage::new(&place, Resource::Bandwidth, needed, budget, Vec::new()));
        }
    }
    for (rank, [memory, channels]) in ranks {
        let ddr = ("ddr", &platform.ddr, Resource::Bandwidth, memory);
        for (tag, described, resource, needed) in
            [ddr, ("dma", &platform.dma, Resource::Channels, channels)]
        {
            let of = |wanted| described.iter().find(|(rank, _)| *rank == wanted);
            if let Some((_, budget)) = of(Some(rank)).or(of(None)) {
                let place = format!("the {tag} of rank {rank}");
                usages.push(Usage::new(&place, resource, needed, Some(budget.clone()), Vec::new()));
            }
        }
    }
    usages
}
