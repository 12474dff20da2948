//! What building a core keeps for its simulation and its files.

use crate::design::Design;
use nikola_core::backend::Artifact;
use nikola_core::interface::Interface;
use nikola_core::ir::Function;
use nikola_core::ir::weights::{self, Weight};
use nikola_core::text;
use std::sync::Arc;

pub struct Plan {
    pub design: Design,
    /// Where the interpreter defines its bits.
    pub reference: Option<Reference>,
}

/// The program that a testbench takes its expected results from, in a form that can be stored.
pub struct Reference {
    /// IR text, which takes `weights` after its own parameters.
    pub text: String,
    pub weights: Vec<Weight>,
}

impl Reference {
    pub fn of(function: &Function) -> Self {
        let (lifted, weights) = weights::lift(function);
        Self { text: text::print(&lifted), weights }
    }
}

impl Plan {
    pub fn into_artifact(self, interface: Interface, explanation: String) -> Artifact {
        Artifact {
            interface: Arc::new(interface),
            source: self.design.source(),
            explanation,
            code: Vec::new(),
            plan: Some(Arc::new(self)),
        }
    }
}
