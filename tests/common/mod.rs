//! What the test programs share. Each includes this folder, and uses a part of it.

#![allow(dead_code, reason = "no one test program uses all of it")]

pub mod data;
pub mod edges;
pub mod engine;
pub mod process;

/// Whether the long form of each test was asked for.
pub fn is_soak() -> bool {
    std::env::var_os("NIKOLA_SOAK").is_some_and(|value| value != "0")
}
