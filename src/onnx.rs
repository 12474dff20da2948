//! ONNX models as programs, with the feature `onnx`.

use crate::{AnyArray, Device, Profile, Result, Target};
use nikola_core::backend::{Artifact, Executable};
use nikola_core::profile::Stopwatch;
use nikola_core::untyped;
use nikola_lang::at_caller;
use nikola_onnx::Signature;
#[doc(inline)]
pub use nikola_onnx::{Dimension, Model, Port};
use std::fmt;
use std::sync::Arc;

/// A model that is ready to run. It can be cloned cheaply, and called from many threads at once.
#[derive(Clone)]
pub struct CompiledModel(Arc<Loaded>);

struct Loaded {
    executable: Box<dyn Executable>,
    /// Without its machine code.
    artifact: Artifact,
    signature: Signature,
}

impl<B: Target> Device<B> {
    /// Compiles `model` as any other program is. Its symbolic dimensions are run-time values, so
    /// one compiled model serves them all.
    ///
    /// # Errors
    /// As [`compile`](Self::compile), and if one of the model's
    /// [`inputs_to_fix`](Model::inputs_to_fix) is not fixed.
    #[track_caller]
    pub fn compile_model(&self, model: &Model) -> Result<CompiledModel> {
        at_caller(|| {
            let artifact = self.backend.build(model.import()?, &self.options)?;
            // SAFETY: this back end has just built it.
            let executable = unsafe { self.backend.load(&artifact, &self.options) }?;
            let artifact = Artifact { code: Vec::new(), ..artifact };
            let signature = model.signature().clone();
            Ok(CompiledModel(Arc::new(Loaded { executable, artifact, signature })))
        })
    }
}

impl CompiledModel {
    /// Runs it on `inputs`, each under its name, and gives the [`outputs`](Self::outputs) in order.
    ///
    /// # Errors
    /// If an input is missing, unknown, or of the wrong type or shape, or if a node fails.
    #[track_caller]
    pub fn call(&self, inputs: &[(&str, &AnyArray)]) -> Result<Vec<AnyArray>> {
        at_caller(|| self.run(inputs, None))
    }

    /// Runs it once, drops its results, and says how long each kernel took.
    #[track_caller]
    pub fn profile(&self, inputs: &[(&str, &AnyArray)]) -> Result<Profile> {
        let mut stopwatch = Stopwatch::start();
        at_caller(|| self.run(inputs, Some(&mut stopwatch)))?;
        Ok(stopwatch.stop(&self.0.artifact.interface.sites))
    }

    /// What a call must be given.
    pub fn inputs(&self) -> &[Port] {
        &self.0.signature.inputs
    }

    /// What a call gives.
    pub fn outputs(&self) -> &[Port] {
        &self.0.signature.outputs
    }

    /// As [`Compiled::explain`](crate::Compiled::explain), with nodes in place of lines.
    pub fn explain(&self) -> String {
        self.0.artifact.explanation.clone()
    }

    /// As [`Compiled::source`](crate::Compiled::source).
    pub fn source(&self) -> &str {
        &self.0.artifact.source
    }

    fn run(
        &self,
        inputs: &[(&str, &AnyArray)],
        stopwatch: Option<&mut Stopwatch>,
    ) -> Result<Vec<AnyArray>> {
        let Loaded { executable, artifact, signature } = &*self.0;
        let arguments = signature.arrange(inputs)?;
        // SAFETY: the executable was loaded from this artifact.
        unsafe { untyped::call(&**executable, &artifact.interface, &arguments, stopwatch) }
    }
}

impl fmt::Debug for CompiledModel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.signature.fmt(f)
    }
}
