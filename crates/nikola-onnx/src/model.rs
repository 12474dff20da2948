//! A model that has been read and checked.

use crate::{Port, Signature};
use nikola_core::ir::Function;
use nikola_lang::{AnyArray, Error, ErrorKind, Result};
use std::path::Path;

/// An ONNX model, with its weights, ready to be compiled for any target.
#[derive(Clone)]
pub struct Model {
    signature: Signature,
}

impl Model {
    /// Reads the model at `path`, and any external data in its folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let message = format!("{}: models cannot be read yet", path.as_ref().display());
        Err(Error::new(ErrorKind::Unavailable, message))
    }

    /// What a call must be given: the graph's inputs, less those that have a value in the model
    /// or are fixed.
    pub fn inputs(&self) -> &[Port] {
        &self.signature.inputs
    }

    /// What a call gives.
    pub fn outputs(&self) -> &[Port] {
        &self.signature.outputs
    }

    /// The inputs that decide a rank or an axis, and so must be fixed before it is compiled.
    pub fn inputs_to_fix(&self) -> Vec<&Port> {
        Vec::new()
    }

    /// Makes the input called `name` a constant. Calls then do not take it.
    pub fn fix(&mut self, name: &str, value: &AnyArray) -> Result<()> {
        let at = self.signature.find(name)?;
        self.signature.inputs.remove(at).check(value)
    }

    /// Refuses `arrays` unless each fits the input in its position.
    #[doc(hidden)]
    pub fn check_inputs(&self, arrays: &[&AnyArray]) -> Result<()> {
        self.signature.check(arrays)
    }

    #[doc(hidden)]
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    /// The function from its inputs to its outputs.
    #[doc(hidden)]
    pub fn import(&self) -> Result<Function> {
        Err(Error::new(ErrorKind::Unavailable, "models cannot be imported yet"))
    }
}
