//! LR parsers in hardware: tokens go in, and a packed tree comes out. Use this crate as
//! `nikola::parser`, with the feature `parser`.
//!
//! A [`Generator`] turns a [`Grammar`] into a [`Parser`], which is Verilog. Its words hold the
//! records of a [`Tree`], in a [`Format`].

mod design;
mod fault;
mod files;
mod generator;
mod grammar;
mod parser;
mod simulate;
mod tree;

pub use fault::ParseError;
pub use generator::Generator;
pub use grammar::Grammar;
pub use parser::Parser;
pub use tree::{Child, Format, Record, Tree};

/// The bits that tell `values` values apart.
fn clog2(values: usize) -> usize {
    values.next_power_of_two().trailing_zeros() as usize
}
