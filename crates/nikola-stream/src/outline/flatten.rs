//! From the tree to actors and edges, with the checks of names and limits.

use super::{Actor, ActorKind, Edge, FilterOutline, Link, Part, Split};
use super::{MAX_ACTORS, MAX_DEPTH, MAX_ELEMENTS};
use nikola_lang::{Error, ErrorKind, Result};
use std::collections::{HashMap, HashSet};

/// The longest name of a filter or pipeline, in bytes.
const MAX_NAME: usize = 256;

/// The actors, edges and steps of `root`. Firings and elements are left to `rates`.
pub(super) fn flatten(root: &Part) -> Result<(Vec<Actor>, Vec<Edge>, Vec<Link>)> {
    let mut flat = Flat::default();
    let source = flat.edge(None, 1, 0);
    let mut chain = Vec::new();
    flat.part(root, source, "", 0, &mut chain)?;
    // A split's elements are those of the filters after it.
    for actor in flat.actors.iter().rev() {
        if let ActorKind::Split(_) = actor.kind {
            flat.edges[actor.inputs[0]].element_bytes = flat.edges[actor.outputs[0]].element_bytes;
        }
    }
    Ok((flat.actors, flat.edges, chain))
}

#[derive(Default)]
struct Flat {
    actors: Vec<Actor>,
    edges: Vec<Edge>,
    names: HashSet<String>,
    /// How many split-joins each scope has had.
    split_joins: HashMap<String, usize>,
}

impl Flat {
    /// Adds `part`, which reads the edge `input`, and returns the edge that it writes.
    fn part(
        &mut self,
        part: &Part,
        input: usize,
        scope: &str,
        depth: usize,
        chain: &mut Vec<Link>,
    ) -> Result<usize> {
        if depth > MAX_DEPTH {
            let message = format!("pipelines and split-joins nest more than {MAX_DEPTH} deep");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        let first = self.actors.len();
        match part {
            Part::Filter(filter) => {
                check_filter(filter)?;
                let kind = ActorKind::Filter(filter.clone());
                let actor = self.actor(format!("{scope}{}", filter.name), kind)?;
                self.read(actor, input, filter.takes);
                self.edges[input].element_bytes = filter.input_bytes;
                chain.push(Link { actors: first..first + 1, branches: Vec::new() });
                Ok(self.edge(Some(actor), filter.gives, filter.output_bytes))
            }
            Part::Pipeline { name, parts } => {
                name.as_deref().map_or(Ok(()), check_name)?;
                if parts.is_empty() {
                    let called =
                        name.as_ref().map_or("a pipeline".into(), |name| format!("`{name}`"));
                    return Err(refusal(format!("{called} has no filter")));
                }
                // The whole graph's name would only lengthen every other.
                let scope = match name {
                    Some(name) if depth > 0 => format!("{scope}{name}/"),
                    _ => scope.to_owned(),
                };
                (parts.iter())
                    .try_fold(input, |edge, part| self.part(part, edge, &scope, depth + 1, chain))
            }
            Part::SplitJoin { split, branches, join } => {
                let number = self.split_joins.entry(scope.to_owned()).or_default();
                *number += 1;
                let [split_name, join_name] =
                    ["split", "join"].map(|word| format!("{scope}{word}#{number}"));
                let (takes, deals) = match split {
                    Split::Duplicate => (1, &vec![1; branches.len()]),
                    Split::RoundRobin(weights) => {
                        (sum(&split_name, weights, branches.len())?, weights)
                    }
                };
                let gives = sum(&join_name, join, branches.len())?;
                let splitter = self.actor(split_name, ActorKind::Split(split.clone()))?;
                self.read(splitter, input, takes);
                let (mut ends, mut chains) = (Vec::new(), Vec::new());
                for (branch, &deal) in branches.iter().zip(deals) {
                    let (start, mut chain) = (self.edge(Some(splitter), deal, 0), Vec::new());
                    ends.push(self.part(branch, start, scope, depth + 1, &mut chain)?);
                    chains.push(chain);
                }
                let joiner = self.actor(join_name, ActorKind::Join(join.clone()))?;
                for (&end, &weight) in ends.iter().zip(join) {
                    self.read(joiner, end, weight);
                }
                chain.push(Link { actors: first..joiner + 1, branches: chains });
                Ok(self.edge(Some(joiner), gives, self.edges[ends[0]].element_bytes))
            }
        }
    }

    fn actor(&mut self, name: String, kind: ActorKind) -> Result<usize> {
        if self.actors.len() == MAX_ACTORS {
            let message = format!("the graph has more than {MAX_ACTORS} filters, splits and joins");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        if !self.names.insert(name.clone()) {
            return Err(refusal(format!(
                "two filters are called `{name}`: rename one, or put each in a pipeline with a name of its own"
            )));
        }
        self.actors.push(Actor { name, kind, inputs: Vec::new(), outputs: Vec::new(), firings: 1 });
        Ok(self.actors.len() - 1)
    }

    /// Starts an edge, which goes to the sink until an actor reads it.
    fn edge(&mut self, from: Option<usize>, gives: usize, element_bytes: usize) -> usize {
        if let Some(actor) = from {
            self.actors[actor].outputs.push(self.edges.len());
        }
        self.edges.push(Edge { from, to: None, gives, takes: 1, elements: 0, element_bytes });
        self.edges.len() - 1
    }

    fn read(&mut self, actor: usize, edge: usize, takes: usize) {
        self.actors[actor].inputs.push(edge);
        (self.edges[edge].to, self.edges[edge].takes) = (Some(actor), takes);
    }
}

fn refusal(message: String) -> Error {
    Error::new(ErrorKind::Program, message)
}

/// A name must come back from a mapping file as it went in, and XML can't hold every character.
fn check_name(name: &str) -> Result<()> {
    let unwritable = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    if name.is_empty() || name.len() > MAX_NAME || name.trim() != name || name.contains(unwritable)
    {
        let start: String = name.chars().take(40).collect();
        return Err(refusal(format!(
            "{start:?} can't be a name: a name has 1 to {MAX_NAME} bytes, no control character, and no space at either end"
        )));
    }
    Ok(())
}

fn check_filter(filter: &FilterOutline) -> Result<()> {
    let FilterOutline { name, takes, gives, look_back, .. } = filter;
    check_name(name)?;
    filter.block.as_deref().map_or(Ok(()), check_name)?;
    if *takes == 0 || *gives == 0 {
        return Err(refusal(format!(
            "`{name}` takes {takes} and gives {gives}, but a firing must take and give at least one element"
        )));
    }
    if *takes.max(gives).max(look_back) > MAX_ELEMENTS {
        let message =
            format!("`{name}` has a rate or look-back of more than {MAX_ELEMENTS} elements");
        return Err(Error::new(ErrorKind::Limit, message));
    }
    Ok(())
}

/// The elements in one round of `weights`.
fn sum(name: &str, weights: &[usize], branches: usize) -> Result<usize> {
    if branches == 0 {
        return Err(refusal(format!("`{name}` has no branch")));
    }
    if weights.len() != branches {
        return Err(refusal(format!(
            "`{name}` has {} weights for {branches} branches",
            weights.len()
        )));
    }
    if weights.contains(&0) {
        return Err(refusal(format!("`{name}` has a weight of zero")));
    }
    let total = weights.iter().fold(0usize, |total, &weight| total.saturating_add(weight));
    if total > MAX_ELEMENTS {
        let message = format!("the weights of `{name}` add up to more than {MAX_ELEMENTS}");
        return Err(Error::new(ErrorKind::Limit, message));
    }
    Ok(total)
}
