//! A Gaussian blur, in nikola and in plain Rust.

use nikola::prelude::*;
use std::array::from_fn;

/// Red, green, blue and alpha.
pub type Pixel = [u8; 4];

/// Offsets out to three standard deviations, with weights that sum to 1.
pub fn taps(sigma: f64) -> Vec<(i64, f64)> {
    let radius = (3.0 * sigma).ceil() as i64;
    let bell = |offset: i64| (-0.5 * (offset as f64 / sigma).powi(2)).exp();
    let total: f64 = (-radius..=radius).map(bell).sum();
    (-radius..=radius).map(|offset| (offset, bell(offset) / total)).collect()
}

/// A matrix for each channel.
type Planes<B> = Exp<B, Array<f32, 3>>;

/// Blurs in one direction. The taps are host data, so the loop over them runs while tracing.
fn smear<B: Target>(
    planes: Planes<B>,
    taps: &[(i64, f64)],
    (down, across): (i64, i64),
) -> Planes<B> {
    planes.stencil(Boundary::Clamp, |window| {
        taps.iter().fold(lit(0.0f32), |sum, &(offset, weight)| {
            window.at((0, offset * down, offset * across)).mul_add(weight, sum)
        })
    })
}

/// Colours are weighted by their alpha, so that the colour of what is transparent does not bleed.
pub fn blur<B: Target>(picture: Matrix<B, Pixel>, taps: &[(i64, f64)]) -> Matrix<B, Pixel> {
    let [red, green, blue, alpha] = from_fn(|k| picture.map(|pixel| pixel[k].cast::<f32>()));
    // Stacked in one array, the four channels share the code of one, which compiles sooner.
    let planes = nikola::stack([red * alpha, green * alpha, blue * alpha, alpha]);
    let planes = smear(smear(planes, taps, (0, 1)), taps, (1, 0));
    generate(picture.shape(), |(row, column)| {
        let [red, green, blue, alpha] = from_fn(|k| planes.at((k, row, column)));
        // Where all is transparent, 0 / 0 is NaN, which casts to 0.
        [red / alpha, green / alpha, blue / alpha, alpha].map(|level| (level + 0.5).cast::<u8>())
    })
}

/// One pixel of the same, unrounded, straight from the definition in two dimensions.
pub fn plain_pixel(picture: &Tensor<Pixel, 2>, taps: &[(i64, f64)], at: [usize; 2]) -> [f64; 4] {
    let near = |axis: usize, offset: i64| {
        at[axis].saturating_add_signed(offset as isize).min(picture.shape()[axis] - 1)
    };
    let (mut colour, mut alpha) = ([0.0; 3], 0.0);
    for &(down, row_weight) in taps {
        for &(across, column_weight) in taps {
            let pixel = picture[[near(0, down), near(1, across)]].map(f64::from);
            let weight = row_weight * column_weight * pixel[3];
            colour = from_fn(|channel| colour[channel] + weight * pixel[channel]);
            alpha += weight;
        }
    }
    [colour[0] / alpha, colour[1] / alpha, colour[2] / alpha, alpha]
}
