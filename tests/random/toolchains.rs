//! The generated C, outside the usual `cc` and this process.

use crate::campaign::campaign;
use crate::common::engine::THREADS;
use crate::common::toolchain::Toolchain;
use crate::program::Scale;
use crate::{agrees, productions, verdicts};
use nikola_core::cpu::Isa;

/// Runs array operations, and some larger programs, on each of `toolchains` in turn.
fn run_on(first: u64, toolchains: &[Toolchain]) {
    for (first, count, scale) in [
        (first + 250_000, productions::some_turns(), Scale::EACH_SMALL),
        (first, 2, Scale::VECTORS),
        (first + 500_000, 1, Scale::GROUPS),
    ] {
        campaign(first, count, scale, |seed, program| {
            let engine = toolchains[seed as usize % toolchains.len()].engine();
            agrees(&engine, &THREADS[..1], &program.function, program, &verdicts(program))
        });
    }
}

fn at_each_width(toolchain: impl Fn(Isa) -> Toolchain) -> Vec<Toolchain> {
    Isa::runnable().into_iter().map(toolchain).collect()
}

#[test]
#[ignore = "needs gcc's sanitizers"]
fn the_c_is_clean_under_the_sanitizers() {
    run_on(7_000_000, &at_each_width(Toolchain::sanitized));
}

#[test]
#[ignore = "needs clang"]
fn clang_gives_the_same_bits() {
    run_on(8_000_000, &at_each_width(|isa| Toolchain::plain("clang", isa)));
}

#[test]
#[ignore = "needs qemu and a cross compiler"]
fn neon_gives_the_same_bits() {
    run_on(9_000_000, &[Toolchain::neon()]);
}

#[test]
#[ignore = "needs gcc, clang and a cross compiler"]
fn no_compiler_warns_for_any_instruction_set() {
    let toolchains = Toolchain::all_for_warnings();
    campaign(10_000_000, 2 * toolchains.len() as u64, Scale::EACH_SMALL, |seed, program| {
        let engine = toolchains[seed as usize % toolchains.len()].engine();
        engine.build(&program.function).map(drop).map_err(|error| error.to_string())
    });
}
