//! Random programs of the shapes that get a schedule of their own, which the grammar seldom makes.

mod bytes;
mod gathers;
mod nests;
mod states;
mod stencils;

use crate::campaign::seeds;
use crate::common::data::Data;
use crate::common::edges::random_word;
use crate::common::engine::{Engine, THREADS};
use crate::common::toolchain::Toolchain;
use crate::program::Program;
use crate::{agrees, verdicts};
use fastrand::Rng;
use nikola::interp::{Ix, Matrix, Vector};
use nikola_core::backend::Options;
use nikola_core::cpu::{Isa, generate};
use nikola_core::ir::ScalarType::{self, F32, I32, I64};
use nikola_core::{reify::reify, text};
use std::panic::Location;

/// Two matrices of one shape, offsets that cut a row or all elements into segments, a key for each
/// row, and a small number.
#[derive(Clone, Copy)]
struct Given {
    a: Matrix<f32>,
    b: Matrix<f32>,
    offsets: Vector<i32>,
    keys: Vector<i32>,
    n: Ix,
    /// Picks each kind of program in turn.
    seed: u64,
}

type Results = (Matrix<f32>, Matrix<f32>);

struct Family {
    /// It draws all that it needs before it makes a closure, since one may be traced twice.
    make: fn(&mut Rng, Given) -> Results,
    /// A shape with work enough for several threads.
    large: [i64; 2],
    /// What `explain` must say of one program at least.
    schedules: &'static [&'static str],
}

fn array(scalar: ScalarType, shape: &[i64], words: impl IntoIterator<Item = u64>) -> Data {
    Data { scalar, shape: shape.to_vec(), words: words.into_iter().collect() }
}

fn inputs(rng: &mut Rng, shape: [i64; 2]) -> Vec<Data> {
    let (count, awkward) = (shape[0] * shape[1], [0, 0, 2][rng.usize(..3)]);
    let [a, b] =
        [(); 2].map(|()| array(F32, &shape, (0..count).map(|_| random_word(rng, F32, awkward))));
    let mut offsets = vec![0];
    while offsets[offsets.len() - 1] < count {
        let longest = [2, 9, 9, 40, 40, 300, count / 8 + 2][rng.usize(..7)];
        offsets.push((offsets[offsets.len() - 1] + rng.i64(0..longest)).min(count));
    }
    let bins = rng.u64(1..40);
    let keys = array(I32, &shape[..1], (0..shape[0]).map(|_| rng.u64(..bins)));
    let offsets = array(I32, &[offsets.len() as i64], offsets.iter().map(|&offset| offset as u64));
    let n = if count > 10_000 { 3 } else { [0, 1, 2, 5, 19][rng.usize(..5)] };
    vec![a, b, offsets, keys, array(I64, &[], [n])]
}

impl Family {
    fn program(&self, seed: u64) -> Program {
        let make =
            |a: Matrix<f32>, b: Matrix<f32>, offsets: Vector<i32>, keys: Vector<i32>, n: Ix| {
                (self.make)(&mut Rng::with_seed(seed), Given { a, b, offsets, keys, n, seed })
            };
        let trace = nikola::Program::trace(make, Location::caller().into()).unwrap();
        let function = reify(&trace);
        let mut rng = Rng::with_seed(!seed);
        let mut extent = || [0, 1, 2, 3, 5, 8, 15, 16, 17, 18, 24, 33, 37][rng.usize(..13)];
        let mut shapes: Vec<_> = (0..6).map(|_| [extent(), extent()]).collect();
        shapes.extend([[35, 19], [7, 70], self.large]);
        let inputs = shapes.into_iter().map(|shape| inputs(&mut rng, shape)).collect();
        Program { trace, function, inputs, steps: Vec::new() }
    }

    fn check(&self, first: u64, count: u64, engine: impl Fn(u64) -> Engine, threads: usize) {
        for seed in seeds(first, count) {
            eprintln!("seed {seed}");
            let program = self.program(seed);
            let threads = &THREADS[..threads];
            if let Err(why) =
                agrees(&engine(seed), threads, &program.function, &program, &verdicts(&program))
            {
                panic!("{}\nseed {seed}: {why}", text::print_without_sites(&program.function));
            }
        }
    }

    fn check_on_cpu(&self, count: u64) {
        let explain = |seed| {
            generate(self.program(seed).function, Isa::Avx2, &Options::default())
                .unwrap()
                .explanation
        };
        let explanations: String = (0..count).map(explain).collect();
        for schedule in self.schedules {
            assert!(explanations.contains(schedule), "no program has `{schedule}`");
        }
        // The first half, which has each kind of program, runs at the processor's own width.
        let cpus = Engine::cpus();
        let cpu =
            |seed: u64| cpus[if seed < count / 2 { 0 } else { seed as usize % cpus.len() }].clone();
        self.check(0, count, cpu, THREADS.len());
    }

    fn check_on_toolchains(&self) {
        let all = [
            Toolchain::sanitized(Isa::native()),
            Toolchain::plain("clang", Isa::native()),
            Toolchain::sanitized(Isa::Portable(64)),
            Toolchain::neon(),
        ];
        self.check(1000, all.len() as u64, |seed| all[seed as usize % all.len()].engine(), 1);
    }
}

macro_rules! families {
    ($($name:ident $count:literal $module:ident::$family:ident;)*) => {$(
        mod $name {
            #[test]
            fn agree_on_the_cpu() {
                super::$module::$family.check_on_cpu($count);
            }

            #[test]
            #[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
            fn agree_on_cuda() {
                super::$module::$family.check(0, $count, crate::cuda::engine, 1);
            }

            #[test]
            #[ignore = "needs gcc's sanitizers, clang, qemu and a cross compiler"]
            fn agree_under_other_toolchains() {
                super::$module::$family.check_on_toolchains();
            }
        }
    )*};
}

families! {
    chains 10 stencils::CHAINS;
    time_loops 12 stencils::TIME_LOOPS;
    shifted_loads 14 stencils::SHIFTED_LOADS;
    products 22 nests::PRODUCTS;
    outer_lanes 22 nests::OUTER_LANES;
    gathered_loads 18 gathers::GATHERS;
    narrowed 6 bytes::BYTES;
    states_in_place 16 states::STATES;
    keys_and_segments 10 nests::KEYS_AND_SEGMENTS;
}
