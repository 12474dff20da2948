//! The CPU back end: C with explicit vectors, built by the system's compiler, kept in a disk cache,
//! loaded into this process, and run on rayon's threads.

mod ahead;
mod compiler;
pub(crate) mod helpers;
mod isa;
mod library;
mod pool;
pub mod replay;
mod runtime;
mod sharing;
mod source;
mod table;

pub use compiler::COMPILER_FLAGS;

pub use isa::Isa;

use crate::backend::{AheadOfTime, Artifact, Backend, Executable, Math, Options};
use crate::cache;
use crate::interface::Interface;
use crate::ir::Function;
use crate::kernel::{Piece, outline, print};
use crate::lower::{Packing, lower};
use crate::passes;
use compiler::Compiler;
use nikola_lang::{Error, ErrorKind, Result};
use source::Source;
use std::ffi::OsString;
use std::sync::Arc;

/// The scalar operations in C, which every dialect shares.
pub const SCALAR_HEADER: &str = include_str!("include/scalar.h");

pub struct CpuBackend {
    isa: Isa,
    compiler: OsString,
}

impl CpuBackend {
    pub fn new(isa: Isa) -> Self {
        Self { isa, compiler: crate::tool::chosen("NIKOLA_CC", "cc") }
    }

    #[must_use]
    pub fn with_compiler(self, compiler: impl Into<OsString>) -> Self {
        Self { compiler: compiler.into(), ..self }
    }

    /// What the machine code of `source` is kept under.
    fn key(&self, source: &str, compiler: &Compiler, options: &Options) -> blake3::Hash {
        let settings = format!("{:?} {:?}", options.math, self.isa);
        let toolchain = [&[&*settings][..], &compiler.identity(), COMPILER_FLAGS, self.isa.flags()];
        cache::key(source, &toolchain.concat())
    }

    fn check_runs_here(&self) -> Result<()> {
        let message = || format!("this processor cannot run {} code", self.isa);
        self.isa
            .runs_here()
            .then_some(())
            .ok_or_else(|| Error::new(ErrorKind::Unavailable, message()))
    }
}

/// Everything but the machine code. The source stands alone, and defines `nk_main`.
pub fn generate(function: Function, isa: Isa, options: &Options) -> Result<Artifact> {
    Ok(translate(function, isa, options)?.0)
}

/// A program's own C, without the helpers.
pub(crate) struct Printed {
    pub pieces: Vec<Piece>,
    pub interface: Interface,
    pub explanation: String,
}

pub(crate) fn print_program(
    mut function: Function,
    isa: Isa,
    options: &Options,
    packing: Packing,
) -> Result<Printed> {
    passes::QUIET.apply(&mut function)?;
    // Fusing multiplies into adds would turn two instructions into a call.
    let for_passes =
        Options { math: if isa.has_fma() { options.math } else { Math::Exact }, ..options.clone() };
    let function = passes::expand(passes::optimise(function, &for_passes)?, &for_passes)?;
    let function = passes::arrange(function, options)?;
    let mut lowered = lower(&function, isa.width(), options.math, packing)?;
    let routines = outline(&mut lowered.main, isa.width());
    let mut explanation = lowered.explanation;
    if let parts @ 1.. = routines.iter().filter(|routine| routine.task.is_none()).count() {
        explanation += &format!("long bodies are split into {parts} function(s)\n");
    }
    let interface = Interface {
        checks: lowered.checks,
        constants: lowered.constants,
        ..Interface::of(&function, lowered.keeps_program_order)
    };
    Ok(Printed { pieces: print(&routines, &lowered.main), interface, explanation })
}

fn translate(function: Function, isa: Isa, options: &Options) -> Result<(Artifact, Source)> {
    let printed = print_program(function, isa, options, Packing::WhileCompiling)?;
    let target = format!("{isa}, vectors of {} bytes, {:?} math", isa.width(), options.math);
    let source = Source::new(printed.pieces, isa, &target);
    let artifact = Artifact {
        interface: Arc::new(printed.interface),
        source: source.whole(),
        explanation: format!("CPU: {target}\n{}", printed.explanation),
        code: Vec::new(),
        plan: None,
    };
    Ok((artifact, source))
}

impl Backend for CpuBackend {
    fn build(&self, function: Function, options: &Options) -> Result<Artifact> {
        let compiler = Compiler::find(&self.compiler)?;
        let (mut artifact, source) = translate(function, self.isa, options)?;
        artifact.code =
            cache::get_or_build(&self.key(&artifact.source, &compiler, options), || {
                let code = compiler.build(&source, self.isa, None)?;
                // A compiler can report success and still leave a broken file, as on a full disk.
                // SAFETY: this is the code that was just built.
                unsafe { library::Library::load(&code) }?;
                Ok(code)
            })?;
        Ok(artifact)
    }

    unsafe fn load(&self, artifact: &Artifact, options: &Options) -> Result<Box<dyn Executable>> {
        self.check_runs_here()?;
        options.threads.pool()?;
        // SAFETY: the caller vouches for the code.
        let library = unsafe { library::Library::load(&artifact.code) }?;
        let (interface, threads) = (artifact.interface.clone(), options.threads.clone());
        Ok(Box::new(runtime::Program::new(library, interface, threads)))
    }

    fn ahead_of_time(&self) -> Option<&dyn AheadOfTime> {
        Some(self)
    }
}
