//! The back end: building generates Verilog, and running simulates it.

use crate::design::Design;
use crate::generate::{Generated, generate};
use crate::simulate::{Bench, Simulation};
use nikola_core::ahead::AheadOfTime;
use nikola_core::backend::{Artifact, Backend, Executable, Math, Options};
use nikola_core::interface::Interface;
use nikola_core::ir::Function;
use nikola_core::text;
use nikola_lang::{Error, ErrorKind, Result};
use std::sync::Arc;

/// The top module's name, until the user gives one.
pub const TOP: &str = "nikola_core";

#[derive(Clone, Default)]
pub struct RtlBackend {
    pub bench: Bench,
}

/// What is kept of a program beside its interface.
pub struct Plan {
    pub design: Design,
    /// The program as IR text, where the interpreter defines its bits.
    pub reference: Option<String>,
}

/// The top module, and then all that it uses.
pub fn source_of(design: &Design) -> String {
    let modules = design.modules.iter().map(|module| format!("\n{}", module.text));
    design.top_named(TOP) + &modules.collect::<String>()
}

impl Plan {
    pub fn into_artifact(self, interface: Interface, explanation: String) -> Artifact {
        Artifact {
            interface: Arc::new(interface),
            source: source_of(&self.design),
            explanation,
            code: Vec::new(),
            plan: Some(Arc::new(self)),
        }
    }
}

impl Backend for RtlBackend {
    fn build(&self, function: Function, options: &Options) -> Result<Artifact> {
        if options.packs_results {
            let message = "results are packed only in a card's memory: add `with_card`";
            return Err(Error::new(ErrorKind::Limit, message));
        }
        let reference = (options.math == Math::Exact).then(|| text::print(&function));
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
