//! A program's code for each kind of vector, of which the preprocessor keeps one.

use crate::backend::{Math, Options};
use crate::cpu::{Isa, print_program};
use crate::export::{comment, failure_table};
use crate::interface::Interface;
use crate::ir::Function;
use crate::lower::Packing;
use nikola_lang::{Error, ErrorKind, Result};

/// Each instruction set, the best first, and what a compiler defines if it may use that.
const NAMED: [(Isa, &[&str]); 4] = [
    (Isa::Avx512, &["__AVX512F__", "__AVX512BW__", "__AVX512DQ__", "__AVX512VL__"]),
    (Isa::Avx2, &["__AVX2__", "__FMA__"]),
    (Isa::Neon, &["__aarch64__", "__ARM_NEON"]),
    (Isa::Sse2, &["__SSE2__"]),
];

pub struct Variants {
    /// Defines the instruction set and the width, for the helpers.
    pub choice: String,
    /// The kernels, `nk_main` and `nk_failures`.
    pub code: String,
    /// What holds for all of them. It has no checks.
    pub interface: Interface,
}

/// The first of `branches` whose condition holds, or else `otherwise`.
fn choose(branches: &[(String, String)], otherwise: &str) -> String {
    if branches.is_empty() {
        return otherwise.into();
    }
    let branches: Vec<_> =
        branches.iter().map(|(when, text)| format!("if {when}\n{text}#")).collect();
    format!("#{}else\n{otherwise}#endif\n", branches.join("el"))
}

fn code_for(function: &Function, isa: Isa, math: Math) -> Result<(String, Interface)> {
    let printed = print_program(
        function.clone(),
        isa,
        &Options { math, ..Options::default() },
        Packing::InEachCall,
    )?;
    let heading =
        format!("The program, for vectors of {} bytes:\n{}", isa.width(), printed.explanation);
    let pieces = printed.pieces.iter().flat_map(|piece| [&*piece.frame, &piece.definition]);
    let (pieces, failures) = (pieces.collect::<String>(), failure_table(&printed.interface));
    Ok((format!("\n{}{pieces}\n{failures}\n", comment(&heading)), printed.interface))
}

impl Variants {
    /// For every width, unless it is given one.
    pub fn new(function: &Function, math: Math, width: Option<usize>) -> Result<Self> {
        if let Some(width) = width.filter(|&width| !Isa::Portable(width).runs_here()) {
            let message = format!("vectors have 16, 32 or 64 bytes, not {width}");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        let portable = Isa::Portable(width.unwrap_or(16));
        let (portable_code, mut interface) = code_for(function, portable, math)?;
        let (mut choices, mut codes) = (Vec::new(), Vec::new());
        for (isa, macros) in NAMED {
            if width.is_some_and(|width| width != isa.width()) {
                continue;
            }
            let macros: Vec<_> = macros.iter().map(|name| format!("defined({name})")).collect();
            choices.push((macros.join(" && "), isa.defines()));
            if isa.width() == portable.width() && !(math == Math::Fast && isa.has_fma()) {
                continue;
            }
            let (code, own) = code_for(function, isa, math)?;
            if own.constants != interface.constants {
                let message = "a program's constants depend on its instruction set";
                return Err(Error::new(ErrorKind::Internal, message));
            }
            for (shared, own) in interface.results.iter_mut().zip(own.results) {
                shared.can_overwrite &= own.can_overwrite;
            }
            codes.push((format!("defined({})", isa.macro_name()), code));
        }
        interface.checks.clear();
        let choice = choose(&choices, &portable.defines());
        Ok(Self { choice, code: choose(&codes, &portable_code), interface })
    }
}
