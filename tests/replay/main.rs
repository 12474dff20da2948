//! The cache model: its counts where they can be worked out, and cachegrind's where they cannot.

mod cachegrind;
#[path = "../common/mod.rs"]
mod common;
mod counts;
mod geometry;
mod programs;
