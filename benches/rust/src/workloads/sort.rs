//! Sorting keys.

use super::prelude::*;
pub use kernels::program;

#[nikola::precompile(cpu)]
mod kernels {
    use nikola::prelude::*;

    /// The keys in ascending order.
    pub fn program<B: Target>(keys: Vector<B, u32>) -> Vector<B, u32> {
        keys.sort()
    }
}

pub(super) fn nikola(cpu: Way, data: &Data) -> Box<dyn Job> {
    let keys = data.vector(c"keys");
    let sorted = data.output([keys.len()]);
    staged(cpu, program, kernels::cpu::program, move |sort| {
        sort.call_into(keys, &mut *sorted).map(drop)
    })
}

/// The program, with its arrays on `device`.
pub fn resident(device: Device<AnyTarget>, inputs: &impl Inputs) -> Result<Box<dyn Job>> {
    let keys = device.upload(inputs.vector(c"keys"))?;
    let sorted = device.zeros(keys.shape())?;
    Ok(keeping(device, program, sorted, move |sort, sorted| {
        sort.call_into(&keys, sorted).map(drop)
    }))
}

pub(super) fn rayon(data: &Data) -> Box<dyn Job> {
    let keys = data.vector::<u32>(c"keys");
    let sorted = data.output([keys.len()]);
    plain(move || {
        sorted.copy_from_slice(keys);
        sorted.par_sort_unstable();
    })
}
