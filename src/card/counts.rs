//! What a simulated job took.

use nikola_rtl::card::Ddr4;

/// What was counted in one simulated job. [`last_job`](crate::Compiled::last_job) gives it.
#[derive(Clone, Debug)]
pub struct Counts(pub(super) nikola_rtl::host::Counts);

impl Counts {
    /// The kernel's clocks, from its start until it was done.
    pub fn clocks(&self) -> u64 {
        self.0.report.clocks
    }

    /// The lines that the kernel read from each channel.
    pub fn lines_read(&self) -> &[u64] {
        &self.0.report.lines_read
    }

    /// The lines that the kernel wrote to each channel.
    pub fn lines_written(&self) -> &[u64] {
        &self.0.report.lines_written
    }

    /// The share of the DDR4 model's bandwidth that the job used: the clocks that a channel's lines
    /// would take as one run, over the job's clocks, averaged over the channels.
    pub fn bandwidth_share(&self) -> f64 {
        let channels = self.lines_read().iter().zip(self.lines_written());
        let busy: u64 = channels.map(|(read, written)| Ddr4::price(read + written)).sum();
        let all = self.clocks().max(1) * Ddr4::CLOCK_RATIO * self.lines_read().len() as u64;
        busy as f64 / all as f64
    }

    /// The bytes that the call copied between the host and the card: constants, arguments, results,
    /// and any buffer that had to move.
    pub fn host_bytes(&self) -> u64 {
        self.0.host_bytes
    }
}
