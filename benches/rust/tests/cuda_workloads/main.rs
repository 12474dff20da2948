//! The benchmark's GPU jobs, at small sizes. Those outside `emulated` also run on a real GPU.

#[path = "../common/before_main.rs"]
mod before_main;
mod emulated;
mod inputs;

use inputs::{Arrays, Edges};
use nikola::{AnyTarget, Device, Result};
use nikola_bench::{Job, workloads};
use std::sync::RwLock;

type Prepare = fn(Device<AnyTarget>, &Arrays) -> Result<Box<dyn Job>>;

/// The emulator counts for the whole process, so a test that reads its counters runs alone.
static GPU: RwLock<()> = RwLock::new(());

/// Runs the job on both targets and compares their bits. It gives the GPU's job.
fn agrees_with_the_cpu(prepare: Prepare, inputs: &Arrays) -> Box<dyn Job> {
    let _shared = GPU.read().unwrap();
    let [(job, got), (_, wanted)] = ["cuda", "cpu"].map(|target| {
        let mut job = prepare(AnyTarget::named(target).unwrap(), inputs).unwrap();
        job.run().unwrap();
        let outputs = job.download().unwrap();
        (job, outputs)
    });
    for (number, (got, wanted)) in got.iter().zip(&wanted).enumerate() {
        let [got, wanted] = [got, wanted].map(|output| output.bytes().as_chunks::<4>().0);
        assert!(
            !wanted.is_empty() && got.len() == wanted.len(),
            "output {number} has the wrong length"
        );
        let difference = got.iter().zip(wanted).position(|(got, wanted)| got != wanted);
        assert_eq!(difference, None, "output {number} differs at this element");
    }
    job
}

mod same_bits {
    macro_rules! each {
        ($($name:ident)*) => {$(
            #[test]
            #[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
            fn $name() {
                for edges in [crate::Edges::Even, crate::Edges::Ragged] {
                    let inputs = crate::Arrays::of(stringify!($name), edges);
                    crate::agrees_with_the_cpu(crate::workloads::$name::resident, &inputs);
                }
            }
        )*};
    }
    each!(saxpy dot black_scholes mandelbrot american nbody blur heat);
    each!(scan filter histogram softmax kmeans spmv matmul sort);
}
