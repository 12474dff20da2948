#![doc = include_str!("../README.md")]

mod compiled;
mod device;
mod export;
#[cfg(feature = "cuda")]
mod gpu;
mod targets;

pub use compiled::Compiled;
pub use device::Device;
pub use export::{Export, Exported};
pub use nikola_core::{KernelTime, Math, Profile};
/// The version of cudarc whose slices a [`Buffer`] can be exchanged with.
#[cfg(feature = "cuda")]
pub use nikola_cuda::cudarc;
pub use nikola_lang::staged::public::*;
pub use nikola_lang::{Buffer, Error, ErrorKind, Input, Output, Result, Returns, Tensor};
#[cfg(feature = "macros")]
pub use nikola_macros::Elem;
pub use targets::*;

/// What nearly every program needs: `use nikola::prelude::*`.
pub mod prelude {
    pub use crate::{
        Array, Boundary, Compiled, Cpu, Cuda, Device, Elem, Exp, Float, Fpga, Int, Interp, Ix,
        Math, Matrix, Num, Scalar, Target, Tensor, Val, Vector, cond, for_loop, generate, iota,
        lit, while_loop, zip,
    };
}

/// The door for `#[derive(Elem)]`. It is no part of the interface.
#[doc(hidden)]
pub mod __private {
    pub use nikola_lang::host::{Arguments, Results};
    pub use nikola_lang::staged::{Stack, Values, stage_host};
    pub use nikola_lang::table::{ScalarType, Type};
    pub use nikola_lang::trace::{Traced, Value};
}

#[cfg(doctest)]
#[doc = include_str!("../docs/language.md")]
struct LanguagePage;

#[cfg(doctest)]
#[doc = include_str!("../docs/cuda.md")]
struct CudaPage;
