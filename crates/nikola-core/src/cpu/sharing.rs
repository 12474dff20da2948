//! Shares the tasks of one launch among threads.

use crate::backend::Threads;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, RwLock};

/// How long the caller spins for the last tasks. It is about what going to sleep would cost it.
const SPINS: usize = 2000;

/// Neighbouring tasks, which one thread starts on. Each has a cache line to itself.
#[repr(align(64))]
struct Share {
    next: AtomicUsize,
    end: usize,
}

/// The tasks that one thread gets. It goes through its own share in order, which keeps the
/// hardware's prefetcher running and its cache warm from one launch to the next. Then it takes from
/// the others' shares.
pub struct Claims<'a> {
    shares: &'a [Share],
    own: usize,
    emptied: usize,
}

impl Iterator for Claims<'_> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        while self.emptied < self.shares.len() {
            let share = &self.shares[(self.own + self.emptied) % self.shares.len()];
            match share.next.fetch_add(1, Relaxed) {
                task if task < share.end => return Some(task),
                _ => self.emptied += 1,
            }
        }
        None
    }
}

type Job<'a> = &'a (dyn Fn(usize) + Sync);

/// Lends a job to helpers, which hold the lock for reading while they work. Dropping it waits for
/// those, and turns away any that come later.
struct Loan(Arc<RwLock<Option<Job<'static>>>>);

impl Drop for Loan {
    fn drop(&mut self) {
        let spinning = (0..SPINS)
            .find_map(|_| self.0.try_write().inspect_err(|_| std::hint::spin_loop()).ok());
        *spinning
            .unwrap_or_else(|| self.0.write().unwrap_or_else(|poisoned| poisoned.into_inner())) =
            None;
    }
}

/// Deals out each task once. The caller starts at once with `lead`, and others `help` as they wake.
///
/// It does not wait for a helper that has not started, as one of rayon's scopes would: a pool that
/// is busy with the user's own jobs only leaves more to the caller.
pub fn share_tasks(
    threads: &Threads,
    tasks: usize,
    lead: impl FnOnce(Claims),
    help: &(impl Fn(Claims) + Sync),
) {
    let count = threads.count().min(tasks);
    let share =
        |k| Share { next: AtomicUsize::new(tasks * k / count), end: tasks * (k + 1) / count };
    let shares: Vec<_> = (0..count).map(share).collect();
    let claims = |own| Claims { shares: &shares, own, emptied: 0 };
    let job = |own| help(claims(own));
    // SAFETY: the job is reached only through the loan, which is dropped before the job is.
    let lent = unsafe { std::mem::transmute::<Job, Job<'static>>(&job) };
    let loan = Loan(Arc::new(RwLock::new(Some(lent))));
    let pool = threads.pool().expect("the pool was started on loading");
    for own in 1..count {
        let lent = loan.0.clone();
        let helper =
            move || lent.read().iter().flat_map(|job| job.as_ref()).for_each(|job| job(own));
        match pool {
            Some(pool) => pool.spawn(helper),
            None => rayon::spawn(helper),
        }
    }
    lead(claims(0));
}
