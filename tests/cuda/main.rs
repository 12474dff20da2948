//! What only the CUDA back end has. The tests in `emulated` need `scripts/with-emulated-gpu`; the
//! other ignored ones run there or on a GPU.

mod buffers;
#[path = "../common/mod.rs"]
mod common;
mod emulated;
mod export;
mod schedules;
mod setup;

use nikola::{Cuda, Device};
use nikola_cuda::{CudaBackend, Tuning};

fn gpu() -> Device<Cuda> {
    Cuda::new().unwrap()
}

fn tuned(tuning: Tuning) -> Device<Cuda> {
    let mut backend = CudaBackend::on_device(0).unwrap();
    backend.tuning = tuning;
    Device::new(backend)
}

/// Floats of both signs and many magnitudes, so that nearly any other order rounds otherwise.
fn floats(len: usize, seed: u64) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| (rng.f32() - 0.5) * (1 << rng.u8(..12)) as f32).collect()
}

fn keys(len: usize, below: i32) -> Vec<i32> {
    let mut rng = fastrand::Rng::with_seed(len as u64);
    (0..len).map(|_| rng.i32(0..below)).collect()
}
