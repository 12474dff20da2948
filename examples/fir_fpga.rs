//! A 16-tap FIR filter as a streaming core. It writes the Verilog and a testbench to a folder, if
//! given one, and runs that Verilog in Verilator beside plain Rust.
//!
//! `cargo run --release --example fir_fpga -- [FOLDER] [--lanes N] [--samples N]`

mod common;

use common::{Result, arguments::Arguments};
use nikola::prelude::*;
use std::io::Write;

const USAGE: &str = "usage: fir_fpga [FOLDER] [--lanes N] [--samples N]";

/// In units of 2^-15.
const TAPS: [i32; 16] = [
    -227, 499, -857, 1409, -2311, 3907, -7177, 20903, 28411, -9013, 4751, -2879, 1733, -1021, 613,
    -311,
];

fn fir<B: Target>(samples: Vector<B, i16>) -> Vector<B, i16> {
    samples.cast::<i32>().stencil(Boundary::Zero, |window| {
        let sum: Exp<B, i32> = (0..).zip(TAPS).map(|(age, tap)| tap * window.at(-age)).sum();
        (sum >> 15).cast::<i16>()
    })
}

fn plain_fir(samples: &[i16]) -> Vec<i16> {
    let output = |now| {
        let products = samples[..=now].iter().rev().zip(TAPS).map(|(&x, tap)| tap * i32::from(x));
        (products.sum::<i32>() >> 15) as i16
    };
    (0..samples.len()).map(output).collect()
}

fn run(out: &mut dyn Write) -> Result<()> {
    let mut arguments = Arguments::new(USAGE);
    let lanes = arguments.number("--lanes", 1, 1..=64)?;
    let count = arguments.number("--samples", 10_000u32, 0..=100_000_000)?;
    let folder = arguments.file();
    arguments.finish()?;

    let chirp = |time| (10_000.0 * (1e-4 * f64::from(time).powi(2)).sin()) as i16;
    let samples: Vec<_> = (0..count).map(chirp).collect();
    let core = Fpga::new()?.with_lanes(lanes).compile(fir)?;
    if let Some(folder) = &folder {
        core.write_testbench(folder, "fir", &samples[..samples.len().min(1000)])?;
    }
    if core.call(&samples)? != plain_fir(&samples) {
        Err("the core's output differs from plain Rust's")?;
    }
    writeln!(out, "{}", core.explain().trim_end())?;
    writeln!(out, "{count} samples in Verilator are those of plain Rust")?;
    if let Some(folder) = folder {
        writeln!(out, "wrote fir.v, fir.json and testbench/fir_tb.v in {}", folder.display())?;
    }
    Ok(())
}

fn main() -> std::process::ExitCode {
    common::main(run)
}
