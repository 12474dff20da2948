//! Names, and the flags that a file may be built with.

use crate::common::exported::output_of;
use crate::common::nvcc::Project;
use nikola::prelude::*;
use nikola::{ErrorKind, Export};

#[test]
fn names_that_cuda_takes_are_refused() {
    let export = |name| Export::new(name).cuda(|x: Exp<Cuda, f32>| x);
    for name in ["norm", "normcdf", "rsqrtf", "max", "uint4", "double4_16a", "cudaMalloc", "sin"] {
        assert_eq!(export(name).unwrap_err().kind(), ErrorKind::Program, "{name}");
    }
    for name in ["normalise", "unit4", "cuda_sum", "maximum"] {
        assert!(export(name).unwrap().header().contains(&format!("nikola_status {name}(")));
    }
}

#[test]
#[ignore = "needs nvcc"]
fn no_flag_silently_changes_the_arithmetic() {
    let program = |xs: Vector<Cuda, f32>, ys: Vector<Cuda, f64>| {
        ((xs * xs + xs).sqrt() / (xs - xs * 0.3), (ys * ys + ys).sqrt() / (ys - ys * 0.3))
    };
    let project = Project::default();
    Export::new("sample").cuda(program).unwrap().write_to(project.folder()).unwrap();
    let build = |flags: &[&str]| {
        let mut nvcc = project.nvcc();
        nvcc.args(["-arch=sm_90", "sample.cu", "-o", "built"]).args(flags);
        nvcc
    };
    let ptx = |flags: &[&str]| {
        output_of(build(flags).arg("-ptx"));
        std::fs::read_to_string(project.folder().join("built")).unwrap()
    };
    // The assembler never contracts an instruction that names its rounding.
    let loose = ptx(&["-fmad=true", "-prec-div=false", "-prec-sqrt=false"]);
    for operation in ["add", "sub", "mul", "div", "sqrt"] {
        assert!(["f32", "f64"].iter().all(|ty| loose.contains(&format!("{operation}.rn.{ty}"))));
    }
    assert!(loose == ptx(&["-fmad=false"]) && !loose.contains("fma."));

    let flushes = "must_be_built_without_ftz";
    let refused = [
        ("-ftz=true", flushes),
        ("--use_fast_math", flushes),
        ("-Xcompiler=-ffast-math", "fast-math"),
    ];
    for (flag, why) in refused {
        let output = build(&[flag, "-c"]).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && said.contains(why), "{flag}: {said}");
    }
}
