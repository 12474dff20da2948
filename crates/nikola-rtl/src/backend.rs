//! The back end: building generates Verilog, and running simulates it.

use crate::design::Design;
use crate::generate::{Generated, generate};
use crate::simulate::{Bench, Simulation};
use nikola_core::backend::{Artifact, Backend, Executable, Options};
use nikola_core::ir::Function;
use nikola_lang::Result;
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
}

impl RtlBackend {
    pub fn artifact(generated: Generated) -> Artifact {
        let Generated { design, interface, explanation } = generated;
        let modules = design.modules.iter().map(|module| format!("\n{}", module.text));
        Artifact {
            interface: Arc::new(interface),
            source: design.top_named(TOP) + &modules.collect::<String>(),
            explanation,
            code: Vec::new(),
            plan: Some(Arc::new(Plan { design })),
        }
    }
}

impl Backend for RtlBackend {
    fn build(&self, function: Function, options: &Options) -> Result<Artifact> {
        Ok(Self::artifact(generate(function, options)?))
    }

    unsafe fn load(&self, artifact: &Artifact, _: &Options) -> Result<Box<dyn Executable>> {
        Ok(Box::new(Simulation::new(artifact, self.bench.clone())))
    }
}
