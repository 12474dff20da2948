//! A parse tree as a flat list of records, so that nothing recurses on its depth.

mod bits;
mod codec;
mod format;
pub mod saved;

pub use format::{Format, Shape};

use nikola_lang::{Error, ErrorKind, Result, at_caller};
use std::fmt;
use std::ops::Range;

/// One child of a [`Record`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Child {
    /// A token, as the number of its terminal.
    Terminal(u16),
    /// An earlier record, by its index.
    Record(usize),
}

/// A tree of at least one record, in the order of a bottom-up parse: children first, from left to
/// right, and the root last. So one pass over [`records`](Self::records) can evaluate it.
#[derive(Clone, PartialEq, Eq)]
pub struct Tree {
    nodes: Vec<Node>,
    children: Vec<Child>,
}

#[derive(Clone, PartialEq, Eq)]
struct Node {
    symbol: u16,
    /// Its children start where those of the node before it end.
    children_end: usize,
    tokens: Range<usize>,
}

/// One node of a [`Tree`]: a rule that the parser reduced.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record<'a> {
    symbol: u16,
    children: &'a [Child],
    tokens: Range<usize>,
}

impl<'a> Record<'a> {
    /// The number of its nonterminal.
    pub fn symbol(&self) -> u16 {
        self.symbol
    }

    /// Its children, from left to right.
    pub fn children(&self) -> &'a [Child] {
        self.children
    }

    /// The positions in the input of all the tokens below it, by which a lexer finds their text.
    pub fn tokens(&self) -> Range<usize> {
        self.tokens.clone()
    }
}

impl Tree {
    /// The tree of these records, each a nonterminal and its children. If they are not one tree in
    /// the right order, the error is of the kind `Malformed`.
    #[track_caller]
    pub fn new<C: AsRef<[Child]>>(records: impl IntoIterator<Item = (u16, C)>) -> Result<Self> {
        at_caller(|| {
            let mut builder = Builder::new();
            for (symbol, children) in records {
                builder.push(symbol, children.as_ref())?;
            }
            builder.finish()
        })
    }

    /// Every record, by rising index.
    pub fn records(&self) -> impl ExactSizeIterator<Item = Record<'_>> + DoubleEndedIterator {
        (0..self.nodes.len()).map(|index| self.record(index))
    }

    /// The record with this index.
    ///
    /// # Panics
    /// If there is none. A [`Child`] of this tree always names one.
    #[track_caller]
    pub fn record(&self, index: usize) -> Record<'_> {
        let node = &self.nodes[index];
        let children = &self.children[self.children_of(index)];
        Record { symbol: node.symbol, children, tokens: node.tokens.clone() }
    }

    /// The last record.
    pub fn root(&self) -> Record<'_> {
        self.record(self.nodes.len() - 1)
    }

    fn children_of(&self, index: usize) -> Range<usize> {
        let start = index.checked_sub(1).map_or(0, |before| self.nodes[before].children_end);
        start..self.nodes[index].children_end
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.records()).finish()
    }
}

fn malformed(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Malformed, message)
}

/// Replays the parser's stack, which refuses a cycle, a shared child and an orphan alike.
struct Builder {
    /// Until `finish`, the tokens of each node start at 0.
    tree: Tree,
    /// The records that have no parent yet.
    pending: Vec<usize>,
}

impl Builder {
    fn new() -> Self {
        Self { tree: Tree { nodes: Vec::new(), children: Vec::new() }, pending: Vec::new() }
    }

    fn push(&mut self, symbol: u16, children: &[Child]) -> Result<()> {
        let (index, mut tokens) = (self.tree.nodes.len(), 0);
        for &child in children.iter().rev() {
            tokens += match child {
                Child::Terminal(_) => 1,
                Child::Record(child) if child >= index => {
                    return Err(malformed(format!(
                        "record {index} points forward, to record {child}"
                    )));
                }
                Child::Record(child) if self.pending.pop() != Some(child) => {
                    return Err(malformed(format!(
                        "record {index} points to record {child}, which has a parent already or \
                         is out of order"
                    )));
                }
                Child::Record(child) => self.tree.nodes[child].tokens.len(),
            };
        }
        self.pending.push(index);
        self.tree.children.extend(children);
        let children_end = self.tree.children.len();
        self.tree.nodes.push(Node { symbol, children_end, tokens: 0..tokens });
        Ok(())
    }

    fn finish(self) -> Result<Tree> {
        let mut tree = match self.pending[..] {
            [] => return Err(malformed("a tree has at least one record, and this has none")),
            [_] => self.tree,
            [.., orphan, _] => {
                return Err(malformed(format!(
                    "record {orphan} has no parent, and is not the last"
                )));
            }
        };
        for index in (0..tree.nodes.len()).rev() {
            let mut position = tree.nodes[index].tokens.start;
            for &child in &tree.children[tree.children_of(index)] {
                position = match child {
                    Child::Terminal(_) => position + 1,
                    Child::Record(child) => {
                        let tokens = &mut tree.nodes[child].tokens;
                        *tokens = position..position + tokens.len();
                        tokens.end
                    }
                };
            }
        }
        Ok(tree)
    }
}
