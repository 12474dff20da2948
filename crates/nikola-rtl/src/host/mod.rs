//! The back end for a card. Building gives a kernel and its layout; a `call` is the host of a
//! simulated card, whose `contents` last from job to job.

mod buffers;
mod call;
mod contents;
mod delivery;
mod space;

use crate::card::Card;
use crate::kernel::{self, Kernel, Prediction};
use crate::layout::{Layout, Record};
use crate::simulate::board::Report;
use crate::simulate::{Bench, lock};
use buffers::SimulatedCard;
use nikola_core::backend::{Artifact, Backend, Executable, Options};
use nikola_core::interface::Interface;
use nikola_core::ir::Function;
use nikola_lang::Result;
use nikola_lang::host::{Argument, Memory};
use std::sync::{Arc, Mutex};

pub struct CardBackend {
    pub bench: Bench,
    /// Or what is wrong with its description.
    card: Result<SimulatedCard>,
}

/// What is kept of a program for a card.
pub struct CardPlan {
    pub kernel: Kernel,
    pub layout: Arc<Layout>,
    last_job: Mutex<Option<Counts>>,
}

/// What was counted in one call.
#[derive(Clone, Debug)]
pub struct Counts {
    pub report: Report,
    /// The bytes that the host read from the card, or wrote to it.
    pub host_bytes: u64,
}

impl CardBackend {
    pub fn new(card: Card, bench: Bench) -> Self {
        Self { bench, card: card.check().map(|()| SimulatedCard::new(card)) }
    }

    fn card(&self) -> Result<&SimulatedCard> {
        self.card.as_ref().map_err(Clone::clone)
    }
}

impl CardPlan {
    pub fn of(artifact: &Artifact) -> Option<&Self> {
        artifact.plan.as_ref()?.downcast_ref()
    }

    /// It reads no array.
    pub fn predict(&self, arguments: &[Argument]) -> Result<Prediction> {
        Ok(self.kernel.forecast.predict(&self.layout.place(arguments)?.1))
    }

    pub fn last_job(&self) -> Option<Counts> {
        lock(&self.last_job).clone()
    }

    pub fn images(&self) -> Vec<Vec<u8>> {
        self.layout.images(&self.kernel.constants)
    }
}

impl Backend for CardBackend {
    fn build(&self, function: Function, options: &Options) -> Result<Artifact> {
        let packed = match options.packs_results {
            true => Record::groups(&function.types(&function.body().yields), &options.result_ties),
            false => Vec::new(),
        };
        let kernel = kernel::generate(function, options, self.card()?.description(), &packed)?;
        let layout = Arc::new(Layout::of(&kernel, &packed)?);
        // A call writes no storage of its caller's until it has read every result.
        let mut interface: Interface = kernel.interface.clone();
        interface.results.iter_mut().for_each(|outlet| outlet.can_overwrite = true);
        Ok(Artifact {
            interface: Arc::new(interface),
            source: kernel.design.source(),
            explanation: kernel.explanation.clone(),
            code: Vec::new(),
            plan: Some(Arc::new(CardPlan { kernel, layout, last_job: Mutex::default() })),
        })
    }

    unsafe fn load(&self, artifact: &Artifact, _: &Options) -> Result<Box<dyn Executable>> {
        Ok(Box::new(call::Program::new(artifact, self.card()?.clone(), self.bench.clone())))
    }

    fn memory(&self) -> Result<Option<&dyn Memory>> {
        Ok(Some(self.card()?))
    }
}
