//! What a header promises, as callers in C and Python find it.

use crate::common::exported::{Cc, Project, output_of};
use crate::common::inputs::floats;
use crate::subject::{Subject, build};
use nikola::prelude::*;
use nikola_bench::workloads::{saxpy, softmax};
use std::process::Command;
use tempfile::TempDir;

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/export");
const INCLUDE: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/crates/nikola-core/src/export/c/include");

type Floats = Vector<Cpu, f32>;

/// The programs that `calls.c` and `block.c` know.
fn project(cc: Cc) -> Project {
    let spread = |x: Floats, i: Ix<Cpu>| (x.reverse(), x * 2.0, x.sort().at(i));
    let subjects = [
        Subject::with(
            "saxpy",
            |it| it.with_parameters(["x", "y"]).with_results(["z"]),
            saxpy::program,
        ),
        Subject::new("softmax", softmax::program),
        Subject::new("spread", spread),
    ];
    let project = build(cc, &subjects);
    std::fs::write(project.folder().join("check.h"), include_str!("c/check.h")).unwrap();
    project
}

fn passes(project: &Project, file: &str, source: &str) {
    assert_eq!(
        output_of(&mut project.cc.runner(&project.link(project.cc, file, source))),
        "passed\n"
    );
}

#[test]
#[ignore = "needs gcc's sanitizers"]
fn calls_check_their_arguments_and_own_what_they_say() {
    let project = project(Cc::SANITIZED);
    passes(&project, "calls.c", include_str!("c/calls.c"));
    passes(&project, "block.c", include_str!("c/block.c"));
}

#[test]
#[ignore = "needs nm"]
fn without_malloc_it_needs_next_to_nothing_and_has_no_state() {
    let project = project(Cc::native("cc -O1 -fno-math-errno -fno-pie -no-pie -DNIKOLA_NO_MALLOC"));
    passes(&project, "block.c", include_str!("c/block.c"));
    for name in ["saxpy", "softmax", "spread"] {
        let symbols = output_of(Command::new("nm").arg(project.folder().join(format!("{name}.o"))));
        for line in symbols.lines() {
            let is_fine = match line.split_whitespace().rev().collect::<Vec<_>>()[..] {
                [symbol, "U"] => ["memcpy", "memset", "fmaf", "__stack_chk_fail"].contains(&symbol),
                [symbol, "T", _] => symbol == name || symbol == format!("{name}_free"),
                [_, section, _] => ["t", "r"].contains(&section),
                _ => false,
            };
            assert!(is_fine, "{name}.o has {line}");
        }
    }
}

#[test]
fn the_buddy_allocator_joins_all_that_is_freed() {
    let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let source = format!("{HERE}/c/buddy.c");
    output_of(Cc::PLAIN.start(folder.path()).args(["-I", INCLUDE, &source, "-o", "buddy"]));
    assert_eq!(output_of(&mut Command::new(folder.path().join("buddy"))), "passed\n");
}

#[test]
#[ignore = "needs python3"]
fn python_calls_it_through_ctypes() {
    let (subject, inputs) =
        (Subject::new("softmax", softmax::program), floats(&[3, 21], 1, -8.0, 8.0));
    let project = build(Cc::native("cc -O1 -fPIC"), [&subject]);
    output_of(project.cc.start(project.folder()).args([
        "-shared",
        "softmax.o",
        "-lm",
        "-o",
        "softmax.so",
    ]));
    let mut python = Command::new("python3");
    python.arg(format!("{HERE}/softmax.py")).arg(project.folder().join("softmax.so")).arg("3");
    let printed = output_of(python.args(inputs.words.iter().map(u64::to_string)));

    let wanted = subject.interpreter.run(&[inputs]).unwrap().remove(0);
    let failure = "4 softmax, `parameter0`: the shape [-1, 21] has a negative size";
    assert_eq!(printed, format!("{:?} {:?}\n{failure}\n", wanted.shape, wanted.words));
}
