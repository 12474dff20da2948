//! Random programs must mean the same on every target, with the passes on or off.
//!
//! `NIKOLA_SEED=n` runs one seed alone, and shrinks it if it fails. `NIKOLA_SEEDS=n` sets how many
//! each test tries, and `NIKOLA_SKIP=n` how many it passes over. `productions` has the grammar.

mod campaign;
#[path = "../common/mod.rs"]
mod common;
mod coverage;
mod cuda;
mod exported;
mod fpga;
mod inputs;
mod maker;
mod productions;
mod program;
mod schedules;
mod stored;
mod toolchains;

use campaign::campaign;
use common::engine::{Engine, THREADS, Verdict};
use nikola_core::backend::{Options, Threads};
use nikola_core::cpu::{Isa, generate};
use nikola_core::ir::{Function, verify};
use nikola_core::{passes, text};
use program::{Program, Scale};

fn verdicts(program: &Program) -> Vec<Verdict> {
    program.inputs.iter().map(|inputs| Verdict::of(&program.function, inputs)).collect()
}

/// Holds `function`, which stands for `program`, to the verdict on each of its inputs.
fn agrees(
    engine: &Engine,
    threads: &[Threads],
    function: &Function,
    program: &Program,
    verdicts: &[Verdict],
) -> Result<(), String> {
    let refused = |error| format!("{} cannot compile it: {error}", engine.name);
    let built = engine.build(function).map_err(refused)?;
    for threads in threads {
        let loaded = built.load(threads).map_err(refused)?;
        for (inputs, verdict) in program.inputs.iter().zip(verdicts) {
            if let Some(objection) = verdict.objection(&loaded.run(inputs)) {
                return Err(format!(
                    "on {}, with {} thread(s), {objection}\ninputs: {inputs:#?}\nit runs as:\n{}",
                    engine.name,
                    threads.count(),
                    built.artifact.explanation,
                ));
            }
        }
    }
    Ok(())
}

fn on_interpreter(_: u64, program: &Program) -> Result<(), String> {
    agrees(&Engine::interpreter(), &THREADS[..1], &program.function, program, &verdicts(program))
}

/// Each seed has one width, and every fifth has the passes off.
fn on_cpu(seed: u64, program: &Program) -> Result<(), String> {
    let (cpus, verdicts) = (Engine::cpus(), verdicts(program));
    let cpu = cpus[fastrand::Rng::with_seed(!seed).usize(..cpus.len())].clone();
    let cpu = if seed % 5 == 4 { cpu.unoptimised() } else { cpu };
    agrees(&cpu, &*THREADS, &program.function, program, &verdicts)
}

#[test]
fn the_passes_keep_the_meaning() {
    campaign(0, 1000, Scale::TINY, on_interpreter);
}

#[test]
fn the_passes_keep_the_meaning_of_each_operation() {
    campaign(15_000_000, 1000, Scale::EACH_TINY, on_interpreter);
}

#[test]
fn the_passes_keep_the_meaning_of_deep_nests() {
    campaign(1_000_000, 100, Scale::VECTORS, on_interpreter);
}

/// The pipeline always runs them in one order, which could hide a fault from the tests above.
#[test]
fn the_passes_keep_the_meaning_in_any_order() {
    campaign(2_000_000, 500, Scale::TINY, |seed, program| {
        let exact = || passes::ALL.iter().filter(|pass| pass.name != passes::CONTRACT.name);
        let (mut rng, mut function) = (fastrand::Rng::with_seed(!seed), program.function.clone());
        let mut engine = Engine::interpreter().unoptimised();
        for _ in 0..rng.usize(1..6) {
            let pass = exact().nth(rng.usize(..exact().count())).unwrap();
            engine.name += &format!(", after `{}`", pass.name);
            pass.apply(&mut function).map_err(|error| format!("{}: {error}", engine.name))?;
        }
        agrees(&engine, &THREADS[..1], &function, program, &verdicts(program))
    });
}

#[test]
fn the_text_parses_back_to_the_same_program() {
    campaign(3_000_000, 300, Scale::TINY, |_, program| {
        verify(&program.function)?;
        let optimised = passes::optimise(program.function.clone(), &Options::default());
        let verdicts = verdicts(program);
        for function in [&program.function, &optimised.map_err(|error| error.to_string())?] {
            let printed = text::print(function);
            let parsed =
                text::parse(&printed, "printed.nk").map_err(|why| format!("{why}\n{printed}"))?;
            let again = text::print(&parsed);
            if let Some((was, is)) = printed.lines().zip(again.lines()).find(|(a, b)| a != b) {
                return Err(format!("`{was}` comes back as `{is}`"));
            }
            agrees(
                &Engine::interpreter().unoptimised(),
                &THREADS[..1],
                &parsed,
                program,
                &verdicts,
            )?;
        }
        Ok(())
    });
}

/// It needs no C compiler, so it can try many more programs than the tests below.
#[test]
fn every_program_can_be_turned_into_c() {
    campaign(14_000_000, 200, Scale::TINY, |seed, program| {
        let isa = [Isa::Sse2, Isa::Avx2, Isa::Avx512, Isa::Neon][seed as usize % 4];
        let options = Options { unoptimised: seed % 5 == 4, ..Options::default() };
        generate(program.function.clone(), isa, &options).map(drop).map_err(|why| why.to_string())
    });
}

#[test]
fn the_cpu_agrees_around_each_vector() {
    campaign(4_000_000, 24, Scale::VECTORS, on_cpu);
}

#[test]
fn the_cpu_agrees_around_each_group() {
    campaign(5_000_000, 8, Scale::GROUPS, on_cpu);
}

#[test]
fn the_cpu_agrees_across_threads() {
    campaign(6_000_000, 4, Scale::TASKS, on_cpu);
}

#[test]
fn the_cpu_agrees_on_each_operation_of_small_arrays() {
    campaign(13_000_000, productions::of_whole_arrays().count() as u64, Scale::EACH_SMALL, on_cpu);
}

#[test]
fn the_cpu_agrees_on_each_operation_of_large_arrays() {
    campaign(12_000_000, productions::some_turns(), Scale::EACH_LARGE, on_cpu);
}

#[test]
fn the_cpu_agrees_on_long_programs() {
    campaign(11_000_000, 2, Scale::LONG, on_cpu);
}
