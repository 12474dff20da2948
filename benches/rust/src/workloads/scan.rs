//! Running sums.

use super::prelude::*;
pub use kernels::program;

#[nikola::precompile(cpu)]
mod kernels {
    use nikola::prelude::*;

    /// The sum of each prefix.
    pub fn program<B: Target>(x: Vector<B, i32>) -> Vector<B, i32> {
        x.scan(0, |a, b| a + b)
    }
}

pub(super) fn nikola(cpu: Way, data: &Data) -> Box<dyn Job> {
    let x = data.vector(c"x");
    let sums = data.output([x.len()]);
    staged(cpu, program, kernels::cpu::program, move |scan| scan.call_into(x, &mut *sums).map(drop))
}

/// The program, with its arrays on `device`.
pub fn resident(device: Device<AnyTarget>, inputs: &impl Inputs) -> Result<Box<dyn Job>> {
    let x = device.upload(inputs.vector(c"x"))?;
    let sums = device.zeros(x.shape())?;
    Ok(keeping(device, program, sums, move |scan, sums| scan.call_into(&x, sums).map(drop)))
}

pub(super) fn rayon(data: &Data) -> Box<dyn Job> {
    let x = data.vector::<i32>(c"x");
    let sums = data.output([x.len()]);
    plain(move || {
        let mut starts: Vec<i32> = x.par_chunks(CHUNK).map(|chunk| chunk.iter().sum()).collect();
        starts.iter_mut().fold(0, |start, total| start + std::mem::replace(total, start));
        (sums.par_chunks_mut(CHUNK), x.par_chunks(CHUNK), starts).into_par_iter().for_each(
            |(sums, x, mut running)| {
                for (sum, x) in sums.iter_mut().zip(x) {
                    running += x;
                    *sum = running;
                }
            },
        );
    })
}
