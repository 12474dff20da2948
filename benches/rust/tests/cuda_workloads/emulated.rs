//! How often each workload passes over global memory, by the emulated GPU's counters.
//!
//! Each limit says what a good kernel does. The emulator has no cache, so a load counts even where
//! a GPU would not go to memory for it.

use crate::inputs::{Arrays, BLUR_SHAPE, Edges, HEAT_SHAPE, MATMUL_SIDE};
use crate::{GPU, Prepare, agrees_with_the_cpu, workloads};
use std::ffi::{CStr, CString, c_char, c_int, c_void};

/// The share of one pass over all of the arrays that blocks may spend on talking to each other.
const SLACK: f64 = 0.1;
/// For a workload that is bound by arithmetic, and reads small arrays again and again.
const CACHED: f64 = f64::INFINITY;

unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> Option<Count>;
}
type Count = unsafe extern "C" fn(*const c_char) -> u64;

fn counter() -> impl Fn(&CStr) -> f64 {
    const RTLD_NOW: c_int = 2;
    let path =
        std::env::var("NIKOLA_EMULATED_GPU").expect("run this under scripts/with-emulated-gpu");
    // SAFETY: the strings are terminated, and the emulator's function has this signature.
    let count = unsafe {
        let library = dlopen(CString::new(path).unwrap().as_ptr(), RTLD_NOW);
        dlsym(library, c"nikola_emulator_count".as_ptr()).expect("the emulator has counters")
    };
    // SAFETY: the string is terminated, and the library stays loaded.
    move |what| unsafe { count(what.as_ptr()) as f64 }
}

/// A warm call may read its inputs' size `reads` times, and write its outputs' `writes` times, in
/// just that many `launches`.
fn check(name: &str, prepare: Prepare, reads: f64, writes: f64, launches: f64) {
    let (count, inputs) = (counter(), Arrays::of(name, Edges::Even));
    let mut job = agrees_with_the_cpu(prepare, &inputs);
    let counts = || {
        [c"bytes_read", c"bytes_written", c"bytes_copied", c"bytes_in", c"bytes_out", c"launches"]
            .map(&count)
    };
    let (before, outcome, after, outputs) = {
        let _alone = GPU.write().unwrap();
        (counts(), job.run(), counts(), job.download())
    };
    outcome.unwrap();
    let [read, written, copied, sent, received, launched] =
        std::array::from_fn(|k| after[k] - before[k]);
    assert_eq!(launched, launches, "launches");
    let (read, written) = (read + copied, written + copied);

    let output_bytes = outputs.unwrap().iter().map(|output| output.bytes().len()).sum::<usize>();
    let (input, output) = (inputs.bytes as f64, output_bytes as f64);
    let passes = format!(
        "it reads {read} bytes, or {:.2} times its inputs, and writes {written}, or {:.2} times its outputs",
        read / input,
        written / output,
    );
    println!("{passes}");
    let is_within = |bytes, passes: f64, size| {
        bytes <= passes * size + SLACK * passes.min(4.0) * (input + output)
    };
    assert!(read >= input && written >= output, "the counters have missed something: {passes}");
    assert!(is_within(read, reads, input) && is_within(written, writes, output), "{passes}");
    assert!(sent + received <= 1024.0, "it moves {sent} bytes from the host, and {received} to it");
}

/// The share of a grid's 4x4 patches that touch its edges.
fn on_edges(shape: [usize; 2]) -> f64 {
    1.0 - shape.iter().map(|&extent| 1.0 - 8.0 / extent as f64).product::<f64>()
}

macro_rules! expect {
    ($($name:ident: $reads:expr, $writes:expr, $launches:literal;)*) => {$(
        #[test]
        #[ignore = "needs scripts/with-emulated-gpu"]
        fn $name() {
            check(stringify!($name), workloads::$name::resident, $reads, $writes, $launches.into());
        }
    )*};
}

// The reads, the writes and the launches.
expect! {
    saxpy: 1.0, 1.0, 1;
    dot: 1.0, 1.0, 1;
    black_scholes: 1.0, 1.0, 1;
    mandelbrot: CACHED, 1.0, 1;
    // An option's lattice takes 8 KiB, and stays in shared memory.
    american: CACHED, 1.0, 1;
    // The three rows of forces are made, and then stacked.
    nbody: CACHED, 2.0, 2;
    // A patch of 4x4 outputs reads 8x8 inputs. One on an edge may read 25 for each output.
    blur: 4.0 + (25.0 - 4.0) * on_edges(BLUR_SHAPE), 1.0, 1;
    // In each of 50 steps, such a patch reads 6x6, or five for each output; and the failure flag,
    // which is as large as two elements.
    heat: 50.0 * (2.25 + 2.0 / 16.0 + (5.0 - 2.25) * on_edges(HEAT_SHAPE)), 50.0, 50;
    scan: 1.0, 1.0, 1;
    filter: 1.0, 1.0, 1;
    histogram: 1.0, 1.0, 3;
    // A row is read for its maximum, and at once again, from the cache. Its exponentials stay in
    // shared memory.
    softmax: 2.0, 1.0, 1;
    // The labels are written as `i64` and as `i32`, and the rest is for the bins. The sums
    // of the bins take two launches, and the seven other kernels one each.
    kmeans: CACHED, 4.0, 9;
    // Each cell reads its column, its value, and an element of `x`.
    spmv: 1.5, 1.0, 1;
    // Tiles of 128x128.
    matmul: (MATMUL_SIDE / 128) as f64, 1.0, 1;
    // One pass counts the digits, and one for each byte moves the keys. Each tile of 4,096 keys
    // also reads the 256 counts, of 8 bytes, from the cache.
    sort: 1.0 + 4.0 * (1.0 + 0.125), 4.0, 5;
}
