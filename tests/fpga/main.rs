//! The hardware back end: its Verilog under Verilator, Icarus, cocotb and Yosys.

#![cfg(feature = "fpga")]

#[path = "../common/mod.rs"]
mod common;

mod devices;
mod driver;
mod planted;
