//! Places a graph on this machine's cores, when no mapping does.
//!
//! A filter with no state can spread its firings over all cores. One with a state can't, but it can
//! run beside its neighbours. The estimate of which gains more decides.

use crate::engine::Processor;
use crate::mapping::{Node, NodeKind, Placement};
use crate::network::Network;
use crate::outline::Outline;
use std::ops::Range;

/// How much slower an operation is in a recurrence, which has no vectors and waits for each result.
const RECURRENCE: f64 = 16.0;

pub(crate) fn place(network: &Network, cores: usize) -> (Placement, Processor) {
    let is_serial =
        |actor: usize| network.works[actor].as_ref().is_some_and(|w| !w.initial.is_empty());
    let cost = |actor| network.operations(actor) * if is_serial(actor) { RECURRENCE } else { 1.0 };
    let costs: Vec<f64> = (0..network.works.len()).map(cost).collect();
    let total: f64 = costs.iter().sum();
    let serial: f64 = (0..costs.len()).filter(|&actor| is_serial(actor)).map(cost).sum();
    let share = total / cores as f64;

    // A split-join stays whole, and so merged, unless it is too much for a core.
    let weight = |actors: &Range<usize>| costs[actors.clone()].iter().sum::<f64>();
    let mut pieces = Vec::new();
    for link in network.outline.chain() {
        match weight(&link.actors) > 1.25 * share {
            true => pieces.extend(link.actors.clone().map(|actor| actor..actor + 1)),
            false => pieces.push(link.actors.clone()),
        }
    }
    let weights: Vec<_> = pieces.iter().map(weight).collect();
    let slowest = lightest_limit(&weights, cores);
    let homes = match slowest < serial + (total - serial) / cores as f64 {
        true => {
            let stages = pieces.iter().zip(stages(&weights, slowest));
            stages.flat_map(|(actors, stage)| vec![stage; actors.len()]).collect()
        }
        false => vec![0; costs.len()],
    };
    let count = homes[homes.len() - 1] + 1;
    // A node's thread is in no pool, so it could not reach one of the caller's own.
    let threads = if rayon::current_thread_index().is_some() { cores } else { 0 };
    let processor = if count < cores { Processor::Shared(threads) } else { Processor::Alone };
    (Placement::new(&network.outline, unpinned(count), homes), processor)
}

/// Each actor on a node of its own, so that none merge.
pub(crate) fn apart(outline: &Outline) -> Placement {
    let actors = outline.actors().len();
    Placement::new(outline, unpinned(actors), (0..actors).collect())
}

/// Threads that the system places, since other programs may want cores too.
fn unpinned(count: usize) -> Vec<Node> {
    let kind = NodeKind::Cpu { core: None, thread: 0 };
    (0..count).map(|id| Node { id: id.to_string(), kind: kind.clone(), rank: 0 }).collect()
}

/// The stage of each piece, where each stage takes pieces until the next would pass `limit`.
fn stages(weights: &[f64], limit: f64) -> impl Iterator<Item = usize> {
    weights.iter().scan((0, 0.0), move |(stage, load), &weight| {
        if *load > 0.0 && *load + weight > limit {
            (*stage, *load) = (*stage + 1, 0.0);
        }
        *load += weight;
        Some(*stage)
    })
}

/// About the least limit that needs no more than `count` stages.
fn lightest_limit(weights: &[f64], count: usize) -> f64 {
    let (mut low, mut high) =
        (weights.iter().copied().fold(0.0, f64::max), 2.0 * weights.iter().sum::<f64>());
    for _ in 0..24 {
        let middle = (low + high) / 2.0;
        *(if stages(weights, middle).all(|stage| stage < count) { &mut high } else { &mut low }) =
            middle;
    }
    high
}
