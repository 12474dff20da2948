//! How a thread with nothing to do waits.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

const QUIET: u8 = 0;
const RUNG: u8 = 1;
const ASLEEP: u8 = 2;

/// A thread stays awake this long, since a sleep costs both it and its waker tens of microseconds.
const AWAKE: Duration = Duration::from_micros(100);

/// Any thread may ring it, and one waits for it. A ring that comes first is not lost.
#[derive(Default)]
#[repr(align(64))]
pub(crate) struct Bell {
    state: AtomicU8,
    lock: Mutex<()>,
    woken: Condvar,
}

impl Bell {
    pub fn ring(&self) {
        if self.state.swap(RUNG, AcqRel) == ASLEEP {
            drop(self.lock.lock());
            self.woken.notify_one();
        }
    }

    /// Returns once it has been rung since the last wait.
    pub fn wait(&self) {
        let start = Instant::now();
        while self.state.load(Relaxed) == QUIET && start.elapsed() < AWAKE {
            // With more threads than cores, the one that is awaited may need this core.
            std::thread::yield_now();
        }
        self.sleep(Duration::MAX);
    }

    /// Waits a little, between polls by a thread that has been idle for so long.
    pub fn pause(&self, idle: Duration) {
        match idle < 5 * AWAKE {
            true => std::thread::yield_now(),
            false => self.sleep((idle / 8).min(Duration::from_millis(2))),
        }
    }

    /// Sleeps until it has been rung since the last wait, or for `limit`.
    pub fn sleep(&self, limit: Duration) {
        if self.state.compare_exchange(QUIET, ASLEEP, AcqRel, Acquire).is_ok() {
            let guard = self.lock.lock().unwrap_or_else(PoisonError::into_inner);
            drop(
                self.woken.wait_timeout_while(guard, limit, |_| self.state.load(Acquire) == ASLEEP),
            );
        }
        self.state.swap(QUIET, AcqRel);
    }
}
