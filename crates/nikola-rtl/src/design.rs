//! A generated core, and what its ports mean.
//!
//! With `k` the number of a flat parameter or result, the top module has these ports:
//!
//! | Ports | Meaning |
//! |---|---|
//! | `aclk`, `aresetn` | The clock; a synchronous reset, low. In reset, every `valid` and `ready` is low |
//! | `start_valid`, `start_ready` | A job starts, and takes the scalars and shapes of this clock |
//! | `argk` | A scalar parameter, as wide as its type; a `bool` has 8 bits |
//! | `argk_shape0` … | The extents of an array parameter, in 32 bits each |
//! | `argk_tvalid`, `_tready`, `_tdata`, `_tkeep`, `_tlast` | Its elements, as one AXI4-Stream packet |
//! | `resultk_tvalid` … | The same for an array result |
//! | `done_valid`, `done_ready` | The job has ended, after the last beat of every stream |
//! | `resultk`, `resultk_shape0` … | While `done_valid`: a scalar result, or an array's extents |
//! | `fault` | While `done_valid`: whether it failed. Each stream has still had its last beat |
//! | `fault_number` | Which of the design's faults it was, in 16 bits |
//! | `fault_details` | Its details, 64 bits each, the first lowest |
//!
//! A beat has `lanes` elements, the first lowest, and `tkeep` a bit for each byte. Each row starts a
//! new beat, so only a row's last beat is partial. An empty array is one beat with `tlast` and no
//! `tkeep`. The streams of a job must be served at the same time, since a core buffers little.

use crate::module::Module;
use nikola_core::interface::Interface;
use nikola_core::ir::SiteId;
use nikola_lang::{Error, ErrorKind};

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

    /// What a job means that ends with these `fault_number` and `fault_details`.
    pub fn error(&self, interface: &Interface, number: usize, details: &[i64]) -> Error {
        let Fault { cause, details: count } = self.faults[number];
        let (limit, site) = match cause {
            Cause::Check(check) => return interface.failure(check, &details[..count]),
            Cause::Limit(limit, site) => (limit, site),
        };
        let (size, most) = (details[0], details[1]);
        let message = match limit {
            Limit::Extent => format!("a design counts to {most}, and this needs {size}"),
            Limit::Width => format!(
                "rows of {size} elements do not fit the design's buffers of {most}; state more with `with_max_width`"
            ),
            Limit::Length => format!(
                "{size} elements do not fit the design's table of {most}; state more with `with_max_length`"
            ),
        };
        Error::new(ErrorKind::Limit, message).at(interface.sites.get(site).clone())
    }
}
