//! Programs as CUDA source files.

use super::{Export, Exported};
use crate::{Cuda, Program, Result};
use nikola_cuda::Tuning;

impl Export {
    /// Runs `program` once, to trace it, and gives `name.h` and `name.cu`, which has its kernels and
    /// the host code that launches them. It needs no GPU, driver or NVRTC; nvcc builds the file.
    ///
    /// # Panics
    /// If `program` does.
    #[track_caller]
    pub fn cuda<Args>(&self, program: impl Program<Cuda, Args>) -> Result<Exported> {
        self.export(program, |function, entry| {
            nikola_cuda::export(function, entry, Tuning::default())
        })
    }
}
