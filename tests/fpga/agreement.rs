//! Holds a design to the interpreter, under stalls on every port, one job after another.

use crate::common::data::Data;
use crate::common::edges::random_word;
use crate::common::engine::{Engine, THREADS, Verdict};
use crate::common::is_soak;
use crate::devices::{bench, stalling};
use crate::tools::{Folder, assert_passes};
use fastrand::Rng;
use nikola::Program;
use nikola::prelude::*;
use nikola_core::backend::Options;
use nikola_core::ir::{Function, ScalarType, Type};
use nikola_core::reify::reify;
use nikola_rtl::{Bench, RtlBackend};
use std::panic::Location;
use std::sync::Arc;

/// Empty, shorter than a beat or a window, round each size of beat, and long.
pub const SHAPES: &[[i64; 2]] = &[
    [5, 37],
    [0, 3],
    [2, 0],
    [1, 1],
    [3, 2],
    [7, 4],
    [1, 7],
    [4, 8],
    [2, 9],
    [9, 64],
    [3, 65],
    [2, 1331],
    [6, 3],
];

#[track_caller]
pub fn function_of<Args>(program: impl Program<Fpga, Args>) -> Function {
    reify(&program.trace(Location::caller().into()).unwrap())
}

pub fn engine(bench: &Bench, lanes: usize, max_length: Option<usize>) -> Engine {
    let (backend, options) = (
        Arc::new(RtlBackend { bench: bench.clone() }),
        Options { lanes, max_length, ..Options::default() },
    );
    Engine { name: format!("{lanes} lane(s)"), backend, options }
}

/// Arrays get the last axes of `shape`, and so do scalars that are indices, in turn.
pub fn inputs(function: &Function, shape: [i64; 2], seed: u64) -> Vec<Data> {
    let (rng, mut extents) = (&mut Rng::with_seed(seed), shape.into_iter().cycle());
    let awkward = [0, 0, 10][seed as usize % 3];
    let input = |ty: Type| {
        if ty == Type::INDEX {
            return Data::scalar(ScalarType::I64, extents.next().unwrap() as u64);
        }
        let shape = [2, shape[0], shape[1]][3 - ty.rank()..].to_vec();
        let words =
            (0..shape.iter().product()).map(|_| random_word(rng, ty.scalar, awkward)).collect();
        Data { scalar: ty.scalar, shape, words }
    };
    function.types(&function.body().params).into_iter().map(input).collect()
}

pub struct Trial {
    pub lanes: usize,
    pub max_length: Option<usize>,
    pub shapes: &'static [[i64; 2]],
    /// Whether some of the jobs must fail. If not, none may.
    pub has_failures: bool,
    /// The most lanes that the long form tries.
    pub most_lanes: usize,
}

pub fn with_lanes(lanes: usize) -> Trial {
    Trial { lanes, max_length: None, shapes: SHAPES, has_failures: false, most_lanes: 64 }
}

impl Trial {
    #[track_caller]
    pub fn agrees<Args>(&self, program: impl Program<Fpga, Args> + Copy) {
        let (function, all) =
            (function_of(program), (0..=self.most_lanes.ilog2()).map(|level| 1 << level));
        for lanes in if is_soak() { all.collect() } else { vec![self.lanes] } {
            let mut device = stalling(0).with_lanes(lanes);
            device = self.max_length.into_iter().fold(device, Device::with_max_length);
            assert_passes(Folder::with_design(&device.compile(program).unwrap()).lint());
            let built = engine(&bench(Some(lanes as u64)), lanes, self.max_length)
                .build(&function)
                .unwrap();
            let (design, mut failures) = (built.load(&THREADS[0]).unwrap(), 0);
            for (seed, &shape) in (0..).zip(self.shapes) {
                let inputs = inputs(&function, shape, seed);
                let (verdict, answer) = (Verdict::of(&function, &inputs), design.run(&inputs));
                let context =
                    || format!("{lanes} lane(s), {inputs:#?}\n{}", built.artifact.explanation);
                assert_eq!(verdict.objection(&answer), None, "{}", context());
                if let (Err(wanted), Err(found)) = (&verdict.outcome, &answer) {
                    assert_eq!(found.to_string(), wanted.to_string(), "{}", context());
                    failures += 1;
                }
            }
            assert_eq!(failures > 0, self.has_failures);
            assert!(failures < self.shapes.len(), "no job gave a result");
        }
    }
}
