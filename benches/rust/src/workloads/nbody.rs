//! The pull of every body on every other.

use super::prelude::*;
use kernels::SOFTENING;
pub use kernels::program;

#[nikola::precompile(cpu)]
mod kernels {
    use nikola::prelude::*;

    pub(super) const SOFTENING: f32 = 0.01;

    /// The acceleration of each body, with one row for each axis.
    pub fn program<B: Target>(position: Matrix<B, f32>, mass: Vector<B, f32>) -> Matrix<B, f32> {
        let bodies = zip((position.row(0), position.row(1), position.row(2), mass));
        let (x, y, z) = bodies
            .map(|(x, y, z, _)| {
                bodies.fold(
                    (lit(0.0f32), lit(0.0f32), lit(0.0f32)),
                    |(ax, ay, az), (ox, oy, oz, mass)| {
                        let (dx, dy, dz) = (ox - x, oy - y, oz - z);
                        let square = dx.mul_add(dx, dy.mul_add(dy, dz.mul_add(dz, SOFTENING)));
                        let pull = mass / (square * square.sqrt());
                        (pull.mul_add(dx, ax), pull.mul_add(dy, ay), pull.mul_add(dz, az))
                    },
                )
            })
            .unzip();
        nikola::stack([x, y, z])
    }
}

pub(super) fn nikola(cpu: Way, data: &Data) -> Box<dyn Job> {
    let (position, mass) = (data.array(c"pos"), data.vector(c"mass"));
    let acceleration = data.output(position.1);
    staged(cpu, program, kernels::cpu::program, move |pull| {
        pull.call_into(position, mass, (&mut *acceleration, position.1)).map(drop)
    })
}

/// The program, with its arrays on `device`.
pub fn resident(device: Device<AnyTarget>, inputs: &impl Inputs) -> Result<Box<dyn Job>> {
    let position = device.upload(inputs.matrix(c"pos"))?;
    let mass = device.upload(inputs.vector(c"mass"))?;
    let acceleration = device.zeros(position.shape())?;
    Ok(keeping(device, program, acceleration, move |pull, acceleration| {
        pull.call_into(&position, &mass, acceleration).map(drop)
    }))
}

pub(super) fn rayon(data: &Data) -> Box<dyn Job> {
    const LANES: usize = 16;
    let ((position, shape), mass) = (data.array::<f32, 2>(c"pos"), data.vector::<f32>(c"mass"));
    let (acceleration, n) = (data.output::<f32, 2>(shape), mass.len());
    plain(move || {
        let (ax, rest) = acceleration.split_at_mut(n);
        let (ay, az) = rest.split_at_mut(n);
        let blocks = (ax.par_chunks_mut(LANES), ay.par_chunks_mut(LANES), az.par_chunks_mut(LANES));
        blocks.into_par_iter().enumerate().for_each(|(block, (ax, ay, az))| {
            let own: [[f32; LANES]; 3] = [0, 1, 2].map(|axis| {
                std::array::from_fn(|lane| position[axis * n + (block * LANES + lane).min(n - 1)])
            });
            let mut sums = [[0.0f32; LANES]; 3];
            for (j, mass) in mass.iter().enumerate() {
                let other = [position[j], position[n + j], position[2 * n + j]];
                for lane in 0..LANES {
                    let d =
                        [other[0] - own[0][lane], other[1] - own[1][lane], other[2] - own[2][lane]];
                    let square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + SOFTENING;
                    let pull = mass / (square * square.sqrt());
                    (0..3).for_each(|axis| sums[axis][lane] += pull * d[axis]);
                }
            }
            for (out, sums) in [ax, ay, az].into_iter().zip(sums) {
                out.copy_from_slice(&sums[..out.len()]);
            }
        });
    })
}
