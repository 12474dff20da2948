//! Finds clusters by Lloyd's algorithm: rows of a matrix, `argmin`, and `reduce_by_index`.
//!
//! `cargo run --release --example kmeans -- [--points N] [--clusters N] [--target NAME]`

mod common;

use common::{Result, arguments::Arguments, check, compare, timed};
use nikola::{AnyTarget, prelude::*};
use std::f64::consts::{PI, TAU};
use std::io::Write;

const MOST_ROUNDS: u32 = 1000;
/// A centre that no point is near, to show what becomes of an empty cluster.
const STRAY: [f64; 2] = [999.0, 999.0];

/// Moves each centre to the mean of the points that are nearest to it, and counts those.
/// A point or a centre is a row, of any length.
fn improve<B: Target>(
    points: Matrix<B, f64>,
    centres: Matrix<B, f64>,
) -> (Matrix<B, f64>, Vector<B, i64>) {
    let (count, _) = centres.shape();
    let nearest = points
        .rows()
        .map(|point| centres.rows().map(|centre| (point - centre).powi(2).sum()).argmin());
    let sums = points.reduce_by_index(nearest, count, 0.0, |a, b| a + b);
    let sizes = nearest.histogram(count);
    let moved = generate(centres.shape(), |(cluster, axis)| {
        let size = sizes.at(cluster);
        let mean = sums.at((cluster, axis)) / size.cast::<f64>();
        size.gt(0).select(mean, centres.at((cluster, axis)))
    });
    (moved, sizes)
}

/// The centres that [`improve`] gives, in plain Rust.
fn plain_improve(points: &[f64], centres: &[f64], width: usize) -> Vec<f64> {
    let (mut sums, mut sizes) = (vec![0.0; centres.len()], vec![0; centres.len() / width]);
    for point in points.chunks(width) {
        let distance =
            |centre: &[f64]| point.iter().zip(centre).map(|(p, c)| (p - c).powi(2)).sum::<f64>();
        let distances = centres.chunks(width).map(distance).enumerate();
        let (nearest, _) = distances.min_by(|a, b| a.1.total_cmp(&b.1)).expect("a centre");
        sums[nearest * width..].iter_mut().zip(point).for_each(|(sum, part)| *sum += part);
        sizes[nearest] += 1;
    }
    let mean = |at: usize| match sizes[at / width] {
        0 => centres[at],
        size => sums[at] / f64::from(size),
    };
    (0..centres.len()).map(mean).collect()
}

/// Places on a circle, near enough for their clusters to touch.
fn sources(count: usize) -> Vec<[f64; 2]> {
    let radius = 2.5 / (PI / count as f64).sin();
    let angles = (0..count).map(|k| TAU * k as f64 / count as f64);
    angles.map(|angle| [radius * angle.cos(), radius * angle.sin()]).collect()
}

/// Points around each source in turn, with a standard deviation of 1.
fn scatter(sources: &[[f64; 2]], count: usize) -> Vec<f64> {
    let mut random = fastrand::Rng::with_seed(1957);
    let mut normal = || (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (TAU * random.f64()).cos();
    sources.iter().cycle().take(count).flatten().map(|part| part + normal()).collect()
}

fn run(out: &mut dyn Write) -> Result<()> {
    let mut arguments =
        Arguments::new("usage: kmeans [--points N] [--clusters N] [--target cpu|cuda|interp]");
    let target = arguments.target()?;
    let clusters = arguments.number("--clusters", 8, 2..=100)?;
    let count = arguments.number("--points", 200_000, clusters..=50_000_000)?;
    arguments.finish()?;

    let sources = sources(clusters);
    let points = Tensor::new([count, 2], scatter(&sources, count))?;
    let guesses = [&points.as_slice()[..2 * clusters], &STRAY].concat();
    let mut centres = Tensor::new([clusters + 1, 2], guesses)?;

    let device = AnyTarget::named(target)?;
    let (improve, resident) = (device.compile(improve)?, device.upload(&points)?);
    let mut rounds = 0;
    let (sizes, staged_time) = loop {
        let (result, time) = timed(|| improve.call(&resident, &centres));
        let (moved, sizes) = result?;
        rounds += 1;
        // The same members give the same means, to the bit, so this needs no tolerance.
        if moved == centres {
            break (sizes, time);
        } else if rounds == MOST_ROUNDS {
            Err(format!("the centres still move after {rounds} rounds"))?;
        }
        centres = moved;
    };

    writeln!(out, "  points            centre      drawn around")?;
    for (cluster, size) in sizes.iter().enumerate() {
        write!(out, "{size:8}{:9.3}{:9.3}", centres[[cluster, 0]], centres[[cluster, 1]])?;
        match sources.get(cluster) {
            Some([x, y]) => writeln!(out, "{x:9.3}{y:9.3}")?,
            None => writeln!(out, "  (a stray guess, which stays where it was)")?,
        }
    }
    writeln!(out, "converged after {rounds} round(s)")?;
    let (plain, plain_time) = timed(|| plain_improve(points.as_slice(), centres.as_slice(), 2));
    compare(out, &format!("a round of {count} points"), staged_time, plain_time)?;
    let differences = centres.as_slice().iter().zip(plain).map(|(a, b)| a - b);
    check(out, "difference from plain Rust", differences, 1e-8)
}

fn main() -> std::process::ExitCode {
    common::main(run)
}
