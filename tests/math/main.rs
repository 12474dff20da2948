//! The math functions: their accuracy, their special values, and that every target agrees.
//!
//! `NIKOLA_SOAK=1` takes many more samples, and tries every `f32`; it wants `--release`.
//! `NIKOLA_MATH=exp,ln` picks functions. `--nocapture` shows the largest errors.

mod accuracy;
#[path = "../common/mod.rs"]
mod common;
mod every_f32;
mod functions;
mod inputs;
mod interface;
mod measure;
mod precise;
mod quarter_turns;
mod reference;
mod special;
