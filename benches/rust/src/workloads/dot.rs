//! The dot product of two vectors.

use super::prelude::*;
pub use kernels::program;

#[nikola::precompile(cpu)]
mod kernels {
    use nikola::prelude::*;

    /// The sum of `x y`.
    pub fn program<B: Target>(x: Vector<B, f32>, y: Vector<B, f32>) -> Exp<B, f32> {
        x.dot(y)
    }
}

pub(super) fn nikola(cpu: Way, data: &Data) -> Box<dyn Job> {
    let (x, y) = (data.vector(c"x"), data.vector(c"y"));
    let sum = data.output([]);
    staged(cpu, program, kernels::cpu::program, move |dot| {
        dot.call(x, y).map(|result| sum[0] = result)
    })
}

/// The program, with its arrays on `device`.
pub fn resident(device: Device<AnyTarget>, inputs: &impl Inputs) -> Result<Box<dyn Job>> {
    let x = device.upload(inputs.vector(c"x"))?;
    let y = device.upload(inputs.vector(c"y"))?;
    Ok(keeping(device, program, 0.0f32, move |dot, sum| dot.call_into(&x, &y, sum)))
}

pub(super) fn rayon(data: &Data) -> Box<dyn Job> {
    let (x, y) = (data.vector(c"x"), data.vector(c"y"));
    let sum = data.output([]);
    plain(move || {
        sum[0] = x.par_chunks(CHUNK).zip(y.par_chunks(CHUNK)).map(|(x, y)| dot(x, y)).sum::<f32>();
    })
}

/// Keeps many sums, because rustc may not regroup a single one into vectors.
fn dot(x: &[f32], y: &[f32]) -> f32 {
    const LANES: usize = 32;
    let ((x, x_rest), (y, y_rest)) = (x.as_chunks::<LANES>(), y.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (x, y) in x.iter().zip(y) {
        for lane in 0..LANES {
            sums[lane] += x[lane] * y[lane];
        }
    }
    sums.into_iter().chain(x_rest.iter().zip(y_rest).map(|(x, y)| x * y)).sum()
}
