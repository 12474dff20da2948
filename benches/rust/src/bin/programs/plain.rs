//! The same programs in plain Rust with rayon, with loops that vectorise.

use nikola::Complex;
use rayon::prelude::*;

type Sample = Complex<f32>;

/// What an in-place radix-2 transform of one length works out beforehand.
pub struct FftPlan {
    reversed: Vec<u32>,
    /// The twiddles of butterflies that span `s` are at `s..2 * s`.
    twiddles: Vec<Sample>,
}

impl FftPlan {
    /// `twiddles` has the first half of the roots of unity.
    pub fn new(twiddles: &[Sample]) -> Self {
        let n = 2 * twiddles.len();
        let twiddle = |at: usize| {
            let span = 1 << at.ilog2();
            twiddles[(at - span) * (n / 2 / span)]
        };
        Self {
            reversed: (0..n as u32).map(|i| i.reverse_bits() >> (32 - n.ilog2())).collect(),
            twiddles: (0..n).map(|at| twiddle(at.max(1))).collect(),
        }
    }

    /// Transforms each signal of the plan's length.
    pub fn run(&self, signals: &[Sample], spectra: &mut [Sample]) {
        let n = self.reversed.len();
        (spectra.par_chunks_mut(n).zip(signals.par_chunks(n)))
            .for_each(|(spectrum, signal)| self.part(signal, &self.reversed, spectrum));
    }

    /// Halves the work until it fits the cache.
    fn part(&self, signal: &[Sample], order: &[u32], out: &mut [Sample]) {
        let half = out.len() / 2;
        if out.len() > 4096 {
            let (low, high) = out.split_at_mut(half);
            rayon::join(
                || self.part(signal, &order[..half], low),
                || self.part(signal, &order[half..], high),
            );
            let twiddles = self.twiddles[half..].par_chunks(4096);
            (low.par_chunks_mut(4096).zip(high.par_chunks_mut(4096)).zip(twiddles))
                .for_each(|((low, high), twiddles)| butterflies(low, high, twiddles));
            return;
        }
        out.iter_mut().zip(order).for_each(|(x, &from)| *x = signal[from as usize]);
        for span in (0..out.len().ilog2()).map(|stage| 1 << stage) {
            for block in out.chunks_exact_mut(2 * span) {
                let (low, high) = block.split_at_mut(span);
                butterflies(low, high, &self.twiddles[span..]);
            }
        }
    }
}

fn butterflies(low: &mut [Sample], high: &mut [Sample], twiddles: &[Sample]) {
    for ((a, b), w) in low.iter_mut().zip(high).zip(twiddles) {
        let odd = Complex::new(b.re * w.re - b.im * w.im, b.re * w.im + b.im * w.re);
        *b = Complex::new(a.re - odd.re, a.im - odd.im);
        *a = Complex::new(a.re + odd.re, a.im + odd.im);
    }
}

pub fn sobel(image: &[u8], width: usize, threshold: i32, edges: &mut [u8]) {
    let height = image.len() / width;
    edges.par_chunks_mut(width).enumerate().for_each(|(y, out)| {
        let rows = [y.saturating_sub(1), y, (y + 1).min(height - 1)];
        let [above, here, below] = rows.map(|y| &image[y * width..][..width]);
        let edge = |[a, b, c]: [[u8; 3]; 3]| {
            let weigh = |x: u8, y: u8, z: u8| i32::from(x) + 2 * i32::from(y) + i32::from(z);
            let gx = weigh(a[2], b[2], c[2]) - weigh(a[0], b[0], c[0]);
            let gy = weigh(c[0], c[1], c[2]) - weigh(a[0], a[1], a[2]);
            if gx * gx + gy * gy > threshold * threshold { 255 } else { 0 }
        };
        let windows = above.array_windows().zip(here.array_windows()).zip(below.array_windows());
        for (out, ((a, b), c)) in out[1..].iter_mut().zip(windows) {
            *out = edge([*a, *b, *c]);
        }
        for x in [0, width - 1] {
            let columns = [x.saturating_sub(1), x, (x + 1).min(width - 1)];
            out[x] = edge([above, here, below].map(|row| columns.map(|x| row[x])));
        }
    });
}

/// A dot product with `N` totals side by side, as floats need if they are to be vectorised.
fn dot<T, const N: usize>(a: &[T], b: &[T]) -> T
where
    T: Copy + Default + std::ops::AddAssign + std::ops::Mul<Output = T> + std::iter::Sum,
{
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<N>(), b.as_chunks::<N>());
    let mut totals = [T::default(); N];
    for (a, b) in a.iter().zip(b) {
        (0..N).for_each(|lane| totals[lane] += a[lane] * b[lane]);
    }
    totals.into_iter().chain(a_rest.iter().zip(b_rest).map(|(&a, &b)| a * b)).sum()
}

/// Three passes a step, each in place. Rows have at least two elements.
pub fn poisson(b: &[f64], width: usize, tolerance: f64, x: &mut [f64]) -> i64 {
    let (mut r, mut p, mut ap) = (b.to_vec(), b.to_vec(), vec![0.0; b.len()]);
    let (zeros, block, dot) = (vec![0.0; width], 16 * width, dot::<f64, 16>);
    let (mut squared, mut steps) = (dot(b, b), 0);
    x.fill(0.0);
    while squared.sqrt() > tolerance {
        let row = |y: usize| p.chunks_exact(width).nth(y).unwrap_or(&zeros);
        let laplacian = |(y, out): (usize, &mut [f64])| {
            let (above, here, below) = (row(y.wrapping_sub(1)), row(y), row(y + 1));
            let around = here.array_windows().zip(&above[1..]).zip(&below[1..]);
            for (out, (([left, centre, right], up), down)) in out[1..].iter_mut().zip(around) {
                *out = 4.0 * centre - up - down - left - right;
            }
            for (x, beside) in [(0, 1), (width - 1, width - 2)] {
                out[x] = 4.0 * here[x] - above[x] - below[x] - here[beside];
            }
            dot(here, out)
        };
        let rows = ap.par_chunks_mut(width).enumerate().with_min_len(16);
        let alpha = squared / rows.map(laplacian).sum::<f64>();
        let descend = |(r, ap): (&mut [f64], &[f64])| {
            r.iter_mut().zip(ap).for_each(|(r, ap)| *r -= alpha * ap);
            dot(r, r)
        };
        let next: f64 = r.par_chunks_mut(block).zip(ap.par_chunks(block)).map(descend).sum();
        let beta = next / squared;
        let blocks = x.par_chunks_mut(block).zip(p.par_chunks_mut(block)).zip(r.par_chunks(block));
        blocks.for_each(|((x, p), r)| {
            for ((x, p), r) in x.iter_mut().zip(p).zip(r) {
                (*x, *p) = (*x + alpha * *p, r + beta * *p);
            }
        });
        (squared, steps) = (next, steps + 1);
    }
    steps
}

/// A row at a time: a pass that vectorises, and then the running minimum. A row is too short to
/// gain from threads.
pub fn edit_distance(a: &[u8], b: &[u8]) -> i32 {
    let mut above: Vec<i32> = (0..=b.len() as i32).collect();
    let mut row = above.clone();
    for letter in a {
        row[0] = above[0] + 1;
        for ((best, [diagonal, up]), other) in row[1..].iter_mut().zip(above.array_windows()).zip(b)
        {
            *best = (up + 1).min(diagonal + i32::from(letter != other));
        }
        let mut left = row[0];
        for best in &mut row[1..] {
            left = (left + 1).min(*best);
            *best = left;
        }
        std::mem::swap(&mut above, &mut row);
    }
    above[b.len()]
}

/// One pass over the features for each step.
pub fn logistic(features: &[f32], labels: &[f32], rate: f32, steps: i64) -> Vec<f32> {
    let width = features.len() / labels.len();
    let mut weights = vec![0.0; width];
    for _ in 0..steps {
        let part = |(features, labels): (&[f32], &[f32])| {
            let mut gradient = vec![0.0; width];
            for (sample, label) in features.chunks_exact(width).zip(labels) {
                let error = 1.0 / (1.0 + (-dot::<f32, 8>(sample, &weights)).exp()) - label;
                gradient.iter_mut().zip(sample).for_each(|(total, x)| *total += error * x);
            }
            gradient
        };
        let blocks = features.par_chunks(1024 * width).zip(labels.par_chunks(1024));
        for gradient in blocks.map(part).collect::<Vec<_>>() {
            let step = rate / labels.len() as f32;
            weights.iter_mut().zip(gradient).for_each(|(weight, slope)| *weight -= step * slope);
        }
    }
    weights
}
