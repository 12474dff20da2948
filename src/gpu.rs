//! What only CUDA devices and programs offer.

use crate::{Compiled, Cuda, Device, Result};
use nikola_core::backend::Backend;
use nikola_cuda::CudaBackend;
use nikola_lang::at_caller;
use std::any::Any;

pub(crate) fn as_cuda(backend: &dyn Backend) -> &CudaBackend {
    (backend as &dyn Any).downcast_ref().expect("a `Cuda` device has the CUDA back end")
}

impl Device<Cuda> {
    /// The GPU's name, or for an offline device, its architecture.
    pub fn name(&self) -> String {
        let backend = as_cuda(&*self.backend);
        backend
            .gpu()
            .map_or_else(|_| format!("sm_{}", backend.architecture), |gpu| gpu.name.clone())
    }
}

impl<Sig> Compiled<Cuda, Sig> {
    /// The PTX of its kernels. This needs NVRTC, but no GPU.
    #[track_caller]
    pub fn ptx(&self) -> Result<String> {
        let backend = as_cuda(self.backend());
        at_caller(|| backend.nvrtc()?.ptx(self.source(), backend.architecture))
    }

    /// The machine code of its kernels. This needs NVRTC, but no GPU.
    #[track_caller]
    pub fn cubin(&self) -> Result<Vec<u8>> {
        at_caller(|| as_cuda(self.backend()).cubin(self.source()))
    }

    /// What the assembler says of each kernel.
    #[doc(hidden)]
    pub fn compile_log(&self) -> Result<String> {
        let backend = as_cuda(self.backend());
        backend.nvrtc()?.report(self.source(), backend.architecture)
    }
}
