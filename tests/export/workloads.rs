//! The benchmark's 16 workloads, linked into one binary by each compiler.

use crate::common::caller::Call;
use crate::common::data::Data;
use crate::common::exported::Cc;
use crate::common::inputs::of_workload;
use crate::common::is_soak;
use crate::subject::{Subject, assert_same, build};
use nikola::{ErrorKind, Result};
use rayon::prelude::*;
use std::sync::LazyLock;

struct Workload {
    subject: Subject,
    inputs: Vec<Data>,
    wanted: Result<Vec<Data>>,
}

static WORKLOADS: LazyLock<Vec<Workload>> = LazyLock::new(|| {
    let run = |(name, subject): (_, Subject)| {
        let inputs = of_workload(name);
        let wanted = Ok(subject.interpreter.run(&inputs).unwrap());
        Workload { subject, inputs, wanted }
    };
    crate::each_workload!(Subject::new).map(run).into()
});

/// The workloads with these names, or in a soak, all.
fn some(names: &[&str]) -> Vec<&'static Workload> {
    let is_chosen = |name: &str| is_soak() || names.contains(&name);
    WORKLOADS.iter().filter(|workload| is_chosen(&workload.subject.signature.name)).collect()
}

fn all() -> Vec<&'static Workload> {
    WORKLOADS.iter().collect()
}

type Caller<'c> = &'c (dyn Fn(&[Call]) -> Vec<Result<Vec<Data>>> + Sync);

fn with_caller(cc: Cc, workloads: &[&Workload], test: impl FnOnce(Caller)) {
    test(&build(cc, workloads.iter().map(|workload| &workload.subject)).caller());
}

/// Calls each workload under each of `settings`.
fn agree(run: Caller, workloads: &[&Workload], settings: &[Call]) {
    for (program, Workload { subject, inputs, wanted }) in workloads.iter().enumerate() {
        let call = |settings: &Call| Call { program, inputs: inputs.clone(), ..settings.clone() };
        let calls: Vec<_> = settings.iter().map(call).collect();
        for (found, settings) in run(&calls).iter().zip(settings) {
            assert_same(found, wanted, &format!("{} with {settings:?}", subject.signature.name));
        }
    }
}

fn on_heap() -> Call {
    Call::default()
}

fn in_block(bytes: usize) -> Call {
    Call { block_bytes: Some(bytes), block_offset: 3, ..Call::default() }
}

fn in_own_storage() -> Call {
    Call { capacities: vec![200_000; 2], ..Call::default() }
}

const AMPLE: usize = 5_000_001;

fn gives_the_interpreters_bits(cc: Cc, workloads: &[&Workload]) {
    let settings = [on_heap(), in_block(AMPLE), in_own_storage()];
    with_caller(cc, workloads, |run| agree(run, workloads, &settings));
}

#[test]
fn under_plain_cc() {
    gives_the_interpreters_bits(Cc::PLAIN, &some(&["black_scholes", "scan", "spmv"]));
}

#[test]
#[ignore = "needs clang"]
fn under_clang() {
    gives_the_interpreters_bits(Cc::CLANG, &all());
}

#[test]
#[ignore = "needs qemu and a cross compiler"]
fn on_aarch64() {
    gives_the_interpreters_bits(Cc::AARCH64, &all());
}

#[test]
#[ignore = "needs qemu and a cross compiler"]
fn on_riscv64() {
    gives_the_interpreters_bits(Cc::RISCV64, &all());
}

#[test]
#[ignore = "needs gcc with OpenMP"]
fn under_gcc_at_each_thread_count() {
    let each_count = |call: Call| [1, 2, 3, 7, 70].map(|threads| Call { threads, ..call.clone() });
    let settings = [on_heap(), in_block(AMPLE), in_own_storage()].map(each_count).concat();
    with_caller(Cc::GCC, &all(), |run| agree(run, &all(), &settings));
}

/// Each block is a sixth larger than the last, so that it runs out at one allocation after another.
#[test]
#[ignore = "needs gcc's sanitizers"]
fn under_the_sanitizers_a_block_gives_the_bits_or_runs_out() {
    let workloads = some(&["heat", "softmax", "sort"]);
    let sizes = std::iter::successors(Some(0), |&bytes| Some(bytes + bytes / 6 + 29));
    let sizes: Vec<_> = sizes.take_while(|&bytes| bytes < AMPLE).collect();
    with_caller(Cc::SANITIZED, &workloads, |run| {
        agree(run, &workloads, &[1, 3].map(|threads| Call { threads, ..on_heap() }));
        workloads.par_iter().enumerate().for_each(|(program, workload)| {
            let call = |(k, &bytes): (usize, _)| Call {
                threads: [1, 3][k % 2],
                block_offset: k % 67,
                scratch_percent: [0, -1, 0, 60, 1][k % 5],
                block_bytes: Some(bytes),
                ..Call::new(program, &workload.inputs)
            };
            let answers = run(&sizes.iter().enumerate().map(call).collect::<Vec<_>>());
            let name = &workload.subject.signature.name;
            for (answer, bytes) in answers.iter().zip(&sizes) {
                match answer {
                    Err(error) if error.kind() == ErrorKind::Memory => {
                        assert!(error.message().contains(": out of memory: "), "{error}")
                    }
                    _ => assert_same(answer, &workload.wanted, &format!("{name} in {bytes} bytes")),
                }
            }
            assert!(answers.last().unwrap().is_ok() && (answers[0].is_err() || name == "dot"));
        });
    });
}
