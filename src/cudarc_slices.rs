//! Exchanging buffers with cudarc. Its types are part of these signatures, so the feature and the
//! re-export carry its version.

use crate::gpu::as_cuda;
use crate::{Buffer, Cuda, Device, Result, Scalar};
use nikola_cuda::Block;
use nikola_cuda::cudarc::driver::{CudaSlice, CudaStream, DeviceRepr};
use nikola_lang::at_caller;
use std::any::Any;
use std::sync::Arc;

/// With the feature `cudarc_0_19`.
impl Device<Cuda> {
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
    pub fn disown<T: Scalar + DeviceRepr, const R: usize>(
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
