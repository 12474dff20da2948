//! What an FPGA node does with a group of filters.

use super::Program;
use crate::mapping::Placement;
use crate::merge::Unit;
use nikola_lang::Result;

/// Builds the merged function as one core. Each call is a job, and the host keeps the state.
#[cfg(feature = "fpga")]
pub(super) fn build(unit: &Unit, _: &Placement, _: usize) -> Result<Box<dyn Program>> {
    use super::Compiled;
    use nikola_core::backend::Options;

    /// A call's widest array fills about this much.
    const JOB_BYTES: usize = 1 << 13;
    let batch = Compiled::batch_for(unit, JOB_BYTES);
    let works = unit.network.works[unit.actors.clone()].iter().flatten();
    let look_back = works.map(|work| work.rate.look_back).max().unwrap_or(0);
    let longest = unit.edges().map(|edge| batch * unit.elements(edge)).max().unwrap_or(0);
    let options = Options { max_length: Some(longest + look_back), ..Options::default() };
    let backend = nikola_rtl::RtlBackend::default();
    Ok(Box::new(Compiled::new(unit, &backend, &options, JOB_BYTES, false)?))
}

#[cfg(not(feature = "fpga"))]
pub(super) fn build(unit: &Unit, _: &Placement, _: usize) -> Result<Box<dyn Program>> {
    Err(super::needs_feature(unit, "an FPGA", "fpga"))
}
