//! Joining filters. Rust checks that their elements agree, and [`Graph`](crate::Graph) their rates.

use crate::Verilog;
use crate::outline::{FilterOutline, Part, Split};
use crate::work::Work;
use nikola_lang::{Error, ErrorKind, Result};
use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;
use std::sync::Arc;

/// Filters that turn a stream of `I` into a stream of `O`. It names no hardware.
///
/// The functions of [`filter`](crate::filter) make the smallest ones. [`then`](Self::then),
/// [`duplicate`] and [`round_robin`] make larger ones of them.
#[must_use = "a pipeline does nothing until it is in a `Graph`"]
pub struct Pipeline<I, O> {
    /// Its first mistake waits here, for `Graph::new` to report.
    pub(crate) tree: Result<Tree>,
    types: PhantomData<fn(I) -> O>,
}

#[derive(Clone)]
pub(crate) struct Tree {
    pub root: Part,
    /// Its filters, in the order that they are written.
    pub works: Vec<Arc<Work>>,
}

impl<I, O> Pipeline<I, O> {
    fn new(tree: Result<Tree>) -> Self {
        Self { tree, types: PhantomData }
    }

    pub(crate) fn of_filter(filter: Result<(FilterOutline, Work)>) -> Self {
        let tree =
            |(outline, work)| Tree { root: Part::Filter(outline), works: vec![Arc::new(work)] };
        Self::new(filter.map(tree))
    }

    /// This pipeline, and then `next` on its output.
    pub fn then<P>(self, next: Pipeline<O, P>) -> Pipeline<I, P> {
        Pipeline::new(self.tree.and_then(|Tree { root, mut works }| {
            let (next, mut parts) = (next.tree?, steps(root));
            parts.extend(steps(next.root));
            works.extend(next.works);
            Ok(Tree { root: Part::Pipeline { name: None, parts }, works })
        }))
    }

    /// Gives it a name. Within a larger pipeline its filter `f` is then `name/f`, so clones under
    /// different names can stand in one graph.
    pub fn named(self, name: &str) -> Self {
        Self::new(self.tree.map(|Tree { root, works }| Tree {
            root: Part::Pipeline { name: Some(name.into()), parts: steps(root) },
            works,
        }))
    }

    /// Has `verilog` stand for this one filter in hardware: on an FPGA node, or on a node whose type
    /// is the module's name. Anywhere else its function runs, so the two should agree.
    #[track_caller]
    pub fn with_verilog(self, verilog: Verilog) -> Self {
        let caller = Location::caller();
        Self::new(self.tree.and_then(|mut tree| {
            let Part::Filter(filter) = &mut tree.root else {
                let message = format!(
                    "the module `{}` can stand only for one filter, and not for a pipeline or split-join",
                    verilog.module
                );
                return Err(Error::new(ErrorKind::Program, message).at(caller));
            };
            filter.block = Some(verilog.module.clone());
            Arc::make_mut(&mut tree.works[0]).verilog = Some(verilog);
            Ok(tree)
        }))
    }
}

fn steps(part: Part) -> Vec<Part> {
    match part {
        Part::Pipeline { name: None, parts } => parts,
        other => vec![other],
    }
}

/// A split-join that gives every element to each branch. Its output is `join[k]` elements of branch
/// `k`, for each branch in turn, over and over.
///
/// When the input ends, the output runs to the last element that any branch gave. A branch that
/// has run out before then gives zeros.
pub fn duplicate<I, O>(
    branches: impl IntoIterator<Item = Pipeline<I, O>>,
    join: impl IntoIterator<Item = usize>,
) -> Pipeline<I, O> {
    split_join(Split::Duplicate, branches.into_iter().collect(), join.into_iter().collect())
}

/// A split-join that deals `split[k]` elements to branch `k`, for each branch in turn. It joins
/// them as [`duplicate`] does.
pub fn round_robin<I, O>(
    split: impl IntoIterator<Item = usize>,
    branches: impl IntoIterator<Item = Pipeline<I, O>>,
    join: impl IntoIterator<Item = usize>,
) -> Pipeline<I, O> {
    let split = Split::RoundRobin(split.into_iter().collect());
    split_join(split, branches.into_iter().collect(), join.into_iter().collect())
}

fn split_join<I, O>(
    split: Split,
    branches: Vec<Pipeline<I, O>>,
    join: Vec<usize>,
) -> Pipeline<I, O> {
    let trees: Result<Vec<_>> = branches.into_iter().map(|branch| branch.tree).collect();
    Pipeline::new(trees.map(|trees| {
        let works = trees.iter().flat_map(|tree| tree.works.iter().cloned()).collect();
        let branches = trees.into_iter().map(|tree| tree.root).collect();
        Tree { root: Part::SplitJoin { split, branches, join }, works }
    }))
}

impl<I, O> Clone for Pipeline<I, O> {
    fn clone(&self) -> Self {
        Self::new(self.tree.clone())
    }
}

impl<I, O> fmt::Debug for Pipeline<I, O> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Pipeline").field(&self.tree.as_ref().map(|tree| &tree.root)).finish()
    }
}
