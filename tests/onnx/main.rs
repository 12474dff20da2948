//! ONNX models, judged by ONNX's own tests and by ONNX Runtime.

mod bad_input;
#[path = "../common/mod.rs"]
mod common;
mod graphs;
mod judges;
mod models;
mod node_tests;

use nikola::onnx::Model;
use nikola::{AnyArray, AnyTarget, Result};
use nikola_bench::cases::Case;
use std::fs;
use std::path::{Path, PathBuf};

/// Has `script` write its cases into a folder of their own, and gives them by name.
fn cases_of(script: &str, arguments: &[&str]) -> Vec<(String, Case)> {
    let folder = fresh_folder(script.trim_end_matches(".py"));
    judges::run_script(script, &folder, arguments);
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = paths.filter(|path| path.is_dir()).collect();
    paths.sort();
    paths
        .iter()
        .map(|path| (path.file_name().unwrap().display().to_string(), Case::read(path)))
        .collect()
}

fn fresh_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("onnx").join(name);
    _ = fs::remove_dir_all(&folder);
    folder
}

/// The outputs of each call, from one compile. What must be fixed is taken from the first call.
fn run(case: &Case, target: &str) -> Result<Vec<Vec<AnyArray>>> {
    let mut model = Model::open(&case.model)?;
    let fixed: Vec<_> = model.inputs_to_fix().iter().map(|port| port.name().to_owned()).collect();
    for (name, array) in case.calls[0].inputs.iter().filter(|(name, _)| fixed.contains(name)) {
        model.fix(name, array)?;
    }
    let compiled = AnyTarget::named(target)?.compile_model(&model)?;
    let outputs = case.calls.iter().map(|call| {
        let mut inputs = call.named();
        inputs.retain(|(name, _)| fixed.iter().all(|fixed| fixed != name));
        compiled.call(&inputs)
    });
    outputs.collect()
}

#[track_caller]
fn assert_right(name: &str, case: &Case, outputs: &[Vec<AnyArray>]) {
    for (number, (call, found)) in case.calls.iter().zip(outputs).enumerate() {
        case.compare(found, &call.outputs)
            .unwrap_or_else(|why| panic!("{name}, call {number}: {why}"));
    }
}

/// Holds the interpreter to the judge, and `target` to the interpreter's bits.
#[track_caller]
fn assert_agrees(name: &str, case: &Case, target: &str) {
    let [wanted, found] = ["interp", target]
        .map(|target| run(case, target).unwrap_or_else(|why| panic!("{name} on {target}: {why}")));
    assert_right(name, case, &wanted);
    assert!(found == wanted, "{name}: {target} does not give the interpreter's bits");
}
