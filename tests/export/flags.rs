//! Whatever the compiler's flags are, the C gives the right bits or says that it cannot.

use crate::common::caller::Call;
use crate::common::data::Data;
use crate::common::exported::{Cc, output_of};
use crate::common::inputs::floats;
use crate::subject::{Subject, assert_same, build};
use nikola::prelude::*;
use nikola::{ErrorKind, Export, Result};
use tempfile::TempDir;

type Floats = Vector<Cpu, f32>;

/// Sums of products, in vectors, and in the scalar code of a complex product.
fn products(x: Floats, y: Floats) -> (Floats, Val<Cpu, (f32, f32)>) {
    let turn = |(re, im): Val<Cpu, (f32, f32)>, (c, s): Val<Cpu, (f32, f32)>| {
        (re * c - im * s, re * s + im * c)
    };
    (x * y + x, x.zip(y).fold((lit(1.0f32), lit(0.0f32)), turn))
}

fn inputs() -> [Data; 2] {
    [floats(&[203], 1, 0.6, 0.8), floats(&[203], 2, 0.6, 0.8)]
}

fn answer(subject: &Subject, command: &'static str, linker: Cc) -> Result<Vec<Data>> {
    let project = build(Cc::native(command), [subject]);
    project.caller_by(linker, "main.c")(&[Call::new(0, &inputs())]).remove(0)
}

#[test]
#[ignore = "needs gcc and clang"]
fn flags_and_widths_do_not_change_the_bits() {
    let cases = [
        (None, "gcc -O0 -march=native"),
        (None, "gcc -O3 -march=native -ffp-contract=fast -flto -ffat-lto-objects"),
        (Some(64), "gcc -Os -march=native"),
        (Some(16), "clang -O3 -march=native -std=c17"),
        (Some(32), "clang -O1"),
    ];
    for (width, command) in cases {
        let settings = |export: Export| width.into_iter().fold(export, Export::with_vector_bytes);
        let subject = Subject::with("products", settings, products);
        let linker = Cc::native(if command.contains("-flto") { command } else { "cc" });
        assert_same(
            &answer(&subject, command, linker),
            &subject.interpreter.run(&inputs()),
            command,
        );
    }
}

#[test]
#[ignore = "needs gcc, clang, and x86-64 with FMA"]
fn what_would_change_them_is_refused() {
    let (subject, folder) = (Subject::new("products", products), TempDir::new().unwrap());
    subject.exported.write_to(folder.path()).unwrap();
    for (command, words) in [
        ("gcc -Ofast", "-fno-fast-math"),
        ("clang -ffast-math", "-fno-fast-math"),
        ("gcc -ffinite-math-only", "-fno-fast-math"),
        ("gcc -mfpmath=387", "excess precision"),
        ("gcc -fsingle-precision-constant", "64 bits"),
        ("clang -ffreestanding --target=powerpc64-linux-gnu", "little-endian"),
    ] {
        let mut compiler = Cc::native(command).start(folder.path());
        let output = compiler.args(["-fsyntax-only", "products.c"]).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && said.contains(words), "{command}: {said:.2000}");
    }
    // No macro shows these, so the call finds them.
    for (command, linker, words) in [
        ("clang -O1 -mfma -ffp-contract=fast", "cc", "-ffp-contract=off"),
        ("gcc", "gcc -ffast-math", "flushes"),
    ] {
        let error = answer(&subject, command, Cc::native(linker)).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Unavailable && error.message().contains(words),
            "{error}"
        );
    }
}

#[test]
#[ignore = "needs gcc for x86-64 and aarch64"]
fn the_flags_choose_the_vectors_and_only_fast_math_fuses() {
    let folder = TempDir::new().unwrap();
    for (name, math) in [("exact", Math::Exact), ("fast", Math::Fast)] {
        Export::new(name).with_math(math).c(products).unwrap().write_to(folder.path()).unwrap();
    }
    for (command, file, wanted, unwanted) in [
        ("gcc -O1 -march=skylake-avx512", "exact.c", "%zmm", "vfmadd"),
        ("gcc -O1 -march=haswell", "fast.c", "vfmadd", "%zmm"),
        ("gcc -O1", "fast.c", "mulps", "fmaf"),
        ("aarch64-linux-gnu-gcc -O1", "fast.c", "fmla", "fmaf"),
    ] {
        let code = output_of(Cc::native(command).start(folder.path()).args(["-S", "-o-", file]));
        assert!(code.contains(wanted) && !code.contains(unwanted), "{command} {file}");
    }
}

#[test]
#[ignore = "needs gcc for x86-64"]
fn narrow_vectors_assemble_with_the_registers_of_wide_ones() {
    // Every sum stays live until the end, so that gcc reaches for all 32 registers.
    let crowded = |xs: Vector<Cpu, f64>| {
        xs.map(|x| {
            let parts: Vec<_> = (1..40).map(|k| (x + f64::from(k)).cast::<f32>()).collect();
            let total = parts.iter().fold(lit(0.0f32), |total, &part| total + part);
            parts.iter().fold(total, |product, &part| product * part)
        })
    };
    let folder = TempDir::new().unwrap();
    let exported = Export::new("crowded").with_vector_bytes(32).c(crowded).unwrap();
    exported.write_to(folder.path()).unwrap();
    let mut compiler = Cc::native("gcc -O2 -march=skylake-avx512").start(folder.path());
    output_of(compiler.args(["-c", "crowded.c"]));
    let code = output_of(compiler.args(["-S", "-o-"]));
    assert!(code.contains("vinsertf128") && code.contains("%ymm31"));
}

#[test]
#[ignore = "needs gcc and clang for x86-64"]
fn a_helper_for_one_width_is_hidden_from_the_others() {
    let folder = TempDir::new().unwrap();
    let lookup = |table: Floats, places: Vector<Cpu, i32>| table.gather(places);
    Export::new("lookup").c(lookup).unwrap().write_to(folder.path()).unwrap();
    for (command, gathers) in [
        ("gcc -O1", false),
        ("clang -O1 -march=haswell", false),
        ("clang -O1 -march=skylake-avx512", true),
    ] {
        let mut compiler = Cc::native(command).start(folder.path());
        let code = output_of(compiler.args(["-S", "-o-", "lookup.c"]));
        assert_eq!(code.contains("vpgatherdd"), gathers, "{command}");
    }
}
