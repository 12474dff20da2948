//! Keeps the other tests from going hollow.

use crate::program::{Program, Scale};
use crate::{productions, verdicts};
use nikola_core::ir::{Function, MathFunction, Op, OpKind, ScalarOp, ScalarType, Sink};
use std::collections::BTreeSet;

/// The names that [`kinds`] gives to what is not a scalar operation.
const KINDS: &[&str] = &[
    "cast",
    "bitcast",
    "require",
    "extent",
    "load",
    "if",
    "for",
    "while",
    "store",
    "reduce",
    "reshape",
    "sort",
    "argsort",
    "data",
    "rows",
    "runs",
    "scan",
    "scan_exclusive",
    "compact",
    "scatter",
    "bins",
];

/// A part of the message of each check, save that on memory.
const FAILURES: &[&str] = &[
    "out of range for an array",
    "out of range for axis",
    "is outside the",
    "the slice",
    "the offsets decrease",
    "must cover",
    "no offsets",
    "division by zero",
    "an empty array",
    "shapes differ",
    "the rows differ",
    "cannot multiply",
    "cannot broadcast",
    "cannot reshape",
    "negative size",
    "assertion failed",
];

/// Its matches have no wildcard, so that a new operation cannot be left out of [`KINDS`] unseen.
fn kinds(op: &Op) -> Vec<&'static str> {
    use OpKind::{
        Data, Extent, For, If, Load, Print, Require, Reshape, Scalar, Sort, Sweep, While,
    };
    let sink = |sink: &Sink| match sink {
        Sink::Store => "store",
        Sink::Rows { .. } => "rows",
        Sink::Runs => "runs",
        Sink::Reduce { .. } => "reduce",
        Sink::Scan { inclusive: true, .. } => "scan",
        Sink::Scan { inclusive: false, .. } => "scan_exclusive",
        Sink::Compact { .. } => "compact",
        Sink::Scatter { .. } => "scatter",
        Sink::Bins { .. } => "bins",
    };
    match &op.kind {
        Scalar(_) | Require(_) | Extent(_) | Load | If | For | While => vec![op.kind.name()],
        Reshape | Sort { .. } | Data(_) | Print(_) => vec![op.kind.name()],
        Sweep { sinks, .. } => sinks.iter().map(sink).collect(),
    }
}

fn programs(count: u64) -> impl Iterator<Item = Program> {
    (0..count).map(|seed| Program::new(seed, Scale::TINY, &BTreeSet::new()))
}

#[test]
fn every_production_operation_and_type_is_generated() {
    let mut seen = BTreeSet::new();
    for Program { function, steps, .. } in programs(800) {
        seen.extend(steps.iter().map(|(_, name)| format!("production {name}")));
        function.walk(Function::BODY, &mut |_, op| {
            seen.extend(kinds(op).into_iter().map(String::from));
            seen.extend(op.results().map(|result| function.ty(result).to_string()));
        });
    }
    let scalars = ScalarOp::PLAIN.iter().map(|op| op.name());
    let math = MathFunction::ALL.iter().map(|function| function.name());
    let wanted = (scalars.chain(math).chain(KINDS.iter().copied()).map(String::from))
        .chain(productions::all().map(|production| format!("production {}", production.name)))
        .chain(ScalarType::ALL.iter().flat_map(|ty| [format!("{ty}"), format!("{ty}[]")]));
    let missing: Vec<_> = wanted.filter(|name| !seen.contains(name)).collect();
    assert!(missing.is_empty(), "never generated: {missing:?}");
}

#[test]
fn most_runs_succeed_with_varied_results_and_some_fail_in_each_way() {
    let in_turn = (0..1600).map(|seed| Program::new(seed, Scale::EACH_TINY, &BTreeSet::new()));
    let verdicts: Vec<_> =
        programs(300).chain(in_turn).flat_map(|program| verdicts(&program)).collect();
    let share = |holds: &dyn Fn(&crate::Verdict) -> bool| {
        100 * verdicts.iter().filter(|verdict| holds(verdict)).count() / verdicts.len()
    };
    let clean = share(&|verdict| verdict.outcome.is_ok() && !verdict.saw_failure);
    let varied = share(&|verdict| {
        let mut results = verdict.outcome.iter().flatten();
        results.any(|data| data.words.iter().collect::<BTreeSet<_>>().len() > 2)
    });
    let failed = share(&|verdict| verdict.outcome.is_err());
    println!("of 100 runs, {clean} are clean, {varied} give varied elements, and {failed} fail");
    assert!(clean >= 60 && varied >= 25 && failed >= 5);

    let errors = verdicts.iter().filter_map(|verdict| verdict.outcome.as_ref().err());
    let messages: Vec<_> = errors.map(|error| error.to_string()).collect();
    let is_missing = |part: &&&str| !messages.iter().any(|message| message.contains(**part));
    let missing: Vec<_> = FAILURES.iter().filter(is_missing).collect();
    assert!(missing.is_empty(), "no run fails with {missing:?}");
}
