//! The benchmark's workloads, in nikola and in plain Rust, as a library that `compare.py` loads.

mod data;
mod ffi;
mod job;
mod memory;
pub mod workloads;
