//! What a call needs, and what it says when that is missing.

use crate::common::process::{assert_passed, role, this_test_again};
use crate::devices::{bench, stalling};
use crate::planted::divider;
use nikola::ErrorKind;
use nikola::prelude::*;

/// Runs this test again with each variable set, where a call must fail with those words.
fn a_call_fails_with(cases: &[(&str, &str, &str)]) {
    let Some(words) = role() else {
        for (variable, value, words) in cases {
            assert_passed(this_test_again(words).env(variable, value).output().unwrap());
        }
        return;
    };
    let design = Fpga::new().unwrap().compile(|xs: Vector<_, u8>| xs + 1).unwrap();
    assert!(design.source().contains("module nikola_core"));
    let error = design.call(&[1]).unwrap_err();
    assert!(error.kind() == ErrorKind::Unavailable && error.message().contains(&words), "{error}");
}

#[test]
fn without_verilator_a_design_compiles_and_a_call_says_how_to_get_it() {
    a_call_fails_with(&[
        (
            "NIKOLA_VERILATOR",
            "no-verilator",
            "`no-verilator` was not found. Install version 5 (`apt install",
        ),
        ("NIKOLA_VERILATOR", "cc", "says that it is"),
    ]);
}

#[test]
#[ignore = "needs Verilator"]
fn without_a_compiler_a_call_says_how_to_get_one() {
    a_call_fails_with(&[
        ("NIKOLA_CXX", "no-c++", "`no-c++` was not found. Install g++"),
        ("NIKOLA_CXX", "false", "does not work"),
    ]);
}

#[test]
#[ignore = "needs Verilator and clang"]
fn clang_builds_models_too() {
    if role().is_none() {
        return assert_passed(
            this_test_again("clang").env("NIKOLA_CXX", "clang++").output().unwrap(),
        );
    }
    assert_eq!(divider(&bench(Some(1)), None).call(&[6, 9, 12], 3, 0).unwrap().0, [2, 3, 4]);
}

#[test]
fn an_extent_must_fit_its_port() -> nikola::Result<()> {
    let design = Fpga::new()?.compile(|m: Matrix<_, u8>| m + 1)?;
    let error = design.call((&[][..], [1 << 32, 0])).unwrap_err();
    assert!(error.kind() == ErrorKind::Limit && error.message().contains("2^32"), "{error}");
    Ok(())
}

#[test]
#[ignore = "needs Verilator"]
fn every_way_to_call_works() -> nikola::Result<()> {
    let device = stalling(1).with_lanes(2);
    let step = device.compile(|xs: Vector<_, i32>, by: Exp<_, i32>| xs + by)?;
    let (mut state, mut room) = (vec![1, 2, 3], [0; 4]);
    step.update(&mut state, -5)?;
    assert_eq!(step.call_into(&state, 1, &mut room)?, [3]);
    assert_eq!(room, [-3, -2, -1, 0]);
    assert_eq!(step.call_into(&state, 1, &mut room[..2]).unwrap_err().kind(), ErrorKind::Shape);
    assert_eq!(step.call_resident(&device.upload(&state)?, 4)?.download()?, [0, 1, 2]);
    assert_eq!(divider(&bench(None), None).profile(&[4], 2, 0)?.kernels()[0].runs(), 1);
    Ok(())
}
