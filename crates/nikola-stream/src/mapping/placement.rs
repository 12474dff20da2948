//! Where each actor runs, and which actors become one program.

use crate::outline::{Link, Outline};
use std::ops::Range;

/// Where each filter of a graph runs, and which filters merge into one program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placement {
    nodes: Vec<Node>,
    homes: Vec<usize>,
    backlogs: Vec<Option<usize>>,
    groups: Vec<Group>,
}

/// A place that runs programs, one at a time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    /// What the mapping file calls it.
    pub id: String,
    /// What it is.
    pub kind: NodeKind,
    /// The MPI process that has it.
    pub rank: usize,
}

/// What a [`Node`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NodeKind {
    /// A thread.
    Cpu {
        /// The core that it is pinned to, if any. This machine may have no such core.
        core: Option<usize>,
        /// Which of the core's hardware threads.
        thread: usize,
    },
    /// A GPU.
    Cuda {
        /// Its number in its process.
        device: usize,
    },
    /// A generated design.
    Fpga,
    /// The given hardware block of this name.
    Block(String),
}

/// Actors that become one program. It is either a run of filters and whole split-joins, with one
/// input and one output, or the lone split or join of a split-join that is spread over nodes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    /// Its place in [`Placement::nodes`].
    pub node: usize,
    /// Its places in [`Outline::actors`]. The first reads its inputs and the last writes its outputs.
    pub actors: Range<usize>,
}

impl Placement {
    /// Puts actor `i` on `nodes[homes[i]]`, and leaves the backlogs to the runtime.
    ///
    /// # Panics
    /// Unless there is a node for each actor.
    #[doc(hidden)]
    pub fn new(outline: &Outline, nodes: Vec<Node>, homes: Vec<usize>) -> Self {
        assert!(
            homes.len() == outline.actors().len() && homes.iter().all(|&home| home < nodes.len())
        );
        let backlogs = vec![None; outline.edges().len()];
        let mut placement = Self { nodes, homes, backlogs, groups: Vec::new() };
        placement.merge(outline.chain());
        placement
    }

    /// Every node of the platform, those with no actor too.
    #[doc(hidden)]
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The place in [`nodes`](Self::nodes) of an actor's node.
    #[doc(hidden)]
    pub fn node_of(&self, actor: usize) -> usize {
        self.homes[actor]
    }

    /// The programs, in topological order. Each actor is in one.
    #[doc(hidden)]
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// The place in [`groups`](Self::groups) of an actor's group.
    #[doc(hidden)]
    pub fn group_of(&self, actor: usize) -> usize {
        self.groups.partition_point(|group| group.actors.end <= actor)
    }

    /// The elements that the mapping gives an edge's queue, if it says. A runtime raises this to
    /// what the graph needs to go on.
    #[doc(hidden)]
    pub fn backlog(&self, edge: usize) -> Option<usize> {
        self.backlogs[edge]
    }

    /// Whether a node is hardware, and has an actor.
    pub(crate) fn is_chip(&self, node: usize) -> bool {
        matches!(self.nodes[node].kind, NodeKind::Fpga | NodeKind::Block(_))
            && self.homes.contains(&node)
    }

    /// Puts actor `i` on node `homes[i]` instead.
    pub(super) fn move_to(&mut self, outline: &Outline, homes: &[usize]) {
        self.homes.copy_from_slice(homes);
        self.groups.clear();
        self.merge(outline.chain());
    }

    pub(super) fn with_backlogs(self, backlogs: Vec<Option<usize>>) -> Self {
        Self { backlogs, ..self }
    }

    /// Groups the steps of `chain`. A run of whole steps can't be left and entered again, so no
    /// two groups ever wait for each other.
    fn merge(&mut self, chain: &[Link]) {
        let mut open_on = None;
        for Link { actors, branches } in chain {
            let node = self.homes[actors.start];
            let merges = !matches!(self.nodes[node].kind, NodeKind::Block(_));
            let whole = merges && self.homes[actors.clone()].iter().all(|&home| home == node);
            match self.groups.last_mut() {
                Some(group) if whole && open_on == Some(node) => group.actors.end = actors.end,
                _ if whole || branches.is_empty() => {
                    self.groups.push(Group { node, actors: actors.clone() })
                }
                _ => {
                    self.alone(actors.start);
                    branches.iter().for_each(|branch| self.merge(branch));
                    self.alone(actors.end - 1);
                }
            }
            open_on = whole.then_some(node);
        }
    }

    fn alone(&mut self, actor: usize) {
        self.groups.push(Group { node: self.homes[actor], actors: actor..actor + 1 });
    }
}
