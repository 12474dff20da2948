//! What only CUDA devices and programs offer.

use crate::device::at_caller;
use crate::{Buffer, Compiled, Cuda, Device, Result, Scalar};
use nikola_core::backend::Backend;
use nikola_cuda::cudarc::driver::{CudaSlice, CudaStream, DeviceRepr};
use nikola_cuda::{Block, CudaBackend};
use std::any::Any;
use std::sync::Arc;

fn as_cuda(backend: &dyn Backend) -> &CudaBackend {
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

    /// Makes a buffer of a cudarc slice, with no copy, once the work on the slice's stream has
    /// ended. The slice must be in this GPU's primary context, as those of `CudaContext::new` are.
    /// A call that writes to the buffer may free this memory, and give it other.
    #[track_caller]
    pub fn adopt<T: Scalar + DeviceRepr, const R: usize>(
        &self,
        slice: CudaSlice<T>,
        shape: [usize; R],
    ) -> Result<Buffer<Cuda, T, R>> {
        at_caller(|| {
            let (gpu, len) = (as_cuda(&*self.backend).gpu()?, slice.len());
            // SAFETY: the slice has `len` of the scalar `T`.
            unsafe { Buffer::adopt(shape, len, |ty| Ok(Box::new(gpu.adopt(slice, ty)?))) }
        })
    }

    /// Makes a cudarc slice of a buffer, with no copy, on a `stream` in its GPU's primary context.
    #[track_caller]
    pub fn into_slice<T: Scalar + DeviceRepr, const R: usize>(
        &self,
        buffer: Buffer<Cuda, T, R>,
        stream: &Arc<CudaStream>,
    ) -> Result<CudaSlice<T>> {
        let column: Box<dyn Any> = buffer.into_remotes().remove(0);
        let block = column.downcast::<Block>().expect("a `Cuda` buffer is on a GPU");
        // SAFETY: a buffer of scalars has one column, of their type.
        at_caller(|| unsafe { block.into_slice(stream) })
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
