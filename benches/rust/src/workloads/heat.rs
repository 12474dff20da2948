//! Jacobi steps of the heat equation.

use super::prelude::*;
use kernels::STEPS;
pub use kernels::program;

#[nikola::precompile(cpu)]
mod kernels {
    use nikola::prelude::*;

    pub(super) const STEPS: usize = 50;

    /// The grid after every step. Its outermost rows and columns keep their values.
    pub fn program<B: Target>(grid: Matrix<B, f32>) -> Matrix<B, f32> {
        let (height, width) = grid.shape();
        for_loop(STEPS, grid, |_, u| {
            u.stencil(Boundary::Zero, |w| {
                let (y, x) = w.index();
                let is_edge = y.eq(0) | y.eq(height - 1) | x.eq(0) | x.eq(width - 1);
                let around = w.at((-1, 0)) + w.at((1, 0)) + w.at((0, -1)) + w.at((0, 1));
                is_edge.select(w.at((0, 0)), around.mul_add(0.1, w.at((0, 0)) * 0.6))
            })
        })
    }
}

pub(super) fn nikola(cpu: Way, data: &Data) -> Box<dyn Job> {
    let grid = data.array(c"grid");
    let last = data.output(grid.1);
    staged(cpu, program, kernels::cpu::program, move |heat| {
        heat.call_into(grid, (&mut *last, grid.1)).map(drop)
    })
}

/// The program, with its arrays on `device`.
pub fn resident(device: Device<AnyTarget>, inputs: &impl Inputs) -> Result<Box<dyn Job>> {
    let grid = device.upload(inputs.matrix(c"grid"))?;
    let last = device.zeros(grid.shape())?;
    Ok(keeping(device, program, last, move |heat, last| heat.call_into(&grid, last).map(drop)))
}

fn plain_step(u: &[f32], next: &mut [f32], width: usize) {
    next.par_chunks_mut(width).enumerate().for_each(|(y, out)| {
        let row = |y: usize| &u[y * width..][..width];
        if y == 0 || (y + 1) * width == u.len() {
            return out.copy_from_slice(row(y));
        }
        let (above, here, below) = (row(y - 1), row(y), row(y + 1));
        (out[0], out[width - 1]) = (here[0], here[width - 1]);
        for x in 1..width - 1 {
            out[x] = 0.6 * here[x] + 0.1 * (above[x] + below[x] + here[x - 1] + here[x + 1]);
        }
    });
}

pub(super) fn rayon(data: &Data) -> Box<dyn Job> {
    let (grid, shape) = data.array::<f32, 2>(c"grid");
    let (last, mut spare) = (data.output(shape), vec![0.0; grid.len()]);
    plain(move || {
        for pair in 0..STEPS / 2 {
            plain_step(if pair == 0 { grid } else { last }, &mut spare, shape[1]);
            plain_step(&spare, last, shape[1]);
        }
    })
}
