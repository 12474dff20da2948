//! The softmax of each row.

use super::prelude::*;
pub use kernels::program;

#[nikola::precompile(cpu)]
mod kernels {
    use nikola::prelude::*;

    /// Each row's exponentials, over their sum.
    pub fn program<B: Target>(x: Matrix<B, f32>) -> Matrix<B, f32> {
        x.rows().map(|row| {
            let e = (row - row.reduce_max()).exp();
            e * e.sum().recip()
        })
    }
}

pub(super) fn nikola(cpu: Way, data: &Data) -> Box<dyn Job> {
    let x = data.array(c"x");
    let p = data.output(x.1);
    staged(cpu, program, kernels::cpu::program, move |softmax| {
        softmax.call_into(x, (&mut *p, x.1)).map(drop)
    })
}

/// The program, with its arrays on `device`.
pub fn resident(device: Device<AnyTarget>, inputs: &impl Inputs) -> Result<Box<dyn Job>> {
    let x = device.upload(inputs.matrix(c"x"))?;
    let p = device.zeros(x.shape())?;
    Ok(keeping(device, program, p, move |softmax, p| softmax.call_into(&x, p).map(drop)))
}

pub(super) fn rayon(data: &Data) -> Box<dyn Job> {
    let (x, shape) = data.array::<f32, 2>(c"x");
    let p = data.output::<f32, 2>(shape);
    plain(move || {
        p.par_chunks_mut(shape[1]).zip(x.par_chunks(shape[1])).for_each(|(out, row)| {
            let (top, mut total) = (row.iter().copied().fold(f32::MIN, f32::max), 0.0);
            for (out, x) in out.iter_mut().zip(row) {
                *out = (x - top).exp();
                total += *out;
            }
            out.iter_mut().for_each(|out| *out *= total.recip());
        });
    })
}
