//! Builds and runs IR on any back end, and holds the others to the interpreter.

use super::data::{Data, first_difference};
use nikola::{ErrorKind, Result};
use nikola_core::backend::{Artifact, Backend, Executable, Options, Threads};
use nikola_core::cpu::{CpuBackend, Isa};
use nikola_core::interp::{self, Interpreter};
use nikola_core::ir::Function;
use nikola_core::{passes, reify::reify};
use nikola_cuda::{CudaBackend, Tuning};
use nikola_lang::host::{Argument, Results};
use nikola_lang::library::{Traced, Value};
use nikola_lang::table::Type;
use nikola_lang::trace::record;
use std::panic::Location;
use std::sync::{Arc, LazyLock};

/// A back end with its settings.
#[derive(Clone)]
pub struct Engine {
    pub name: String,
    pub backend: Arc<dyn Backend>,
    pub options: Options,
}

/// One thread, the usual case, and more threads than most tasks divide by.
pub static THREADS: LazyLock<[Threads; 3]> = LazyLock::new(|| [1, 2, 7].map(Threads::new));

impl Engine {
    pub fn interpreter() -> Self {
        let (backend, options) = (Arc::new(Interpreter), Options::default());
        Self { name: "the interpreter".into(), backend, options }
    }

    /// The CPU at its own width.
    pub fn cpu() -> Self {
        Self::cpu_as(Isa::native())
    }

    pub fn cpu_as(isa: Isa) -> Self {
        let (backend, options) = (Arc::new(CpuBackend::new(isa)), Options::default());
        Self { name: format!("{isa:?}"), backend, options }
    }

    /// The CPU at each vector width that can run here.
    pub fn cpus() -> Vec<Self> {
        Isa::runnable().into_iter().map(Self::cpu_as).collect()
    }

    pub fn cuda(tuning: Tuning) -> Self {
        let mut backend = CudaBackend::on_device(0).unwrap();
        backend.tuning = tuning;
        Self {
            name: format!("CUDA with {tuning:?}"),
            backend: Arc::new(backend),
            options: Options::default(),
        }
    }

    pub fn unoptimised(mut self) -> Self {
        self.options.unoptimised = true;
        self.name += ", unoptimised";
        self
    }

    pub fn build(&self, function: &Function) -> Result<Built> {
        let artifact = self.backend.build(function.clone(), &self.options)?;
        Ok(Built { engine: self.clone(), artifact, results: result_types(function) })
    }
}

pub struct Built {
    engine: Engine,
    pub artifact: Artifact,
    results: Vec<Type>,
}

impl Built {
    pub fn load(&self, threads: &Threads) -> Result<Loaded> {
        let options = Options { threads: threads.clone(), ..self.engine.options.clone() };
        // SAFETY: this back end built the artifact.
        let executable = unsafe { self.engine.backend.load(&self.artifact, &options) }?;
        let params = self.artifact.interface.params.clone();
        Ok(Loaded { executable, params, results: self.results.clone() })
    }
}

pub struct Loaded {
    executable: Box<dyn Executable>,
    params: Vec<Type>,
    results: Vec<Type>,
}

impl Loaded {
    pub fn run(&self, inputs: &[Data]) -> Result<Vec<Data>> {
        call(&self.params, &self.results, inputs, |arguments, results| {
            // SAFETY: `call` gives arguments and results of the function's types.
            unsafe { self.executable.run(arguments, results) }
        })
    }
}

pub fn result_types(function: &Function) -> Vec<Type> {
    function.types(&function.body().yields)
}

/// Lays out `inputs`, runs, and checks that the run left them as they were.
fn call(
    params: &[Type],
    result_types: &[Type],
    inputs: &[Data],
    run: impl FnOnce(&[Argument], &mut Results) -> Result<()>,
) -> Result<Vec<Data>> {
    assert_eq!(inputs.iter().map(Data::ty).collect::<Vec<_>>(), params);
    let (arguments, columns): (Vec<_>, Vec<_>) = inputs.iter().map(Data::lay_out).unzip();
    let mut results = Results::default();
    results.expect(result_types.len());
    let outcome = run(&arguments, &mut results);
    for (input, column) in inputs.iter().zip(&columns) {
        // SAFETY: the column was laid out from this input.
        let now = unsafe { Data::read(input.scalar, &input.shape, column.as_ptr()) };
        assert!(now == *input, "the run changed an input from {input:?} to {now:?}");
    }
    outcome?;
    let read = |(&ty, outcome)| Data::from_outcome(ty, outcome);
    Ok(result_types.iter().zip(results.outcomes()).map(read).collect())
}

/// The IR of a program that is written on the untyped library.
#[track_caller]
pub fn trace(params: &[Type], body: impl FnOnce(&[Value]) -> Traced<Vec<Value>>) -> Function {
    reify(&record(Location::caller().into(), params, body).unwrap())
}

/// What a program means on one input: what the interpreter gives with every pass off.
pub struct Verdict {
    pub outcome: Result<Vec<Data>>,
    /// Whether some operation failed, even one that no result depends on.
    pub saw_failure: bool,
}

impl Verdict {
    pub fn of(function: &Function, inputs: &[Data]) -> Self {
        let options = Options { unoptimised: true, ..Options::default() };
        let expanded = passes::expand(function.clone(), &options).unwrap();
        let (params, mut saw_failure) = (function.types(&function.body().params), false);
        let outcome = call(&params, &result_types(function), inputs, |arguments, results| {
            // SAFETY: `call` gives arguments and results of the function's types.
            let evaluation = unsafe { interp::evaluate(&expanded, arguments, results) };
            saw_failure = evaluation.saw_failure;
            evaluation.outcome
        });
        Self { outcome, saw_failure }
    }

    /// What is wrong with another target's answer, if anything.
    pub fn objection(&self, answer: &Result<Vec<Data>>) -> Option<String> {
        use ErrorKind::{Internal, Limit, Memory, Program, Unavailable};
        match (&self.outcome, answer) {
            (Ok(wanted), Ok(found)) => first_difference(found, wanted),
            (Err(error), Ok(_)) => Some(format!("it succeeds, but must fail: {error}")),
            (Ok(_), Err(error)) if !self.saw_failure => {
                Some(format!("no operation fails, but it reports: {error}"))
            }
            (_, Err(error)) => {
                matches!(error.kind(), Internal | Limit | Memory | Program | Unavailable)
                    .then(|| format!("it reports a failure that is not the program's: {error}"))
            }
        }
    }
}
