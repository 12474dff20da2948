//! Hand-written Verilog that can stand for a filter.

use std::path::{Path, PathBuf};

/// A Verilog module with stream ports, for [`Pipeline::with_verilog`](crate::Pipeline::with_verilog).
///
/// Its ports are exactly `aclk`, `aresetn`, and `tvalid`, `tready` and `tdata` after each of `s_axis_`
/// and `m_axis_`. The manual's page on stream graphs in hardware states its contract. Files are
/// read, and mistakes reported, only when a mapping puts the filter in hardware.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "fpga"), allow(dead_code))]
pub struct Verilog {
    pub(crate) module: String,
    pub(crate) text: Option<String>,
    pub(crate) paths: Vec<PathBuf>,
    pub(crate) parameters: Vec<(String, i32)>,
    pub(crate) patience: u32,
}

impl Verilog {
    /// The module called `module`, in the file at `path`.
    pub fn file(module: &str, path: impl AsRef<Path>) -> Self {
        Self::new(module, None).with_file(path)
    }

    /// The module called `module`, in `text`, which `include_str!` may give.
    pub fn text(module: &str, text: &str) -> Self {
        Self::new(module, Some(text.into()))
    }

    fn new(module: &str, text: Option<String>) -> Self {
        let (paths, parameters) = Default::default();
        Self { module: module.into(), text, paths, parameters, patience: 100_000 }
    }

    /// Adds a file of modules that it uses.
    #[must_use]
    pub fn with_file(mut self, path: impl AsRef<Path>) -> Self {
        self.paths.push(path.as_ref().into());
        self
    }

    /// Sets one of the module's parameters.
    #[must_use]
    pub fn with_parameter(mut self, name: &str, value: i32) -> Self {
        self.parameters.retain(|(known, _)| known != name);
        self.parameters.push((name.into(), value));
        self
    }

    /// The most clocks in a row in which it may neither take an element that is offered, nor give
    /// one that it owes. That is 100,000 unless this says.
    #[must_use]
    pub fn with_patience(self, clocks: u32) -> Self {
        Self { patience: clocks, ..self }
    }
}
