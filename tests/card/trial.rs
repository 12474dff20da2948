//! Holds a kernel to the interpreter, bit for bit, under stalls, one job after another.

use crate::cards::bench;
use crate::common::data::Data;
use crate::common::engine::{Engine, Loaded, THREADS, Verdict};
use crate::common::is_soak;
use fastrand::Rng;
use nikola::prelude::*;
use nikola::{Card, ErrorKind, Program};
use nikola_core::backend::Options;
use nikola_core::ir::{Function, ScalarType};
use nikola_core::reify::reify;
use nikola_rtl::host::CardBackend;
use std::panic::Location;
use std::sync::Arc;

pub struct Trial {
    function: Function,
    /// Each after its settings.
    kernels: Vec<(String, Loaded)>,
}

impl Trial {
    /// The long form tries further cards and numbers of lanes.
    #[track_caller]
    pub fn new<Args>(card: Card, lanes: usize, program: impl Program<Fpga, Args>) -> Self {
        let function = reify(&program.trace(Location::caller().into()).unwrap());
        let mut settings = vec![(card, lanes)];
        if is_soak() {
            let wide = Card::new().with_channels(8).with_beat_bytes(72).with_granule_lines(1);
            settings.extend([(Card::new(), 16), (Card::new().with_channels(1), 1), (wide, 4)]);
        }
        let kernel = |(seed, (card, lanes))| {
            let engine = Engine {
                name: format!("{card:?} with {lanes} lane(s)"),
                backend: Arc::new(CardBackend::new(card, bench(seed))),
                options: Options { lanes, ..Options::default() },
            };
            (engine.name.clone(), engine.build(&function).unwrap().load(&THREADS[0]).unwrap())
        };
        Self { kernels: (0..).zip(settings).map(kernel).collect(), function }
    }

    #[track_caller]
    fn agree(&self, inputs: &[Data], failure: Option<ErrorKind>) {
        let verdict = Verdict::of(&self.function, inputs);
        assert_eq!(verdict.outcome.as_ref().err().map(|error| error.kind()), failure);
        for (name, kernel) in &self.kernels {
            let answer = kernel.run(inputs);
            assert_eq!(verdict.objection(&answer), None, "{name}, {inputs:#?}");
            if let (Err(wanted), Err(found)) = (&verdict.outcome, &answer) {
                assert_eq!((found.kind(), found.to_string()), (wanted.kind(), wanted.to_string()));
            }
        }
    }

    #[track_caller]
    pub fn succeeds(&self, inputs: &[Data]) {
        self.agree(inputs, None);
    }

    #[track_caller]
    pub fn fails(&self, kind: ErrorKind, inputs: &[Data]) {
        self.agree(inputs, Some(kind));
    }
}

/// Between -4 and 4.
pub fn floats(shape: &[i64]) -> Data {
    let count = shape.iter().product::<i64>();
    let mut rng = Rng::with_seed(count as u64);
    let words = (0..count).map(|_| (8.0 * rng.f32() - 4.0).to_bits().into()).collect();
    Data { scalar: ScalarType::F32, shape: shape.into(), words }
}

pub fn integers(values: impl IntoIterator<Item = i32>) -> Data {
    Data::vector(ScalarType::I32, values.into_iter().map(|value| (value as u32).into()).collect())
}

pub fn index(value: i64) -> Data {
    Data::scalar(ScalarType::I64, value as u64)
}
