//! ONNX's own tests of each operator.

use crate::common::is_soak;
use crate::{assert_agrees, assert_right, cases_of, run};
use nikola_bench::cases::Case;
use std::sync::LazyLock;

/// Each test that is refused, and the operator that its error names.
const REFUSED: [(&str, &str); 5] = [
    ("test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True", "AveragePool"),
    ("test_training_dropout", "Dropout"),
    ("test_training_dropout_default", "Dropout"),
    ("test_training_dropout_default_mask", "Dropout"),
    ("test_training_dropout_mask", "Dropout"),
];

/// Those that use only the operators which the manual lists.
static CASES: LazyLock<Vec<(String, Case)>> = LazyLock::new(|| {
    let page = include_str!("../../docs/onnx.md");
    let list = page.split_once("## Operators\n\n").unwrap().1.split_once("\n\n").unwrap().0;
    cases_of("node_tests.py", &list.split_whitespace().collect::<Vec<_>>())
});

#[test]
#[ignore = "needs onnx"]
fn each_passes_on_the_interpreter_or_is_refused_by_name() {
    assert_eq!(CASES.len(), 791);
    for (name, case) in &*CASES {
        match (run(case, "interp"), REFUSED.iter().find(|(refused, _)| refused == name)) {
            (Ok(outputs), None) => assert_right(name, case, &outputs),
            (Err(error), Some((_, operator))) => {
                let said = error.to_string();
                assert!(
                    said.contains(operator) && said.contains("not supported"),
                    "{name}: {said}"
                );
            }
            (outcome, _) => panic!("{name}: {outcome:?}"),
        }
    }
}

#[test]
#[ignore = "needs onnx"]
fn a_sample_gives_the_same_bits_on_the_cpu() {
    let accepted =
        CASES.iter().filter(|(name, _)| REFUSED.iter().all(|(refused, _)| refused != name));
    for (name, case) in accepted.step_by(if is_soak() { 1 } else { 17 }) {
        assert_agrees(name, case, "cpu");
    }
}
