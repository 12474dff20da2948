//! The back end: building generates Verilog, and running simulates it.

use crate::generate::{Generated, generate};
use crate::plan::{Plan, Reference};
use crate::simulate::{Bench, Simulation};
use nikola_core::backend::{AheadOfTime, Artifact, Backend, Executable, Math, Options};
use nikola_core::ir::Function;
use nikola_lang::{Error, ErrorKind, Result};

#[derive(Clone, Default)]
pub struct RtlBackend {
    pub bench: Bench,
}

impl Backend for RtlBackend {
    fn build(&self, function: Function, options: &Options) -> Result<Artifact> {
        if options.packs_results {
            let message = "results are packed only in a card's memory: add `with_card`";
            return Err(Error::new(ErrorKind::Limit, message));
        }
        let reference = (options.math == Math::Exact).then(|| Reference::of(&function));
        let Generated { design, interface, explanation } = generate(function, options)?;
        Ok(Plan { design, reference }.into_artifact(interface, explanation))
    }

    unsafe fn load(&self, artifact: &Artifact, _: &Options) -> Result<Box<dyn Executable>> {
        Ok(Box::new(Simulation::new(artifact, self.bench.clone())))
    }

    fn ahead_of_time(&self) -> Option<&dyn AheadOfTime> {
        Some(self)
    }
}
