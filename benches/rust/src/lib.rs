//! The benchmark's workloads, in nikola and in plain Rust, as a library that `compare.py` loads.

pub mod cases;
mod data;
mod ffi;
mod job;
mod memory;
mod outputs;
pub mod workloads;

pub use data::{Dtype, Inputs};
pub use job::Job;
pub use outputs::Downloaded;
