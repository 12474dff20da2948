//! What a job should take.

use super::Run;
use nikola_rtl::kernel;
use std::fmt;

/// What the DDR4 model expects of one job. [`predict`](crate::Compiled::predict) gives it, and
/// printing it gives each pass and its runs. That wording may change.
#[derive(Clone, Debug)]
pub struct Prediction {
    whole: kernel::Prediction,
    transfers: Vec<Transfer>,
}

/// What a pass reads or writes of one array, in order.
#[derive(Clone, Debug)]
pub struct Transfer {
    pass: usize,
    is_write: bool,
    runs: Vec<Run>,
}

impl Prediction {
    pub(super) fn new(mut whole: kernel::Prediction) -> Self {
        let transfer = |kernel::Transfer { pass, is_write, runs }| Transfer {
            pass,
            is_write,
            runs: runs.into_iter().map(Run).collect(),
        };
        Self { transfers: whole.transfers.drain(..).map(transfer).collect(), whole }
    }

    /// The kernel's clocks, from its start until it is done.
    pub fn clocks(&self) -> u64 {
        self.whole.clocks
    }

    /// What takes most of them, in words.
    pub fn bottleneck(&self) -> &str {
        &self.whole.bottleneck
    }

    /// Whether it guessed at a size or a count that depends on the data.
    pub fn is_guess(&self) -> bool {
        self.whole.is_guess
    }

    /// What one turn of each pass moves. Gathers and scatters have no runs.
    pub fn transfers(&self) -> &[Transfer] {
        &self.transfers
    }
}

impl Transfer {
    /// The number of its pass, from 1, as `explain()` counts.
    pub fn pass(&self) -> usize {
        self.pass
    }

    /// Whether it writes.
    pub fn is_write(&self) -> bool {
        self.is_write
    }

    /// A run for each channel that it touches.
    pub fn runs(&self) -> &[Run] {
        &self.runs
    }
}

impl fmt::Display for Prediction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.whole.text.trim_end())
    }
}
