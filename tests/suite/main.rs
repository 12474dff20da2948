//! One suite, written once, and run on each target. Expected values come from plain Rust.
//!
//! A test is a function of a `Device<B>`. The macros below stamp it out.

/// Runs each test on the interpreter, with the passes on and off, and on the CPU, a GPU and an FPGA.
macro_rules! on_every_target {
    ($($test:ident),* $(,)?) => {$(on_every_target!(@one $test);)*};
    (@one $test:ident $($more:item)*) => {
        mod $test {
            #[test]
            fn interp() {
                super::$test(&nikola::Interp::new().unwrap());
            }

            #[test]
            fn interp_unoptimised() {
                super::$test(&nikola::Interp::new().unwrap().unoptimised());
            }

            #[test]
            fn cpu() {
                super::$test(&crate::devices::cpu());
            }

            #[test]
            #[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
            fn cuda() {
                super::$test(&nikola::Cuda::new().unwrap());
            }

            #[test]
            #[ignore = "needs Verilator"]
            fn in_verilator() {
                crate::hardware::run(module_path!(), super::$test);
            }

            $($more)*
        }
    };
}

/// As `on_every_target`, and on the CPU at each width, on 1, 2 and 7 threads, and unoptimised;
/// and with warnings denied, under the sanitizers, by clang, and as NEON in an emulator.
macro_rules! on_every_width {
    ($($test:ident),* $(,)?) => {$(
        on_every_target!(@one $test
            #[test]
            fn cpu_variants() {
                crate::devices::for_each_cpu_variant(super::$test);
            }

            #[test]
            #[ignore = "needs gcc's sanitizers"]
            fn sanitized() {
                super::$test(&crate::devices::sanitized());
            }

            #[test]
            #[ignore = "needs clang"]
            fn clang() {
                super::$test(&crate::devices::clang());
            }

            #[test]
            #[ignore = "needs qemu and a cross compiler"]
            fn neon() {
                super::$test(&crate::devices::neon());
            }
        );
    )*};
}

mod arrays;
mod bad_input;
mod calls;
mod cases;
#[path = "../common/mod.rs"]
mod common;
mod control;
mod devices;
mod elements;
mod expect;
mod fast_math;
mod hardware;
mod inspection;
mod limits;
mod long_programs;
mod misuse;
mod nested;
mod numeric;
mod reductions;
mod resources;
mod scalars;
mod views;
