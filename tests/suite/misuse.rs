//! Mistakes while tracing: an `Exp` that escapes, and a closure that panics.

use crate::expect::Mark;
use nikola::ErrorKind::Program;
use nikola::prelude::*;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

on_every_target!(
    an_exp_escapes_its_trace,
    an_exp_is_made_outside_any_trace,
    an_exp_escapes_each_kind_of_closure,
    an_exp_escapes_into_the_other_arm,
    a_panic_leaves_the_next_trace_clean,
    a_panic_that_is_caught_leaves_its_own_trace_clean,
    a_program_is_compiled_while_another_is_traced,
);

#[track_caller]
fn assert_usable<B: Target>(device: &Device<B>) {
    let program = device.compile(|xs: Vector<B, i32>| xs.map(|x| cond(x.gt(1), || x * 2, || 0)));
    assert_eq!(program.unwrap().call(&[1, 2]).unwrap(), [0, 4]);
}

fn an_exp_escapes_its_trace<B: Target>(device: &Device<B>) {
    let (here, kept) = (Mark::default(), Cell::new(None));
    device.compile(|x: Ix<B>| kept.replace(Some(x)).unwrap_or(x)).unwrap();
    let old = kept.get().unwrap();
    // In the next trace, a value has the very number that `old` had.
    here.fails(device.compile(|x: Ix<B>| here.mark(x + old)), Program, &["another trace"]);
    here.fails(here.mark(device.compile(|_: Ix<B>| old)), Program, &["another trace"]);
    assert_usable(device);
}

fn an_exp_is_made_outside_any_trace<B: Target>(device: &Device<B>) {
    let (here, early) = (Mark::default(), iota::<B>(3).map(|i| i * lit(2i64)).sum());
    let outcome = device.compile(|x: Ix<B>| here.mark(x + early));
    here.fails(outcome, Program, &["outside", "`compile`"]);
    assert_usable(device);
}

fn an_exp_escapes_each_kind_of_closure<B: Target>(device: &Device<B>) {
    type Leak<'a, B> = &'a dyn Fn(Ix<B>) -> Ix<B>;
    type Closure<B> = fn(Ix<B>, Leak<B>) -> Ix<B>;
    let closures: [Closure<B>; 7] = [
        |n, leak| cond(n.gt(0), || leak(n), || n),
        |n, leak| for_loop(n, n, |i, _| leak(i)),
        |n, leak| while_loop(n, |s| leak(s).lt(0), |s| s),
        |n, leak| while_loop(n, |s| s.lt(0), leak),
        |n, leak| iota(n).map(leak).sum(),
        |n, leak| iota(n).reduce(0, |a, _| leak(a)),
        |n, leak| iota(n).fold(n, |_, x| leak(x)),
    ];
    for closure in closures {
        let (made, used, kept) = (Mark::default(), Mark::default(), Cell::new(None));
        let leak = |x: Ix<B>| {
            kept.set(Some(made.mark(100 / x)));
            x
        };
        let outcome = device.compile(|n: Ix<B>| used.mark(closure(n, &leak) + kept.get().unwrap()));
        used.fails(outcome, Program, &["escaped", &made.place()]);
    }
    assert_usable(device);
}

fn an_exp_escapes_into_the_other_arm<B: Target>(device: &Device<B>) {
    let (here, kept) = (Mark::default(), Cell::new(None));
    let outcome = device.compile(|xs: Vector<B, i32>| {
        let yes = || {
            kept.set(Some(xs * 2));
            xs.at(0)
        };
        cond(xs.is_empty(), yes, || here.mark(kept.get().unwrap().sum()))
    });
    here.fails(outcome, Program, &["escaped"]);
}

fn a_panic_leaves_the_next_trace_clean<B: Target>(device: &Device<B>) {
    let (here, kept) = (Mark::default(), Cell::new(None));
    let give_up = |x: Ix<B>| -> Ix<B> {
        kept.set(Some(x));
        std::panic::resume_unwind(Box::new("the user's own"))
    };
    let nested =
        |n: Ix<B>| iota(n).map(|i| cond(i.gt(0), || for_loop(i, i, |_, s| give_up(s)), || i));
    // More often than the nesting limit, in case each left a level open.
    for _ in 0..70 {
        let panic = catch_unwind(AssertUnwindSafe(|| device.compile(nested))).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&"the user's own"));
    }
    assert_usable(device);
    let outcome = device.compile(|x: Ix<B>| here.mark(x + kept.get().unwrap()));
    here.fails(outcome, Program, &["escaped"]);
}

fn a_panic_that_is_caught_leaves_its_own_trace_clean<B: Target>(device: &Device<B>) {
    let program = device.compile(|n: Ix<B>| {
        let give_up = |i: Ix<B>| -> Ix<B> {
            let _ = (n * 3, i / n);
            std::panic::resume_unwind(Box::new(()))
        };
        assert!(catch_unwind(AssertUnwindSafe(|| generate(n, give_up))).is_err());
        n * 3
    });
    assert_eq!(program.unwrap().call(-2).unwrap(), -6);
}

fn a_program_is_compiled_while_another_is_traced<B: Target>(device: &Device<B>) {
    let here = Mark::default();
    let outer = device.compile(|xs: Vector<B, i64>| {
        xs.map(|x| {
            let captures = device.compile(|y: Ix<B>| here.mark(x + y));
            here.fails(captures, Program, &["another trace"]);
            x + device.compile(|n: Ix<B>| iota(n).sum()).unwrap().call(5).unwrap()
        })
    });
    assert_eq!(outer.unwrap().call(&[1, 2]).unwrap(), [11, 12]);
}
