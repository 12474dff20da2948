//! Keeping half of the elements.

use super::prelude::*;
pub use kernels::program;

#[nikola::precompile(cpu)]
mod kernels {
    use nikola::prelude::*;

    /// The elements above a half, in order.
    pub fn program<B: Target>(x: Vector<B, f32>) -> Vector<B, f32> {
        x.filter(|x| x.gt(0.5))
    }
}

pub(super) fn nikola(cpu: Way, data: &Data) -> Box<dyn Job> {
    let x = data.vector(c"x");
    let kept = data.output([x.len()]);
    staged(cpu, program, kernels::cpu::program, move |filter| {
        filter.call_into(x, &mut *kept).map(|[len]| len)
    })
}

/// The program, with its arrays on `device`.
pub fn resident(device: Device<AnyTarget>, inputs: &impl Inputs) -> Result<Box<dyn Job>> {
    let x = device.upload(inputs.vector(c"x"))?;
    let kept = device.zeros(x.shape())?;
    Ok(keeping(device, program, kept, move |filter, kept| {
        filter.call_into(&x, kept).map(|[len]| len)
    }))
}

pub(super) fn rayon(data: &Data) -> Box<dyn Job> {
    let x = data.vector::<f32>(c"x");
    let kept = data.output([x.len()]);
    plain(move || {
        let counts: Vec<usize> =
            x.par_chunks(CHUNK).map(|chunk| chunk.iter().filter(|&&x| x > 0.5).count()).collect();
        let mut rest = &mut *kept;
        let pieces: Vec<_> = counts.iter().flat_map(|&count| rest.split_off_mut(..count)).collect();
        pieces.into_par_iter().zip(x.par_chunks(CHUNK)).for_each(|(piece, chunk)| {
            // Storing before testing avoids a branch that would be mispredicted half of the time.
            let mut next = 0;
            for &x in chunk {
                let Some(place) = piece.get_mut(next) else { break };
                *place = x;
                next += usize::from(x > 0.5);
            }
        });
        counts.iter().sum::<usize>()
    })
}
