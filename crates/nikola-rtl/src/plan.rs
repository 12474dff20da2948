//! What building a core keeps for its simulation and its files.

use crate::design::Design;
use nikola_core::backend::Artifact;
use nikola_core::interface::Interface;
use std::sync::Arc;

pub struct Plan {
    pub design: Design,
    /// The program as IR text, where the interpreter defines its bits.
    pub reference: Option<String>,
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
