//! Exported C, called from C, C++ and Python, and held to the interpreter.

mod clang;
#[path = "../common/mod.rs"]
mod common;
mod contract;
mod failures;
mod flags;
mod names;
mod subject;
mod values;
mod workloads;
