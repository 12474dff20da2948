//! The target tags, and how each gets its device.

#![allow(clippy::new_ret_no_self, reason = "a tag has no values: `new` gives its device")]

use crate::{Device, Error, ErrorKind, Result};
use nikola_core::cpu::{CpuBackend, Isa};
use nikola_core::interp::Interpreter;
use nikola_lang::at_caller;
use std::panic::Location;

nikola_lang::declare_targets! {
    /// This machine's processor: vectorised C, built by the system's `cc`, on rayon's threads.
    Cpu in cpu;
    /// An NVIDIA GPU: CUDA kernels, built by NVRTC.
    Cuda in cuda;
    /// A streaming hardware design: Verilog, whose calls are simulated by Verilator.
    Fpga in fpga;
    /// The interpreter. It is slow, needs no tool, and defines the result on every other target.
    Interp in interp;
    /// A target that is chosen at run time, by name.
    AnyTarget in any_target;
}

impl Cpu {
    /// The CPU, with its widest vectors and all of its cores. `compile` needs a C compiler:
    /// `cc`, or the one that `NIKOLA_CC` names.
    pub fn new() -> Result<Device<Self>> {
        Ok(Device::new(CpuBackend::new(Isa::native())))
    }
}

impl Interp {
    /// The interpreter, which is always available.
    pub fn new() -> Result<Device<Self>> {
        Ok(Device::new(Interpreter))
    }
}

impl Cuda {
    /// The first GPU. It needs NVIDIA's driver, and `compile` needs NVRTC. If either is missing, the
    /// error says how to get it.
    #[track_caller]
    pub fn new() -> Result<Device<Self>> {
        Self::numbered(0)
    }

    /// The GPU with this number, counted from 0 as the driver does.
    #[track_caller]
    pub fn numbered(number: usize) -> Result<Device<Self>> {
        #[cfg(feature = "cuda")]
        return at_caller(|| Ok(Device::new(nikola_cuda::CudaBackend::on_device(number)?)));
        #[cfg(not(feature = "cuda"))]
        at_caller(|| Err(needs_feature("cuda", &format!("GPU {number}"))))
    }

    /// A device that needs no GPU or driver, and only generates code for an `architecture`, such as
    /// 90 for compute capability 9.0. Calling its programs is an error.
    #[track_caller]
    pub fn offline(architecture: u32) -> Result<Device<Self>> {
        #[cfg(feature = "cuda")]
        return at_caller(|| Ok(Device::new(nikola_cuda::CudaBackend::offline(architecture)?)));
        #[cfg(not(feature = "cuda"))]
        at_caller(|| Err(needs_feature("cuda", &format!("code for sm_{architecture}"))))
    }
}

#[cfg(not(all(feature = "cuda", feature = "fpga")))]
fn needs_feature(feature: &str, what: &str) -> Error {
    Error::new(ErrorKind::Unavailable, format!("{what} needs the `{feature}` feature of nikola"))
}

impl Fpga {
    /// A device whose designs take one element a clock. `compile` needs no tool. A call needs
    /// Verilator and a C++ compiler: `verilator` and `c++`, or those that `NIKOLA_VERILATOR` and
    /// `NIKOLA_CXX` name.
    #[track_caller]
    pub fn new() -> Result<Device<Self>> {
        #[cfg(feature = "fpga")]
        return Ok(Device::new(nikola_rtl::RtlBackend::default()));
        #[cfg(not(feature = "fpga"))]
        at_caller(|| Err(needs_feature("fpga", "an FPGA design")))
    }
}

impl AnyTarget {
    /// The device called `cpu`, `cuda`, `fpga` or `interp`, in any letter case, as its own `new`
    /// gives it.
    #[track_caller]
    pub fn named(name: &str) -> Result<Device<Self>> {
        Ok(match name.trim().to_ascii_lowercase().as_str() {
            "cpu" => Cpu::new()?.into_any(),
            "cuda" => Cuda::new()?.into_any(),
            "fpga" => Fpga::new()?.into_any(),
            "interp" => Interp::new()?.into_any(),
            _ => {
                let message =
                    format!("there is no target {name:?}; choose cpu, cuda, fpga or interp");
                return Err(Error::new(ErrorKind::Unavailable, message).at(Location::caller()));
            }
        })
    }
}
