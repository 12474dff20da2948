//! A scaled vector plus another.

use super::prelude::*;
use kernels::A;
pub use kernels::program;

#[nikola::precompile(cpu)]
mod kernels {
    use nikola::prelude::*;

    pub(super) const A: f32 = 2.5;

    /// `2.5 x + y`.
    pub fn program<B: Target>(x: Vector<B, f32>, y: Vector<B, f32>) -> Vector<B, f32> {
        x * A + y
    }
}

pub(super) fn nikola(cpu: Way, data: &Data) -> Box<dyn Job> {
    let (x, y) = (data.vector(c"x"), data.vector(c"y"));
    let z = data.output([x.len()]);
    staged(cpu, program, kernels::cpu::program, move |saxpy| {
        saxpy.call_into(x, y, &mut *z).map(drop)
    })
}

/// The program, with its arrays on `device`.
pub fn resident(device: Device<AnyTarget>, inputs: &impl Inputs) -> Result<Box<dyn Job>> {
    let x = device.upload(inputs.vector(c"x"))?;
    let y = device.upload(inputs.vector(c"y"))?;
    let z = device.zeros(x.shape())?;
    Ok(keeping(device, program, z, move |saxpy, z| saxpy.call_into(&x, &y, z).map(drop)))
}

pub(super) fn rayon(data: &Data) -> Box<dyn Job> {
    let (x, y) = (data.vector::<f32>(c"x"), data.vector::<f32>(c"y"));
    let z = data.output::<f32, 1>([x.len()]);
    plain(move || {
        let chunks = (z.par_chunks_mut(CHUNK), x.par_chunks(CHUNK), y.par_chunks(CHUNK));
        chunks.into_par_iter().for_each(|(z, x, y)| {
            for ((z, x), y) in z.iter_mut().zip(x).zip(y) {
                *z = A * x + y;
            }
        });
    })
}
