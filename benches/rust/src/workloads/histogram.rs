//! Counting bytes.

use super::prelude::*;
pub use kernels::program;

#[nikola::precompile(cpu)]
mod kernels {
    use nikola::prelude::*;

    /// How often each byte occurs.
    pub fn program<B: Target>(x: Vector<B, u8>) -> Vector<B, i32> {
        x.histogram(256).cast()
    }
}

pub(super) fn nikola(cpu: Way, data: &Data) -> Box<dyn Job> {
    let (x, counts) = (data.vector(c"x"), data.output([256]));
    staged(cpu, program, kernels::cpu::program, move |count| {
        count.call_into(x, &mut *counts).map(drop)
    })
}

/// The program, with its arrays on `device`.
pub fn resident(device: Device<AnyTarget>, inputs: &impl Inputs) -> Result<Box<dyn Job>> {
    let x = device.upload(inputs.vector(c"x"))?;
    let counts = device.zeros([256])?;
    Ok(keeping(device, program, counts, move |count, counts| count.call_into(&x, counts).map(drop)))
}

pub(super) fn rayon(data: &Data) -> Box<dyn Job> {
    let (x, counts) = (data.vector::<u8>(c"x"), data.output([256]));
    plain(move || {
        let tables = x.par_chunks(CHUNK).map(|chunk| {
            let mut table = [0i32; 256];
            chunk.iter().for_each(|&x| table[usize::from(x)] += 1);
            table
        });
        counts.copy_from_slice(
            &tables.reduce(|| [0; 256], |a, b| std::array::from_fn(|k| a[k] + b[k])),
        );
    })
}
