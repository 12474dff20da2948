//! FPGA nodes and given blocks. All that a node has becomes one `circuit`, in which each filter is
//! a `core` or a given module. The runtime streams through that as one task.

mod circuit;
mod core;

use crate::mapping::Placement;
use crate::network::Network;
use circuit::Board;
use nikola_lang::{Error, ErrorKind, Result};
use nikola_rtl::circuit::Top;
use nikola_rtl::circuit::flow::{Flow, Simulated};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A node's top, built in Verilator.
pub(crate) struct Chip {
    /// The edges that are its inputs, and its outputs. Both are in the order of their actors.
    pub inputs: Vec<usize>,
    pub outputs: Vec<usize>,
    pub explanation: String,
    simulated: Simulated,
    /// The seed of the next run, if its ports are to stall at random.
    stall_seed: Option<AtomicU64>,
}

impl Chip {
    pub fn new(
        network: &Network,
        placement: &Placement,
        node: usize,
        stalls: bool,
    ) -> Result<Self> {
        let Board { circuit, edges } = Board::new(network, placement, node)?;
        let [inputs, outputs] = [circuit.inputs(), circuit.outputs()]
            .map(|channels| channels.into_iter().map(|channel| edges[channel]).collect());
        let (explanation, simulated) = (circuit.explain(), Simulated::new(&circuit)?);
        Ok(Self {
            inputs,
            outputs,
            explanation,
            simulated,
            stall_seed: stalls.then(AtomicU64::default),
        })
    }

    pub fn start(&self) -> Result<Flow<'_>> {
        self.simulated.start(self.stall_seed.as_ref().map(|seed| seed.fetch_add(1, Relaxed)))
    }
}

/// Writes the top of the node with this `id`, and all that it uses.
pub(crate) fn write(
    network: &Network,
    placement: &Placement,
    id: &str,
    folder: &Path,
    name: &str,
) -> Result<()> {
    let nodes = placement.nodes();
    let is_chip = |&node: &usize| placement.is_chip(node);
    let Some(node) = (0..nodes.len()).filter(is_chip).find(|&node| nodes[node].id == id) else {
        let ids: Vec<_> =
            (0..nodes.len()).filter(is_chip).map(|it| format!("`{}`", nodes[it].id)).collect();
        let others = if ids.is_empty() { "none".into() } else { ids.join(", ") };
        let message =
            format!("`{id}` is not a hardware node with anything on it; the mapping has {others}");
        return Err(Error::new(ErrorKind::Program, message));
    };
    let circuit = Board::new(network, placement, node)?.circuit;
    nikola_rtl::files::write(folder, Top::new(&circuit, name)?.files()?)
}
