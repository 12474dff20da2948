//! What runs a group of actors. The runtime knows only these two traits.
//!
//! Elements pass as *columns*: the bytes of one field of each element, aligned for its type. A call
//! has the columns of the unit's first edge, then those of its second, and so on. An input's start with
//! the [`Unit::reach`] of earlier elements.

mod compiled;

pub(crate) use compiled::Compiled;

use crate::mapping::{NodeKind, Placement};
use crate::merge::Unit;
use nikola_core::backend::{Options, Threads};
use nikola_core::cpu::{CpuBackend, Isa};
use nikola_lang::Result;

/// A unit that has been built for its node. Many runs may share it.
pub(crate) trait Program: Send + Sync {
    /// An engine in the state before the first element.
    fn start(&self) -> Result<Box<dyn Engine + '_>>;

    /// How many periods it is fastest with in a call.
    fn batch(&self) -> usize;

    /// The same, from the user's memory to the user's memory, with no queue to keep in the cache.
    fn direct_batch(&self) -> usize;

    /// How it runs, for people to read.
    fn explain(&self) -> String;
}

/// One run of a [`Program`]. Its errors name their filter.
pub(crate) trait Engine {
    /// Takes a whole number of periods, at least one, and fills `outputs`.
    fn fire(&mut self, inputs: &[&[u8]], outputs: &mut [&mut [u8]]) -> Result<()>;

    /// Takes all that is left when no further period can be had, which is not nothing, and fills
    /// `outputs`. They have the lengths that [`Network::drain`](crate::network::Network::drain) gives.
    fn finish(&mut self, inputs: &[&[u8]], outputs: &mut [&mut [u8]]) -> Result<()>;
}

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
) -> Result<Box<dyn Program>> {
    let cpu = CpuBackend::new(Isa::native());
    let on = |threads| Options { threads: Threads::new(threads), ..Options::default() };
    let program = match (&placement.nodes()[placement.groups()[group].node].kind, processor) {
        (NodeKind::Cpu { .. }, Processor::Alone | Processor::InTurn) => {
            Compiled::new(unit, &cpu, &on(1), CORE_BYTES)
        }
        (NodeKind::Cpu { .. }, Processor::Shared(threads)) => {
            Compiled::new(unit, &cpu, &on(threads), SHARED_BYTES)
        }
        (NodeKind::Cpu { .. }, Processor::Interpreted) => Compiled::interpreted(unit),
        (NodeKind::Cuda { device }, _) => on_gpu(unit, *device),
        (NodeKind::Fpga | NodeKind::Block(_), _) => unreachable!("a hardware node has a chip"),
    };
    Ok(Box::new(program?))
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
