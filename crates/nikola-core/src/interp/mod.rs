//! The interpreter, which defines what a program means.
//!
//! It carries a failure as a value, so it fails exactly when a result depends on one. That lets it
//! judge the other targets, which may also report a failure that no result depends on.

mod data;
mod machine;
mod sweep;

use crate::backend::{Artifact, Backend, Executable, Options};
use crate::ir::Function;
use crate::{passes, text};
use data::Datum;
use machine::Machine;
use nikola_lang::Result;
use nikola_lang::host::{Argument, Results};
use std::sync::Arc;

pub struct Interpreter;

impl Backend for Interpreter {
    fn build(&self, function: Function, options: &Options) -> Result<Artifact> {
        let function = passes::optimise(function, options)?;
        let source = text::print(&function);
        let explanation = "the interpreter runs this IR one element at a time, on one thread:\n"
            .to_owned()
            + &source;
        let function = Arc::new(passes::expand(function, options)?);
        Ok(Artifact { function, source, explanation, code: Vec::new(), checks: Vec::new() })
    }

    unsafe fn load(&self, artifact: &Artifact, _: &Options) -> Result<Box<dyn Executable>> {
        Ok(Box::new(Program(artifact.function.clone())))
    }
}

struct Program(Arc<Function>);

impl Executable for Program {
    unsafe fn run(&self, arguments: &[Argument], results: &mut Results) -> Result<()> {
        // SAFETY: the caller's promise is the one that `evaluate` asks for.
        unsafe { evaluate(&self.0, arguments, results) }.outcome
    }
}

pub struct Evaluation {
    pub outcome: Result<()>,
    /// Whether any operation failed, even one that no result depends on.
    pub saw_failure: bool,
}

/// Runs a function whose math has been expanded.
///
/// # Safety
/// As [`Executable::run`].
pub unsafe fn evaluate(
    function: &Function,
    arguments: &[Argument],
    results: &mut Results,
) -> Evaluation {
    let mut machine = Machine::new(function);
    let params = function.body().params.iter().zip(arguments);
    // SAFETY: each argument has its parameter's type, and outlives the machine.
    let params =
        params.map(|(&param, argument)| unsafe { Datum::borrow(function.ty(param), argument) });
    let values = machine.region(Function::BODY, params);
    let deliver =
        |(number, value): (usize, &Datum)| value.deliver(number, results, &function.sites);
    Evaluation {
        outcome: values.iter().enumerate().try_for_each(deliver),
        saw_failure: machine.saw_failure,
    }
}
