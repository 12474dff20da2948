//! The interpreter, which defines what a program means.
//!
//! It carries a failure as a value, so it fails exactly when a result depends on one. That lets it
//! judge the other targets, which may also report a failure that no result depends on.

mod associativity;
mod data;
mod machine;
mod sinks;
mod sweep;
mod tree;

use crate::analysis::Lifetimes;
use crate::backend::{Artifact, Backend, Executable, Log, Options};
use crate::interface::Interface;
use crate::ir::{Function, weights};
use crate::profile::Stopwatch;
use crate::{passes, text, untyped};
use data::Datum;
use machine::Machine;
use nikola_lang::host::{Argument, Results};
use nikola_lang::{AnyArray, Result};
use std::sync::Arc;

pub struct Interpreter;

impl Backend for Interpreter {
    fn build(&self, function: Function, options: &Options) -> Result<Artifact> {
        let function = passes::optimise(function, options)?;
        let source = text::print(&weights::lift(&function).0);
        let explanation = "the interpreter runs this IR one element at a time, on one thread:\n"
            .to_owned()
            + &source;
        let function = Arc::new(passes::expand(function, options)?);
        Ok(Artifact {
            // It reads its arguments where they lie, until the end.
            interface: Arc::new(Interface::of(&function, false)),
            source,
            explanation,
            code: Vec::new(),
            plan: Some(function),
        })
    }

    unsafe fn load(&self, artifact: &Artifact, options: &Options) -> Result<Box<dyn Executable>> {
        let function = artifact.plan::<Function>();
        Ok(Box::new(Program {
            lifetimes: Lifetimes::of(&function),
            function,
            log: options.log.clone(),
        }))
    }
}

struct Program {
    function: Arc<Function>,
    lifetimes: Lifetimes,
    log: Log,
}

impl Executable for Program {
    unsafe fn run_timed(
        &self,
        arguments: &[Argument],
        results: &mut Results,
        stopwatch: Option<&mut Stopwatch>,
    ) -> Result<()> {
        let mut machine = Machine::new(&self.function, &self.lifetimes);
        (machine.log, machine.stopwatch) = (Some(&self.log), stopwatch);
        // SAFETY: the caller's promise.
        unsafe { run(&mut machine, arguments, results) }
    }
}

pub struct Evaluation {
    pub outcome: Result<()>,
    /// Whether any operation failed, even one that no result depends on.
    pub saw_failure: bool,
}

/// Runs a function whose math has been expanded, in silence.
///
/// # Safety
/// As [`Executable::run`].
pub unsafe fn evaluate(
    function: &Function,
    arguments: &[Argument],
    results: &mut Results,
) -> Evaluation {
    let lifetimes = Lifetimes::of(function);
    let mut machine = Machine::new(function, &lifetimes);
    // SAFETY: the caller's promise.
    let outcome = unsafe { run(&mut machine, arguments, results) };
    Evaluation { outcome, saw_failure: machine.saw_failure }
}

/// Whether some operation fails on these arguments, but none that a result depends on. A target may
/// then either fail or give the results.
pub fn has_only_unneeded_failures(function: &Function, arguments: &[&AnyArray]) -> Result<bool> {
    // A pass may drop such an operation, or keep it for one target and not for another.
    let options = Options { unoptimised: true, ..Options::default() };
    let function = passes::expand(function.clone(), &options)?;
    let arguments = untyped::lend(&Interface::of(&function, false), arguments)?;
    let mut results = Results::default();
    results.expect(function.body().yields.len());
    // SAFETY: the types match, the arrays are borrowed, and no storage is offered.
    let Evaluation { outcome, saw_failure } =
        unsafe { evaluate(&function, &arguments, &mut results) };
    Ok(saw_failure && outcome.is_ok())
}

unsafe fn run(machine: &mut Machine, arguments: &[Argument], results: &mut Results) -> Result<()> {
    let function = machine.function;
    let params = function.body().params.iter().zip(arguments);
    // SAFETY: each argument has its parameter's type, and outlives the machine.
    let params =
        params.map(|(&param, argument)| unsafe { Datum::borrow(function.ty(param), argument) });
    let values = machine.region(Function::BODY, params);
    values
        .iter()
        .enumerate()
        .try_for_each(|(number, value)| value.deliver(number, results, &function.sites))
}
