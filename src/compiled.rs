//! A compiled program, and the ways to call it.

use crate::{Device, Input, Output, Profile, Result, Returns, Target, Ty};
use nikola_core::backend::{Artifact, Backend, Executable};
use nikola_core::profile::Stopwatch;
use nikola_lang::at_caller;
use nikola_lang::host::{Arguments, Home, Results};
use nikola_lang::table::Type;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

/// A program that is ready to run on target `B`.
///
/// `Sig` is its signature as a function pointer, such as `fn(f32, Array<f32, 1>) -> Array<f32, 1>`.
/// It can be cloned cheaply, and called from many threads at once. A call that fails leaves its
/// inputs unchanged and the program usable.
pub struct Compiled<B, Sig> {
    program: Arc<Loaded>,
    types: PhantomData<fn() -> (B, Sig)>,
}

struct Loaded {
    #[cfg_attr(not(feature = "cuda"), expect(dead_code))]
    backend: Arc<dyn Backend>,
    executable: Box<dyn Executable>,
    /// Without its machine code.
    artifact: Artifact,
}

/// A function pointer that stands for a program's signature.
pub trait Signature {
    /// The types that its parameters, and its result, lie flat as.
    fn flat_types() -> (Vec<Type>, Vec<Type>);
}

pub(crate) fn describe(params: &[Type], results: &[Type]) -> String {
    let list = |types: &[Type]| types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
    format!("({}) -> ({})", list(params), list(results))
}

impl<B: Target, Sig> Compiled<B, Sig> {
    /// # Safety
    /// The device's kind of back end built `artifact`, from a function with the signature `Sig`.
    pub(crate) unsafe fn load(device: &Device<B>, artifact: Artifact) -> Result<Self> {
        // SAFETY: the caller's promise.
        let executable = unsafe { device.backend.load(&artifact, &device.options) }?;
        let artifact = Artifact { code: Vec::new(), ..artifact };
        let loaded = Loaded { backend: device.backend.clone(), executable, artifact };
        Ok(Self { program: Arc::new(loaded), types: PhantomData })
    }

    /// How it runs, for people to read: its kernels, what was fused into each and from which lines,
    /// their vectors and threads, and the temporary arrays. The wording may change.
    pub fn explain(&self) -> String {
        self.artifact().explanation.clone()
    }

    /// The generated code: C for [`Cpu`](crate::Cpu), CUDA C++ for [`Cuda`](crate::Cuda), Verilog for
    /// [`Fpga`](crate::Fpga), and IR text for [`Interp`](crate::Interp).
    pub fn source(&self) -> &str {
        &self.artifact().source
    }

    pub(crate) fn artifact(&self) -> &Artifact {
        &self.program.artifact
    }

    #[cfg(feature = "cuda")]
    pub(crate) fn backend(&self) -> &dyn Backend {
        &*self.program.backend
    }

    fn run(
        &self,
        arguments: &Arguments,
        results: &mut Results,
        stopwatch: Option<&mut Stopwatch>,
    ) -> Result<()> {
        let (home, offers) = (self.program.executable.home(), results.outcomes().iter());
        let mut homes = arguments.homes.iter().copied().chain(offers.map(|outcome| outcome.home));
        homes.try_for_each(|other| other.check_reached_from(home))?;
        // SAFETY: `Input` and `Output` lay values out as `Sig` does, and their borrows keep every
        // array alive, and keep the outputs apart from all else. `update` shares only what may be.
        unsafe { self.program.executable.run_timed(arguments.as_slice(), results, stopwatch) }
    }
}

impl<B, Sig> Clone for Compiled<B, Sig> {
    fn clone(&self) -> Self {
        Self { program: self.program.clone(), types: PhantomData }
    }
}

impl<B, Sig> fmt::Debug for Compiled<B, Sig> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Compiled<{}>", std::any::type_name::<Sig>())
    }
}

pub(crate) fn fresh_results<O: Ty>(home: Home) -> Results {
    let mut results = Results::default();
    results.expect(O::VALUES);
    results.keep_at(home, O::VALUES);
    results
}

macro_rules! lend {
    () => { Arguments::default() };
    ($($a:ident)*) => {{
        let mut arguments = Arguments::default();
        $($a.lend(&mut arguments)?;)*
        arguments
    }};
}

macro_rules! calls {
    ($($A:ident $a:ident)*) => {
        impl<O: Ty, $($A: Ty),*> Signature for fn($($A),*) -> O {
            fn flat_types() -> (Vec<Type>, Vec<Type>) {
                let mut types = (Vec::new(), Vec::new());
                $($A::append_types(0, &mut types.0);)*
                O::append_types(0, &mut types.1);
                types
            }
        }

        #[allow(clippy::too_many_arguments, reason = "a program has up to 12")]
        impl<B: Target, O: Returns<B>, $($A),*> Compiled<B, fn($($A),*) -> O> {
            /// Runs it, and gives its results on the host.
            ///
            /// # Errors
            /// If an argument does not fill its shape or is on another device, if memory runs out, or
            /// if the program fails, as with an index out of range. That names the program's line.
            #[track_caller]
            pub fn call(&self, $($a: impl Input<B, $A>),*) -> Result<O::Host> {
                at_caller(|| O::host(&mut self.run_fresh(Home::HOST, $($a),*)?))
            }

            /// Runs it, and leaves its array results on the target. It fails as `call` does.
            #[track_caller]
            pub fn call_resident(&self, $($a: impl Input<B, $A>),*) -> Result<O::Resident> {
                at_caller(|| Ok(O::resident(&mut self.run_fresh(self.program.executable.home(), $($a),*)?)))
            }

            /// Runs it, writes its results to `out`, and gives their shapes.
            ///
            /// # Errors
            /// As `call`, and if a result does not fit `out`. What `out` holds is then unspecified.
            #[track_caller]
            pub fn call_into(&self, $($a: impl Input<B, $A>,)* mut out: impl Output<B, O>) -> Result<O::Shape> {
                at_caller(|| {
                    let mut results = Results::default();
                    out.offer(&mut results)?;
                    self.run(&lend!($($a)*), &mut results, None)?;
                    out.receive(&mut results)?;
                    results.rewind();
                    Ok(O::shape(&mut results))
                })
            }

            /// Runs it once, drops its results, and says how long each kernel took. A first call
            /// also pays for cold caches and for starting threads.
            #[track_caller]
            pub fn profile(&self, $($a: impl Input<B, $A>),*) -> Result<Profile> {
                at_caller(|| {
                    let arguments = lend!($($a)*);
                    let mut results = fresh_results::<O>(self.program.executable.home());
                    let mut stopwatch = Stopwatch::start();
                    self.run(&arguments, &mut results, Some(&mut stopwatch))?;
                    Ok(stopwatch.stop(&self.artifact().interface.sites))
                })
            }

            fn run_fresh(&self, home: Home, $($a: impl Input<B, $A>),*) -> Result<Results> {
                let mut results = fresh_results::<O>(home);
                self.run(&lend!($($a)*), &mut results, None)?;
                Ok(results)
            }
        }
    };
}

macro_rules! update {
    ($($A:ident $a:ident)*) => {
        #[allow(clippy::too_many_arguments, reason = "a program has up to 12")]
        impl<B: Target, S, $($A),*> Compiled<B, fn(S, $($A),*) -> S> {
            /// `state = program(state, …)`, in place where that is safe. An array must keep its
            /// shape, unless it is a `Vec`. After an error, what `state` holds is unspecified.
            #[track_caller]
            pub fn update(&self, mut state: impl Output<B, S>, $($a: impl Input<B, $A>),*) -> Result<()> {
                at_caller(|| {
                    let (mut arguments, mut results) = (Arguments::default(), Results::default());
                    state.offer(&mut results)?;
                    state.lend_state(&mut arguments)?;
                    $($a.lend(&mut arguments)?;)*
                    results.share_with_arguments(|number| self.artifact().interface.results[number].can_overwrite);
                    self.run(&arguments, &mut results, None)?;
                    state.receive(&mut results)
                })
            }
        }
    };
}

/// Calls a macro with each list of parameters, from none up to `$most`.
macro_rules! each_arity {
    ($each:ident) => {
        each_arity!($each, A0 a0 A1 a1 A2 a2 A3 a3 A4 a4 A5 a5 A6 a6 A7 a7 A8 a8 A9 a9 A10 a10 A11 a11);
    };
    ($each:ident, $($most:ident)*) => { each_arity!($each [] $($most)*); };
    ($each:ident [$($done:tt)*]) => { $each!($($done)*); };
    ($each:ident [$($done:tt)*] $A:ident $a:ident $($rest:tt)*) => {
        $each!($($done)*);
        each_arity!($each [$($done)* $A $a] $($rest)*);
    };
}
each_arity!(calls);
each_arity!(update, A0 a0 A1 a1 A2 a2 A3 a3 A4 a4 A5 a5 A6 a6 A7 a7 A8 a8 A9 a9 A10 a10);
