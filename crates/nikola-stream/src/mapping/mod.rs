//! Mapping files, which say where a graph's filters run, and the tools that work on them.
//!
//! `reader` turns the files' `xml` into a `platform` and a tree of `entry`s. With a graph, `names`
//! and `layout` give each actor its node, and `tally` holds that against the platform's budgets.

mod check;
mod draw;
mod entry;
mod figures;
mod layout;
mod load;
mod means;
mod names;
mod placement;
mod platform;
mod propose;
mod queues;
mod reader;
mod report;
mod saved;
mod search;
mod skeleton;
mod tally;
mod traffic;
mod units;
mod words;
mod xml;

pub use placement::{Group, Node, NodeKind, Placement};
pub use report::{Report, Resource, Usage};

use crate::outline::Outline;
use entry::Item;
use layout::Layout;
use nikola_lang::Result;
use platform::{Declarations, Platform};
use queues::Backlogs;
use reader::MAX_BYTES;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use xml::Source;

/// A mapping file: a platform of nodes, and the node of each filter. It prints as its text.
#[derive(Clone)]
pub struct Mapping {
    source: Arc<Source>,
    /// The files of [`with_platform`](Self::with_platform).
    platforms: Vec<Arc<Source>>,
    declarations: Declarations,
    items: Vec<Item>,
    files: Vec<PathBuf>,
}

impl Mapping {
    /// Reads the file at `path`, and those that it names.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(Source::open(path.as_ref(), MAX_BYTES)?, Vec::new())
    }

    /// Reads a mapping from its text. Files that it names are found from the current directory.
    pub fn parse(text: &str) -> Result<Self> {
        Self::read(Source::new("<mapping>", text, MAX_BYTES)?, Vec::new())
    }

    /// Adds the platform that the file at `path` describes.
    pub fn with_platform(mut self, path: impl AsRef<Path>) -> Result<Self> {
        self.platforms.push(Source::open(path.as_ref(), MAX_BYTES)?);
        Self::read(self.source, self.platforms)
    }

    /// Writes the text to `path`, in the encoding that it was read in. On a failure, a file that
    /// was there is left as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        xml::replace_file(path.as_ref(), &self.to_bytes())
    }

    /// What [`save`](Self::save) writes.
    #[doc(hidden)]
    pub fn to_bytes(&self) -> Vec<u8> {
        self.source.bytes()
    }

    /// Every file that it was read from.
    #[doc(hidden)]
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Gives each filter of `outline` its node. It fails if the file does not fit the graph, or a
    /// budget is exceeded.
    #[doc(hidden)]
    pub fn place(&self, outline: &Outline) -> Result<Placement> {
        let platform = self.platform()?;
        let layout = Layout::new(self, &platform, outline)?;
        if let Some(error) = layout.fault(&self.source) {
            return Err(error);
        }
        let queues = queues::by_node(&layout);
        let backlogs = Backlogs::new(&layout, &queues).elements(&layout, &queues);
        Ok(layout.placement.with_backlogs(backlogs))
    }

    fn read(source: Arc<Source>, platforms: Vec<Arc<Source>>) -> Result<Self> {
        let (declarations, items, files) = reader::read(&source, &platforms)?;
        // Links wait, since their nodes may be in a platform that is yet to be added.
        declarations.hosts()?;
        Ok(Self { source, platforms, declarations, items, files })
    }

    fn platform(&self) -> Result<Platform> {
        self.declarations.resolve()
    }
}

impl fmt::Display for Mapping {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.source.text)
    }
}

impl fmt::Debug for Mapping {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Mapping").field("file", &self.source.path).finish_non_exhaustive()
    }
}
