//! The random programs, on a GPU or its emulator.

use crate::campaign::campaign;
use crate::common::caller::{self, Call, Signature};
use crate::common::engine::{Engine, THREADS};
use crate::common::nvcc::Project;
use crate::program::{Program, Scale};
use crate::{agrees, productions, verdicts};
use nikola_core::backend::Options;
use nikola_core::export::{Entry, Settings};
use nikola_cuda::{CudaBackend, Tuning};

/// Small inputs would always get the narrowest team, so most seeds force another.
fn tuning(seed: u64) -> Tuning {
    let mut rng = fastrand::Rng::with_seed(!seed);
    let team = [None, Some(0), Some(1), Some(2), Some(8), Some(32), Some(256)][rng.usize(..7)];
    Tuning { has_small_tiles: rng.usize(..3) == 0, team }
}

pub fn engine(seed: u64) -> Engine {
    let engine = Engine::cuda(tuning(seed));
    if seed % 7 == 6 { engine.unoptimised() } else { engine }
}

fn on_cuda(seed: u64, program: &Program) -> Result<(), String> {
    agrees(&engine(seed), &THREADS[..1], &program.function, program, &verdicts(program))
}

fn exported(seed: u64, program: &Program) -> Result<(), String> {
    let (function, mut project) = (&program.function, Project::default());
    let settings = Settings { name: "sample".into(), ..Settings::default() };
    let entry = Entry::new(function, &[], &settings).unwrap();
    let files = nikola_cuda::export(function.clone(), &entry, tuning(seed)).unwrap();
    files.write_to(project.folder()).unwrap();
    let signatures = [Signature::of("sample", function)];
    let calls: Vec<_> = program.inputs.iter().map(|inputs| Call::new(0, inputs)).collect();
    let answers = caller::run(&mut project.link_caller(&signatures), &signatures, &calls);
    let mut pairs = verdicts(program).into_iter().zip(answers);
    pairs.find_map(|(verdict, answer)| verdict.objection(&answer)).map_or(Ok(()), Err)
}

/// It needs no NVRTC, so it can try many more programs than the tests below.
#[test]
fn every_program_can_be_turned_into_kernels() {
    campaign(20_000_000, 200, Scale::TINY, |seed, program| {
        let mut backend = CudaBackend::offline(90).unwrap();
        backend.tuning = tuning(seed);
        let options = Options { unoptimised: seed % 5 == 4, ..Options::default() };
        backend
            .generate(program.function.clone(), &options)
            .map(drop)
            .map_err(|why| why.to_string())
    });
}

#[test]
#[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
fn deep_nests_agree() {
    campaign(21_000_000, 8, Scale::VECTORS, on_cuda);
}

#[test]
#[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
fn programs_agree_around_each_tile() {
    campaign(22_000_000, 4, Scale::GROUPS, on_cuda);
}

#[test]
#[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
fn each_operation_agrees_on_small_arrays() {
    campaign(23_000_000, productions::of_whole_arrays().count() as u64, Scale::EACH_SMALL, on_cuda);
}

#[test]
#[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
fn each_operation_agrees_across_blocks() {
    campaign(24_000_000, productions::some_turns(), Scale::EACH_LARGE, on_cuda);
}

#[test]
#[ignore = "needs nvcc, and a GPU or scripts/with-emulated-gpu"]
fn exported_programs_agree() {
    campaign(25_000_000, 2, Scale::VECTORS, exported);
}
