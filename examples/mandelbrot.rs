//! Draws the Mandelbrot set.
//!
//! `cargo run --release --example mandelbrot -- [FILE.png] [--width N] [--target NAME]`

mod common;

use common::{Result, arguments::Arguments, timed};
use image::{ColorType, ImageFormat};
use nikola::{AnyTarget, prelude::*};
use std::f32::consts::LOG2_E;
use std::io::Write;

const LIMIT: i32 = 500;

/// How long the point takes to escape, smoothed between whole steps; zero if it never does.
fn escape_time<B: Target>(cx: Exp<B, f32>, cy: Exp<B, f32>) -> Exp<B, f32> {
    let (x, y, steps) = while_loop(
        (cx, cy, lit(1)),
        // The smoothing needs a radius well beyond 2.
        |(x, y, steps)| (x * x + y * y).le(256.0) & steps.lt(LIMIT),
        |(x, y, steps)| (x * x - y * y + cx, 2.0 * x * y + cy, steps + 1),
    );
    let overshoot = (x * x + y * y).ln().ln() * LOG2_E;
    steps.lt(LIMIT).select(steps.cast::<f32>() + 2.0 - overshoot, lit(0.0f32))
}

/// From black, through blue and orange, to white.
fn colour<B: Target>(time: Exp<B, f32>) -> [Exp<B, u8>; 3] {
    let heat = (time * time / (time * time + 400.0)).sqrt();
    let glow = |centre: f64| (-14.0 * (heat - centre).powi(2)).exp();
    let shades = [heat.powi(3) * 1.4, heat.powi(2) * 0.9, glow(0.45) * heat * 1.4 + heat.powi(24)];
    // The cast saturates, as Rust's does.
    shades.map(|shade| (255.0 * shade).cast::<u8>())
}

fn picture<B: Target>(height: Ix<B>, width: Ix<B>) -> Matrix<B, [u8; 3]> {
    let step = 3.2 / width.cast::<f32>();
    let from_centre = |at: Ix<B>, extent: Ix<B>| 0.5 * (2 * at + 1 - extent).cast::<f32>() * step;
    generate((height, width), |(row, column)| {
        colour(escape_time(from_centre(column, width) - 0.7, from_centre(row, height)))
    })
}

fn run(out: &mut dyn Write) -> Result<()> {
    let mut arguments =
        Arguments::new("usage: mandelbrot [FILE.png] [--width N] [--target cpu|cuda|interp]");
    let target = arguments.target()?;
    let width: u32 = arguments.number("--width", 1200, 4..=16_000)?;
    let height = width * 3 / 4;
    let path = arguments.file().unwrap_or("mandelbrot.png".into());
    arguments.finish()?;
    let draw = AnyTarget::named(target)?.compile(picture)?;
    let (pixels, time) = timed(|| draw.call(i64::from(height), i64::from(width)));
    let pixels = pixels?;

    let bytes = pixels.as_slice().as_flattened();
    image::save_buffer_with_format(&path, bytes, width, height, ColorType::Rgb8, ImageFormat::Png)
        .map_err(|why| format!("cannot write {}: {why}", path.display()))?;
    Ok(writeln!(out, "drew {width}x{height} pixels in {time:.1?}, and wrote {}", path.display())?)
}

fn main() -> std::process::ExitCode {
    common::main(run)
}
