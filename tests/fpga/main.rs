//! The hardware back end: its Verilog under Verilator, Icarus, cocotb and Yosys.

#![cfg(feature = "fpga")]

#[path = "../common/mod.rs"]
mod common;

mod agreement;
mod devices;
mod driver;
mod files;
mod outside;
mod planted;
mod precompiled;
mod programs;
mod rates;
mod refusals;
mod setup;
mod streams;
mod tools;
#[rustfmt::skip]
#[path = "../programs/users/lib.rs"]
#[allow(dead_code, missing_docs, clippy::all, reason = "they stay as they were written")]
mod users;

// The files in `users` take these to be at the root of their crate.
use nikola::prelude::*;
use users::*;
