//! Runs a parser's Verilog in Verilator.

mod card;
mod stream;

use crate::design::Design;
use nikola_lang::{Error, ErrorKind, Result};
use nikola_rtl::Bench;
use std::sync::{Mutex, PoisonError};

/// What a parser says beside its words.
#[derive(Clone, Copy, PartialEq)]
pub struct Report {
    pub records: u64,
    pub position: u64,
    pub fault: u64,
}

pub struct Outcome {
    pub report: Report,
    pub bytes: Vec<u8>,
    pub clocks: u64,
}

pub fn breach(rule: String) -> Error {
    Error::new(ErrorKind::Internal, format!("the parser broke the rules of its ports: {rule}"))
}

enum Core {
    Stream(stream::Core),
    Card(card::Kernel),
}

pub struct Simulation {
    bench: Bench,
    /// The cores that wait for a job. There are as many as calls have run at once.
    idle: Mutex<Vec<Core>>,
}

impl Simulation {
    pub fn new(bench: Bench) -> Self {
        Self { bench, idle: Mutex::default() }
    }

    pub fn run(&self, design: &Design, tokens: &[u16]) -> Result<Outcome> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let core = idle().pop();
        let mut core = match (core, &design.settings.card) {
            (Some(core), _) => core,
            (None, Some(card)) => Core::Card(card::Kernel::new(design, card, &self.bench)?),
            (None, None) => Core::Stream(stream::Core::new(design, &self.bench)?),
        };
        let bytes: Vec<_> = tokens.iter().flat_map(|token| token.to_le_bytes()).collect();
        // A core that has broken the rules is in no known state, and is dropped.
        let outcome = match &mut core {
            Core::Stream(core) => core.run(design, &bytes)?,
            Core::Card(kernel) => kernel.run(design, &bytes)?,
        };
        idle().push(core);
        Ok(outcome)
    }
}
