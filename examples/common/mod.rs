//! What the examples share, none of which is nikola's: arguments, errors, timing and a closed form.

#![allow(dead_code, reason = "no example uses all of it")]

pub mod arguments;
pub mod european;

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

pub type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// Runs an example on standard output, and reports its error.
pub fn main(run: impl FnOnce(&mut dyn Write) -> Result<()>) -> ExitCode {
    let Err(error) = run(&mut io::stdout().lock()) else { return ExitCode::SUCCESS };
    // A reader such as `head` may stop early.
    if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

/// What `run` gives, and how long it took.
pub fn timed<T>(run: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (run(), start.elapsed())
}

/// Prints the times of the same work in nikola and in plain Rust.
pub fn compare(out: &mut dyn Write, work: &str, staged: Duration, plain: Duration) -> Result<()> {
    let build = if cfg!(debug_assertions) { "not optimised: use --release" } else { "one thread" };
    Ok(writeln!(out, "{work}: nikola {staged:.1?}, plain Rust {plain:.1?} ({build})")?)
}

/// Prints the largest of `errors`, and fails if that is NaN or over `limit`.
pub fn check(
    out: &mut dyn Write,
    name: &str,
    errors: impl IntoIterator<Item = f64>,
    limit: f64,
) -> Result<()> {
    let largest = errors.into_iter().map(f64::abs).max_by(f64::total_cmp).unwrap_or(0.0);
    writeln!(out, "{name}: {largest:.2e}")?;
    if largest <= limit { Ok(()) } else { Err(format!("the {name} is over {limit:e}"))? }
}

/// Fails unless a target's results have the bits of the interpreter's.
pub fn check_bits(found: &[f32], wanted: &[f32]) -> Result<()> {
    let is_alike = found.iter().map(|x| x.to_bits()).eq(wanted.iter().map(|x| x.to_bits()));
    if is_alike { Ok(()) } else { Err("the results differ from the interpreter's")? }
}
