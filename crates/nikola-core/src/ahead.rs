//! Programs that are built ahead of time: stored as bytes by the build, and restored in the binary.

use crate::backend::{AheadOfTime, Artifact, Options};
use crate::ir::Function;
use nikola_lang::packing::{Packer, Unpacker};
use nikola_lang::{Error, ErrorKind, Result};
use std::env::consts::{ARCH, OS};

/// The oldest GPU that programs are stored for, unless the user says: the oldest that NVRTC 13 knows.
pub const USUAL_ARCHITECTURE: u32 = 75;

/// A build script may depend on another nikola than its crate does.
const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("NIKOLA_FINGERPRINT"));

pub fn store(backend: &dyn AheadOfTime, function: Function, options: &Options) -> Result<Vec<u8>> {
    let mut packer = Packer::default();
    packer.put(&BUILD);
    backend.store(function, options, &mut packer)?;
    Ok(packer.bytes)
}

/// `stored` is what [`store`] gave for a back end of this kind.
pub fn restore(backend: &dyn AheadOfTime, stored: &'static [u8]) -> Result<Artifact> {
    let mut unpacker = Unpacker::new(stored);
    match unpacker.take() {
        BUILD => backend.restore(&mut unpacker),
        other => Err(Error::new(
            ErrorKind::Unavailable,
            format!(
                "this program was built by nikola {other}, and cannot be loaded by nikola {BUILD}; \
                 name the same nikola in `dependencies` and `build-dependencies`"
            ),
        )),
    }
}

/// A Rust item that fails to compile unless the binary can load the CPU code that is built here.
pub fn refusal_of_other_platforms() -> String {
    let library = match () {
        () if cfg!(target_env = "gnu") => "gnu",
        () if cfg!(target_env = "musl") => "musl",
        () => "",
    };
    let message = format!(
        "nikola cannot cross-compile precompiled CPU code: it is a shared library for the builder's \
         platform ({ARCH} {OS}), which a binary for another, or one that is linked statically, \
         cannot load. Build on the platform itself, or use `nikola::Export` for C that any \
         compiler builds"
    );
    format!(
        "#[cfg(not(all(target_arch = {ARCH:?}, target_os = {OS:?}, target_env = {library:?}, \
         not(target_feature = \"crt-static\"))))]\n::core::compile_error!({message:?});\n"
    )
}
