//! Programs and calls as users write them, each against plain Rust.
//!
//! The files in `users` fix how nikola reads. If one stops compiling, change nikola, not the file.

/// Runs each test on the interpreter, the CPU and a GPU, and on the CPU under the sanitizers.
macro_rules! on_every_target {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[test]
            fn interp() {
                super::$test(&nikola::Interp::new().unwrap());
            }

            #[test]
            fn cpu() {
                super::$test(&nikola::Cpu::new().unwrap().with_threads(3));
            }

            #[test]
            #[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
            fn cuda() {
                super::$test(&nikola::Cuda::new().unwrap());
            }

            #[test]
            #[ignore = "needs gcc's sanitizers"]
            fn sanitized() {
                let isa = nikola_core::cpu::Isa::native();
                let backend = crate::common::toolchain::Toolchain::sanitized(isa);
                super::$test(&nikola::Device::<nikola::Cpu>::new(backend));
            }
        }
    )*};
}

#[path = "../common/mod.rs"]
mod common;
#[path = "../suite/expect.rs"]
#[allow(dead_code, reason = "the suite uses the rest")]
mod expect;
mod five;
mod flat;
mod hosts;
mod nested;
mod signals;
#[rustfmt::skip]
#[path = "users/lib.rs"]
#[allow(missing_docs, clippy::all, reason = "they stay as they were written")]
mod users;

// The files in `users` take these to be at the root of their crate.
use nikola::prelude::*;
use users::*;

fn matrix(shape: [usize; 2], seed: u64) -> Tensor<f32, 2> {
    Tensor::new(shape, expect::floats(shape[0] * shape[1], seed)).unwrap()
}

#[track_caller]
fn assert_near(found: impl Into<f64>, wanted: f64, tolerance: f64) {
    let found = found.into();
    assert!((found - wanted).abs() <= tolerance * (1.0 + wanted.abs()), "{found} for {wanted}");
}

fn plain_heat(start: &Tensor<f32, 2>, alpha: f32, steps: usize) -> Tensor<f32, 2> {
    let [h, w] = start.shape();
    (0..steps).fold(start.clone(), |u, _| {
        let next = |at: usize| {
            let (i, j) = (at / w, at % w);
            let upright = u[[i.saturating_sub(1), j]] + u[[(i + 1).min(h - 1), j]];
            let around = upright + u[[i, j.saturating_sub(1)]] + u[[i, (j + 1).min(w - 1)]];
            u[[i, j]] + alpha * (around - 4.0 * u[[i, j]])
        };
        Tensor::new([h, w], (0..h * w).map(next).collect()).unwrap()
    })
}
