//! A card's memory: where each byte lies, what reaching it costs, and the hardware that reaches it.
//! `docs/memory.md` has the formulas.

mod compaction;
mod ddr4;
mod description;
mod map;
pub mod shell;

pub use compaction::Compaction;
pub use ddr4::{Ddr4, Timeline};
pub use description::Card;
pub use map::{Map, Place, Run};
pub use shell::Shell;

/// The bytes of a logical line, and the step from one channel line's AXI address to the next.
pub const LINE_BYTES: u64 = 64;

/// No AXI burst crosses a multiple of this.
pub const PAGE_BYTES: u64 = 4096;

/// The kernel's clocks from a reader's request to its first line. A streamer takes two fewer.
pub const READ_CLOCKS: u64 = 18;

/// The kernel's clocks from a flush to `is_quiet`, after a lone write. Each further line of the
/// last burst, which has up to 32, takes one more.
pub const WRITE_CLOCKS: u64 = 17;
