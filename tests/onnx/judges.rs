//! Runs the scripts that have `onnx` and ONNX Runtime make cases.

use std::path::Path;
use std::process::Command;

/// What the script printed.
pub fn run_script(script: &str, folder: &Path, arguments: &[&str]) -> String {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let tools = root.join(std::env::var_os("NIKOLA_TOOLS").unwrap_or(".tools".into()));
    let mut python = Command::new(tools.join("onnx/bin/python"));
    python.arg("-B").arg(root.join("scripts/onnx").join(script)).arg(folder).args(arguments);
    let output = python.output().expect("scripts/test installs the judges");
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
