//! A matrix of constant weights times a vector, as a whole kernel for a card with four channels of
//! DDR4. It writes the kernel and its layout to a folder, if given one, and runs it in Verilator.
//!
//! `cargo run --release --example matvec_card -- [FOLDER] [--rows N] [--columns N] [--lanes N]`

mod common;

use common::{Result, arguments::Arguments};
use nikola::Card;
use nikola::prelude::*;
use std::io::Write;

const USAGE: &str = "usage: matvec_card [FOLDER] [--rows N] [--columns N] [--lanes N]";

struct Layer {
    weights: Vec<f32>,
    shape: (usize, usize),
}

impl Layer {
    fn apply<B: Target>(&self, x: Vector<B, f32>) -> Vector<B, f32> {
        Vector::constant(&self.weights).reshape(self.shape).matvec(x)
    }
}

fn run(out: &mut dyn Write) -> Result<()> {
    let mut arguments = Arguments::new(USAGE);
    // Fewer rows leave the lanes waiting for their own sums.
    let rows = arguments.number("--rows", 1024, 1..=16_384)?;
    let columns = arguments.number("--columns", 256, 1..=16_384)?;
    // A line of each channel is 64 floats.
    let lanes = arguments.number("--lanes", 64, 1..=64)?;
    let folder = arguments.file();
    arguments.finish()?;

    let mut random = fastrand::Rng::with_seed(1);
    let mut numbers = |count| (0..count).map(|_| random.f32() - 0.5).collect::<Vec<_>>();
    let (layer, x) =
        (Layer { weights: numbers(rows * columns), shape: (rows, columns) }, numbers(columns));
    let kernel =
        Fpga::new()?.with_card(Card::new()).with_lanes(lanes).compile(|x| layer.apply(x))?;
    if let Some(folder) = &folder {
        kernel.write_design(folder, "matvec")?;
    }
    let wanted = Interp::new()?.compile(|x| layer.apply(x))?.call(&x)?;
    common::check_bits(&kernel.call(&x)?, &wanted)?;

    let (predicted, job) = (kernel.predict(&x)?, kernel.last_job().ok_or("no job has run")?);
    writeln!(out, "{}\n\n{predicted}\n", kernel.explain().trim_end())?;
    writeln!(out, "{rows} results in Verilator have the interpreter's bits")?;
    writeln!(out, "lines read from each channel: {:?}", job.lines_read())?;
    writeln!(out, "share of the DDR4 model's bandwidth: {:.1} %", 100.0 * job.bandwidth_share())?;
    writeln!(out, "counted clocks: {}", job.clocks())?;
    writeln!(out, "predicted clocks: {}", predicted.clocks())?;
    if let Some(folder) = folder {
        writeln!(
            out,
            "wrote matvec.v, matvec.h, layout.json and the images in {}",
            folder.display()
        )?;
    }
    Ok(())
}

fn main() -> std::process::ExitCode {
    common::main(run)
}
