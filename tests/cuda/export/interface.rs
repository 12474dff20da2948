//! What a C++ caller sees: `interface.cpp` has the checks, and links three programs together.

use crate::common::exported::output_of;
use crate::common::nvcc::{Project, emulator};
use nikola::Export;
use nikola::prelude::*;

fn scale<B: Target>(xs: Vector<B, f32>, k: Exp<B, f32>) -> Vector<B, f32> {
    xs * (k * 0.5)
}

fn widen(xs: Vector<Cuda, u8>) -> (Vector<Cuda, f64>, Vector<Cuda, u8>, Ix<Cuda>) {
    let kept = xs.cast::<f64>().filter(|x| x.gt(0.0));
    (kept, xs, kept.len())
}

#[test]
#[ignore = "needs nvcc, and a GPU or scripts/with-emulated-gpu"]
fn devices_streams_threads_and_exhaustion() {
    let mut project = Project::default();
    let programs = [
        ("scale.cu", Export::new("scale").cuda(scale)),
        ("widen.cu", Export::new("widen").cuda(widen)),
        ("scale_on_cpu.c", Export::new("scale_on_cpu").c(scale)),
    ];
    for (file, exported) in programs {
        exported.unwrap().write_to(project.folder()).unwrap();
        project.compile(&[file]);
    }
    project.add("main.cpp", include_str!("interface.cpp"));
    let (mut program, mut on_hardware) = (project.link(), project.link_for_hardware());
    output_of(on_hardware.arg("absent").env("CUDA_VISIBLE_DEVICES", ""));
    if emulator().is_none() {
        output_of(&mut program);
        return;
    }
    program.arg("small").env("NIKOLA_EMULATOR_MEMORY", (1 << 20).to_string());
    for has_pools in ["1", "0"] {
        output_of(program.env("NIKOLA_EMULATOR_POOLS", has_pools));
    }
}
