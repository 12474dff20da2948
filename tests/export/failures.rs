//! A failure in C has the kind, the place and the words that it has in Rust.

use crate::common::caller::{Call, Signature};
use crate::common::engine::{Verdict, trace};
use crate::common::exported::{Cc, Project, export};
use crate::common::inputs::{scalar, vector};
use crate::subject::{Subject, assert_same, build};
use nikola::ErrorKind;
use nikola::prelude::*;
use nikola_core::ir::{Check, ScalarOp, Type};
use nikola_lang::library::Value;
use std::collections::HashSet;
use std::sync::Arc;

const AWKWARD: &str = "\"); exit(1); // %s%n {0} {l} \\ ??/\n*/ \t\u{7f}é€😀1";

#[test]
fn each_check_has_rusts_words() {
    use Check::*;
    let checks = [
        &[(Index { axis: None }, 2), (Index { axis: Some(3) }, 2), (Key, 2), (Slice, 3)][..],
        &[(Offsets, 4), (Cover, 3), (NoOffsets, 0), (Divisor, 0), (Empty, 0), (Shapes, 2)],
        &[(Shapes, 4), (Rows, 4), (Product, 3), (Broadcast { rank: 1 }, 4), (Reshape, 3)],
        &[(Size, 1), (Size, 4), (Memory, 2), (Assert(Arc::new(AWKWARD.into())), 0)],
    ]
    .concat();
    let function = trace(&[Type::INDEX; 5], |params| {
        let (which, details) = (params[0], &params[1..]);
        let require = |(number, (check, count)): (i64, &(Check, usize))| {
            let holds = Value::apply(ScalarOp::Ne, &[which, Value::index_constant(number)]);
            which.require(holds, check.clone(), &details[..*count])
        };
        Ok((0..).zip(&checks).map(require).collect())
    });
    let files = export("checks", &function, Some(16)).unwrap();
    let signatures = vec![Signature::of("checks", &function)];
    let project = Project::new(Cc::PLAIN, signatures, |folder| files.write_to(folder).unwrap());

    let details = [[0, 1, 2, 3], [9, 8, 7, 0], [i64::MAX, 512, 512, -1], [i64::MIN, 8, -10, 5]];
    let call = |which, details: [i64; 4]| {
        Call::new(0, &[&[scalar(which)][..], &details.map(scalar)].concat())
    };
    let each = |which| details.map(|details| call(which, details));
    let calls: Vec<_> = (0..checks.len() as i64).flat_map(each).collect();
    for (call, found) in calls.iter().zip(project.caller()(&calls)) {
        assert!(found.is_err());
        assert_same(&found, &Verdict::of(&function, &call.inputs).outcome, "a check");
    }
}

/// It fails in one of several ways, while it holds temporary arrays and has allocated a result.
fn fragile(xs: Vector<Cpu, i64>, n: Ix<Cpu>, i: Ix<Cpu>) -> (Vector<Cpu, i64>, Vector<Cpu, i64>) {
    nikola::assert(i.ne(-1), AWKWARD);
    let (first, table) = (xs + 1, for_loop(n.abs().min(1), iota(1), |_, _| iota(n)));
    let each = |x: Ix<Cpu>| {
        let own = for_loop(x.min(2), iota(x & 7), |_, old| old + 1);
        own.sum() / x + i.lt(table.len()).select(table.at(i), 0)
    };
    (first, xs.map(each))
}

#[test]
#[ignore = "needs gcc's sanitizers"]
fn a_failure_names_the_users_line_and_leaks_nothing() {
    let subject = Subject::new("fragile", fragile);
    let (good, mut with_zero) = (vec![5i64; 20_000], vec![5i64; 20_000]);
    with_zero[15_000] = 0;
    let cases = [(&good, 4, 1), (&with_zero, 4, 1), (&good, 4, 4), (&good, 4, -1), (&good, -4, 0)];
    let (project, mut kinds) = (build(Cc::SANITIZED, [&subject]), HashSet::new());
    let run = project.caller();
    for (xs, n, i) in cases.into_iter().chain([(&good, 1 << 61, 0), (&good, 1 << 50, 0i64)]) {
        let inputs = [vector(xs), scalar::<i64>(n), scalar(i)];
        let wanted = subject.interpreter.run(&inputs);
        let call = |(threads, block_bytes)| Call { threads, block_bytes, ..Call::new(0, &inputs) };
        for found in run(&[(1, None), (3, None), (3, Some(1 << 20))].map(call)) {
            assert_same(&found, &wanted, "fragile");
        }
        assert!(wanted.as_ref().err().is_none_or(|error| error.file() == Some(file!())));
        kinds.extend(wanted.err().map(|error| error.kind()));
    }
    use ErrorKind::*;
    assert_eq!(kinds, [DivisionByZero, Index, Assertion, Size, Memory].into());
}

#[test]
fn a_long_message_ends_between_characters_and_a_zero_does_not_end_one() {
    let program = |which: Ix<Cpu>| {
        for k in 0..4 {
            nikola::assert(which.ne(k), &("-".repeat(k as usize) + "a\0b" + &"😀".repeat(2000)));
        }
        which
    };
    let project = build(Cc::PLAIN, [&Subject::new("wordy", program)]);
    for answer in project.caller()(&[0i64, 1, 2, 3].map(|k| Call::new(0, &[scalar(k)]))) {
        let error = answer.unwrap_err();
        assert!((1020..1024).contains(&error.message().len()), "{error}");
        assert!(error.message().contains("a\\0b😀") && error.message().ends_with('😀'), "{error}");
    }
}
