//! A line on the terminal that says what is taking long.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

/// Work that ends sooner shows nothing.
const TICK: Duration = Duration::from_millis(500);

/// Does `work`, and meanwhile shows `label` and the time so far, if standard error is a terminal.
pub fn during<T>(label: &str, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (is_working, has_ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let (started, mut width) = (Instant::now(), 0);
            while has_ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let line = format!("{label}: {} s", started.elapsed().as_secs());
                width = line.len();
                _ = write!(io::stderr(), "\r{line}");
            }
            if width > 0 {
                _ = write!(io::stderr(), "\r{:width$}\r", "");
            }
        });
        // It is dropped even if `work` panics, which lets the scope end.
        let _is_working = is_working;
        work()
    })
}
