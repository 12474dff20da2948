#![doc = include_str!("../README.md")]

pub mod build;
#[macro_use]
mod compiled;
// After `compiled`, whose macros it uses.
#[cfg(feature = "fpga")]
pub mod card;
#[cfg(feature = "cudarc_0_19")]
mod cudarc_slices;
mod device;
mod export;
#[cfg(feature = "cuda")]
mod gpu;
#[cfg(feature = "fpga")]
mod hardware;
#[cfg(feature = "onnx")]
pub mod onnx;
mod precompiled;
mod targets;

pub use compiled::Compiled;
pub use device::Device;
pub use export::{Export, Exported};
pub use nikola_core::{KernelTime, Math, Profile};
/// The cudarc whose slices a [`Buffer`] can be exchanged with.
#[cfg(feature = "cudarc_0_19")]
pub use nikola_cuda::cudarc as cudarc_0_19;
pub use nikola_lang::staged::public::*;
pub use nikola_lang::{AnyArray, Buffer, Error, ErrorKind, Input, Output, Result, Returns, Tensor};
#[cfg(feature = "macros")]
pub use nikola_macros::Elem;
#[cfg(feature = "precompile")]
pub use nikola_macros::precompile;
#[cfg(feature = "fpga")]
#[doc(inline)]
pub use nikola_rtl::card::Card;
pub use targets::*;

/// LR parsers in hardware, with the feature `parser`: tokens go in, and a packed tree comes out.
#[cfg(feature = "parser")]
pub mod parser {
    #[doc(inline)]
    pub use nikola_parser::{Child, Format, Generator, Grammar, ParseError, Parser, Record, Tree};
}

/// Stream graphs, for data that never ends: filters that a mapping file places on cores, GPUs, FPGAs
/// and MPI ranks.
#[cfg(feature = "stream")]
pub mod stream {
    #[doc(inline)]
    pub use nikola_stream::*;
}

/// What nearly every program needs: `use nikola::prelude::*`.
pub mod prelude {
    pub use crate::{Compiled, Cpu, Cuda, Device, Elem, Fpga, Interp, Math};
    #[doc(inline)]
    pub use nikola_lang::prelude::*;
}

/// The door for the macros. It is no part of the interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::precompiled::load;
    pub use nikola_lang::for_derive::*;
}

#[cfg(all(doctest, feature = "precompile"))]
#[doc = include_str!("../docs/tutorial.md")]
struct TutorialPage;

#[cfg(all(doctest, feature = "ndarray_0_17"))]
#[doc = include_str!("../docs/numpy.md")]
struct NumpyPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/language.md")]
struct LanguagePage;

#[cfg(doctest)]
#[doc = include_str!("../docs/cuda.md")]
struct CudaPage;

#[cfg(all(doctest, feature = "fpga"))]
#[doc = include_str!("../docs/fpga.md")]
struct FpgaPage;

#[cfg(all(doctest, feature = "fpga"))]
#[doc = include_str!("../docs/card.md")]
struct CardPage;

#[cfg(all(doctest, feature = "parser"))]
#[doc = include_str!("../docs/parser.md")]
struct ParserPage;

#[cfg(all(doctest, feature = "stream"))]
#[doc = include_str!("../docs/streams.md")]
struct StreamsPage;

#[cfg(all(doctest, feature = "stream"))]
#[doc = include_str!("../docs/mapping.md")]
struct MappingPage;

#[cfg(all(doctest, feature = "stream"))]
#[doc = include_str!("../docs/stream-hardware.md")]
struct StreamHardwarePage;

#[cfg(all(doctest, feature = "onnx"))]
#[doc = include_str!("../docs/onnx.md")]
struct OnnxPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/precompile.md")]
struct PrecompilePage;

#[cfg(doctest)]
#[doc = include_str!("../docs/export.md")]
struct ExportPage;
