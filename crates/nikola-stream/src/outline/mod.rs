//! A graph without its types or programs: what placing, checking and drawing it need to know.
//!
//! It has two forms. The tree of [`Part`]s is as the user wrote it. The flat form lists [`Actor`]s
//! in the tree's order, which is topological and gives each part a range of them, and the [`Edge`]s.

mod flatten;
mod measurement;
mod part;
mod profile;
mod program;
mod rates;
mod retrace;

pub use measurement::{ActorFigures, EdgeFigures, Measurement};
pub use part::{FilterOutline, Part, Split};
pub use profile::Trial;
pub(crate) use program::{Program, SavedProgram, SavedState};
pub(crate) use rates::gcd;

use nikola_lang::{Error, ErrorKind, Result};
use std::ops::Range;

/// The most filters, splits and joins in one graph.
pub const MAX_ACTORS: usize = 4096;
/// How deep pipelines and split-joins may nest.
pub const MAX_DEPTH: usize = 32;
/// The most elements on one edge in a steady state, and the longest look-back.
pub const MAX_ELEMENTS: usize = 1 << 30;

/// The shape of a stream graph: its filters' names, rates and needs, and how they are joined.
#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    root: Part,
    actors: Vec<Actor>,
    edges: Vec<Edge>,
    chain: Vec<Link>,
    measurement: Option<Measurement>,
    /// One for each filter, or none at all.
    programs: Vec<Program>,
}

/// A filter, split or join.
#[derive(Clone, Debug, PartialEq)]
pub struct Actor {
    /// The names of the named parts round it and its own, joined by `/`. No two are the same.
    pub name: String,
    /// What it does.
    pub kind: ActorKind,
    /// The edges that it reads: one, or for a join one for each branch.
    pub inputs: Vec<usize>,
    /// The edges that it writes: one, or for a split one for each branch.
    pub outputs: Vec<usize>,
    /// Its firings in a steady state, the shortest run that leaves every queue as it was.
    pub firings: usize,
}

/// What an [`Actor`] does.
#[derive(Clone, Debug, PartialEq)]
pub enum ActorKind {
    /// Runs a program. The filter is the next one in the tree's order.
    Filter(FilterOutline),
    /// Deals its input to the branches.
    Split(Split),
    /// Takes so many elements from each branch in turn.
    Join(Vec<usize>),
}

/// A stream between two actors. The first edge is the graph's input, and the last its output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The actor that writes it, or none for the source.
    pub from: Option<usize>,
    /// The actor that reads it, or none for the sink.
    pub to: Option<usize>,
    /// The elements that one firing of `from` gives; 1 for the source.
    pub gives: usize,
    /// The elements that one firing of `to` takes; 1 for the sink.
    pub takes: usize,
    /// The elements that pass in a steady state.
    pub elements: usize,
    /// The bytes of an element.
    pub element_bytes: usize,
}

/// One step of a pipeline whose nested pipelines are spliced in: a filter, or a whole split-join.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// Its actors. A split-join's first is the split, and its last the join.
    pub actors: Range<usize>,
    /// The steps of each branch; none for a filter.
    pub branches: Vec<Vec<Link>>,
}

impl Outline {
    /// Checks the tree's names, limits and rates, and flattens it.
    #[doc(hidden)]
    pub fn new(root: Part) -> Result<Self> {
        let (mut actors, mut edges, chain) = flatten::flatten(&root)?;
        rates::balance(&chain, &mut actors, &mut edges)?;
        Ok(Self { root, actors, edges, chain, measurement: None, programs: Vec::new() })
    }

    /// This outline with the figures of a run of its graph, which the tools then go by.
    pub fn with_measurement(&self, measurement: Measurement) -> Result<Self> {
        let Measurement { seconds, actors, edges } = &measurement;
        let why = if (actors.len(), edges.len()) != (self.actors.len(), self.edges.len()) {
            "the measurement is of another graph"
        } else if *seconds <= 0.0 || edges[0].bytes == 0 {
            "the measured run had no input, or took no time"
        } else {
            return Ok(Self { measurement: Some(measurement), ..self.clone() });
        };
        Err(Error::new(ErrorKind::Malformed, why))
    }

    /// The figures that it was given, or was saved with.
    pub fn measurement(&self) -> Option<&Measurement> {
        self.measurement.as_ref()
    }

    pub(crate) fn with_programs(self, programs: Vec<Program>) -> Self {
        Self { programs, ..self }
    }

    pub(crate) fn programs(&self) -> &[Program] {
        &self.programs
    }

    #[doc(hidden)]
    pub fn root(&self) -> &Part {
        &self.root
    }

    #[doc(hidden)]
    pub fn actors(&self) -> &[Actor] {
        &self.actors
    }

    #[doc(hidden)]
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// The steps from the source to the sink.
    #[doc(hidden)]
    pub fn chain(&self) -> &[Link] {
        &self.chain
    }
}

impl Actor {
    /// The filter, unless this is a split or a join.
    pub fn filter(&self) -> Option<&FilterOutline> {
        match &self.kind {
            ActorKind::Filter(filter) => Some(filter),
            ActorKind::Split(_) | ActorKind::Join(_) => None,
        }
    }
}
