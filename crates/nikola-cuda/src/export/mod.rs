//! A program as a `.cu` file: its kernels, and its host plan as C++ on the CUDA runtime API.
//!
//! The headers in `include` do for that plan what `run` does for the one that it interprets.

mod host;
mod names;
mod spelling;

pub use names::check as check_export_name;

use crate::source::{helpers, kernel_name, print_kernel};
use crate::{CudaBackend, OLDEST_ARCHITECTURE, Tuning};
use nikola_core::backend::Options;
use nikola_core::export::{Entry, Files};
use nikola_core::ir::Function;
use nikola_core::kernel::{Stmt, call};
use nikola_lang::Result;

/// The files of `function`. This needs no GPU, driver or NVRTC.
pub fn export(function: Function, entry: &Entry, tuning: Tuning) -> Result<Files> {
    let name = &entry.name;
    names::check(name)?;
    let options = Options { math: entry.math, ..Options::default() };
    let backend = CudaBackend { tuning, ..CudaBackend::offline(OLDEST_ARCHITECTURE)? };
    let mut lowered = backend.lower(function, &options)?;

    // Kernels are linked by name, so each program has its own.
    let symbol = |number| format!("nk_{name}_{}", kernel_name(number));
    let symbols: Vec<_> = (0..lowered.kernels.len()).map(symbol).collect();
    let mut kernels = String::new();
    for (symbol, kernel) in symbols.iter().zip(&mut lowered.kernels) {
        kernel.body.iter_mut().for_each(|stmt| stmt.rewrite(&spelling::for_kernel));
        // In each, since link-time optimisation drops a kernel that is never launched.
        kernel.body.insert(0, Stmt::Do(call("check_flags", &[], [])));
        kernels += &print_kernel(symbol, kernel);
    }
    let helpers = helpers(&lowered.plan, &kernels);

    let interface = &lowered.interface;
    let source = format!(
        "{}// It has the checks of the arguments, the kernels, and then the host's plan.\n\n{}\n\
         #ifndef __CUDA_ARCH__\n{}#endif\n\n\
         {helpers}\n{}{kernels}\n\
         #ifndef __CUDA_ARCH__\n{}\n{}#endif\n",
        entry.origin(),
        include_str!("include/requirements.h"),
        entry.prelude(interface),
        include_str!("include/rounding.cuh"),
        host::print(lowered.plan, interface, &lowered.kernels, &symbols),
        entry.definition(interface),
    );
    let header = entry.header(interface, &include_str!("notes.txt").replace("NAME", name));
    Ok(Files { name: name.clone(), header, source, extension: "cu" })
}
