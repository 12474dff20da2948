//! A cloud of stars under gravity. The state stays on the device, and `update` steps it.
//!
//! `cargo run --release --example nbody -- [--bodies N] [--steps N] [--target NAME]`

mod common;

use common::{Result, arguments::Arguments, check, compare, timed};
use nikola::{AnyTarget, prelude::*};
use std::array::from_fn;
use std::io::Write;
use std::time::Duration;

const DT: f64 = 0.002;
/// Added to each squared distance, so that a close pass stays gentle.
const SOFTENING: f64 = 0.01;

#[derive(Clone, Copy, Elem)]
struct Body {
    position: [f64; 3],
    velocity: [f64; 3],
    mass: f64,
}

/// What the laws of motion conserve.
#[derive(Clone, Copy, Elem)]
struct Totals {
    energy: f64,
    momentum: [f64; 3],
}

type Triple<B> = [Exp<B, f64>; 3];

fn square<B: Target>([x, y, z]: Triple<B>) -> Exp<B, f64> {
    x * x + y * y + z * z
}

fn sum<B: Target>(triples: Vector<B, [f64; 3]>) -> Triple<B> {
    triples.reduce([0.0; 3], |a, b| from_fn(|k| a[k] + b[k]))
}

/// The way from one body to another, and one over its softened length.
fn separation<B: Target>(from: BodyExp<B>, to: BodyExp<B>) -> (Triple<B>, Exp<B, f64>) {
    let way = from_fn(|k| to.position[k] - from.position[k]);
    (way, (square(way) + SOFTENING).sqrt().recip())
}

/// One leapfrog step: coast for half of it, take the pull of every body, and coast again.
fn step<B: Target>(bodies: Vector<B, Body>) -> Vector<B, Body> {
    let coast = |body: BodyExp<B>| BodyExp {
        position: from_fn(|k| body.position[k] + 0.5 * DT * body.velocity[k]),
        ..body
    };
    let bodies = bodies.map(coast);
    bodies.map(|body| {
        let pull = sum(bodies.map(|other| {
            let (way, nearness) = separation(body, other);
            way.map(|part| part * (other.mass * nearness.powi(3)))
        }));
        coast(BodyExp { velocity: from_fn(|k| body.velocity[k] + DT * pull[k]), ..body })
    })
}

fn totals<B: Target>(bodies: Vector<B, Body>) -> TotalsExp<B> {
    let energies = bodies.map(|body| {
        let depth = bodies.map(|other| other.mass * separation(body, other).1).sum();
        let own_depth = body.mass / SOFTENING.sqrt();
        0.5 * body.mass * (square(body.velocity) - (depth - own_depth))
    });
    let momentum = sum(bodies.map(|body| body.velocity.map(|part| body.mass * part)));
    TotalsExp { energy: energies.sum(), momentum }
}

/// [`step`], in plain Rust.
fn plain_step(bodies: &[Body]) -> Vec<Body> {
    let coast = |body: Body| Body {
        position: from_fn(|k| body.position[k] + 0.5 * DT * body.velocity[k]),
        ..body
    };
    let bodies: Vec<_> = bodies.iter().copied().map(coast).collect();
    let kick = |mut body: Body| {
        for other in &bodies {
            let way @ [x, y, z] = from_fn(|k| other.position[k] - body.position[k]);
            let squared = x * x + y * y + z * z + SOFTENING;
            let strength = DT * other.mass / (squared * squared.sqrt());
            body.velocity = from_fn(|k| body.velocity[k] + strength * way[k]);
        }
        body
    };
    bodies.iter().copied().map(kick).map(coast).collect()
}

/// A cube of slow stars, with a mass of about 1 in all, that is about to collapse.
fn cloud(count: usize) -> Vec<Body> {
    let mut random = fastrand::Rng::with_seed(1687);
    let mut within = |reach: f64| reach * (2.0 * random.f64() - 1.0);
    let star = |_| Body {
        position: from_fn(|_| within(1.0)),
        velocity: from_fn(|_| within(0.3)),
        mass: (1.0 + within(0.5)) / count as f64,
    };
    (0..count).map(star).collect()
}

fn run(out: &mut dyn Write) -> Result<()> {
    let mut arguments =
        Arguments::new("usage: nbody [--bodies N] [--steps N] [--target cpu|cuda|interp]");
    let target = arguments.target()?;
    let start = cloud(arguments.number("--bodies", 400, 2..=100_000)?);
    let steps: u32 = arguments.number("--steps", 1000, 1..=10_000_000)?;
    arguments.finish()?;

    let device = AnyTarget::named(target)?;
    let (step, totals) = (device.compile(step)?, device.compile(totals)?);
    let mut bodies = device.upload(&start)?;
    let first = totals.call(&bodies)?;
    let (mut energy_drifts, mut momentum_drifts) = (Vec::new(), Vec::new());
    let mut elapsed = Duration::ZERO;

    writeln!(out, "    step        energy  its drift  momentum's drift")?;
    for done in 1..=steps {
        let (result, time) = timed(|| step.update(&mut bodies));
        result?;
        elapsed += time;
        if done % steps.div_ceil(10) == 0 || done == steps {
            let Totals { energy, momentum } = totals.call(&bodies)?;
            let drift = energy / first.energy - 1.0;
            let slip = (0..3).map(|k| momentum[k] - first.momentum[k]).fold(0.0, f64::hypot);
            writeln!(out, "{done:8}{energy:14.9}{drift:11.1e}{slip:18.1e}")?;
            energy_drifts.push(drift);
            momentum_drifts.push(slip);
        }
    }

    // The motion is chaotic, so two ways of rounding can be compared only over a short time.
    let last = bodies.download()?;
    let (plain, plain_time) = timed(|| plain_step(&last));
    compare(out, &format!("a step of {} bodies", last.len()), elapsed / steps, plain_time)?;
    let differences = step.call(&last)?.into_iter().zip(plain).flat_map(|(a, b)| {
        (0..3).flat_map(move |k| [a.position[k] - b.position[k], a.velocity[k] - b.velocity[k]])
    });
    check(out, "difference from plain Rust", differences, 1e-9)?;
    check(out, "relative drift of energy", energy_drifts, 1e-2)?;
    check(out, "drift of momentum", momentum_drifts, 1e-10)
}

fn main() -> std::process::ExitCode {
    common::main(run)
}
