//! Runs a placed graph: a thread for each node, and a bounded queue on each edge between groups.
//!
//! No task ever waits: it works if its queues allow, and otherwise leaves the thread to the next.
//! Every task takes whole periods in order, so the output can't depend on when they run.

mod bell;
#[cfg(feature = "fpga")]
mod chip;
mod figures;
mod group;
mod link;
mod pin;
mod plan;
mod queue;
mod remainder;
mod task;
mod wiring;

pub(crate) use plan::Plan;
pub(crate) use queue::Writer;
pub(crate) use task::{Drain, Outlet, Supply};

use crate::failure::no_thread;
use crate::outline::Measurement;
use crate::ranks::{Round, World};
use bell::Bell;
use figures::Figures;
use nikola_lang::{Error, ErrorKind, Result};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock, PoisonError};
use std::thread::{self, Builder};
use std::time::{Duration, Instant};
use task::{Account, Alarm, work};
use wiring::{Thread, Wiring};

/// How often the calling thread looks for elements that a slow source holds, and for failures of
/// other ranks.
const WATCH: Duration = Duration::from_millis(5);

impl Plan {
    pub fn run<'r>(&'r self, supply: Supply<'r>, drain: Drain<'r>) -> Result<Measurement> {
        let (start, wiring) = (Instant::now(), Wiring::new(self, supply, drain));
        let figures = match self.world {
            Some(world) => self.run_with_peers(world, wiring),
            None => self.run_here(wiring?, &mut || None),
        };
        Ok(figures?.measurement(self, start.elapsed()))
    }

    /// Every rank starts or none does, and all give an error or none does.
    fn run_with_peers(&self, world: &'static World, wiring: Result<Wiring>) -> Result<Figures> {
        let mut departure = world.talk()?;
        let own = wiring.as_ref().map(|_| vec![self.fingerprint()]).map_err(Clone::clone);
        if Round::new(world, &mut departure).end(own)?.windows(2).any(|pair| pair[0] != pair[1]) {
            let message = "the ranks do not all run the same graph under the same mapping";
            return Err(Error::new(ErrorKind::Program, message));
        }
        let (wiring, mut round) = (wiring?, Round::new(world, &mut departure));
        let mut links = wiring.links.clone();
        let own = self.run_here(wiring, &mut || round.poll().cloned());
        // A rank that stopped for another's failure has none of its own to tell.
        let peers = round.poll().map(Error::to_string);
        let own = match own {
            Err(error) if Some(error.to_string()) == peers => Ok(Vec::new()),
            own => own.map(|figures| figures.counts),
        };
        let all = round.end(own);
        Round::until(|| {
            links.retain(|link| !link.lock().unwrap_or_else(PoisonError::into_inner).wind_up());
            links.is_empty()
        });
        Ok(Figures::sum(&all?))
    }

    /// Runs this process's tasks until they end or fail, or until `failure_elsewhere` gives one.
    fn run_here<'r>(
        &self,
        Wiring { mut threads, live, input, .. }: Wiring<'r>,
        failure_elsewhere: &mut dyn FnMut() -> Option<Error>,
    ) -> Result<Figures> {
        threads.retain(|thread| !thread.jobs.is_empty());
        let bells = threads.iter().map(|it| &it.bell).chain(live.as_ref().map(|it| &it.bell));
        let alarm = Arc::new(Alarm { error: OnceLock::new(), bells: bells.cloned().collect() });
        let unstarted = |why| alarm.raise(no_thread(&why));

        let source = live.and_then(|thread| {
            let (builder, alarm) = (Builder::new().name(thread.name.clone()), alarm.clone());
            builder.spawn(move || serve(thread, &alarm)).map_err(unstarted).ok()
        });
        let (ended, done) = (AtomicUsize::new(0), Bell::default());
        let mut times: Vec<_> = thread::scope(|scope| {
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
            while (source.is_some() || self.world.is_some()) && ended.load(SeqCst) < workers.len() {
                done.sleep(WATCH);
                input.iter().for_each(|queue| queue.publish_draft());
                failure_elsewhere().into_iter().for_each(|error| alarm.raise(error));
            }
            workers.into_iter().flat_map(|worker| worker.join().unwrap_or_default()).collect()
        });
        // After an error the source is not awaited, since it may never return.
        if alarm.error.get().is_none() {
            times.extend(source.and_then(|source| source.join().ok()).unwrap_or_default());
        }
        match alarm.error.get() {
            Some(error) => Err(error.clone()),
            None => Ok(Figures::new(self, input.map_or(0, |queue| queue.written()), &times)),
        }
    }
}

fn serve(thread: Thread, alarm: &Alarm) -> Vec<(Account, Duration)> {
    thread.pin.inspect(|&(core, thread)| pin::pin(core, thread));
    work(thread.jobs, &thread.bell, alarm)
}
