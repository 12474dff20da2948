//! Faults planted in generated kernels, to show that the emulator and the comparisons catch them.

use crate::common::data::Data;
use crate::common::engine::{Engine, THREADS, Verdict};
use crate::common::process::{role, this_test_again};
use nikola_core::text;
use nikola_cuda::{CudaBackend, Tuning};
use nikola_lang::table::ScalarType;

/// A scan whose operator keeps its right operand, unless that is zero.
const PROGRAM: &str = "nikola 1 fn(xs: i32[]) {
  n = extent(xs, 0)
  ys = sweep i in n { yield xs[i] } -> scan(0_i32) |a, b| { yield select(b == 0, a, b) }
  return ys
}";

/// What is wrong with the program's answer, once `from` in its source has become `to`.
fn objection(from: &str, to: &str) -> Option<String> {
    let function = text::parse(PROGRAM, "planted.nk").unwrap();
    let mut built = Engine::cuda(Tuning::default()).build(&function).unwrap();
    assert!(built.artifact.source.contains(from), "the source has no `{from}`");
    let source = built.artifact.source.replace(from, to);
    built.artifact.code = CudaBackend::on_device(0).unwrap().cubin(&source).unwrap();
    let inputs = [Data::vector(ScalarType::I32, (0..9001).map(|k| k % 5 * k).collect())];
    Verdict::of(&function, &inputs).objection(&built.load(&THREADS[0]).unwrap().run(&inputs))
}

/// A fault ends a process's use of the device, so it is planted in a child.
fn is_caught(from: &str, to: &str, signs: &[&str]) {
    if role().is_some() {
        assert_eq!(objection(from, from), None);
        return eprintln!("{}", objection(from, to).expect("the fault went unseen"));
    }
    let output = this_test_again("planted").output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && signs.iter().any(|sign| said.contains(sign)), "{said}");
}

#[test]
#[ignore = "needs scripts/with-emulated-gpu"]
fn a_missing_barrier() {
    is_caught("nk_meet(team);\n    nodes.groups", "nodes.groups", &["race", "unwritten"]);
}

#[test]
#[ignore = "needs scripts/with-emulated-gpu"]
fn an_overrun() {
    is_caught("if (at < left) place", "if (at <= left + 1) place", &["out of bounds"]);
}

#[test]
#[ignore = "needs scripts/with-emulated-gpu"]
fn swapped_operands() {
    is_caught("node = op(left, node);", "node = op(node, left);", &["differs in"]);
}
