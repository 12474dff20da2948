//! Small graphs with weights and symbolic dimensions, and random convolutions and pools.

use crate::common::is_soak;
use crate::{assert_agrees, assert_right, cases_of, run};
use nikola_bench::cases::Case;
use std::sync::LazyLock;

pub static CASES: LazyLock<Vec<(String, Case)>> =
    LazyLock::new(|| cases_of("graphs.py", &[if is_soak() { "420" } else { "42" }]));

#[test]
#[ignore = "needs ONNX Runtime"]
fn each_matches_onnx_runtime_and_has_the_same_bits_on_the_cpu() {
    for (number, (name, case)) in CASES.iter().enumerate() {
        if is_soak() || !name.starts_with("window") || number % 6 == 0 {
            assert_agrees(name, case, "cpu");
        } else {
            assert_right(
                name,
                case,
                &run(case, "interp").unwrap_or_else(|why| panic!("{name}: {why}")),
            );
        }
    }
}

#[test]
#[ignore = "needs ONNX Runtime and a GPU"]
fn some_have_the_same_bits_on_cuda() {
    let is_chosen = |name: &str| match is_soak() {
        true => name.len() != "window_100".len(),
        false => name == "image_of_any_size",
    };
    let chosen: Vec<_> = CASES.iter().filter(|(name, _)| is_chosen(name)).collect();
    assert!(!chosen.is_empty());
    chosen.iter().for_each(|(name, case)| assert_agrees(name, case, "cuda"));
}
