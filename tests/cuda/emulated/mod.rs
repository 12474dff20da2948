//! What only the emulator can show. Its seed, counts and faults belong to the whole process, so
//! each test has one to itself.

mod costs;
mod faults;
mod installs;
mod orders;

use libloading::Library;
use std::ffi::{CStr, c_char};
use std::sync::LazyLock;

static EMULATOR: LazyLock<Library> = LazyLock::new(|| {
    let path =
        std::env::var_os("NIKOLA_EMULATED_GPU").expect("run this under scripts/with-emulated-gpu");
    // SAFETY: it is the stand-in driver.
    unsafe { Library::new(path) }.unwrap()
});

fn set_seed(seed: u64) {
    // SAFETY: this is its type.
    unsafe { EMULATOR.get::<extern "C" fn(u64)>(b"nikola_emulator_seed") }.unwrap()(seed);
}

pub fn count(what: &CStr) -> u64 {
    // SAFETY: this is its type.
    unsafe { EMULATOR.get::<extern "C" fn(*const c_char) -> u64>(b"nikola_emulator_count") }
        .unwrap()(what.as_ptr())
}

/// How much a count grows during `call`.
fn counted<T>(what: &CStr, call: impl FnOnce() -> nikola::Result<T>) -> u64 {
    let before = count(what);
    call().unwrap();
    count(what) - before
}
