//! One GPU. All of a process's work for it goes down one stream, so memory can be freed and used
//! again in order, with no waiting.

mod memory;
mod module;
mod staging;

pub use memory::Block;
pub use module::{Module, PLAIN_SHARED_BYTES};

use crate::unavailable;
use cudarc::driver::sys::{self, CUdevice_attribute, CUresult};
use cudarc::driver::{CudaContext, CudaStream, DriverError};
use memory::Pool;
use nikola_lang::host::Home;
use nikola_lang::{Error, ErrorKind, Result};
use staging::Stage;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

/// The oldest driver with every call that is made here, and with cubins from any NVRTC 12.
const OLDEST_DRIVER: i32 = 12_000;

pub struct Gpu {
    pub name: String,
    pub architecture: u32,
    /// The newest major version of CUDA whose code the driver loads.
    pub driver_major: i32,
    pub multiprocessors: i64,
    pub bytes: i64,
    /// The most dynamic and static shared memory that a block may have.
    pub shared_bytes: i64,
    pub stream: Arc<CudaStream>,
    pool: Option<Pool>,
    stages: Mutex<Vec<Stage>>,
    itself: Weak<Self>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn driver_error(error: DriverError) -> Error {
    let meaning = error.error_string().map_or("".into(), |text| text.to_string_lossy());
    let kind = match error.0 {
        CUresult::CUDA_ERROR_OUT_OF_MEMORY => ErrorKind::Memory,
        CUresult::CUDA_ERROR_ILLEGAL_ADDRESS
        | CUresult::CUDA_ERROR_MISALIGNED_ADDRESS
        | CUresult::CUDA_ERROR_LAUNCH_FAILED
        | CUresult::CUDA_ERROR_INVALID_VALUE => ErrorKind::Internal,
        _ => ErrorKind::Unavailable,
    };
    let advice = match error.0 {
        CUresult::CUDA_ERROR_UNSUPPORTED_PTX_VERSION => {
            ". The driver is older than the NVRTC that precompiled this program: update it, or build with an older NVRTC"
        }
        _ => "",
    };
    Error::new(kind, format!("the CUDA driver reports {:?}: {meaning}{advice}", error.0))
}

/// cudarc panics on a missing library or symbol, so this comes before any other call.
fn driver_version() -> Result<i32> {
    let advice = "Install NVIDIA's driver, version 525 or later. `Cpu` runs the same programs";
    let mut version = 0;
    // SAFETY: loading the driver is what the user asked for, and the call has room for its answer.
    let is_driver = unsafe {
        sys::is_culib_present()
            && sys::culib().get::<*const ()>(b"cuDriverGetVersion").is_ok()
            && sys::cuDriverGetVersion(&mut version) == CUresult::CUDA_SUCCESS
    };
    match version {
        _ if !is_driver => Err(unavailable(format!(
            "`Cuda` needs NVIDIA's driver, and libcuda was not found. {advice}"
        ))),
        OLDEST_DRIVER.. => Ok(version),
        _ => Err(unavailable(format!(
            "the driver is for CUDA {}.{}, which is too old. {advice}",
            version / 1000,
            version % 1000 / 10
        ))),
    }
}

impl Gpu {
    /// A GPU stays open until the process ends, since opening one takes a large part of a second.
    pub fn open(number: usize) -> Result<Arc<Self>> {
        static OPEN: Mutex<Vec<Arc<Gpu>>> = Mutex::new(Vec::new());
        let mut open = lock(&OPEN);
        if let Some(gpu) = open.iter().find(|gpu| gpu.stream.context().ordinal() == number) {
            return Ok(gpu.clone());
        }
        let version = driver_version()?;
        let count = CudaContext::device_count().map_err(|why| {
            let advice =
                "Check that one is installed, that `nvidia-smi` lists it, and CUDA_VISIBLE_DEVICES";
            unavailable(format!(
                "`Cuda` found no usable NVIDIA GPU ({}). {advice}",
                driver_error(why).message()
            ))
        })?;
        if number >= count as usize {
            return Err(unavailable(format!(
                "there is no GPU {number}: this machine has {count}, numbered from 0"
            )));
        }
        open.push(Self::start(number, version / 1000).map_err(driver_error)?);
        Ok(open[open.len() - 1].clone())
    }

    fn start(number: usize, driver_major: i32) -> Result<Arc<Self>, DriverError> {
        use CUdevice_attribute::*;
        let context = CudaContext::new(number)?;
        // SAFETY: one stream does all the work, and every call waits for its own.
        unsafe { context.disable_event_tracking() };
        let (name, (major, minor), bytes) =
            (context.name()?, context.compute_capability()?, context.total_mem()?);
        let multiprocessors = context.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?.into();
        let shared_bytes =
            context.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?.into();
        let (stream, pool) = (context.new_stream()?, Pool::new(&context, bytes)?);
        Ok(Arc::new_cyclic(|itself| Self {
            name,
            architecture: (10 * major + minor) as u32,
            driver_major,
            multiprocessors,
            bytes: bytes as i64,
            shared_bytes,
            stream,
            pool,
            stages: Mutex::default(),
            itself: itself.clone(),
        }))
    }

    pub fn home(&self) -> Home {
        Home(self.stream.context().ordinal() as u64 + 1)
    }

    /// Makes it this thread's current GPU, as the driver's calls need.
    pub fn bind(&self) -> Result<()> {
        self.stream.context().bind_to_thread().map_err(driver_error)
    }

    pub fn wait(&self) -> Result<()> {
        self.stream.synchronize().map_err(driver_error)
    }
}
