//! Stream graphs: what filters give, how runs end, and that no mapping changes a byte.

#[path = "../common/mod.rs"]
mod common;
mod ends;
mod failures;
mod filters;
mod given;
mod hardware;
mod layout;
mod placing;
mod random;
mod ranks;
mod reference;

use nikola::Elem;
use nikola::stream::{Placed, Sink, Source};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

fn output<I: Elem, O: Elem>(placed: &Placed<I, O>, input: &[I]) -> nikola::Result<Vec<O>> {
    let mut output = Vec::new();
    placed.run(Source::slice(input), Sink::vec(&mut output))?;
    Ok(output)
}

/// Turns a hang into a failure.
fn ends_in_time<T: Send + 'static>(run: impl FnOnce() -> T + Send + 'static) -> T {
    let (sender, receiver) = channel();
    let thread = std::thread::spawn(move || _ = sender.send(run()));
    match receiver.recv_timeout(Duration::from_secs(200)) {
        Ok(outcome) => outcome,
        Err(RecvTimeoutError::Timeout) => panic!("it hangs"),
        Err(RecvTimeoutError::Disconnected) => {
            std::panic::resume_unwind(thread.join().unwrap_err())
        }
    }
}
