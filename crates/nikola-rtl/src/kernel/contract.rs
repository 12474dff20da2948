//! What a kernel and its host agree on.
//!
//! An array is dense and row-major in the logical space, from an address that is a multiple of 64, and
//! owns its last line whole. A `bool` is a byte. Each register has 64 bits.
//!
//! - The *argument* registers are `free` and `limit`, between which the job may place what it makes,
//!   and then for each flat parameter its bits, or its address and each extent. Both are multiples of
//!   64, and no argument or constant lies between them.
//! - The *result* registers are `fault` (0, or 1 and a fault's number, or [`BUS_ERROR`]), the design's
//!   `detail_count()` details, `used` (no result that the job placed ends after it), and then for each flat
//!   result its bits, or its address and each extent.
//!
//! A result may lie where an argument, a constant or another result does. Each NaN that a job writes
//! has the one encoding, but one that it leaves where it lay is for the host to mend. The flat results
//! of a packed group all give the address of its records: fields in order, each least significant bit
//! first, a `bool` in one bit, with no gaps, and zeros to the end of the last line.

use super::Forecast;
use crate::card::Map;
use crate::design::Design;
use crate::lower::card::Constant;
use nikola_core::interface::Interface;

pub const BUS_ERROR: u64 = u64::MAX;

pub struct Kernel {
    /// Its top module has the shell's ports, and its `latency` means nothing.
    pub design: Design,
    pub interface: Interface,
    pub map: Map,
    pub argument_registers: usize,
    pub result_registers: usize,
    /// Those that lie on the card. In the flat space each starts a line, in this order, so those that
    /// are not streamed have the addresses that compaction gives them.
    pub constants: Vec<Constant>,
    /// For each flat parameter, whether the job may write over its array. The host must then give it
    /// one that no other argument shares, and that it can spare.
    pub is_overwritten: Vec<bool>,
    pub explanation: String,
    pub forecast: Forecast,
}

/// What `Forecast::predict(&self, arguments: &[u64])` gives for the argument registers of a job.
#[derive(Clone, Debug, Default)]
pub struct Prediction {
    pub clocks: u64,
    /// In words: what takes most of them.
    pub bottleneck: String,
    /// Whether it had to guess at a size or a count that depends on the data.
    pub is_guess: bool,
    /// What one turn of each pass moves. Gathers and scatters have no runs.
    pub transfers: Vec<Transfer>,
    /// All this, as `explain()` has it.
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Transfer {
    /// From 1, as `explain()` counts.
    pub pass: usize,
    pub is_write: bool,
    pub runs: Vec<crate::card::Run>,
}
