//! A graph without its Rust types: its outline, with each filter's trace and each edge's fields.

use crate::outline::{ActorKind, Outline, Program, Split, gcd};
use crate::pipeline::Tree;
use crate::work::Work;
use nikola_lang::table::ScalarType;
use nikola_lang::{Result, Ty};
use std::ops::Range;
use std::sync::Arc;

pub(crate) struct Network {
    pub outline: Outline,
    /// For each actor, its work if it is a filter.
    pub works: Vec<Option<Arc<Work>>>,
    /// For each edge, the fields of its elements.
    pub fields: Vec<Vec<ScalarType>>,
}

impl Network {
    pub fn new(Tree { root, works }: Tree, input: Vec<ScalarType>) -> Result<Self> {
        let programs = works.iter().cloned().map(Program::Traced).collect();
        let (outline, mut filters) =
            (Outline::new(root)?.with_programs(programs), works.into_iter());
        let actors = outline.actors();
        let works: Vec<_> =
            actors.iter().map(|a| a.filter().and_then(|_| filters.next())).collect();
        let mut fields = vec![input; outline.edges().len()];
        for (actor, work) in actors.iter().zip(&works) {
            let given = work.as_ref().map_or(&fields[actor.inputs[0]], |work| &work.output).clone();
            actor.outputs.iter().for_each(|&edge| fields[edge] = given.clone());
        }
        Ok(Self { outline, works, fields })
    }

    /// How an error names some actors.
    pub fn describe(&self, actors: Range<usize>) -> String {
        match &self.outline.actors()[actors] {
            [only] if only.filter().is_some() => format!("filter `{}`", only.name),
            [only] => format!("`{}`", only.name),
            all => format!("filters `{}` to `{}`", all[0].name, all[all.len() - 1].name),
        }
    }

    /// How many periods of their own some actors have in the graph's steady state.
    pub fn periods(&self, actors: Range<usize>) -> usize {
        self.outline.actors()[actors].iter().fold(0, |common, actor| gcd(common, actor.firings))
    }

    /// An estimate of an actor's operations in the graph's steady state. Moving an element is one.
    pub fn operations(&self, actor: usize) -> f64 {
        let actor = &self.outline.actors()[actor];
        let given: usize =
            actor.outputs.iter().map(|&edge| self.outline.edges()[edge].elements).sum();
        given as f64 + actor.filter().map_or(0.0, |filter| filter.operations * actor.firings as f64)
    }

    /// How many elements an input of `length` gives.
    pub fn output_length(&self, length: usize) -> usize {
        let mut lengths = vec![length as u64; self.fields.len()];
        (0..self.works.len()).for_each(|actor| _ = self.drain(actor, &mut lengths));
        lengths[lengths.len() - 1] as usize
    }

    /// Given the whole length of each of an actor's inputs, sets those of its outputs, and gives its
    /// firings. This is the one statement of what happens when a stream ends.
    pub fn drain(&self, actor: usize, lengths: &mut [u64]) -> u64 {
        let (actor, edges) = (&self.outline.actors()[actor], self.outline.edges());
        let (first, only) = (actor.inputs[0], actor.outputs[0]);
        let (length, takes) = (lengths[first], edges[first].takes as u64);
        match &actor.kind {
            ActorKind::Filter(filter) => {
                let given = u128::from(length) * filter.gives as u128;
                lengths[only] = given.div_ceil(takes.into()).min(1 << 62) as u64;
            }
            ActorKind::Split(Split::Duplicate) => {
                actor.outputs.iter().for_each(|&edge| lengths[edge] = length);
            }
            ActorKind::Split(Split::RoundRobin(weights)) => {
                for (&edge, turn) in actor.outputs.iter().zip(turns(weights)) {
                    let (start, weight) = (turn.start as u64, turn.len() as u64);
                    let last = (length % takes).saturating_sub(start).min(weight);
                    lengths[edge] = length / takes * weight + last;
                }
            }
            ActorKind::Join(weights) => {
                let round = edges[only].gives as u64;
                let end = |(&edge, turn): (&usize, Range<usize>)| {
                    let (last, weight) = (lengths[edge].checked_sub(1)?, turn.len() as u64);
                    Some(last / weight * round + turn.start as u64 + last % weight + 1)
                };
                lengths[only] =
                    actor.inputs.iter().zip(turns(weights)).filter_map(end).max().unwrap_or(0);
                return lengths[only].div_ceil(round);
            }
        }
        length.div_ceil(takes)
    }
}

/// The places that each branch has in a round.
pub(crate) fn turns(weights: &[usize]) -> impl Iterator<Item = Range<usize>> {
    weights.iter().scan(0, |start, weight| {
        *start += weight;
        Some(*start - weight..*start)
    })
}

pub(crate) fn fields_of<T: Ty>() -> Vec<ScalarType> {
    let mut types = Vec::new();
    T::append_types(0, &mut types);
    types.iter().map(|ty| ty.scalar).collect()
}
