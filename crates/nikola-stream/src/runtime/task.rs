//! The pieces of work that share a thread, and the loop that runs them.

use super::bell::Bell;
use super::queue::{Reader, Writer};
use crate::failure::{blame, panicked};
use nikola_lang::{Error, Result};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// Writes at most so many elements, and says whether there may be more.
pub(crate) type Fill<'a> = Box<dyn FnMut(&mut Writer, usize) -> Result<bool> + Send + 'a>;

pub(crate) type Drain<'a> = Box<dyn Outlet + Send + 'a>;

pub(crate) trait Outlet {
    /// Takes the columns of so many elements, and at the end, none.
    fn take(&mut self, columns: &[&[u8]], len: usize) -> Result<()>;

    /// Where the whole output of so many scalars may be written, to be taken there.
    fn room(&mut self, _len: usize) -> Option<*mut u8> {
        None
    }
}

impl<F: FnMut(&[&[u8]], usize) -> Result<()>> Outlet for F {
    fn take(&mut self, columns: &[&[u8]], len: usize) -> Result<()> {
        self(columns, len)
    }
}

pub(crate) enum Supply<'a> {
    /// It never waits. If its elements are `scalars`, those can be read in place.
    Ready { fill: Fill<'a>, len: usize, scalars: Option<&'a [u8]> },
    /// It may wait for ever.
    Live(Fill<'static>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Step {
    Worked,
    /// For one of its queues, which will ring the thread's bell.
    Waiting,
    /// For another rank, which rings no bell.
    Polling,
    Ended,
}

pub(super) trait Task {
    /// Does a bounded piece of work if it can, and never waits for another task.
    fn step(&mut self) -> Result<Step>;
}

pub(super) const SOURCE: &str = "the source";
pub(super) const SINK: &str = "the sink";

pub(super) struct SourceTask<'a> {
    pub fill: Fill<'a>,
    pub writer: Writer,
    pub batch: usize,
}

impl Task for SourceTask<'_> {
    fn step(&mut self) -> Result<Step> {
        let room = self.writer.room().min(self.batch);
        if room == 0 {
            return Ok(Step::Waiting);
        }
        if (self.fill)(&mut self.writer, room).map_err(|error| blame(SOURCE, &error))? {
            return Ok(Step::Worked);
        }
        self.writer.close();
        Ok(Step::Ended)
    }
}

pub(super) struct SinkTask<'a> {
    pub drain: Drain<'a>,
    pub reader: Reader,
}

impl Task for SinkTask<'_> {
    fn step(&mut self) -> Result<Step> {
        let (has_ended, count) = (self.reader.has_ended(), self.reader.ready());
        if count == 0 && !has_ended {
            return Ok(Step::Waiting);
        }
        let columns: Vec<_> = self.reader.peek(count).collect();
        self.drain.take(&columns, count).map_err(|error| blame(SINK, &error))?;
        self.reader.release(count);
        Ok(if has_ended { Step::Ended } else { Step::Worked })
    }
}

/// A task that is still to be made, on the thread that will run it.
pub(super) struct Job<'r> {
    /// How the error for a panic names it.
    pub name: String,
    /// Whose time its time is.
    pub account: Account,
    pub start: Box<dyn FnOnce() -> Result<Box<dyn Task + 'r>> + Send + 'r>,
}

impl<'r> Job<'r> {
    pub fn of(name: &str, account: Account, task: impl Task + Send + 'r) -> Self {
        Self { name: name.into(), account, start: Box::new(|| Ok(Box::new(task))) }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Account {
    Group(usize),
    Edge(usize),
}

/// What stops every thread of a run.
pub(super) struct Alarm {
    pub error: OnceLock<Error>,
    pub bells: Vec<Arc<Bell>>,
}

impl Alarm {
    /// The first error is the run's.
    pub fn raise(&self, error: Error) {
        _ = self.error.set(error);
        self.bells.iter().for_each(|bell| bell.ring());
    }
}

/// Runs `jobs` in turn until all have ended, or the run has failed. Gives the time that each worked.
pub(super) fn work(jobs: Vec<Job>, bell: &Bell, alarm: &Alarm) -> Vec<(Account, Duration)> {
    let mut times: Vec<_> = jobs.iter().map(|job| (job.account, Duration::ZERO)).collect();
    let run = || {
        let start = |(number, Job { name, start, .. })| Ok((number, guard(&name, start)?, name));
        let mut tasks = jobs.into_iter().enumerate().map(start).collect::<Result<Vec<_>>>()?;
        let mut last_work = Instant::now();
        while !tasks.is_empty() && alarm.error.get().is_none() {
            let (mut is_idle, mut polls, mut next) = (true, false, 0);
            let mut since = Instant::now();
            while let Some((number, task, name)) = tasks.get_mut(next) {
                let step = guard(name, || task.step())?;
                polls |= step == Step::Polling;
                if matches!(step, Step::Worked | Step::Ended) {
                    last_work = Instant::now();
                    times[*number].1 += last_work - since;
                    (is_idle, since) = (false, last_work);
                }
                if step == Step::Ended {
                    let (_, task, name) = tasks.remove(next);
                    guard(&name, || {
                        drop(task);
                        Ok(())
                    })?;
                } else {
                    next += 1;
                }
            }
            match (is_idle, polls) {
                (true, true) => bell.pause(last_work.elapsed()),
                (true, false) => bell.wait(),
                (false, _) => {}
            }
        }
        Ok(())
    };
    guard("the graph", run).unwrap_or_else(|error| alarm.raise(error));
    times
}

fn guard<T>(name: &str, call: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| Err(blame(name, &panicked(panic))))
}
