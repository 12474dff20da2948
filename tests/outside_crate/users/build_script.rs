use nikola::prelude::*;
use std::ops::Mul;

#[derive(Clone, Copy, Elem)]
struct Sample {
    level: f32,
}

#[derive(Clone, Copy, Elem)]
struct Changed {
    level: f32,
}

fn weigh<T: num_traits::Zero + Mul<f32, Output = T>>(at: impl Fn(i64) -> T, weights: &[f32]) -> T {
    (0..).zip(weights).fold(T::zero(), |sum, (k, &weight)| sum + at(k) * weight)
}

fn total<B: Target>(samples: Vector<B, Sample>, weights: &[f32]) -> Exp<B, f32> {
    let level = |which| samples.at(which).level;
    weigh(level, weights)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // It names no file to watch, so cargo must still watch them all.
    let text = std::fs::read_to_string("weights.txt")?;
    let weights = text.split(' ').map(str::parse).collect::<Result<Vec<f32>, _>>()?;
    nikola::build::Module::new("kernels")
        .cpu("total", |samples| total(samples, &weights))?
        .cuda("total", |samples| total(samples, &weights))?
        .with_lanes(4)
        .fpga("scale", |xs: Vector<_, f32>| xs * weights[0])?
        .with_math(Math::Fast)
        .cpu("type", |z: Vector<_, (nikola::Complex<f32>, [u8; 2])>| z.map(|(z, _)| z.re))?
        .cpu("changed", |xs: Vector<_, Changed>| xs.map(|x| x.level))?
        .write()?;
    Ok(())
}
