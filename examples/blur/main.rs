//! Blurs a picture with two stencils. The program is in `gaussian.rs`.
//!
//! `cargo run --release --example blur -- [INPUT [OUTPUT]] [--sigma S] [--target NAME]`

#[path = "../common/mod.rs"]
mod common;
mod files;
mod gaussian;

use common::{Result, arguments::Arguments, check, timed};
use files::Picture;
use gaussian::{Pixel, blur, plain_pixel, taps};
use nikola::{AnyTarget, prelude::*};
use std::io::Write;

const USAGE: &str = "\
usage: blur [INPUT [OUTPUT]] [--sigma S] [--target cpu|cuda|interp]

  INPUT      a PNG or a JPEG; without one, it blurs a test picture
  OUTPUT     the PNG to write, at 8 bits a channel (default: blurred.png)
  --sigma S  the standard deviation in pixels, from 0.1 to 20 (default: 2)";

/// A chequered disc. What surrounds it is transparent green, which must not show at its edge.
fn test_picture() -> Result<Picture> {
    let pixel = |at: i32| match (at / 640 - 240, at % 640 - 320) {
        (y, x) if x * x + y * y > 200 * 200 => [0, 255, 0, 0],
        (y, x) if (x.div_euclid(50) + y.div_euclid(50)) % 2 == 0 => [230, 40, 40, 255],
        _ => [30, 40, 160, 255],
    };
    let pixels = Tensor::new([480, 640], (0..480 * 640).map(pixel).collect())?;
    Ok(Picture { pixels, profile: None })
}

/// How far a grid of pixels, with the corners among them, is from plain Rust's.
fn differences(sharp: &Tensor<Pixel, 2>, soft: &Tensor<Pixel, 2>, taps: &[(i64, f64)]) -> Vec<f64> {
    let [rows, columns] = sharp.shape().map(|extent| (0..=12).map(move |k| k * (extent - 1) / 12));
    let grid = rows.flat_map(|row| columns.clone().map(move |column| [row, column]));
    let at_pixel = |at: [usize; 2]| {
        let (staged, plain) = (soft[at], plain_pixel(sharp, taps, at));
        // A pixel that cannot be seen has no colour to compare.
        let channels = if staged[3] == 0 { 3..4 } else { 0..4 };
        channels.map(move |channel| f64::from(staged[channel]) - plain[channel])
    };
    grid.flat_map(at_pixel).collect()
}

fn run(out: &mut dyn Write) -> Result<()> {
    let mut arguments = Arguments::new(USAGE);
    let target = arguments.target()?;
    let taps = taps(arguments.number("--sigma", 2.0, 0.1..=20.0)?);
    let (input, output) = (arguments.file(), arguments.file().unwrap_or("blurred.png".into()));
    arguments.finish()?;
    let name = output.display();
    if input.as_ref().is_some_and(|input| files::are_same(input, &output)) {
        Err(format!("writing {name} would overwrite the input; name another output"))?;
    }
    if !output.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("png")) {
        Err(format!("the output is a PNG, so its name must end in .png, unlike {name}"))?;
    }
    let Picture { pixels: sharp, profile } = match input {
        Some(path) => {
            files::read(&path).map_err(|why| format!("cannot read {}: {why}", path.display()))?
        }
        None => test_picture()?,
    };

    let blur = AnyTarget::named(target)?.compile(|picture| blur(picture, &taps))?;
    let (soft, time) = timed(|| blur.call(&sharp));
    let soft = soft?;
    let differences = differences(&sharp, &soft, &taps);
    files::write(&output, Picture { pixels: soft, profile })
        .map_err(|why| format!("cannot write {name}: {why}"))?;

    let [height, width] = sharp.shape();
    writeln!(out, "blurred {width}x{height} pixels in {time:.1?}, and wrote {name}")?;
    // Rounding to a whole level accounts for a half.
    check(out, "difference from plain Rust", differences, 0.51)
}

fn main() -> std::process::ExitCode {
    common::main(run)
}
