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

            #[test]
            #[ignore = "needs Verilator"]
            fn in_verilator_on_a_card() {
                crate::hardware::run_on_a_card(module_path!(), super::$test);
            }

            $($more)*
        }
    };
}

/// As `on_every_target`, and on the CPU built in other ways.
macro_rules! on_every_width {
    ($($test:ident),* $(,)?) => {$(
        on_every_target!(@one $test
            #[test]
            #[ignore = "needs gcc's sanitizers, clang, qemu and a cross compiler"]
            fn other_cpus() {
                crate::devices::on_other_cpus(module_path!(), super::$test);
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
