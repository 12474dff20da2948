//! Escape times over a grid of the complex plane.

use super::prelude::*;
use kernels::LIMIT;
pub use kernels::program;

#[nikola::precompile(cpu)]
mod kernels {
    use nikola::prelude::*;

    pub(super) const LIMIT: i32 = 256;

    /// How many steps each point takes to escape.
    pub fn program<B: Target>(re: Vector<B, f32>, im: Vector<B, f32>) -> Matrix<B, i32> {
        generate((im.len(), re.len()), |(i, j)| {
            let (cx, cy) = (re.at(j), im.at(i));
            let (_, _, steps) = while_loop(
                (lit(0.0f32), lit(0.0f32), lit(0)),
                |(x, y, steps)| (x * x + y * y).le(4.0) & steps.lt(LIMIT),
                |(x, y, steps)| (x * x - y * y + cx, (2.0 * x).mul_add(y, cy), steps + 1),
            );
            steps
        })
    }
}

pub(super) fn nikola(cpu: Way, data: &Data) -> Box<dyn Job> {
    let (re, im) = (data.vector(c"re"), data.vector(c"im"));
    let shape = [im.len(), re.len()];
    let count = data.output(shape);
    staged(cpu, program, kernels::cpu::program, move |escape| {
        escape.call_into(re, im, (&mut *count, shape)).map(drop)
    })
}

/// The program, with its arrays on `device`.
pub fn resident(device: Device<AnyTarget>, inputs: &impl Inputs) -> Result<Box<dyn Job>> {
    let re = device.upload(inputs.vector(c"re"))?;
    let im = device.upload(inputs.vector(c"im"))?;
    let count = device.zeros([im.shape()[0], re.shape()[0]])?;
    Ok(keeping(device, program, count, move |escape, count| {
        escape.call_into(&re, &im, count).map(drop)
    }))
}

pub(super) fn rayon(data: &Data) -> Box<dyn Job> {
    let (re, im) = (data.vector::<f32>(c"re"), data.vector::<f32>(c"im"));
    let count = data.output([im.len(), re.len()]);
    plain(move || {
        count.par_chunks_mut(re.len()).zip(im).for_each(|(row, &cy)| {
            for (count, cx) in row.chunks_mut(LANES).zip(re.chunks(LANES)) {
                count.copy_from_slice(&escape_together(cx, cy)[..cx.len()]);
            }
        });
    })
}

const LANES: usize = 32;

/// Steps neighbouring points together, because a loop that exits for one point cannot vectorise.
fn escape_together(re: &[f32], cy: f32) -> [i32; LANES] {
    let mut cx = [f32::INFINITY; LANES];
    cx[..re.len()].copy_from_slice(re);
    let (mut xs, mut ys, mut steps) = ([0.0f32; LANES], [0.0f32; LANES], [0; LANES]);
    for _ in 0..LIMIT {
        let mut live = 0;
        for lane in 0..LANES {
            let (x, y) = (xs[lane], ys[lane]);
            // A point that has escaped grows to infinity or NaN, and never comes back.
            let inside = i32::from(x * x + y * y <= 4.0);
            (xs[lane], ys[lane]) = (x * x - y * y + cx[lane], 2.0 * x * y + cy);
            steps[lane] += inside;
            live |= inside;
        }
        if live == 0 {
            break;
        }
    }
    steps
}
