//! A program whose weights are further inputs.

use super::{Program, Slot};
use nikola_core::ir::Type;
use nikola_core::ir::weights::{Weight, lift};

impl Program {
    /// As [`lift`], with a name for each new input.
    pub fn without_weights(&self) -> (Self, Vec<Weight>) {
        let (function, weights) = lift(&self.function);
        let slot =
            |(n, data): (_, &Weight)| Slot::of_type(format!("weight{n}"), Type::new(data.ty(), 1));
        let inputs = self.inputs.iter().cloned().chain(weights.iter().enumerate().map(slot));
        (Self { function, inputs: inputs.collect(), outputs: self.outputs.clone() }, weights)
    }
}
