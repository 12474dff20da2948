//! What stands for hardware nodes without the feature `fpga`.

use crate::mapping::Placement;
use crate::network::Network;
use nikola_lang::{Error, ErrorKind, Result};
use std::path::Path;

/// None is ever made.
pub(crate) struct Chip {
    pub explanation: String,
}

fn unavailable(id: &str) -> Error {
    let message = format!("node `{id}`: a hardware node needs the `fpga` feature of nikola");
    Error::new(ErrorKind::Unavailable, message)
}

impl Chip {
    pub fn new(_: &Network, placement: &Placement, node: usize, _: bool) -> Result<Self> {
        Err(unavailable(&placement.nodes()[node].id))
    }
}

pub(crate) fn write(_: &Network, _: &Placement, id: &str, _: &Path, _: &str) -> Result<()> {
    Err(unavailable(id))
}
