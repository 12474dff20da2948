//! A separable five-tap blur.

use super::prelude::*;
use kernels::TAPS;
pub use kernels::program;

#[nikola::precompile(cpu)]
mod kernels {
    use nikola::prelude::*;

    pub(super) const TAPS: [f32; 3] = [0.0625, 0.25, 0.375];

    fn taps<B: Target>(at: impl Fn(i64) -> Exp<B, f32>) -> Exp<B, f32> {
        (at(-2) + at(2)).mul_add(TAPS[0], (at(-1) + at(1)).mul_add(TAPS[1], at(0) * TAPS[2]))
    }

    /// The picture, blurred down its columns and then along its rows.
    pub fn program<B: Target>(image: Matrix<B, f32>) -> Matrix<B, f32> {
        let down = image.stencil(Boundary::Clamp, |window| taps(|k| window.at((k, 0))));
        down.rows().map(|row| row.stencil(Boundary::Clamp, |window| taps(|k| window.at(k))))
    }
}

pub(super) fn nikola(cpu: Way, data: &Data) -> Box<dyn Job> {
    let image = data.array(c"image");
    let blurred = data.output(image.1);
    staged(cpu, program, kernels::cpu::program, move |blur| {
        blur.call_into(image, (&mut *blurred, image.1)).map(drop)
    })
}

/// The program, with its arrays on `device`.
pub fn resident(device: Device<AnyTarget>, inputs: &impl Inputs) -> Result<Box<dyn Job>> {
    let image = device.upload(inputs.matrix(c"image"))?;
    let blurred = device.zeros(image.shape())?;
    Ok(keeping(device, program, blurred, move |blur, blurred| {
        blur.call_into(&image, blurred).map(drop)
    }))
}

fn plain_taps(out: &mut [f32], lines: [&[f32]; 5]) {
    let [a, b, c, d, e] = lines.map(|line| &line[..out.len()]);
    for (x, out) in out.iter_mut().enumerate() {
        *out = TAPS[0] * (a[x] + e[x]) + TAPS[1] * (b[x] + d[x]) + TAPS[2] * c[x];
    }
}

pub(super) fn rayon(data: &Data) -> Box<dyn Job> {
    let (image, [height, width]) = data.array::<f32, 2>(c"image");
    let blurred = data.output([height, width]);
    plain(move || {
        let rows = blurred.par_chunks_mut(width).enumerate();
        rows.for_each_init(
            || vec![0.0; width + 4],
            |line, (y, out)| {
                let row = |k: usize| &image[(y + k).saturating_sub(2).min(height - 1) * width..];
                plain_taps(&mut line[2..width + 2], std::array::from_fn(row));
                let (first, last) = (line[2], line[width + 1]);
                line[..2].fill(first);
                line[width + 2..].fill(last);
                plain_taps(out, std::array::from_fn(|k| &line[k..]));
            },
        );
    })
}
