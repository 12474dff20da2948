//! Runs a placed graph: a thread for each node, and a bounded queue on each edge between groups.
//!
//! No task ever waits: it works if its queues allow, and otherwise leaves the thread to the next.
//! Every task takes whole periods in order, so the output can't depend on when they run.

mod bell;
mod figures;
mod group;
mod pin;
mod plan;
mod queue;
mod task;
mod wiring;

pub(crate) use plan::Plan;
pub(crate) use queue::Writer;
pub(crate) use task::{Drain, Supply};

use crate::failure::from_io;
use crate::outline::Measurement;
use bell::Bell;
use figures::Figures;
use nikola_lang::Result;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::thread::{self, Builder};
use std::time::{Duration, Instant};
use task::{Account, Alarm, work};
use wiring::{Thread, Wiring};

/// How long an element of a slow source waits for others to join it.
const DRAFT_DELAY: Duration = Duration::from_millis(5);

impl Plan {
    pub fn run<'r>(&'r self, supply: Supply<'r>, drain: Drain<'r>) -> Result<Measurement> {
        let start = Instant::now();
        let Wiring { mut threads, live, input, .. } = Wiring::new(self, supply, drain)?;
        threads.retain(|thread| !thread.jobs.is_empty());
        let bells =
            threads.iter().map(|thread| &thread.bell).chain(live.as_ref().map(|live| &live.bell));
        let alarm = Arc::new(Alarm { error: OnceLock::new(), bells: bells.cloned().collect() });
        let unstarted = |why| alarm.raise(from_io("start a thread", &why));

        let source = live.and_then(|thread| {
            let (builder, alarm) = (Builder::new().name(thread.name.clone()), alarm.clone());
            builder.spawn(move || serve(thread, &alarm)).map_err(unstarted).ok()
        });
        let (ended, done) = (AtomicUsize::new(0), Bell::default());
        let mut times = thread::scope(|scope| {
            let (alarm, ended, done) = (&alarm, &ended, &done);
            let spawn = |thread: Thread<'r>| {
                let builder = Builder::new().name(thread.name.clone());
                let body = move || {
                    let times = serve(thread, alarm);
                    ended.fetch_add(1, SeqCst);
                    done.ring();
                    times
                };
                builder.spawn_scoped(scope, body).map_err(unstarted).ok()
            };
            let workers: Vec<_> = threads.into_iter().filter_map(spawn).collect();
            while source.is_some() && ended.load(SeqCst) < workers.len() {
                done.sleep(DRAFT_DELAY);
                input.iter().for_each(|queue| queue.publish_draft());
            }
            workers
                .into_iter()
                .flat_map(|worker| worker.join().unwrap_or_default())
                .collect::<Vec<_>>()
        });
        // After an error the source is not awaited, since it may never return.
        if alarm.error.get().is_none() {
            times.extend(source.and_then(|source| source.join().ok()).unwrap_or_default());
        }
        if let Some(error) = alarm.error.get() {
            return Err(error.clone());
        }
        let figures = Figures::new(self, input.map_or(0, |queue| queue.written()), &times);
        Ok(figures.measurement(self, start.elapsed()))
    }
}

fn serve(thread: Thread, alarm: &Alarm) -> Vec<(Account, Duration)> {
    thread.pin.inspect(|&(core, thread)| pin::pin(core, thread));
    work(thread.jobs, &thread.bell, alarm)
}
