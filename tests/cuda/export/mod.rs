//! Programs that are exported as `.cu` files, and built by the real nvcc.

mod building;
mod interface;
mod plans;
mod workloads;
