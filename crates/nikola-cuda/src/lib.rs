//! The CUDA back end of nikola. Use it through the `nikola` crate; nothing here is public interface.
//!
//! `lower` turns a function into a host plan and kernels, `source` prints the kernels as CUDA C++,
//! `nvrtc` compiles those, and `run` follows the plan on a `gpu`. `export` prints both for nvcc.

#![doc(hidden)]

mod ahead;
mod export;
mod gpu;
mod lower;
mod nvrtc;
mod plan;
mod run;
mod source;

pub use cudarc;
pub use export::{check_export_name, export};
pub use gpu::{Block, Gpu};
pub use nvrtc::Nvrtc;

use lower::Lowered;
use nikola_core::backend::{AheadOfTime, Artifact, Backend, Executable, Options};
use nikola_core::ir::Function;
use nikola_core::{cache, passes};
use nikola_lang::host::Memory;
use nikola_lang::{Error, ErrorKind, Result};
use plan::Plan;
use std::sync::Arc;

/// Overrides the choice of schedules, so that small tests reach every path.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tuning {
    /// One element for each thread, and a sort's posts as wide as for the longest arrays.
    pub has_small_tiles: bool,
    /// The threads that share each element of a nest: a power of two up to 32, 256, or 0 for all.
    pub team: Option<usize>,
}

/// The first with independent scheduling of a warp's threads, which the kernels rely on.
const OLDEST_ARCHITECTURE: u32 = 70;

#[derive(Clone)]
pub struct CudaBackend {
    gpu: Option<Arc<Gpu>>,
    /// The compute capability, such as 90.
    pub architecture: u32,
    pub tuning: Tuning,
}

fn unavailable(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Unavailable, message)
}

impl CudaBackend {
    pub fn on_device(number: usize) -> Result<Self> {
        let gpu = Gpu::open(number)?;
        Ok(Self { gpu: Some(gpu.clone()), ..Self::offline(gpu.architecture)? })
    }

    pub fn offline(architecture: u32) -> Result<Self> {
        if architecture < OLDEST_ARCHITECTURE {
            return Err(unavailable(format!(
                "`Cuda` needs an architecture of at least {OLDEST_ARCHITECTURE} (compute capability 7.0), not {architecture}"
            )));
        }
        Ok(Self { gpu: None, architecture, tuning: Tuning::default() })
    }

    pub fn gpu(&self) -> Result<&Arc<Gpu>> {
        let message =
            "this device is offline, and only generates code; `Cuda::new` gives one that runs it";
        self.gpu.as_ref().ok_or_else(|| unavailable(message))
    }

    pub fn nvrtc(&self) -> Result<&'static Nvrtc> {
        Nvrtc::find(self.architecture, self.gpu.as_ref().map(|gpu| gpu.driver_major))
    }

    fn lower(&self, mut function: Function, options: &Options) -> Result<Lowered> {
        passes::QUIET.apply(&mut function)?;
        let function = passes::expand(passes::optimise(function, options)?, options)?;
        let function = passes::arrange_for_teams(function, options)?;
        Ok(lower::lower(&function, options.math, self.tuning))
    }

    /// Everything but the machine code.
    pub fn generate(&self, function: Function, options: &Options) -> Result<Artifact> {
        let lowered = self.lower(function, options)?;
        let target = format!("sm_{}, {:?} math", self.architecture, options.math);
        Ok(Artifact {
            source: source::print(&lowered, self.architecture, &target),
            explanation: format!("CUDA: {target}\n{}", lowered.explanation),
            interface: Arc::new(lowered.interface),
            code: Vec::new(),
            plan: Some(Arc::new(lowered.plan)),
        })
    }

    /// The machine code of `source`, from the disk cache if it is there.
    pub fn cubin(&self, source: &str) -> Result<Vec<u8>> {
        let key = cache::key(source, &[&self.toolchain()?]);
        cache::get_or_build(&key, || self.nvrtc()?.cubin(source, self.architecture))
    }
}

impl Backend for CudaBackend {
    fn build(&self, function: Function, options: &Options) -> Result<Artifact> {
        let mut artifact = self.generate(function, options)?;
        if self.gpu.is_some() && !artifact.plan::<Plan>().threads.is_empty() {
            artifact.code = self.cubin(&artifact.source)?;
        }
        Ok(artifact)
    }

    unsafe fn load(&self, artifact: &Artifact, _: &Options) -> Result<Box<dyn Executable>> {
        Ok(match self.gpu() {
            // SAFETY: the caller vouches for the code.
            Ok(gpu) => Box::new(unsafe { run::Program::load(gpu, artifact) }?),
            Err(error) => Box::new(run::Refusal(error)),
        })
    }

    fn memory(&self) -> Result<Option<&dyn Memory>> {
        Ok(Some(self.gpu()?.memory()))
    }

    fn ahead_of_time(&self) -> Option<&dyn AheadOfTime> {
        Some(self)
    }
}
