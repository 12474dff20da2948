//! The handle that compiles programs for a target.

use crate::{
    AnyTarget, Array, Buffer, Compiled, Cpu, Elem, Fpga, Input, Interp, Math, Program, Result,
    Target,
};
use nikola_core::backend::{Backend, Log, Options, Threads};
use nikola_core::reify::reify;
use nikola_lang::at_caller;
use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;
use std::sync::Arc;

/// A target that is ready to compile and run programs, with its settings.
///
/// [`Cpu::new`] and its like make one. Clones share their threads.
#[derive(Clone)]
pub struct Device<B> {
    pub(crate) backend: Arc<dyn Backend>,
    pub(crate) options: Options,
    target: PhantomData<B>,
}

impl<B: Target> Device<B> {
    #[doc(hidden)]
    pub fn new(backend: impl Backend + 'static) -> Self {
        Self { backend: Arc::new(backend), options: Options::default(), target: PhantomData }
    }

    /// Its back end and settings, for tools that have a function and no closure.
    #[doc(hidden)]
    pub fn parts(&self) -> (&dyn Backend, &Options) {
        (&*self.backend, &self.options)
    }

    /// Sets the math mode of the programs that it compiles from now on.
    #[must_use]
    pub fn with_math(mut self, math: Math) -> Self {
        self.options.math = math;
        self
    }

    /// The same device, with its settings, for code that chooses its target at run time.
    pub fn into_any(self) -> Device<AnyTarget> {
        Device { backend: self.backend, options: self.options, target: PhantomData }
    }

    /// Turns every pass off, for tests of the passes.
    #[doc(hidden)]
    #[must_use]
    pub fn unoptimised(mut self) -> Self {
        self.options.unoptimised = true;
        self
    }

    /// Runs `program` once, to trace it, and compiles what it did. Array sizes are run-time values,
    /// so one compiled program serves them all.
    ///
    /// # Errors
    /// `Program` for a value that escaped its closure, `Limit` for what this target cannot do, and
    /// `Unavailable` if its compiler is missing. A mistake that shows while tracing, such as an axis
    /// out of range, has its own kind.
    ///
    /// # Panics
    /// If `program` does. That leaves the device and the thread fit for the next one.
    #[track_caller]
    pub fn compile<Args, P: Program<B, Args>>(&self, program: P) -> Result<Compiled<B, P::Sig>> {
        let site = Location::caller().into();
        at_caller(|| {
            let options = Options { result_ties: P::result_ties(), ..self.options.clone() };
            let artifact = self.backend.build(reify(&program.trace(site)?), &options)?;
            // SAFETY: this back end has just built it, from a trace of that signature.
            unsafe { Compiled::load(self, artifact) }
        })
    }

    /// A resident array of zeros.
    ///
    /// # Errors
    /// If it is too large to count, or does not fit in the target's memory.
    #[track_caller]
    pub fn zeros<T: Elem, const R: usize>(&self, shape: [usize; R]) -> Result<Buffer<B, T, R>> {
        at_caller(|| Buffer::zeros(self.backend.memory()?, shape))
    }

    /// A resident copy of `data`.
    ///
    /// # Errors
    /// If `data` does not fill its shape, is on another device, or does not fit in the target's memory.
    #[track_caller]
    pub fn upload<T: Elem, const R: usize>(
        &self,
        data: impl Input<B, Array<T, R>>,
    ) -> Result<Buffer<B, T, R>> {
        at_caller(|| Buffer::upload(self.backend.memory()?, data))
    }
}

impl Device<Cpu> {
    /// Runs programs on `threads` threads, the caller's among them, in place of rayon's current
    /// pool. Zero goes back to that pool; `compile` refuses more than 1,024. In
    /// [`Math::Exact`], results do not depend on it.
    #[must_use]
    pub fn with_threads(mut self, threads: usize) -> Self {
        self.options.threads = Threads::new(threads);
        self
    }
}

impl Device<Fpga> {
    /// Sets how many elements a design takes each clock: 1, 2, 4 and so on up to 64. `compile`
    /// refuses any other number.
    #[must_use]
    pub fn with_lanes(mut self, lanes: usize) -> Self {
        self.options.lanes = lanes;
        self
    }

    /// Sets the longest row that a design's line buffers hold. A call with longer rows fails.
    #[must_use]
    pub fn with_max_width(mut self, elements: usize) -> Self {
        self.options.max_width = Some(elements);
        self
    }

    /// Sets the most elements of an array that a design keeps on the chip. A call that would keep
    /// more fails.
    #[must_use]
    pub fn with_max_length(mut self, elements: usize) -> Self {
        self.options.max_length = Some(elements);
        self
    }
}

impl Device<Interp> {
    /// Sends each line that the interpreter prints to `write`, in place of standard error: the values
    /// of [`inspect`](crate::Exp::inspect), and warnings of operators that are not associative.
    #[must_use]
    pub fn with_log(mut self, write: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.options.log = Log::new(write);
        self
    }
}

impl<B> fmt::Debug for Device<B> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Device").field("math", &self.options.math).finish_non_exhaustive()
    }
}
