//! What each choice of features makes a user build.

use std::process::Command;

const HEAVY: [&str; 9] = [
    "cudarc",
    "lrtable",
    "mpi",
    "mpi-sys",
    "nikola-cuda",
    "nikola-onnx",
    "nikola-parser",
    "nikola-rtl",
    "prost",
];

/// Which of [`HEAVY`] are built, for the user's crate or for a macro, with only these features.
fn heavy_crates(features: &str) -> Vec<&'static str> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["tree", "--locked", "--package=nikola", "--edges=normal,build", "--prefix=none"]);
    cargo.args(["--no-default-features", "--features", features]);
    let output = cargo.current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let tree = String::from_utf8(output.stdout).unwrap();
    let is_built = |name: &&str| tree.lines().any(|line| line.starts_with(&format!("{name} v")));
    HEAVY.into_iter().filter(is_built).collect()
}

#[test]
fn a_user_of_the_cpu_alone_builds_no_other_back_end() {
    for features in ["", "macros,ndarray_0_17,num-traits_0_2,precompile,stream"] {
        assert_eq!(heavy_crates(features), [""; 0], "with {features:?}");
    }
}

#[test]
fn a_back_end_brings_only_itself() {
    assert_eq!(heavy_crates("cuda,precompile,stream"), ["cudarc", "nikola-cuda"]);
    assert_eq!(heavy_crates("fpga,precompile,stream"), ["nikola-rtl"]);
    assert_eq!(heavy_crates("onnx"), ["nikola-onnx", "prost"]);
}
