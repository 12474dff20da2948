//! The time to compile Black-Scholes in a fresh process, with an empty cache and with a full one.

use crate::{Outcome, minima, seconds};
use nikola::Cpu;
use nikola_bench::workloads::black_scholes;
use nikola_core::cpu::{COMPILER_FLAGS, Isa};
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

/// The compiler that nikola calls, called on the file `source` as that file's heading says.
fn bare_cc(source: &Path) -> Outcome<f64> {
    let name = std::env::var_os("NIKOLA_CC").filter(|name| !name.is_empty());
    let mut cc = Command::new(name.unwrap_or("cc".into()));
    cc.args(COMPILER_FLAGS).args(Isa::native().flags()).args(["-pipe", "-shared", "-o"]);
    cc.arg(source.with_extension("so")).arg(source).arg("-lm");
    let (time, status) = seconds(|| Ok(cc.status()?))?;
    if status.success() { Ok(time) } else { Err(format!("{cc:?} failed").into()) }
}

pub fn report() -> Outcome {
    let folder = tempfile::tempdir()?;
    let source = folder.path().join("program.c");
    std::fs::write(&source, Cpu::new()?.compile(black_scholes::program)?.source())?;
    let [cc, cold, cached] = minima(9, || {
        let cache = tempfile::tempdir()?;
        Ok([bare_cc(&source)?, compile_in_child(cache.path())?, compile_in_child(cache.path())?])
    })?;
    let row = |name, time: f64, note| println!("  {name:<26}{:9.2} ms{note}", time * 1e3);
    println!("Compiling Black-Scholes in a fresh process");
    row("the bare `cc` call", cc, String::new());
    row("`compile`, cold", cold, format!("  {:.2}x the time of `cc`", cold / cc));
    let gains = format!("  {:.0}x as fast as cold, {:.0}x as `cc`", cold / cached, cc / cached);
    row("`compile`, from the cache", cached, gains);
    Ok(())
}
