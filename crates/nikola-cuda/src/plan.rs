//! The host's part of a program: all that running it needs beside its kernels' code.

use nikola_core::kernel::Block;

pub struct Plan {
    pub main: Block,
    pub var_count: usize,
    /// The threads in a block of each kernel.
    pub threads: Vec<usize>,
    /// Whether any kernel can fail.
    pub can_fail: bool,
    /// How many details each check has.
    pub detail_counts: Vec<usize>,
    /// How many scalars stay on the device.
    pub cells: usize,
    /// How many sizes are guessed, and may turn out too small.
    pub demands: usize,
}
nikola_lang::packed!(struct Plan { main, var_count, threads, can_fail, detail_counts, cells, demands });

impl Plan {
    /// Where the cells start in the words of `nk_status`: after the flag, and room for any details.
    pub fn first_cell(&self) -> usize {
        1 + self.detail_counts.iter().max().unwrap_or(&0)
    }

    /// How many words `nk_status` has.
    pub fn status_words(&self) -> usize {
        if self.cells > 0 || self.can_fail { self.first_cell() + self.cells } else { 0 }
    }
}
