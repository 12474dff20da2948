//! A generated core. `docs/fpga.md` says what its ports mean, and `ports` lists them.

use crate::module::Module;
use nikola_core::ir::SiteId;
use nikola_lang::{Error, ErrorKind};

/// The top module's name, until the user gives one.
pub const TOP: &str = "nikola_core";

pub struct Design {
    /// The comment above the top module.
    pub heading: String,
    /// The top module, from just after its name.
    pub top: String,
    /// Every module that it has an instance of, at any depth.
    pub modules: Vec<&'static Module>,
    pub lanes: usize,
    pub faults: Vec<Fault>,
    pub latency: Latency,
}

/// A job that flows at full rate takes a clock for each beat of its longest stream, and then at
/// most `clocks`, the time of `rows` more rows, and `per_doubling` for each bit of its length.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Latency {
    pub clocks: u32,
    pub rows: u32,
    pub per_doubling: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fault {
    pub cause: Cause,
    pub details: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// The interface's check with this number.
    Check(usize),
    /// The details are a size, and the most that it may be.
    Limit(Limit, SiteId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    Extent,
    Width,
    Length,
    /// Of the card's logical space, in bytes.
    Memory,
}

impl Design {
    /// How many details `fault_details` has room for.
    pub fn detail_count(&self) -> usize {
        self.faults.iter().map(|fault| fault.details).max().unwrap_or(0).max(1)
    }

    /// The top module's text.
    pub fn top_named(&self, name: &str) -> String {
        format!("{}module {name}{}", self.heading, self.top)
    }

    /// The top module, and then all that it uses.
    pub fn source(&self) -> String {
        let modules = self.modules.iter().map(|module| format!("\n{}", module.text));
        self.top_named(TOP) + &modules.collect::<String>()
    }
}

impl Limit {
    pub fn error(self, size: i64, most: i64) -> Error {
        let message = match self {
            Self::Extent => format!("a design counts to {most}, and this needs {size}"),
            Self::Width => format!(
                "rows of {size} elements do not fit the design's buffers of {most}; state more with `with_max_width`"
            ),
            Self::Length => format!(
                "{size} elements do not fit the design's table of {most}; state more with `with_max_length`"
            ),
            Self::Memory => format!(
                "out of memory: this array would end at byte {size} of the card, and the room ends at {most}"
            ),
        };
        let kind = if self == Self::Memory { ErrorKind::Memory } else { ErrorKind::Limit };
        Error::new(kind, message)
    }
}
