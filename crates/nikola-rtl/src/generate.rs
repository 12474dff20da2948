//! From a function to its design.

use crate::design::Design;
use nikola_core::backend::Options;
use nikola_core::interface::Interface;
use nikola_core::ir::Function;
use nikola_lang::Result;

pub struct Generated {
    pub design: Design,
    pub interface: Interface,
    pub explanation: String,
}

/// It needs no tool. What cannot be streamed is an error of the kind `Limit`.
pub fn generate(function: Function, options: &Options) -> Result<Generated> {
    todo!("{function:?} {options:?}")
}
