//! Setting the environment while the process still has one thread.

/// Runs `$code` before `main`.
macro_rules! before_main {
    ($code:expr) => {
        const _: () = {
            #[used]
            #[cfg_attr(target_os = "linux", unsafe(link_section = ".init_array"))]
            #[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
            static RUN: extern "C" fn() = {
                extern "C" fn run() {
                    $code
                }
                run
            };
        };
    };
}

// This keeps the tests' programs out of the user's own cache.
before_main!(if std::env::var_os("NIKOLA_CACHE_DIR").is_none() {
    // SAFETY: no other thread exists yet.
    unsafe { std::env::set_var("NIKOLA_CACHE_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/cache")) }
});
