//! The examples, run as a user runs them.

mod black_scholes;
mod embed;
mod export;
mod hardware;
mod json_parser;
mod pictures;
mod precompiled;
mod radio;
mod simulations;
mod targets;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use tempfile::TempDir;

/// Where cargo puts the examples. `cargo test --test examples` would not build them unasked.
static EXAMPLES: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--examples", "--message-format=json-render-diagnostics"]);
    cargo.args(nikola::stream::HAS_MPI.then_some("--features=nikola-stream/mpi"));
    cargo.args((!cfg!(debug_assertions)).then_some("--release"));
    let output = cargo.current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let messages = String::from_utf8(output.stdout).unwrap();
    let (_, rest) = messages.split_once(r#""executable":""#).expect("cargo names an example");
    Path::new(rest.split('"').next().unwrap()).parent().unwrap().to_owned()
});

/// What the example printed if it succeeded, or else its error.
fn run(example: &str, folder: &TempDir, arguments: &[&str]) -> Result<String, String> {
    let mut command = Command::new(EXAMPLES.join(example));
    command.env("NIKOLA_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("examples"));
    let output = command.args(arguments).current_dir(folder).output().unwrap();
    let [out, error] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    match output.status.code() {
        Some(0) => Ok(out),
        Some(1) if out.is_empty() => Err(error),
        _ => panic!("{example} ended with {}:\n{out}\n{error}", output.status),
    }
}

fn figure_after(label: &str, report: &str) -> f64 {
    let (_, rest) = report.split_once(label).unwrap_or_else(|| panic!("no {label} in {report}"));
    rest.split_whitespace().next().unwrap().parse().unwrap()
}
