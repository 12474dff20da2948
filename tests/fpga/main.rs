//! The hardware back end: its Verilog under Verilator, Icarus, cocotb and Yosys.

#![cfg(feature = "fpga")]

#[path = "../common/mod.rs"]
mod common;

mod devices;
mod driver;
mod files;
mod outside;
mod planted;
mod precompiled;
mod setup;
mod tools;
