//! The random programs, by way of the bytes that precompiling stores them as.

use crate::campaign::campaign;
use crate::common::engine::{Engine, THREADS};
use crate::program::{Program, Scale};
use crate::{agrees, verdicts};
use nikola::Result;
use nikola_core::ahead::{USUAL_ARCHITECTURE, restore, store};
use nikola_core::backend::{AheadOfTime, Artifact, Backend, Executable, Options};
use nikola_core::cpu::{CpuBackend, Isa};
use nikola_core::ir::Function;
use nikola_core::{reify::reify, text};
use nikola_cuda::CudaBackend;
use nikola_lang::packing::{Packer, Unpacker};
use nikola_lang::trace::Trace;
use std::sync::Arc;

/// A back end whose programs are stored by one other, and restored by a second.
struct Stored<B> {
    builder: B,
    runner: B,
}

impl<B: AheadOfTime> Backend for Stored<B> {
    fn build(&self, function: Function, options: &Options) -> Result<Artifact> {
        restore(&self.runner, store(&self.builder, function, options)?.leak())
    }

    unsafe fn load(&self, artifact: &Artifact, options: &Options) -> Result<Box<dyn Executable>> {
        // SAFETY: it has just restored the artifact.
        unsafe { self.runner.load(artifact, options) }
    }
}

fn agrees_when_stored(backend: Stored<impl AheadOfTime>, program: &Program) -> Result<(), String> {
    let (name, backend) = ("a stored program".into(), Arc::new(backend));
    let engine = Engine { name, backend, options: Options::default() };
    agrees(&engine, &THREADS[1..2], &program.function, program, &verdicts(program))
}

#[test]
fn a_trace_comes_back_from_the_helper_as_it_was() {
    campaign(32_000_000, 300, Scale::EACH_TINY, |_, program| {
        let mut packer = Packer::default();
        packer.put(&program.trace);
        let back: Trace = Unpacker::new(packer.bytes.leak()).take();
        assert_eq!(format!("{back:?}"), format!("{:?}", program.trace));
        // This shows the elements of constant arrays too.
        assert_eq!(text::print(&reify(&back)), text::print(&program.function));
        Ok(())
    });
}

#[test]
fn the_cpu_agrees() {
    campaign(30_000_000, 4, Scale::VECTORS, |seed, program| {
        let isas = Isa::FAMILY.iter().filter(|isa| isa.runs_here());
        let runner = CpuBackend::new(*isas.cycle().nth(seed as usize % 6).unwrap());
        agrees_when_stored(Stored { builder: CpuBackend::new(Isa::native()), runner }, program)
    });
}

#[test]
#[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
fn cuda_agrees() {
    campaign(31_000_000, 5, Scale::VECTORS, |_, program| {
        let (builder, runner) =
            (CudaBackend::offline(USUAL_ARCHITECTURE), CudaBackend::on_device(0));
        agrees_when_stored(Stored { builder: builder.unwrap(), runner: runner.unwrap() }, program)
    });
}
