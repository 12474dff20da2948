//! The machine code of each workload, from the real NVRTC. It needs no GPU.
//!
//! Each expectation says what a good kernel does, whatever the back end happens to generate.

#[macro_use]
#[path = "../common/before_main.rs"]
mod before_main;
mod machine_code;

use Wide::{AtLeast, Keys, Optional, Streams};
use machine_code::{Function, disassemble, kernels, spills, tools};
use nikola::{Cuda, Program};
use nikola_bench::workloads;

// The emulated GPU names a stand-in here.
before_main!(if let Some(tools) = tools() {
    // SAFETY: no other thread exists yet.
    unsafe { std::env::set_var("NIKOLA_NVRTC", tools.join("lib/libnvrtc.so.13")) }
});

/// A load from global memory, a store to it, and a load from shared memory.
const ACCESSES: [&str; 3] = ["LDG", "STG", "LDS"];

/// The 128-bit accesses that one of a workload's kernels must make.
#[derive(Clone, Copy, Debug)]
enum Wide {
    Optional,
    /// This many arrays in, and out. A thread takes the same power of two of vectors from each, so
    /// one access that is split shows.
    Streams(usize, usize),
    /// The keys of a kernel that counts in shared memory.
    Keys,
    /// At least this many of each of [`ACCESSES`].
    AtLeast([usize; 3]),
}

fn counts(function: &Function) -> [usize; 3] {
    ACCESSES.map(|access| function.wide(access))
}

impl Wide {
    fn is_met_by(self, function: &Function) -> bool {
        let found @ [loads, stores, _] = counts(function);
        match self {
            Optional => true,
            Streams(read, written) => {
                (0..5).any(|power| (loads, stores) == (read << power, written << power))
            }
            Keys => loads > 0 && function.has("ATOMS"),
            AtLeast(least) => found.into_iter().zip(least).all(|(found, least)| found >= least),
        }
    }
}

fn check<Args>(program: impl Program<Cuda, Args> + Copy, most_kernels: usize, wide: Wide) {
    assert!(tools().is_some(), "NIKOLA_CUDA_TOOLS is not set; scripts/with-emulated-gpu sets it");
    let mut faults = Vec::new();
    for architecture in [80, 90] {
        let mut fault = |what: String| faults.push(format!("sm_{architecture}: {what}"));
        let program = Cuda::offline(architecture).unwrap().compile(program).unwrap();
        if kernels(&program) > most_kernels {
            fault(format!("it needs only {most_kernels} kernel(s), but\n{}", program.explain()));
        }

        let (functions, spills) = (disassemble(&program), spills(&program));
        assert!(!functions.is_empty() && spills.len() >= functions.len(), "kernels are missing");
        for (name, bytes) in spills.iter().filter(|(_, bytes)| *bytes > 0) {
            fault(format!("{name} spills {bytes} bytes"));
        }

        let found: Vec<_> = functions.iter().map(|each| (&each.name, counts(each))).collect();
        println!(
            "sm_{architecture}: {} kernel(s); 128-bit {ACCESSES:?}: {found:?}",
            kernels(&program)
        );
        if !functions.iter().any(|function| wide.is_met_by(function)) {
            fault(format!("no kernel's 128-bit accesses meet {wide:?}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

macro_rules! expect {
    ($($name:ident: $kernels:literal, $wide:expr;)*) => {$(
        #[test]
        #[ignore = "needs the CUDA tools, which scripts/with-emulated-gpu installs"]
        fn $name() {
            check(workloads::$name::program, $kernels, $wide);
        }
    )*};
}

// The most kernels, and the wide accesses.
expect! {
    saxpy: 1, Streams(2, 1);
    dot: 1, Streams(2, 0);
    black_scholes: 1, Streams(3, 2);
    // These three are bound by arithmetic, so the width of their accesses does not matter.
    mandelbrot: 1, Optional;
    american: 1, Optional;
    // The forces, and then their three rows as one matrix.
    nbody: 2, Optional;
    // A run of outputs reads five rows, and in `heat` three.
    blur: 1, AtLeast([5, 1, 0]);
    heat: 1, AtLeast([3, 1, 0]);
    scan: 1, Streams(1, 1);
    // What is kept goes to places that are not aligned.
    filter: 1, Streams(1, 0);
    // Clearing the bins, counting, and the cast.
    histogram: 3, Keys;
    softmax: 1, Streams(1, 1);
    // The centroids' squares and transpose, the labels, clearing and filling each of two sets of
    // bins, and the division.
    kmeans: 8, Optional;
    // The offsets may be checked first. A row starts anywhere, and most are short.
    spmv: 2, Optional;
    matmul: 1, AtLeast([2, 1, 2]);
    // Counting the digits reads wide. A pass ranks a key for each lane, and then scatters.
    sort: 1, Keys;
}
