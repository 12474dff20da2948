//! A program as plain C: the CPU's code, with a runtime of its own in place of Rust's.

mod clang;
mod variants;

pub use clang::{llvm_ir, riscv_assembly};

use super::{Entry, Files};
use crate::backend::Math;
use crate::cpu::helpers;
use crate::ir::Function;
use nikola_lang::Result;
use variants::Variants;

const EXTENSION: &str = "c";

/// What stands in for `cpu::runtime`, in the order that its parts build on each other.
const RUNTIME: [&str; 5] = [
    include_str!("include/buddy.h"),
    include_str!("include/block.h"),
    include_str!("include/allocation.h"),
    include_str!("include/threads.h"),
    include_str!("include/run.h"),
];

/// Not being inlined keeps it from a caller that is built with other rules for floats.
const PRIVATE_MAIN: &str = "#undef NK_ENTRY\n#define NK_ENTRY NK_ROUTINE\n";

fn notes(name: &str) -> String {
    format!(
        "Build {name}.c as C11 with gcc 11 or later, or clang, and link it with -lm:\n\
         \n    cc -O2 -fno-math-errno -march=native -fopenmp -c {name}.c\n\n\
         No flag is needed for the right results. -march chooses the vectors. Without -fopenmp it\n\
         runs on the calling thread. With -DNIKOLA_NO_MALLOC it has no memory but the block of its\n\
         context."
    )
}

/// `vector_bytes` is the only width to write code for.
pub fn files(function: &Function, entry: &Entry, vector_bytes: Option<usize>) -> Result<Files> {
    let Variants { choice, code, interface } = Variants::new(function, entry.math, vector_bytes)?;
    let contents = "// In order: the checks on a call, the helpers, the program, its memory and \
                    threads, and its entry.\n";
    let program = [PRIVATE_MAIN, &code, &RUNTIME.join("\n")].join("\n");
    let parts = [
        &(entry.origin() + contents),
        include_str!("include/compiler.h"),
        &format!("#define NK_IS_EXACT {}\n\n{choice}", u8::from(entry.math == Math::Exact)),
        &entry.prelude(&interface),
        &helpers::for_program(&program),
        &program,
        &entry.definition(&interface),
    ];
    Ok(Files {
        name: entry.name.clone(),
        header: entry.header(&interface, &notes(&entry.name)),
        source: parts.join("\n"),
        extension: EXTENSION,
    })
}
