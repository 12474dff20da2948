//! Small graphs with weights and symbolic dimensions, and random convolutions and pools.

use crate::common::is_soak;
use crate::{assert_agrees, assert_right, cases_of, run};
use nikola::onnx::Model;
use nikola_bench::cases::Case;
use nikola_core::cpu;
use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

pub static CASES: LazyLock<Vec<(String, Case)>> =
    LazyLock::new(|| cases_of("graphs.py", &[if is_soak() { "420" } else { "42" }]));

fn is_random(name: &str) -> bool {
    name.starts_with("random")
}

#[test]
#[ignore = "needs ONNX Runtime"]
fn each_matches_onnx_runtime_and_has_the_same_bits_on_the_cpu() {
    for (number, (name, case)) in CASES.iter().enumerate() {
        if is_soak() || !is_random(name) || number % 6 == 0 {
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
        true => !is_random(name) || name.len() == "random_10".len(),
        false => name == "image_of_any_size",
    };
    let chosen: Vec<_> = CASES.iter().filter(|(name, _)| is_chosen(name)).collect();
    assert!(!chosen.is_empty());
    chosen.iter().for_each(|(name, case)| assert_agrees(name, case, "cuda"));
}

#[test]
#[ignore = "needs ONNX Runtime"]
fn nodes_that_share_a_weight_share_its_packed_copy() {
    let (_, case) = CASES.iter().find(|(name, _)| name == "shared_weights").unwrap();
    let function = Model::open(&case.model).unwrap().import().unwrap();
    let built = cpu::generate(function, cpu::Isa::Avx2, &Default::default()).unwrap();
    let packed = built.interface.constants.iter().filter(|data| !data.as_bytes().is_empty());
    // One for each row of the filter, and the matrix each way round.
    assert_eq!(packed.map(Arc::as_ptr).collect::<HashSet<_>>().len(), 3 + 2);
}
