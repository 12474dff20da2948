//! One module for each workload that `benches/peers/README.md` defines.
//!
//! A module has the nikola `program`, which is also precompiled; a function `nikola` that binds it
//! to the workload's arrays; a function `resident` that binds it to copies of them on a device; and
//! a function `rayon` that does the same work in plain Rust.

use crate::data::Data;
use crate::job::{Job, Way};
use nikola::{AnyTarget, Device, Result};

pub mod american;
pub mod black_scholes;
pub mod blur;
pub mod dot;
pub mod filter;
pub mod heat;
pub mod histogram;
pub mod kmeans;
pub mod mandelbrot;
pub mod matmul;
pub mod nbody;
pub mod saxpy;
pub mod scan;
pub mod softmax;
pub mod sort;
pub mod spmv;

type Prepared = Result<Box<dyn Job>>;

pub(crate) struct Workload {
    pub name: &'static str,
    pub nikola: fn(Way, &Data) -> Box<dyn Job>,
    pub resident: fn(Device<AnyTarget>, &Data) -> Prepared,
    pub rayon: fn(&Data) -> Box<dyn Job>,
}

macro_rules! workloads {
    ($($name:ident),*) => {
        &[$(Workload {
            name: stringify!($name),
            nikola: $name::nikola,
            resident: $name::resident,
            rayon: $name::rayon,
        }),*]
    };
}

pub(crate) const ALL: &[Workload] = workloads![
    saxpy,
    dot,
    black_scholes,
    mandelbrot,
    american,
    nbody,
    blur,
    heat,
    scan,
    filter,
    histogram,
    softmax,
    kmeans,
    spmv,
    matmul,
    sort
];

/// The elements in one of rayon's tasks: enough to hide the task's cost.
const CHUNK: usize = 1 << 16;

/// What every workload's module uses.
mod prelude {
    pub(super) use super::CHUNK;
    pub(super) use crate::data::{Data, Inputs};
    pub(super) use crate::job::{Job, Way, keeping, plain, staged};
    pub(super) use nikola::prelude::*;
    pub(super) use nikola::{AnyTarget, Result};
    pub(super) use rayon::prelude::*;
}
