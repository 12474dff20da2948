//! What each target gave, held against the first and against what was expected.

use super::compare::{Comparison, Tolerance};
use crate::failure::{Failure, Result, Status};
use crate::program::Slot;
use crate::report::Report;
use crate::targets::Target;
use nikola::AnyArray;
use serde_json::{Value, json};

pub struct Findings<'a> {
    outputs: &'a [Slot],
    expected: Vec<Option<AnyArray>>,
    tolerance: Tolerance,
    /// Whether targets must give the same bits.
    is_exact: bool,
    /// The first target that ran, and its results.
    reference: Option<(Target, Vec<AnyArray>)>,
    compared_elements: usize,
    failures: Vec<Failure>,
    /// How it ends if a target has stopped, and no other leaves anything to compare.
    stop: Option<Failure>,
    targets: Vec<Value>,
}

impl<'a> Findings<'a> {
    pub fn new(
        outputs: &'a [Slot],
        expected: Vec<Option<AnyArray>>,
        tolerance: Tolerance,
        is_exact: bool,
    ) -> Self {
        let (reference, compared_elements, failures, stop, targets) = Default::default();
        Self {
            outputs,
            expected,
            tolerance,
            is_exact,
            reference,
            compared_elements,
            failures,
            stop,
            targets,
        }
    }

    pub fn has_reference(&self) -> bool {
        self.reference.is_some()
    }

    pub fn add_results(&mut self, target: Target, results: Vec<AnyArray>, report: &mut Report) {
        let compare = |wanted: Vec<Option<&AnyArray>>, tolerance| {
            let mut comparison = Comparison::default();
            for ((slot, got), wanted) in self.outputs.iter().zip(&results).zip(wanted) {
                wanted.inspect(|wanted| comparison.add(&slot.name, got, wanted, tolerance));
            }
            comparison
        };
        let mut comparisons = Vec::new();
        if let Some((first, wanted)) = &self.reference {
            let tolerance = (!self.is_exact).then_some(self.tolerance);
            let comparison = compare(wanted.iter().map(Some).collect(), tolerance);
            comparisons.push((first.name(), self.is_exact, comparison));
        } else {
            report.line(format!("{:7} ran, as the reference", target.name()));
        }
        if self.expected.iter().any(Option::is_some) {
            let wanted = self.expected.iter().map(Option::as_ref).collect();
            comparisons.push(("expected", false, compare(wanted, Some(self.tolerance))));
        }
        let judge = |(with, is_exact, found)| self.judge(target, with, is_exact, found, report);
        let comparisons: Value = comparisons.into_iter().map(judge).collect();
        self.targets
            .push(json!({ "target": target.name(), "outcome": "ran", "comparisons": comparisons }));
        self.reference.get_or_insert((target, results));
    }

    fn judge(
        &mut self,
        target: Target,
        with: &str,
        is_exact: bool,
        found: Comparison,
        report: &mut Report,
    ) -> Value {
        let (name, Comparison { elements, largest_error, differences }) = (target.name(), found);
        let other = if with == "expected" { "what was expected" } else { with };
        self.compared_elements += elements;
        for difference in &differences {
            report.line(format!("{name:7} DIFFERS from {other}: {}", difference.text));
        }
        if !differences.is_empty() {
            self.failures.push(Status::Mismatch.because(format!("{name} differs from {other}")));
        } else if is_exact {
            report.line(format!("{name:7} has the bits of {other}, in {elements} element(s)"));
        } else {
            report.line(format!(
                "{name:7} agrees with {other}, in {elements} element(s); the largest error is {largest_error:.2e}"
            ));
        }
        json!({
            "with": with,
            "is_exact": is_exact,
            "agrees": differences.is_empty(),
            "elements": elements,
            "largest_error": largest_error,
            "differences": differences.into_iter().map(|difference| difference.json).collect::<Value>(),
        })
    }

    pub fn add_skip(
        &mut self,
        target: Target,
        why: Failure,
        is_required: bool,
        report: &mut Report,
    ) {
        self.add_absence(target, "skipped", &why, report);
        if is_required {
            let message = format!("{} was asked for, and did not run", target.name());
            self.failures.push(Status::Unavailable.because(message));
        }
    }

    /// For a target that failed where the reference did not.
    pub fn add_failure(&mut self, target: Target, why: Failure, report: &mut Report) {
        self.add_absence(target, "failed", &why, report);
        let status = if why.status == Status::Bug { Status::Bug } else { Status::Mismatch };
        self.failures
            .push(status.because(format!("{} failed, and the reference did not", target.name())));
    }

    /// For a target that reported a failure which no result depends on, as any may.
    pub fn add_stop(
        &mut self,
        target: Target,
        why: Failure,
        is_required: bool,
        report: &mut Report,
    ) {
        let why = why.with_advice("no result depends on this, so a target may fail here or not");
        self.add_absence(target, "stopped", &why, report);
        let message = format!("{} gave nothing to compare; try other inputs", target.name());
        let failure = Status::ProgramFailed.because(message);
        if is_required { self.failures.push(failure) } else { self.stop = Some(failure) }
    }

    fn add_absence(&mut self, target: Target, outcome: &str, why: &Failure, report: &mut Report) {
        report.line(format!("{:7} {outcome}: {}", target.name(), why.message));
        self.targets
            .push(json!({ "target": target.name(), "outcome": outcome, "reason": why.message }));
    }

    pub fn conclude(self, report: &mut Report) -> Result<()> {
        let ran = self.targets.iter().filter(|target| target["outcome"] == "ran").count();
        let is_expected = self.expected.iter().filter(|array| array.is_some()).count();
        if (1..self.outputs.len()).contains(&is_expected) {
            report.note(format!(
                "only {is_expected} of {} outputs were expected",
                self.outputs.len()
            ));
        }
        report.field("targets", self.targets);
        match self.failures.into_iter().min_by_key(|failure| failure.status as u8) {
            Some(failure) => Err(failure),
            None if self.compared_elements > 0 => Ok(()),
            None if let Some(stop) = self.stop => Err(stop),
            None if ran > 1 || ran == 1 && is_expected > 0 => {
                Err(Status::BadInput.because("nothing was compared: the outputs have no elements"))
            }
            None => Err(Status::Unavailable.because(
                "nothing was compared: that takes two targets, or one and `--expect`; see `nikola doctor`",
            )),
        }
    }
}
