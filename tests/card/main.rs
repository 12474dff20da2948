//! Whole kernels for a card: their layouts, their calls, and other people's tools on them.

#![cfg(feature = "fpga")]

#[path = "../common/mod.rs"]
mod common;

mod buffers;
mod cards;
mod header;
mod layouts;
mod outside;
mod packer;
mod passes;
mod programs;
mod records;
mod refusals;
#[path = "../fpga/tools.rs"]
#[allow(dead_code, reason = "some of it is only for cores with streams")]
mod tools;
mod trial;
