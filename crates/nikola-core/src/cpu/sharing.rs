//! Shares the tasks of one launch among threads.

use crate::backend::Threads;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// How long the caller spins for the last tasks. It is about what going to sleep would cost it.
const SPINS: usize = 2000;

/// Neighbouring tasks, which one thread starts on. Each has a cache line to itself.
#[repr(align(64))]
struct Share {
    next: AtomicUsize,
    end: usize,
}

/// Runs each task once, until `run` gives false. The caller starts at once with the state `own`, and
/// helpers join as they wake, each with a `fresh` one.
///
/// A thread goes through its own share in order, which keeps the hardware's prefetcher running and
/// its cache warm from one launch to the next. Then it takes from the others' shares.
pub fn share_tasks<S>(
    threads: &Threads,
    tasks: usize,
    own: &mut S,
    fresh: impl Fn() -> S + Sync,
    run: impl Fn(&mut S, usize) -> bool + Sync,
) {
    let count = threads.count().min(tasks);
    let share =
        |k| Share { next: AtomicUsize::new(tasks * k / count), end: tasks * (k + 1) / count };
    let (shares, busy): (Vec<_>, _) =
        ((0..count).map(share).collect(), AtomicUsize::new(count - 1));
    let work = |state: &mut S, first: usize| {
        shares[first..].iter().chain(&shares[..first]).all(|share| {
            let claimed = std::iter::repeat_with(|| share.next.fetch_add(1, Relaxed));
            claimed.take_while(|&task| task < share.end).all(|task| run(state, task))
        })
    };
    let help = |first: usize| {
        work(&mut fresh(), first);
        busy.fetch_sub(1, Relaxed);
    };
    let lead = || {
        work(own, 0);
        (0..SPINS).take_while(|_| busy.load(Relaxed) > 0).for_each(|_| std::hint::spin_loop());
    };
    match threads.pool().expect("the pool was started on loading") {
        Some(pool) => pool.in_place_scope(|scope| with_helpers(scope, count, &help, lead)),
        None => rayon::in_place_scope(|scope| with_helpers(scope, count, &help, lead)),
    }
}

fn with_helpers<'s>(
    scope: &rayon::Scope<'s>,
    count: usize,
    help: &'s (impl Fn(usize) + Sync),
    lead: impl FnOnce(),
) {
    (1..count).for_each(|first| scope.spawn(move |_| help(first)));
    lead();
}
