//! The time to compile Black-Scholes in a fresh process, with an empty cache and with a full one.

use crate::{Outcome, minima, seconds};
use nikola::Cpu;
use nikola_bench::workloads::black_scholes;
use std::path::Path;
use std::process::{Command, Stdio};

/// The argument that makes this program compile once, and print how long that took.
pub const CHILD: &str = "compile-once";

pub fn child() -> Outcome {
    let (time, _compiled) = seconds(|| Ok(Cpu::new()?.compile(black_scholes::program)?))?;
    println!("{time}");
    Ok(())
}

fn compile_in_child(cache: &Path) -> Outcome<f64> {
    let mut child = Command::new(std::env::current_exe()?);
    child.arg(CHILD).env("NIKOLA_CACHE_DIR", cache).stderr(Stdio::inherit());
    let printed = String::from_utf8(child.output()?.stdout)?;
    Ok(printed.trim().parse().map_err(|_| "compiling in a fresh process failed")?)
}

pub fn report() -> Outcome {
    let [cold, cached] = minima(9, || {
        let cache = tempfile::tempdir()?;
        Ok([compile_in_child(cache.path())?, compile_in_child(cache.path())?])
    })?;
    println!("Black-Scholes: `Cpu::new` and `compile`, in a fresh process");
    println!("  {:<26}{:9.2} ms", "cold", cold * 1e3);
    println!("  {:<26}{:9.2} ms  {:.0}x faster than cold", "cached", cached * 1e3, cold / cached);
    Ok(())
}
