//! A group of actors, as what runs it sees it.

use crate::network::Network;
use crate::outline::{ActorKind, Split};
use crate::state::Slot;
use nikola_lang::Result;
use nikola_lang::table::ScalarType;
use std::ops::Range;
use std::sync::Arc;

/// Actors that run as one. A *period* is the fewest firings that leave nothing between them.
#[derive(Clone)]
pub(crate) struct Unit {
    pub network: Arc<Network>,
    pub actors: Range<usize>,
    /// Its periods in the graph's steady state.
    periods: usize,
}

/// What a unit does with the end of its input.
pub(crate) struct Drained {
    /// The elements that are left to pass each edge of the graph, for those that are the unit's.
    pub lengths: Vec<u64>,
    /// The last firings of each of its actors.
    pub firings: Vec<u64>,
}

impl Unit {
    pub fn new(network: &Arc<Network>, actors: Range<usize>) -> Self {
        Self { network: network.clone(), periods: network.periods(actors.clone()), actors }
    }

    /// The edges that enter it.
    pub fn inputs(&self) -> &[usize] {
        &self.network.outline.actors()[self.actors.start].inputs
    }

    /// The edges that leave it.
    pub fn outputs(&self) -> &[usize] {
        &self.network.outline.actors()[self.actors.end - 1].outputs
    }

    /// Every edge that its actors read or write.
    pub fn edges(&self) -> impl Iterator<Item = usize> {
        let actors = &self.network.outline.actors()[self.actors.clone()];
        actors.iter().flat_map(|actor| &actor.inputs).chain(self.outputs()).copied()
    }

    /// The type of each column of `edges`, in order.
    pub fn fields(&self, edges: &[usize]) -> impl Iterator<Item = ScalarType> {
        edges.iter().flat_map(|&edge| &self.network.fields[edge]).copied()
    }

    /// The elements that pass one of its edges in a period.
    pub fn elements(&self, edge: usize) -> usize {
        self.network.outline.edges()[edge].elements / self.periods
    }

    /// The firings of one of its actors in a period.
    pub fn firings(&self, actor: usize) -> usize {
        self.network.outline.actors()[actor].firings / self.periods
    }

    /// Its end, given the elements that are left of each input, their past included.
    pub fn drain(&self, left: impl IntoIterator<Item = usize>) -> Drained {
        let mut lengths = vec![0; self.network.fields.len()];
        for (&edge, left) in self.inputs().iter().zip(left) {
            lengths[edge] = (left - self.reach(edge)) as u64;
        }
        let drain = |actor| self.network.drain(actor, &mut lengths);
        let firings = self.actors.clone().map(drain).collect();
        Drained { lengths, firings }
    }

    /// How an error names it.
    pub fn describe(&self) -> String {
        self.network.describe(self.actors.clone())
    }

    /// How far back whatever reads an edge looks. The branches of a duplicating split share one past.
    pub fn reach(&self, edge: usize) -> usize {
        let outline = &self.network.outline;
        let reader = outline.edges()[edge].to.filter(|actor| self.actors.contains(actor));
        match reader.map(|actor| (&outline.actors()[actor].kind, &outline.actors()[actor].outputs))
        {
            Some((ActorKind::Filter(filter), _)) => filter.look_back,
            Some((ActorKind::Split(Split::Duplicate), branches)) => {
                branches.iter().map(|&branch| self.reach(branch)).max().unwrap_or(0)
            }
            _ => 0,
        }
    }

    /// How many elements of an edge's past are in the state. An input's are in its queue, and a
    /// duplicate's with its original.
    pub fn history(&self, edge: usize) -> usize {
        let outline = &self.network.outline;
        match outline.edges()[edge].from.filter(|actor| self.actors.contains(actor)) {
            Some(writer) if outline.actors()[writer].kind != ActorKind::Split(Split::Duplicate) => {
                self.reach(edge)
            }
            _ => 0,
        }
    }

    /// For each actor: zeros for each column of its input's history, if any, and then its own state.
    pub fn initial_state(&self) -> Result<Vec<Slot>> {
        let mut state = Vec::new();
        for actor in self.actors.clone() {
            let edge = self.network.outline.actors()[actor].inputs[0];
            let history = self.history(edge);
            for &field in self.network.fields[edge].iter().filter(|_| history > 0) {
                state.push(Slot::zeros(field, history)?);
            }
            state.extend(self.network.works[actor].iter().flat_map(|work| work.initial.clone()));
        }
        Ok(state)
    }
}
