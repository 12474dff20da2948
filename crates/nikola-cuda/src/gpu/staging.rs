//! Copies between the host and the device, through two pinned buffers: the host fills or empties
//! one while the other is on the bus.

use super::{Gpu, driver_error, lock};
use cudarc::driver::{CudaEvent, DriverError, result, sys};
use nikola_lang::Result;
use std::ptr;

const CHUNK: usize = 4 << 20;

/// A GPU keeps its stages for as long as it is open.
pub struct Stage {
    pinned: *mut u8,
    /// The end of the last copy that used each half.
    events: [CudaEvent; 2],
}

// SAFETY: it owns its memory.
unsafe impl Send for Stage {}

impl Stage {
    fn half(&self, chunk: usize) -> (*mut u8, &CudaEvent) {
        (self.pinned.wrapping_add(chunk % 2 * CHUNK), &self.events[chunk % 2])
    }
}

/// The number, the start and the length of each chunk.
fn chunks(bytes: usize) -> impl Iterator<Item = (usize, usize, usize)> {
    (0..bytes.div_ceil(CHUNK))
        .map(move |chunk| (chunk, chunk * CHUNK, CHUNK.min(bytes - chunk * CHUNK)))
}

impl Gpu {
    fn with_stage(&self, copy: impl FnOnce(&Stage) -> Result<(), DriverError>) -> Result<()> {
        let new_stage = || {
            let event = || self.stream.context().new_event(None);
            let events = [event()?, event()?];
            // SAFETY: the size is not zero. Without flags the memory is not write-combined.
            Ok(Stage { pinned: unsafe { result::malloc_host(2 * CHUNK, 0) }?.cast(), events })
        };
        let spare = lock(&self.stages).pop();
        let stage = spare.map_or_else(new_stage, Ok).map_err(driver_error)?;
        let copied = copy(&stage);
        lock(&self.stages).push(stage);
        copied.map_err(driver_error)
    }

    /// Has read all of `from` when it returns.
    ///
    /// # Safety
    /// Both have `bytes`, and the GPU is bound.
    pub unsafe fn upload(&self, to: u64, from: *const u8, bytes: usize) -> Result<()> {
        self.with_stage(|stage| {
            chunks(bytes).try_for_each(|(chunk, start, length)| {
                let (pinned, event) = stage.half(chunk);
                event.synchronize()?;
                // SAFETY: the caller's promise, and no copy is using this half.
                unsafe {
                    ptr::copy_nonoverlapping(from.add(start), pinned, length);
                    sys::cuMemcpyHtoDAsync_v2(
                        to + start as u64,
                        pinned.cast(),
                        length,
                        self.stream.cu_stream(),
                    )
                    .result()?;
                }
                event.record(&self.stream)
            })
        })
    }

    /// Waits for the work before it, unless there is nothing to copy.
    ///
    /// # Safety
    /// As [`upload`](Self::upload).
    pub unsafe fn download(&self, to: *mut u8, from: u64, bytes: usize) -> Result<()> {
        self.with_stage(|stage| {
            let request = |(chunk, start, length): (usize, usize, usize)| {
                let (pinned, event) = stage.half(chunk);
                // SAFETY: the caller's promise. Any other copy that uses this half is earlier in the stream.
                unsafe {
                    sys::cuMemcpyDtoHAsync_v2(
                        pinned.cast(),
                        from + start as u64,
                        length,
                        self.stream.cu_stream(),
                    )
                }
                .result()?;
                event.record(&self.stream)
            };
            let mut ahead = chunks(bytes);
            ahead.next().map(request).transpose()?;
            chunks(bytes).try_for_each(|(chunk, start, length)| {
                ahead.next().map(request).transpose()?;
                let (pinned, event) = stage.half(chunk);
                event.synchronize()?;
                // SAFETY: the caller's promise, and the copy into this half has ended.
                unsafe { ptr::copy_nonoverlapping(pinned, to.add(start), length) };
                Ok(())
            })
        })
    }
}
