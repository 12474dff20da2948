//! The product of two matrices.

use super::prelude::*;
pub use kernels::program;

#[nikola::precompile(cpu)]
mod kernels {
    use nikola::prelude::*;

    /// `a b`.
    pub fn program<B: Target>(a: Matrix<B, f32>, b: Matrix<B, f32>) -> Matrix<B, f32> {
        a.matmul(b)
    }
}

pub(super) fn nikola(cpu: Way, data: &Data) -> Box<dyn Job> {
    let (a, b) = (data.array(c"a"), data.array(c"b"));
    let shape = [a.1[0], b.1[1]];
    let c = data.output(shape);
    staged(cpu, program, kernels::cpu::program, move |matmul| {
        matmul.call_into(a, b, (&mut *c, shape)).map(drop)
    })
}

/// The program, with its arrays on `device`.
pub fn resident(device: Device<AnyTarget>, inputs: &impl Inputs) -> Result<Box<dyn Job>> {
    let a = device.upload(inputs.matrix(c"a"))?;
    let b = device.upload(inputs.matrix(c"b"))?;
    let c = device.zeros([a.shape()[0], b.shape()[1]])?;
    Ok(keeping(device, program, c, move |matmul, c| matmul.call_into(&a, &b, c).map(drop)))
}

/// A few rows at a time, so that each row of `b` is read once for all of them.
pub(super) fn rayon(data: &Data) -> Box<dyn Job> {
    const ROWS: usize = 4;
    let ((a, [m, inner]), (b, [_, n])) = (data.array::<f32, 2>(c"a"), data.array::<f32, 2>(c"b"));
    let c = data.output::<f32, 2>([m, n]);
    plain(move || {
        c.par_chunks_mut(ROWS * n).zip(a.par_chunks(ROWS * inner)).for_each(|(c, a)| {
            c.fill(0.0);
            for (k, b) in b.chunks(n).enumerate() {
                for (c, a) in c.chunks_mut(n).zip(a.chunks(inner)) {
                    let factor = a[k];
                    c.iter_mut().zip(b).for_each(|(c, b)| *c = factor.mul_add(*b, *c));
                }
            }
        });
    })
}
