//! What runs a group of actors.
//!
//! Elements pass as *columns*: the bytes of one field of each element, aligned for its type. A call
//! has the columns of the unit's first edge, then those of its second, and so on. An input's start with
//! the [`Unit::reach`] of earlier elements.

mod compiled;

pub(crate) use compiled::{Compiled, Engine};

use crate::mapping::{NodeKind, Placement};
use crate::merge::Unit;
use nikola_core::backend::{Options, Threads};
use nikola_core::cpu::{CpuBackend, Isa};
use nikola_lang::Result;

/// How the programs of CPU nodes run.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Processor {
    /// On their node's thread alone.
    Alone,
    /// The same, where all nodes share one thread, so that none disturbs another's timing.
    InTurn,
    /// With help from other threads: so many in all, or for 0, those of rayon's global pool.
    Shared(usize),
    /// In the interpreter, which lets tests try many graphs. Hardware's ports stall at random.
    Interpreted,
}

/// A call's widest array fills about this much, so that all of them stay in a core's own cache.
const CORE_BYTES: usize = 1 << 17;
/// Enough work to pay for waking other threads.
const SHARED_BYTES: usize = 1 << 20;

/// Builds the group with this number for its node.
pub(crate) fn build(
    unit: &Unit,
    placement: &Placement,
    group: usize,
    processor: Processor,
) -> Result<Compiled> {
    let cpu = CpuBackend::new(Isa::native());
    let on = |threads| Options { threads: Threads::new(threads), ..Options::default() };
    match (&placement.nodes()[placement.groups()[group].node].kind, processor) {
        (NodeKind::Cpu { .. }, Processor::Alone | Processor::InTurn) => {
            Compiled::new(unit, &cpu, &on(1), CORE_BYTES)
        }
        (NodeKind::Cpu { .. }, Processor::Shared(threads)) => {
            Compiled::new(unit, &cpu, &on(threads), SHARED_BYTES)
        }
        (NodeKind::Cpu { .. }, Processor::Interpreted) => Compiled::interpreted(unit),
        (NodeKind::Cuda { device }, _) => on_gpu(unit, *device),
        (NodeKind::Fpga | NodeKind::Block(_), _) => unreachable!("a hardware node has a chip"),
    }
}

#[cfg(feature = "cuda")]
fn on_gpu(unit: &Unit, device: usize) -> Result<Compiled> {
    /// Enough to hide the launches and the waits for copies.
    const GPU_BYTES: usize = 1 << 22;
    let backend = nikola_cuda::CudaBackend::on_device(device);
    let backend = backend.map_err(|error| crate::failure::blame(&unit.describe(), &error))?;
    Compiled::new(unit, &backend, &Options::default(), GPU_BYTES)
}

#[cfg(not(feature = "cuda"))]
fn on_gpu(unit: &Unit, _: usize) -> Result<Compiled> {
    let message = format!("{}: a GPU node needs the `cuda` feature of nikola", unit.describe());
    Err(nikola_lang::Error::new(nikola_lang::ErrorKind::Unavailable, message))
}
