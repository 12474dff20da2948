//! `nikola verify`.

mod compare;
mod findings;

use crate::failure::{Failure, Result, Status};
use crate::inputs::{Given, Loaded, MadeUpArgs, Missing, ProgramArgs};
use crate::progress;
use crate::report::Report;
use crate::targets::{Settings, Target};
use compare::Tolerance;
use findings::Findings;
use nikola::{AnyArray, ErrorKind, Math};
use nikola_core::interp;
use nikola_core::ir::weights;
use std::cell::LazyCell;
use std::ffi::OsString;

/// Past these, a design takes many minutes to build or to simulate, so it must be asked for.
const MOST_SIMULATED_BYTES: usize = 1 << 20;
const MOST_SIMULATED_OPERATIONS: usize = 5000;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  nikola verify model.onnx --dim batch=2          # each target at hand, on inputs that are made up
  nikola verify model.onnx x.npy --expect y.npy --atol 1e-4
  nikola verify large.onnx inputs.npz --no-interp --expect outputs.npz
  nikola verify fir.nk --shape samples=1000 --target cpu,fpga --lanes 4")]
pub struct Verify {
    #[command(flatten)]
    program: ProgramArgs,
    /// The targets that must run [default: each that is at hand]
    #[arg(short, long, value_enum, value_delimiter = ',', ignore_case = true)]
    target: Vec<Target>,
    /// Leaves the interpreter out. The first target that runs takes its place
    #[arg(long)]
    no_interp: bool,
    /// What outputs should be, in any form that an input may have
    #[arg(short, long, value_name = "OUTPUT", allow_negative_numbers = true)]
    expect: Vec<OsString>,
    /// Floats agree with expected ones within atol + rtol × |expected|
    #[arg(long, value_name = "X", default_value = "1e-4", value_parser = tolerance)]
    rtol: f64,
    /// See --rtol. Both also serve between targets, with --math fast
    #[arg(long, value_name = "X", default_value = "1e-5", value_parser = tolerance)]
    atol: f64,
    #[command(flatten)]
    made_up: MadeUpArgs,
    #[command(flatten)]
    settings: Settings,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|x: &f64| x.is_finite() && *x >= 0.0);
    number.ok_or("a tolerance is a finite number, and not negative")
}

fn is_too_large_to_simulate(loaded: &Loaded) -> bool {
    let weights: usize =
        weights::of(&loaded.program.function).iter().map(|data| data.as_bytes().len()).sum();
    let inputs: usize = loaded.arguments().iter().map(|array| array.as_bytes().len()).sum();
    weights + inputs > MOST_SIMULATED_BYTES
        || loaded.program.function.op_count() > MOST_SIMULATED_OPERATIONS
}

/// Whether `why` is an operation's failure that, for all it says, no result depends on. The
/// interpreter reports no such one.
fn may_be_unneeded(target: Target, why: &Failure) -> bool {
    target != Target::Interp
        && why.status == Status::ProgramFailed
        && !why.is_of_kind(ErrorKind::Memory)
}

impl Verify {
    fn targets(&self) -> Vec<Target> {
        let is_wanted = |target: &Target| match target {
            Target::Interp => !self.no_interp,
            _ => self.target.is_empty() || self.target.contains(target),
        };
        Target::ALL.into_iter().filter(is_wanted).collect()
    }

    fn outputs_on(
        &self,
        target: Target,
        loaded: &Loaded,
        report: &mut Report,
    ) -> Result<Vec<AnyArray>> {
        if target == Target::Fpga && self.target.is_empty() && is_too_large_to_simulate(loaded) {
            let why = "so large a program is simulated only with `--target fpga`";
            return Err(Status::Unavailable.because(why));
        }
        let built = self.settings.build(target, &loaded.program.function)?;
        built.add_note(report);
        built.load()?.call(&loaded.arguments(), None)
    }

    pub fn run(&self, report: &mut Report) -> Result<()> {
        let targets = self.targets();
        self.settings.check(&targets)?;
        if self.no_interp && self.target.contains(&Target::Interp) {
            return Err(Status::Usage.because("`--no-interp` contradicts `--target interp`"));
        }
        // Expected outputs belong to particular inputs.
        let made_up = Missing::MakeUp(&self.made_up);
        let loaded =
            self.program.load(if self.expect.is_empty() { made_up } else { Missing::Refuse })?;
        loaded.describe(&self.made_up, report);
        let outputs = &loaded.program.outputs;
        let expected = Given::read(outputs, "output", &self.expect)?.arrays;
        let tolerance = Tolerance { relative: self.rtol, absolute: self.atol };
        let is_exact = self.settings.math() == Math::Exact;
        let mut findings = Findings::new(outputs, expected, tolerance, is_exact);
        let advise = |why: Failure| match loaded.made_up.is_empty() {
            true => why,
            false => why.with_advice("`--range` or `--shape` makes up other inputs"),
        };
        let may_fail = LazyCell::new(|| {
            let (function, arguments) = (&loaded.program.function, loaded.arguments());
            let ask = || interp::has_only_unneeded_failures(function, &arguments);
            progress::during("finding whether a result depends on the failure", ask)
        });
        // A failure is judged once some target has given results.
        let mut failures = Vec::new();
        for target in targets {
            match self.outputs_on(target, &loaded, report) {
                Ok(results) => findings.add_results(target, results, report),
                Err(why) if why.status == Status::Unavailable => {
                    findings.add_skip(target, why, self.target.contains(&target), report)
                }
                Err(why) if findings.has_reference() || may_be_unneeded(target, &why) => {
                    failures.push((target, why))
                }
                Err(why) => return Err(advise(why)),
            }
            if !findings.has_reference() {
                continue;
            }
            for (target, why) in failures.drain(..) {
                if may_be_unneeded(target, &why) && may_fail.clone()? {
                    findings.add_stop(target, why, self.target.contains(&target), report);
                } else {
                    findings.add_failure(target, why, report);
                }
            }
        }
        match failures.into_iter().next() {
            Some((_, why)) => Err(advise(why)),
            None => findings.conclude(report),
        }
    }
}
