//! Device memory, from a pool of the driver's that keeps what is freed.

use super::{Gpu, driver_error};
use cudarc::driver::{CudaContext, CudaSlice, CudaStream, DriverError, result, sys};
use nikola_lang::host::{Argument, Column, Home, Memory, Remote};
use nikola_lang::table::{Check, ScalarType};
use nikola_lang::{Error, ErrorKind, Result};
use std::fmt;
use std::sync::Arc;

pub struct Pool(sys::CUmemoryPool);

// SAFETY: the driver lets any thread use a pool.
unsafe impl Send for Pool {}
// SAFETY: likewise.
unsafe impl Sync for Pool {}

impl Pool {
    /// The default pool gives its memory back at each wait, and is shared with the user's own code.
    /// This one keeps up to half of the device's.
    pub fn new(context: &CudaContext, bytes: usize) -> Result<Option<Self>, DriverError> {
        if !context.has_async_alloc() {
            return Ok(None);
        }
        // SAFETY: zeros are the defaults of the properties, and the threshold is a `u64`.
        unsafe {
            let mut properties: sys::CUmemPoolProps = std::mem::zeroed();
            properties.allocType = sys::CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED;
            properties.location.type_ = sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE;
            properties.location.id = context.ordinal() as i32;
            let (pool, mut kept) = (result::mem_pool::create(&properties)?, bytes as u64 / 2);
            let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
            result::mem_pool::set_attribute(pool, threshold, (&raw mut kept).cast())?;
            Ok(Some(Self(pool)))
        }
    }
}

/// `len` scalars on a GPU. An empty block has no memory, and the address 0.
pub struct Block {
    gpu: Arc<Gpu>,
    pub address: u64,
    pub ty: ScalarType,
    pub len: usize,
}

impl Gpu {
    pub fn memory(&self) -> &dyn Memory {
        self
    }

    fn block(&self, address: u64, ty: ScalarType, len: usize) -> Block {
        Block { gpu: self.itself.upgrade().expect("a GPU stays open"), address, ty, len }
    }

    /// The GPU must be bound.
    pub fn allocate(&self, ty: ScalarType, len: usize) -> Result<Block> {
        let refuse = || {
            let error =
                Check::Memory.error(&[len.try_into().unwrap_or(i64::MAX), ty.size() as i64]);
            Error::new(ErrorKind::Memory, format!("{} on {}", error.message(), self.home()))
        };
        let bytes = len
            .checked_mul(ty.size())
            .filter(|&bytes| bytes <= self.bytes as usize)
            .ok_or_else(refuse)?;
        // SAFETY: the pool and the stream are this GPU's, and the size is not zero.
        let attempt = || unsafe {
            match &self.pool {
                _ if bytes == 0 => Ok(0),
                Some(pool) => result::mem_pool::alloc_async(pool.0, bytes, self.stream.cu_stream()),
                None => result::malloc_sync(bytes),
            }
        };
        let is_full = |why: &DriverError| why.0 == sys::CUresult::CUDA_ERROR_OUT_OF_MEMORY;
        // What has been freed can be put together anew only once the work before that has ended.
        let address = attempt().or_else(|why| {
            if is_full(&why) {
                self.stream.synchronize().and_then(|()| attempt())
            } else {
                Err(why)
            }
        });
        Ok(self.block(
            address.map_err(|why| if is_full(&why) { refuse() } else { driver_error(why) })?,
            ty,
            len,
        ))
    }

    /// # Safety
    /// `bytes` from `address` are memory of this GPU that may be changed.
    pub unsafe fn clear(&self, address: u64, bytes: usize) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        // SAFETY: the caller's promise.
        unsafe { result::memset_d8_async(address, 0, bytes, self.stream.cu_stream()) }
            .map_err(driver_error)
    }

    /// # Safety
    /// Both are `bytes` of this GPU's memory, and are apart or the same.
    pub unsafe fn copy(&self, to: u64, from: u64, bytes: usize) -> Result<()> {
        if bytes == 0 || to == from {
            return Ok(());
        }
        // SAFETY: the caller's promise.
        unsafe { result::memcpy_dtod_async(to, from, bytes, self.stream.cu_stream()) }
            .map_err(driver_error)
    }

    /// Takes over a user's memory, once the work that was asked of it has ended.
    pub fn adopt<T>(&self, slice: CudaSlice<T>, ty: ScalarType) -> Result<Block> {
        let (stream, len) = (slice.stream().clone(), slice.len());
        if stream.context().cu_ctx() != self.stream.context().cu_ctx() {
            let message = format!("the slice is not in the primary context of {}", self.home());
            return Err(Error::new(ErrorKind::Unavailable, message));
        }
        let block = self.block(slice.leak(), ty, len);
        stream.synchronize().map_err(driver_error)?;
        Ok(block)
    }
}

impl Block {
    pub fn bytes(&self) -> usize {
        self.len * self.ty.size()
    }

    /// Hands the memory to cudarc, on the user's stream.
    ///
    /// # Safety
    /// `T` is its type.
    pub unsafe fn into_slice<T>(mut self, stream: &Arc<CudaStream>) -> Result<CudaSlice<T>> {
        if stream.context().cu_ctx() != self.gpu.stream.context().cu_ctx() {
            let message =
                format!("the stream is not in the primary context of {}", self.gpu.home());
            return Err(Error::new(ErrorKind::Unavailable, message));
        }
        // cudarc panics below if its context holds an earlier error.
        stream.context().bind_to_thread().map_err(driver_error)?;
        // SAFETY: the memory is whole, and has no other owner now.
        Ok(unsafe { stream.upgrade_device_ptr(std::mem::take(&mut self.address), self.len) })
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if self.address != 0 && self.gpu.bind().is_ok() {
            // SAFETY: all that uses it is earlier in the stream, and a plain free waits for that.
            _ = unsafe {
                match self.gpu.pool {
                    Some(_) => result::free_async(self.address, self.gpu.stream.cu_stream()),
                    None => {
                        self.gpu.stream.synchronize().and_then(|()| result::free_sync(self.address))
                    }
                }
            };
        }
    }
}

impl fmt::Debug for Block {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "[{}; {}] on {}", self.ty, self.len, self.gpu.home())
    }
}

impl Remote for Block {
    fn home(&self) -> Home {
        self.gpu.home()
    }

    fn address(&self) -> u64 {
        self.address
    }

    fn download(&self) -> Result<Column> {
        let column = Column::uninit(self.ty, self.len)?;
        self.gpu.bind()?;
        // SAFETY: the column is new, and as long as the block.
        unsafe { self.gpu.download(column.as_ptr(), self.address, self.bytes()) }?;
        Ok(column)
    }
}

impl Gpu {
    /// A copy of a column, which is complete once the stream gets there.
    ///
    /// # Safety
    /// As [`Memory::copy_of`], and the GPU is bound.
    pub unsafe fn fetch(&self, source: &Argument, ty: ScalarType, len: usize) -> Result<Block> {
        let block = self.allocate(ty, len)?;
        // SAFETY: the caller's promise, and the block is new.
        unsafe {
            match source.home() {
                Home::HOST => self.upload(block.address, source.data, block.bytes()),
                _ => self.copy(block.address, source.data as u64, block.bytes()),
            }?
        };
        Ok(block)
    }
}

impl Memory for Gpu {
    fn home(&self) -> Home {
        self.home()
    }

    fn zeros(&self, ty: ScalarType, len: usize) -> Result<Box<dyn Remote>> {
        self.bind()?;
        let block = self.allocate(ty, len)?;
        // SAFETY: the block is new.
        unsafe { self.clear(block.address, block.bytes()) }?;
        self.wait()?;
        Ok(Box::new(block))
    }

    unsafe fn copy_of(
        &self,
        source: &Argument,
        ty: ScalarType,
        len: usize,
    ) -> Result<Box<dyn Remote>> {
        self.bind()?;
        // SAFETY: the caller's promise.
        let block = unsafe { self.fetch(source, ty, len) }?;
        self.wait()?;
        Ok(Box::new(block))
    }
}
