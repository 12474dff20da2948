//! Runs a design's Verilog: `verilator` builds a `model` of it, and a `job` drives that model's
//! `streams` clock by clock. A `board` does so for a kernel, with a card's `channels`.

pub mod board;
mod channels;
mod job;
pub mod model;
pub mod noise;
pub mod streams;
pub(crate) mod verilator;

pub use board::Board;
pub use channels::Channels;

use crate::fault::Fault;
use crate::plan::Plan;
use crate::ports::Ports;
use crate::value::Value;
use job::Ending;
use model::{Instance, Model};
use nikola_core::backend::{Artifact, Executable};
use nikola_core::interface::Interface;
use nikola_core::ir::SiteId;
use nikola_core::profile::Stopwatch;
use nikola_lang::host::{Argument, Results};
use nikola_lang::{Error, ErrorKind, Result};
use noise::Noise;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// How the ports are driven. By default they never stall, and a job may take any time.
#[derive(Clone, Debug, Default)]
pub struct Bench {
    /// Seeds random stalls on every port, and junk wherever the core must not look.
    pub stall_seed: Option<u64>,
    /// The most clocks in a row in which no port moves. More is a deadlock. With this set, a result
    /// that runs to millions of beats is also taken never to end.
    pub max_idle_clocks: Option<u64>,
    /// Shared by clones.
    pub clocks: Arc<AtomicU64>,
}

impl Bench {
    /// The clocks of the job that ended last: those after its `start`, up to and with its `done`.
    pub fn last_clocks(&self) -> u64 {
        self.clocks.load(Relaxed)
    }
}

/// How a core broke the rules of its ports.
pub type Breach = String;

pub struct Simulation {
    plan: Arc<Plan>,
    interface: Arc<Interface>,
    source: String,
    ports: Ports,
    bench: Bench,
    model: Mutex<Option<&'static Model>>,
    /// The cores that wait for a job. There are as many as calls have run at once.
    idle: Mutex<Vec<(Instance, Noise)>>,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn breach_error(breach: Breach) -> Error {
    Error::new(ErrorKind::Internal, format!("the design broke the rules of its ports: {breach}"))
}

impl Simulation {
    pub fn new(artifact: &Artifact, bench: Bench) -> Self {
        let plan = artifact.plan::<Plan>();
        Self {
            ports: Ports::of(&plan.design, &artifact.interface),
            plan,
            interface: artifact.interface.clone(),
            source: artifact.source.clone(),
            bench,
            model: Mutex::default(),
            idle: Mutex::default(),
        }
    }

    fn model(&self) -> Result<&'static Model> {
        let mut slot = lock(&self.model);
        let model = slot.map_or_else(|| Model::of(&self.source, &self.ports.all), Ok)?;
        Ok(slot.insert(model))
    }

    fn idle_core(&self) -> Result<(Instance, Noise)> {
        if let Some(idle) = lock(&self.idle).pop() {
            return Ok(idle);
        }
        let seed = self.bench.stall_seed;
        let mut core = self.model()?.instance(&self.ports.all, seed.unwrap_or(0))?;
        job::reset(&mut core, &self.ports).map_err(breach_error)?;
        Ok((core, Noise::new(seed)))
    }

    /// The results of one job.
    pub fn job(&self, arguments: &[Value]) -> Result<Vec<Value<'static>>> {
        let (mut core, mut noise) = self.idle_core()?;
        let limit = self.bench.max_idle_clocks;
        // A core that has broken the rules is in no known state, and is dropped.
        let (ending, clocks) =
            job::run(&mut core, &self.ports, arguments, &mut noise, limit).map_err(breach_error)?;
        lock(&self.idle).push((core, noise));
        self.bench.clocks.store(clocks, Relaxed);
        let design = &self.plan.design;
        match ending {
            Ending::Results(values) => Ok(values),
            Ending::Fault { number, details } if number < design.faults.len() => {
                Err(Fault::of(&design.faults[number], &self.interface).error(&details))
            }
            Ending::Fault { number, .. } => Err(breach_error(format!("it has no fault {number}"))),
        }
    }
}

impl Executable for Simulation {
    unsafe fn run_timed(
        &self,
        arguments: &[Argument],
        results: &mut Results,
        mut stopwatch: Option<&mut Stopwatch>,
    ) -> Result<()> {
        // SAFETY: the caller's promise. They are not read once a result is written.
        let arguments = unsafe { Value::borrow_all(&self.interface, arguments) }?;
        if let Some(stopwatch) = &mut stopwatch {
            self.model()?;
            stopwatch.begin_kernel();
        }
        let values = self.job(&arguments)?;
        if let Some(stopwatch) = stopwatch {
            stopwatch.end_kernel(self.interface.results.last().map_or(SiteId(0), |last| last.site));
        }
        values.iter().enumerate().try_for_each(|(number, value)| {
            // SAFETY: the job has checked each result against its shape and type.
            unsafe { value.deliver(number, results) }
                .map_err(|error| self.interface.place_error(number, error))
        })
    }
}
