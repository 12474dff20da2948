//! RISC-V assembly and LLVM IR.

use crate::common::caller::{self, Call};
use crate::common::exported::{Cc, output_of};
use crate::common::inputs::floats;
use crate::common::process::{assert_passed, role, this_test_again};
use crate::subject::{Subject, assert_same};
use nikola::ErrorKind;
use nikola_bench::workloads::softmax;
use std::fs;
use tempfile::TempDir;

/// Links `code`, in place of the C, to the caller's `main`.
fn gives_the_interpreters_bits(subject: &Subject, cc: Cc, file: &str, code: &str) {
    let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let signatures = [subject.signature.clone()];
    let main = caller::main_source(&signatures);
    for (name, text) in [("softmax.h", subject.exported.header()), ("main.c", &main), (file, code)]
    {
        fs::write(folder.path().join(name), text).unwrap();
    }
    output_of(cc.start(folder.path()).args(["main.c", file, "-lm", "-o", "main"]));
    let inputs = [floats(&[5, 37], 1, -8.0, 8.0)];
    let call = Call { block_bytes: Some(10_000), ..Call::new(0, &inputs) };
    let found = caller::run(&mut cc.runner(&folder.path().join("main")), &signatures, &[call]);
    assert_same(&found[0], &subject.interpreter.run(&inputs), file);
}

#[test]
#[ignore = "needs clang, qemu and a cross compiler"]
fn the_assembly_runs_on_riscv64() {
    let subject = Subject::new("softmax", softmax::program);
    let assembly = subject.exported.riscv_assembly(&["-DNIKOLA_NO_MALLOC"]).unwrap();
    assert!(assembly.contains("fmul.s") && !assembly.contains("malloc"));
    gives_the_interpreters_bits(&subject, Cc::RISCV64, "softmax.s", &assembly);
}

#[test]
#[ignore = "needs clang"]
fn the_llvm_ir_runs_here_and_can_be_for_a_bare_32_bit_target() {
    let subject = Subject::new("softmax", softmax::program);
    let ir = subject.exported.llvm_ir(&[]).unwrap();
    gives_the_interpreters_bits(&subject, Cc::native("clang -O1"), "softmax.ll", &ir);

    let flags = ["--target=riscv32-unknown-elf", "-O0", "-Wall", "-Wextra", "-Werror"];
    assert!(subject.exported.llvm_ir(&flags).unwrap().contains("target triple = \"riscv32"));
    let error = subject.exported.llvm_ir(&["--target=nowhere"]).unwrap_err();
    assert!(error.message().contains("nowhere"), "{error}");
}

#[test]
fn a_missing_clang_is_an_error_that_says_how_to_get_one() {
    if role().is_none() {
        return assert_passed(
            this_test_again("child").env("NIKOLA_CLANG", "/no/clang").output().unwrap(),
        );
    }
    let exported = Subject::new("softmax", softmax::program).exported;
    for error in [exported.riscv_assembly(&[]).unwrap_err(), exported.llvm_ir(&[]).unwrap_err()] {
        assert_eq!((error.kind(), error.file()), (ErrorKind::Unavailable, Some(file!())));
        assert!(
            ["`/no/clang`", "apt install clang"]
                .iter()
                .all(|words| error.message().contains(words))
        );
    }
}
