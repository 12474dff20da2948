//! Times five programs that nobody tuned, beside plain Rust with rayon, and checks their results.

mod inputs;
mod plain;
mod staged;

use nikola::prelude::*;
use staged::{edges, kernels};
use std::process::ExitCode;
use std::time::{Duration, Instant};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// The two take turns for this long, which spreads noise over both alike.
const RACE: Duration = Duration::from_secs(2);

/// Prints the least time of each, and how many times faster nikola is.
fn race(name: &str, mut nikola: impl FnMut() -> Outcome, mut rust: impl FnMut()) -> Outcome {
    let (start, mut ours, mut theirs) = (Instant::now(), f64::INFINITY, f64::INFINITY);
    while start.elapsed() < RACE {
        let before = Instant::now();
        nikola()?;
        let between = Instant::now();
        rust();
        theirs = theirs.min(between.elapsed().as_secs_f64() * 1e3);
        ours = ours.min((between - before).as_secs_f64() * 1e3);
    }
    println!("  {name:<44}{ours:9.3} ms{theirs:9.3} ms  {:.2}x", theirs / ours);
    Ok(())
}

fn agree(is_same: bool) -> Outcome {
    if is_same { Ok(()) } else { Err("the results differ".into()) }
}

fn fft(cpu: &Device<Cpu>) -> Outcome {
    const N: usize = 1 << 20;
    let (signal, roots) = (inputs::signal(N), cpu.compile(kernels::twiddles)?.call(N as i64)?);
    let (fft, plan) = (cpu.compile(kernels::fft)?, plain::FftPlan::new(&roots));
    let (xs, roots) = (cpu.upload(&signal)?, cpu.upload(&roots)?);
    let (mut found, mut wanted) = (cpu.upload(&signal)?, signal.clone());
    race(
        "FFT of 2^20",
        || Ok(fft.call_into(&xs, &roots, &mut found).map(drop)?),
        || plan.run(&signal, &mut wanted),
    )?;
    agree(found.download()? == wanted)
}

fn fft_rows(cpu: &Device<Cpu>) -> Outcome {
    const SHAPE: [usize; 2] = [4096, 256];
    let signals = inputs::signal(SHAPE[0] * SHAPE[1]);
    let roots = cpu.compile(kernels::twiddles)?.call(SHAPE[1] as i64)?;
    let (fft, plan) = (cpu.compile(kernels::fft_rows)?, plain::FftPlan::new(&roots));
    let (xs, roots) = (cpu.upload((&signals[..], SHAPE))?, cpu.upload(&roots)?);
    let (mut found, mut wanted) = (cpu.upload((&signals[..], SHAPE))?, signals.clone());
    race(
        "4,096 FFTs of 256",
        || Ok(fft.call_into(&xs, &roots, &mut found).map(drop)?),
        || plan.run(&signals, &mut wanted),
    )?;
    agree(found.download()?.as_slice() == wanted)
}

fn sobel(cpu: &Device<Cpu>) -> Outcome {
    const SHAPE: [usize; 2] = [2160, 3840];
    let (image, sobel) = (inputs::bytes(SHAPE[0] * SHAPE[1], 256, 5), cpu.compile(edges::sobel)?);
    let (mut found, mut wanted) = (image.clone(), image.clone());
    race(
        "Sobel, 3840 x 2160",
        || Ok(sobel.call_into((&image[..], SHAPE), 300, (&mut found[..], SHAPE)).map(drop)?),
        || plain::sobel(&image, SHAPE[1], 300, &mut wanted),
    )?;
    agree(found == wanted)
}

fn poisson(cpu: &Device<Cpu>) -> Outcome {
    const SHAPE: [usize; 2] = [500, 500];
    let (b, solve) = (inputs::charges(SHAPE[0] * SHAPE[1]), cpu.compile(kernels::poisson)?);
    let (mut found, mut wanted, mut steps, mut wanted_steps) = (b.clone(), b.clone(), 0, 0);
    race(
        "Conjugate gradients, 500 x 500",
        || {
            let out = ((&mut found[..], SHAPE), &mut steps);
            Ok(solve.call_into((&b[..], SHAPE), 0.1, out).map(drop)?)
        },
        || wanted_steps = plain::poisson(&b, SHAPE[1], 0.1, &mut wanted),
    )?;
    agree(steps == wanted_steps && inputs::is_near(&found, &wanted, 1e-6))
}

fn edit_distance(cpu: &Device<Cpu>) -> Outcome {
    let (a, b) = (inputs::bytes(5000, 4, 6), inputs::bytes(5000, 4, 7));
    let (distance, mut found, mut wanted) = (cpu.compile(kernels::edit_distance)?, 0, 0);
    race(
        "Edit distance, 5,000 x 5,000",
        || Ok(distance.call(&a, &b).map(|distance| found = distance)?),
        || wanted = plain::edit_distance(&a, &b),
    )?;
    agree(found == wanted)
}

fn logistic(cpu: &Device<Cpu>) -> Outcome {
    const SHAPE: [usize; 2] = [100_000, 64];
    let (features, labels) = inputs::samples(SHAPE[0], SHAPE[1]);
    let (fit, mut found, mut wanted) = (cpu.compile(kernels::logistic)?, vec![], vec![]);
    race(
        "Logistic regression, 100,000 x 64, 20 steps",
        || Ok(fit.call_into((&features[..], SHAPE), &labels, 1.0, 20, &mut found).map(drop)?),
        || wanted = plain::logistic(&features, &labels, 1.0, 20),
    )?;
    agree(inputs::is_near(&found, &wanted, 1e-4))
}

type Program = fn(&Device<Cpu>) -> Outcome;

const PROGRAMS: [(&str, Program); 6] = [
    ("fft", fft),
    ("fft_rows", fft_rows),
    ("sobel", sobel),
    ("poisson", poisson),
    ("edit_distance", edit_distance),
    ("logistic", logistic),
];

/// Runs the programs of these names, or all if there are none.
fn report(names: &[String]) -> Outcome {
    let known = PROGRAMS.map(|(name, _)| name);
    if let Some(other) = names.iter().find(|name| !known.contains(&name.as_str())) {
        Err(format!("`{other}` is none of {}", known.join(", ")))?
    }
    let cpu = Cpu::new()?;
    println!("{:<46}{:>12}{:>12}  speed", "Programs", "nikola", "rust-rayon");
    (PROGRAMS.iter().filter(|(name, _)| names.is_empty() || names.iter().any(|n| n == name)))
        .try_for_each(|(_, program)| program(&cpu))
}

fn main() -> ExitCode {
    report(&std::env::args().skip(1).collect::<Vec<_>>())
        .inspect_err(|error| eprintln!("programs: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
