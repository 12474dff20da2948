//! Exports a program for a C team: `cargo run --example export -- FOLDER`.

use nikola::Export;
use nikola::prelude::*;

fn saxpy<B: Target>(a: Exp<B, f32>, x: Vector<B, f32>, y: Vector<B, f32>) -> Vector<B, f32> {
    a * x + y
}

fn main() -> nikola::Result<()> {
    let Some(folder) = std::env::args_os().nth(1) else {
        eprintln!("Usage: export FOLDER\n\nWrites saxpy.h and saxpy.c there.");
        std::process::exit(2);
    };
    let export = Export::new("saxpy").with_parameters(["a", "x", "y"]).with_results(["z"]);
    export.c(saxpy)?.write_to(folder)
}
