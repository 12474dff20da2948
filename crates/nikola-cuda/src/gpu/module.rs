//! A program's kernels, loaded on a GPU.

use super::{Gpu, driver_error};
use cudarc::driver::{DriverError, result, sys};
use nikola_lang::Result;
use std::ffi::{CString, c_void};
use std::sync::Arc;

/// The dynamic shared memory that a block has without asking, beside what the headers declare.
pub const PLAIN_SHARED_BYTES: usize = 16 << 10;

pub struct Module {
    gpu: Arc<Gpu>,
    handle: sys::CUmodule,
    kernels: Vec<sys::CUfunction>,
}

// SAFETY: the driver lets any thread use a module.
unsafe impl Send for Module {}
// SAFETY: likewise.
unsafe impl Sync for Module {}

impl Module {
    /// # Safety
    /// `code` is a whole cubin, or PTX that ends in a zero byte.
    pub unsafe fn load(
        gpu: &Arc<Gpu>,
        code: &[u8],
        names: impl Iterator<Item = String>,
    ) -> Result<Self> {
        gpu.bind()?;
        // SAFETY: the caller's promise.
        let handle =
            unsafe { result::module::load_data(code.as_ptr().cast()) }.map_err(driver_error)?;
        let mut module = Self { gpu: gpu.clone(), handle, kernels: Vec::new() };
        // SAFETY: the module is loaded.
        let find = |name| unsafe {
            result::module::get_function(handle, CString::new(name).expect("it is a name"))
        };
        module.kernels =
            names.map(find).collect::<Result<_, DriverError>>().map_err(driver_error)?;
        Ok(module)
    }

    /// # Safety
    /// `words` are the kernel's parameters, and the GPU is bound.
    pub unsafe fn launch(
        &self,
        kernel: usize,
        [blocks, threads, shared]: [usize; 3],
        words: &mut [u64],
    ) -> Result<()> {
        let mut parameters: Vec<*mut c_void> =
            words.iter_mut().map(|word| (&raw mut *word).cast()).collect();
        let (kernel, stream) = (self.kernels[kernel], self.gpu.stream.cu_stream());
        // SAFETY: the caller's promise. Every thread sets the same limit.
        unsafe {
            if shared > PLAIN_SHARED_BYTES {
                let limit =
                    sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
                result::function::set_function_attribute(
                    kernel,
                    limit,
                    self.gpu.dynamic_shared_bytes() as i32,
                )
                .map_err(driver_error)?;
            }
            let grid = (u32::try_from(blocks).unwrap_or(u32::MAX), 1, 1);
            result::launch_kernel(
                kernel,
                grid,
                (threads as u32, 1, 1),
                shared as u32,
                stream,
                &mut parameters,
            )
            .map_err(driver_error)
        }
    }
}

impl Gpu {
    /// The most dynamic shared memory that a kernel takes, which leaves room for a second block.
    pub fn dynamic_shared_bytes(&self) -> i64 {
        (self.shared_bytes / 2 - (2 << 10)).max(32 << 10)
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        if self.gpu.bind().is_ok() {
            // SAFETY: every call has waited for its kernels.
            _ = unsafe { result::module::unload(self.handle) };
        }
    }
}
