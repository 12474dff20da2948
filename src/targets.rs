//! The target tags, and how each gets its device.

#![allow(clippy::new_ret_no_self, reason = "a tag has no values: `new` gives its device")]

use crate::{Device, Error, ErrorKind, Result};
use nikola_core::cpu::{CpuBackend, Isa};
use nikola_core::interp::Interpreter;
use std::panic::Location;

nikola_lang::declare_targets! {
    /// This machine's processor: vectorised C, built by the system's `cc`, on rayon's threads.
    Cpu in cpu;
    /// An NVIDIA GPU. Its back end is not part of this build.
    Cuda in cuda;
    /// A streaming hardware design. Its back end is not part of this build.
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

#[track_caller]
fn absent(target: &str) -> Error {
    let message = format!(
        "this build of nikola has no {target} back end; `Cpu` and `Interp` run the same programs"
    );
    Error::new(ErrorKind::Unavailable, message).at(Location::caller())
}

impl Cuda {
    /// An error, since the back end is absent.
    #[track_caller]
    pub fn new() -> Result<Device<Self>> {
        Err(absent("CUDA"))
    }
}

impl Fpga {
    /// An error, since the back end is absent.
    #[track_caller]
    pub fn new() -> Result<Device<Self>> {
        Err(absent("FPGA"))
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
