//! Stream graphs, placed on hardware by a mapping file. Use this crate as `nikola::stream`.

#[doc(hidden)]
pub mod mapping;
#[doc(hidden)]
pub mod outline;

pub use mapping::{Mapping, Placement};
pub use outline::{Measurement, Outline};
