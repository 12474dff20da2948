//! Runs one precompiled program on each target.

#![forbid(unsafe_code)]
#![deny(warnings, missing_docs)]

use nikola::prelude::*;
use nikola::Result;

/// The programs.
#[nikola::precompile(cpu, cuda)]
pub mod kernels {
    use nikola::prelude::*;
    use std::io::Write;

    /// A place.
    #[derive(Clone, Copy, Elem)]
    pub struct Point {
        /// Across.
        pub x: f32,
        /// Down.
        pub y: f32,
    }

    fn note_the_trace() {
        let log = std::fs::File::options().append(true).create(true).open("TRACES");
        log.unwrap().write_all(b".").unwrap();
    }

    /// How far one point is from the origin.
    #[must_use]
    pub fn length<B: Target>(points: Vector<B, Point>, which: Ix<B>) -> Exp<B, f32> {
        note_the_trace();
        let lengths = points.map(|p| (p.x * p.x + p.y * p.y).sqrt());
        lengths.sort().at(which)
    }
}

use kernels::Point;

const POINTS: [Point; 2] = [Point { x: 5.0, y: 12.0 }, Point { x: 3.0, y: 4.0 }];

type Length<B> = Compiled<B, fn(Array<Point, 1>, i64) -> f32>;

fn report<B: Target>(name: &str, length: &Length<B>) -> Result<()> {
    let (longest, error) = (length.call(&POINTS, 1)?, length.call(&POINTS, 2).unwrap_err());
    let (file, line) = (error.file().unwrap(), error.line().unwrap());
    println!("{name}: {longest}, and {:?} at {file}:{line}", error.kind());
    Ok(())
}

fn main() -> Result<()> {
    assert!(Cpu::new()?.compile(|x: Vector<_, f32>| x + 1.0).is_err(), "there is a C compiler");
    assert!(Cuda::new()?.compile(|x: Vector<_, f32>| x + 1.0).is_err(), "there is an NVRTC");
    let too_old = kernels::cuda::length(&Cuda::offline(70)?).unwrap_err();
    assert!(too_old.message().contains("`architecture = 70`"), "{too_old}");
    report("cpu", &kernels::cpu::length(&Cpu::new()?)?)?;
    report("cuda", &kernels::cuda::length(&Cuda::new()?)?)
}

#[test]
fn the_module_can_still_be_compiled_at_run_time() -> Result<()> {
    let cpu = Cpu::new()?;
    let (early, late) = (kernels::cpu::length(&cpu)?, cpu.compile(kernels::length)?);
    assert_eq!(early.call(&POINTS, 0)?.to_bits(), late.call(&POINTS, 0)?.to_bits());
    Ok(())
}
