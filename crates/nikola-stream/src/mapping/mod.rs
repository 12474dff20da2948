//! Mapping files, which say where a graph's filters run, and the tools that work on them.

mod placement;

pub use placement::{Group, Node, NodeKind, Placement};

use crate::outline::Outline;
use nikola_lang::{Error, ErrorKind, Result};
use std::path::Path;

/// A mapping file: a platform of nodes, and the node of each filter.
#[derive(Clone, Debug)]
pub struct Mapping {}

impl Mapping {
    /// Reads the file at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::parse(&path.as_ref().to_string_lossy())
    }

    /// Reads a mapping from its text.
    pub fn parse(_text: &str) -> Result<Self> {
        Err(Error::new(ErrorKind::Unavailable, "mapping files are not read yet"))
    }

    /// Gives each filter of `outline` its node.
    pub fn place(&self, _outline: &Outline) -> Result<Placement> {
        Err(Error::new(ErrorKind::Unavailable, "mapping files are not read yet"))
    }
}
