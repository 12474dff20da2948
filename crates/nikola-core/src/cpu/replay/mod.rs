//! Replays the accesses of a program's kernels through a model of a cache.
//!
//! The program's own C is built again, with the C compiler told to put a call before each load and
//! store, as it does for a sanitizer. So the replay follows every schedule and helper, and knows
//! none. It counts the accesses to arrays, and leaves out the stack and prefetches.

mod arena;
mod geometry;
mod model;
mod report;
mod runtime;

pub use geometry::Geometry;
pub use report::{KernelTraffic, Report, Traffic};

use super::compiler::{Compiler, Instrumentation};
use super::{CpuBackend, Isa, translate};
use crate::backend::Options;
use crate::cache;
use crate::interface::Interface;
use crate::ir::Function;
use crate::loader::Loaded;
use nikola_lang::{AnyArray, Result};
use std::sync::Arc;

/// gcc's AddressSanitizer skips a store to where it has just seen a load.
const GCC_FLAGS: &[&str] = &["-fsanitize=thread", "--param=tsan-instrument-func-entry-exit=0"];

/// clang's ThreadSanitizer skips wide vectors. With builtins, a loop could become an unseen `memcpy`.
const CLANG_FLAGS: &[&str] = &[
    "-fsanitize=kernel-address",
    "-fno-builtin",
    "-mllvm",
    "-asan-instrumentation-with-call-threshold=0",
    "-mllvm",
    "-asan-opt=0",
    "-mllvm",
    "-asan-stack=0",
    "-mllvm",
    "-asan-globals=0",
];

/// A program that is built to be replayed, through any cache.
pub struct Replay {
    code: Loaded<runtime::Entry>,
    interface: Arc<Interface>,
    isa: Isa,
}

impl CpuBackend {
    /// Builds a verified function into the kernels that `build` gives, with each access reported.
    pub fn replay(&self, function: Function, options: &Options) -> Result<Replay> {
        self.check_runs_here()?;
        let compiler = Compiler::find(&self.compiler)?;
        let (artifact, mut source) = translate(function, self.isa, options)?;
        source.prepend(include_str!("include/divert.h"));
        let instrumentation = Instrumentation {
            flags: if compiler.is_gcc() { GCC_FLAGS } else { CLANG_FLAGS },
            library: &(self.isa.defines() + include_str!("include/probe.h")),
        };
        // SAFETY: it is given only what is built here, where `nk_replay` has this type.
        let load = |code: &[u8]| unsafe { Loaded::load(code, "nk_replay") };
        let code = cache::get_or_build(&self.key(&source.whole(), &compiler, options), || {
            let code = compiler.build(&source, self.isa, Some(instrumentation))?;
            load(&code).map(|_| code)
        })?;
        Ok(Replay { code: load(&code)?, interface: artifact.interface, isa: self.isa })
    }
}

impl Replay {
    /// Runs it once on one thread, from an empty cache, and drops its results.
    pub fn run(&mut self, arguments: &[&AnyArray], geometry: Geometry) -> Result<Report> {
        let arguments = &crate::untyped::lend(&self.interface, arguments)?;
        // SAFETY: the types match, the arrays are borrowed, and nothing else can run this copy of the code.
        let tally = unsafe { runtime::run(self.code.entry, &self.interface, arguments, geometry) }?;
        let mut kernels: Vec<_> = tally.kernels.into_iter().collect();
        kernels.sort_by_key(|(site, (_, traffic))| (std::cmp::Reverse(traffic.misses()), site.0));
        let kernel = |(site, (runs, traffic))| KernelTraffic {
            site: self.interface.sites.get(site).clone(),
            runs,
            traffic,
        };
        let kernels = kernels.into_iter().map(kernel).collect();
        Ok(Report { geometry, isa: self.isa, kernels, total: tally.total })
    }
}
