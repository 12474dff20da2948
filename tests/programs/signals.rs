//! Programs on signals, grids and pixels.

use crate::expect::{assert_same, floats};
use crate::users::*;
use crate::{matrix, plain_heat};
use nikola::prelude::*;

on_every_target!(heat_spreads, relaxation_stops, the_radio_is_exact, small_programs_are_exact);

fn heat_spreads<B: Target>(device: &Device<B>) {
    let program = device.compile(heat).unwrap();
    for (shape, steps) in [([0, 3], 2), ([1, 1], 3), ([4, 5], 0), ([9, 67], 5), ([200, 150], 2)] {
        let start = matrix(shape, 1);
        assert!(program.call(&start, 0.1, steps as i32).unwrap() == plain_heat(&start, 0.1, steps));
    }
}

fn relaxation_stops<B: Target>(device: &Device<B>) {
    let program = device.compile(relax).unwrap();
    for (len, tolerance) in [(0, 1.0), (37, 5.0), (6, -1.0)] {
        let (mut u, mut error, mut n) = (floats(len, 2), f32::INFINITY, 0);
        let found = program.call(&u, tolerance).unwrap();
        while error > tolerance && n < 1000 {
            let padded = [&[0.0], &u[..], &[0.0]].concat();
            let v: Vec<_> = padded.windows(3).map(|w| 0.5 * (w[0] + w[2])).collect();
            error = v.iter().zip(&u).map(|(v, u)| (v - u).abs()).fold(f32::NAN, f32::max);
            (u, n) = (v, n + 1);
        }
        assert_eq!(found, (u, n));
    }
}

fn plain_fir(xs: &[i16], taps: &[i32]) -> Vec<i16> {
    let sum = |i| xs[..=i].iter().rev().zip(taps).map(|(&x, t)| i32::from(x) * t).sum::<i32>();
    (0..xs.len()).map(|i| (sum(i) >> 15) as i16).collect()
}

fn plain_biquad([mut s1, mut s2]: [i32; 2], xs: &[i16], c: [i32; 5]) -> ([i32; 2], Vec<i16>) {
    let step = |&x: &i16| {
        let x = i32::from(x);
        let y = ((x * c[0] + s1) >> 14).clamp(-32768, 32767);
        (s1, s2) = (x * c[1] - y * c[3] + s2, x * c[2] - y * c[4]);
        y as i16
    };
    let outputs = xs.iter().map(step).collect();
    ([s1, s2], outputs)
}

fn the_radio_is_exact<B: Target>(device: &Device<B>) {
    let (taps, c) = ([9000, -16000, 7000, 123], [15000, -9000, 4000, -8000, 3000]);
    let program = |state, xs| (fir(xs, &taps), more::biquad(state, xs, c), more::radio(xs));
    let (program, mut rng) = (device.compile(program).unwrap(), fastrand::Rng::with_seed(3));
    for len in [0, 2, 301] {
        let xs: Vec<_> = (0..len).map(|_| rng.i16(..)).collect();
        let slow: Vec<_> = plain_fir(&xs, &[1, 2, 1]).into_iter().step_by(4).collect();
        let radio = plain_biquad([0; 2], &slow, [1, 2, 1, 0, 0]).1;
        let wanted = (plain_fir(&xs, &taps), plain_biquad([5, -70_000], &xs, c), radio);
        assert_eq!(program.call([5, -70_000], &xs).unwrap(), wanted);
    }
}

fn small_programs_are_exact<B: Target>(device: &Device<B>) {
    let program = |image, u, m, into, at, v| {
        let triples = more::rows_to_struct(m);
        (more::halve(image), more::wall(u, lit(9.0)), triples, more::colliding(into, at, v))
    };
    let (program, mut rng) = (device.compile(program).unwrap(), fastrand::Rng::with_seed(4));
    for [h, w] in [[0, 0], [1, 1], [4, 6], [7, 133]] {
        let pixels = (0..h * w).map(|_| [(); 3].map(|()| rng.u8(..))).collect();
        let (image, u, m) = (Tensor::new([h, w], pixels).unwrap(), floats(w, 5), matrix([h, 4], 6));
        let (half, walled, triples, added) =
            program.call(&image, &u, &m, &[10, 20], &[1, 1, 1, 0], &[1, 2, 3, 4]).unwrap();
        let read = |i, j, c: usize| if i < h && j < w { u32::from(image[[i, j]][c]) } else { 255 };
        let mean = |i, j, c| (2 + (0..4).map(|k| read(i + k / 2, j + k % 2, c)).sum::<u32>()) / 4;
        let corners = (0..h).step_by(2).flat_map(|i| (0..w).step_by(2).map(move |j| (i, j)));
        assert_eq!(half.shape(), [h.div_ceil(2), w.div_ceil(2)]);
        assert_same(half.as_slice(), corners.map(|(i, j)| [0, 1, 2].map(|c| mean(i, j, c) as u8)));
        assert_same(&walled, [&[9.0], &u[..], &[9.0]].concat().windows(3).map(|w| w[0] + w[2]));
        assert!(
            triples.iter().map(|v| [v.x, v.y, v.z]).eq(m.as_slice().chunks(4).map(|r| &r[..3]))
        );
        assert_eq!(added, [14, 26]);
    }
}
