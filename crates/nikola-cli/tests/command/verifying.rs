//! `verify`: what it compares, and that it can fail.

use crate::shell::{BAD_INPUT, MISMATCH, PROGRAM_FAILED, Shell, UNAVAILABLE, USAGE, has};
use serde_json::json;

#[test]
fn it_compares_the_targets_at_hand_and_names_the_others() {
    let said = Shell::without_devices().ok("verify statistics.nk --shape xs=100");
    has(&said, "made up from seed 0: `xs`");
    has(&said, "cpu     has the bits of interp, in 101 element(s)");
    has(&said, "cuda    skipped: `cuda` needs ");
    has(&said, "apt install verilator");
}

#[test]
#[ignore = "needs scripts/with-emulated-gpu"]
fn without_the_interpreter_the_first_target_is_the_reference() {
    let said = Shell::new().ok("verify saxpy.nk unnamed.npz --no-interp -t cuda,cpu");
    assert_eq!(
        said,
        "cpu     ran, as the reference\ncuda    has the bits of cpu, in 2 element(s)\n"
    );
}

#[test]
fn it_does_not_succeed_with_nothing_compared() {
    let shell = Shell::without_devices();
    shell.fails(UNAVAILABLE, "verify saxpy.nk unnamed.npz --no-interp", "nothing was compared");
    shell.fails(UNAVAILABLE, "verify saxpy.nk unnamed.npz -t cpu,fpga", "fpga was asked for");
    shell.fails(BAD_INPUT, "verify saxpy.nk 2 [] []", "the outputs have no elements");
    let shell = shell.with("NIKOLA_CC", "missing");
    shell.fails(UNAVAILABLE, "verify saxpy.nk unnamed.npz", "nothing was compared");
}

/// A shell whose C compiler first applies this command of sed's to the source.
fn with_wrong_compiler(edit: &str) -> Shell {
    let shell = Shell::new().with("NIKOLA_CC", "cc").with("NIKOLA_CACHE_DIR", "cache");
    let each = format!("case $word in *.c) sed -i '{edit}' \"$word\";; esac");
    shell.write("cc", format!("#!/bin/sh\nfor word; do {each}; done\nexec cc \"$@\"\n"));
    shell.script("chmod +x cc");
    shell
}

#[test]
fn a_compiler_that_changes_one_bit_is_caught() {
    let shell = with_wrong_compiler(r"s/\b1\.5f/1.5000001f/g");
    shell.write("near.nk", "nikola 1 fn(x: f32[]) { y = sweep i in extent(x, 0) { yield x[i] * 1.5 } -> store return y }");
    let said = shell.fails(MISMATCH, "verify near.nk [0,1,2] -t cpu", "cpu differs from interp");
    has(
        &said,
        "`result0`[1] is 1.5000001, not 1.5 (0x3fc00001, not 0x3fc00000); 2 of 3 element(s)",
    );
    has(&shell.ok("verify near.nk [0,1,2] -t cpu --math fast"), "the largest error is 2.38e-7");
}

#[test]
fn a_failure_that_no_result_depends_on_is_no_mismatch() {
    let shell = Shell::without_devices();
    let program = "nikola 1 fn(x: i32[], k: i64) {
        y = sweep i in extent(x, 0) { yield x[i] / x[i] } -> scan(0_i32) add
        return y[k] }";
    shell.write("prefix.nk", program);
    let report = shell.json(0, "verify prefix.nk [5,0] 0 -e 1");
    assert_eq!(report["targets"][1]["outcome"], "stopped");
    for words in ["", "-e 1 -t cpu"] {
        let words = format!("verify prefix.nk [5,0] 0 {words}");
        has(
            &shell.fails(PROGRAM_FAILED, &words, "cpu gave nothing to compare"),
            "no result depends",
        );
    }
    for words in ["", "--no-interp"] {
        shell.fails(PROGRAM_FAILED, &format!("verify prefix.nk [5,0] 1 {words}"), "by zero");
    }
}

/// A shell where `far.nk` is out of range on the CPU alone.
fn with_wrong_index() -> Shell {
    let shell = with_wrong_compiler("s/1234567/1234599/g");
    shell.write("far.nk", "nikola 1 fn(x: f32[], i: i64) { return x[i ^ 1234567] }");
    shell
}

#[test]
fn a_failure_where_no_operation_fails_is_a_mismatch() {
    with_wrong_index().fails(MISMATCH, "verify far.nk [1] 1234567 -t cpu", "cpu failed, and");
}

#[test]
#[ignore = "needs scripts/with-emulated-gpu"]
fn a_failure_of_the_first_target_is_held_against_the_next() {
    let words = "verify far.nk [1] 1234567 --no-interp -t cpu,cuda";
    with_wrong_index().fails(MISMATCH, words, "cpu failed, and");
}

#[test]
fn expected_floats_have_tolerances_and_integers_none() {
    let shell = Shell::new();
    let words = "verify identity.nk [[[1,nan],[inf,100]]] -t interp -e";
    shell.ok(&format!("{words} [[[1,nan],[inf,100.009]]]"));
    shell.ok(&format!("{words} [[[1.4,nan],[inf,100]]] --atol 0.5"));
    for (expected, index) in [
        ("[[[1,nan],[inf,100.009]]] --rtol 1e-5", [0, 1, 1]),
        ("[[[1,nan],[-inf,100]]]", [0, 1, 0]),
        ("[[[1,0],[inf,0]]]", [0, 0, 1]),
        ("[[[inf,nan],[inf,100]]]", [0, 0, 0]),
    ] {
        let report = shell.json(MISMATCH, &format!("{words} {expected}"));
        assert_eq!(report["targets"][0]["comparisons"][0]["differences"][0]["index"], json!(index));
    }
    has(
        &shell.fails(MISMATCH, &format!("{words} [[[1,1,1,1]]]"), "differs"),
        "is f32[1, 2, 2], not f32[1, 1, 4]",
    );
    shell.ok("verify statistics.nk [1000] -t interp -e result1=1000000");
    shell.fails(MISMATCH, "verify statistics.nk [1000] -t interp -e result1=1000001", "differs");
    shell.fails(USAGE, "verify statistics.nk --shape xs=1 -e result1=1", "not given");
}

#[test]
fn inputs_are_made_up_from_a_seed_where_shapes_are_known() {
    let shell = Shell::new();
    shell.fails(USAGE, "verify statistics.nk", "state `--shape xs=…`");
    shell.fails(USAGE, "verify statistics.nk --shape xs=2,2", "cannot be i32[2, 2]");
    shell.fails(USAGE, "verify statistics.nk --shape xs=99999999999", "are made up");
    shell.fails(USAGE, "verify mlp.onnx", "state `--dim batch=…`");
    shell.fails(USAGE, "verify mlp.onnx --dim rows=2", "the symbols are `batch`");
    // The failure shows the value.
    shell.write("at.nk", "nikola 1 fn(x: f32[], i: i64) { return x[i] }");
    let index = |seed: u32| {
        let words = format!("verify at.nk --shape x=2 --range i=7000,7999 --seed {seed}");
        shell.fails(PROGRAM_FAILED, &words, "index 7").split_once("index").unwrap().1.to_owned()
    };
    assert_eq!(index(1), index(1));
    assert_ne!(index(1), index(2));
    // One input's shape gives the symbol that the others share.
    has(&shell.ok("verify awkward.onnx int=[1,2,3] -t cpu"), "in 12 element(s)");
}
