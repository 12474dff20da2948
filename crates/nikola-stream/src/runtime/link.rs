//! The two halves of an edge between ranks. Each has a queue on its own rank, and moves that
//! through a few buffers. A message is the columns of some elements, and an empty one is the end.

use super::queue::{Reader, Writer};
use super::task::{Step, Task};
use crate::ranks::{Transfer, World};
use nikola_lang::Result;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

/// The messages that may be on their way. With fewer, a rank would wait while its peer computes.
const IN_FLIGHT: usize = 4;

/// Where an edge's messages go or come from.
pub(super) struct Route {
    pub world: &'static World,
    pub peer: usize,
    pub edge: usize,
    /// The most elements in a message.
    pub batch: usize,
    pub element_bytes: usize,
}

impl Route {
    fn send(&self, bytes: Vec<u8>) -> Transfer {
        self.world.send(bytes, self.peer, 1 + self.edge)
    }

    fn receive(&self, mut room: Vec<u8>) -> Transfer {
        room.resize(self.batch * self.element_bytes, 0);
        self.world.receive(room, self.peer, 1 + self.edge)
    }
}

pub(super) trait Link: Send {
    fn step(&mut self) -> Step;

    /// Goes on to the end without its queue, once every rank has stopped, so that no message is
    /// left for the next run. Says whether it is there.
    fn wind_up(&mut self) -> bool;
}

/// A link outlives its thread's task, to be wound up.
pub(super) type Shared<'r> = Arc<Mutex<dyn Link + 'r>>;

impl Task for Shared<'_> {
    fn step(&mut self) -> Result<Step> {
        Ok(self.lock().unwrap_or_else(PoisonError::into_inner).step())
    }
}

pub(super) struct Sender {
    route: Route,
    reader: Reader,
    transfers: VecDeque<Transfer>,
    spare: Vec<Vec<u8>>,
    has_ended: bool,
}

impl Sender {
    pub fn new(route: Route, reader: Reader) -> Self {
        let spare = vec![Vec::new(); IN_FLIGHT];
        Self { route, reader, transfers: VecDeque::new(), spare, has_ended: false }
    }

    /// Takes back the buffers of messages that have arrived.
    fn reclaim(&mut self) {
        while let Some((buffer, _)) = self.transfers.front_mut().and_then(Transfer::test) {
            self.transfers.pop_front();
            self.spare.push(buffer);
        }
    }

    fn end(&mut self) -> bool {
        if !std::mem::replace(&mut self.has_ended, true) {
            self.transfers.push_back(self.route.send(Vec::new()));
        }
        self.transfers.is_empty()
    }
}

impl Link for Sender {
    fn step(&mut self) -> Step {
        self.reclaim();
        if self.reader.has_ended() {
            return if self.end() { Step::Ended } else { Step::Polling };
        }
        let mut step = if self.transfers.is_empty() { Step::Waiting } else { Step::Polling };
        while let count @ 1.. = self.reader.ready().min(self.route.batch)
            && let Some(mut buffer) = self.spare.pop()
        {
            buffer.clear();
            self.reader.peek(count).for_each(|column| buffer.extend_from_slice(column));
            self.reader.release(count);
            self.transfers.push_back(self.route.send(buffer));
            step = Step::Worked;
        }
        step
    }

    fn wind_up(&mut self) -> bool {
        self.reclaim();
        self.end()
    }
}

pub(super) struct Receiver {
    route: Route,
    writer: Writer,
    transfers: VecDeque<Transfer>,
    /// A message that has come: its bytes, its elements, and how many of those the queue has had.
    held: Option<(Vec<u8>, usize, usize)>,
    has_ended: bool,
}

impl Receiver {
    pub fn new(route: Route, writer: Writer) -> Self {
        Self { route, writer, transfers: VecDeque::new(), held: None, has_ended: false }
    }

    /// Holds the next message, unless one is held or none has come.
    fn fetch(&mut self) {
        while !self.has_ended && self.transfers.len() + usize::from(self.held.is_some()) < IN_FLIGHT
        {
            self.transfers.push_back(self.route.receive(Vec::new()));
        }
        let next = self.transfers.front_mut().filter(|_| self.held.is_none());
        let Some((bytes, length)) = next.and_then(Transfer::test) else { return };
        self.transfers.pop_front();
        if length > 0 {
            self.held = Some((bytes, length / self.route.element_bytes, 0));
        } else {
            self.transfers.drain(..).for_each(Transfer::cancel);
            self.has_ended = true;
        }
    }
}

impl Link for Receiver {
    fn step(&mut self) -> Step {
        self.fetch();
        if self.has_ended {
            self.writer.close();
            return Step::Ended;
        }
        let Some((bytes, len, given)) = &mut self.held else { return Step::Polling };
        let (count, mut start) = (self.writer.room().min(*len - *given), 0);
        if count == 0 {
            return Step::Polling;
        }
        for room in self.writer.lend(count) {
            let size = room.len() / count;
            room.copy_from_slice(&bytes[start + *given * size..][..room.len()]);
            start += *len * size;
        }
        self.writer.commit(count);
        *given += count;
        if let Some((bytes, ..)) = self.held.take_if(|(_, len, given)| given == len) {
            self.transfers.push_back(self.route.receive(bytes));
        }
        Step::Worked
    }

    fn wind_up(&mut self) -> bool {
        self.held = None;
        self.fetch();
        self.has_ended
    }
}
