//! What the test programs share. Each includes this folder, and uses a part of it.

#![allow(dead_code, reason = "no one test program uses all of it")]

pub mod caller;
pub mod data;
pub mod edges;
pub mod engine;
pub mod exported;
pub mod inputs;
pub mod nvcc;
pub mod process;
pub mod toolchain;

/// Whether the long form of each test was asked for.
pub fn is_soak() -> bool {
    std::env::var_os("NIKOLA_SOAK").is_some_and(|value| value != "0")
}

/// Keeps the tests' programs out of the user's own cache. It runs before `main`, while there is
/// still one thread.
#[used]
#[cfg_attr(target_os = "linux", unsafe(link_section = ".init_array"))]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
static CHOOSE_CACHE: extern "C" fn() = {
    extern "C" fn choose_cache() {
        if std::env::var_os("NIKOLA_CACHE_DIR").is_none() {
            let folder = concat!(env!("CARGO_TARGET_TMPDIR"), "/cache");
            // SAFETY: no other thread exists yet.
            unsafe { std::env::set_var("NIKOLA_CACHE_DIR", folder) };
        }
    }
    choose_cache
};
