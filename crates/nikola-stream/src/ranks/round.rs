//! One round, in which every rank tells every other how it has fared.

use super::report::Report;
use super::{Transfer, World};
use crate::failure::blame;
use nikola_lang::{Error, ErrorKind, Result};
use std::time::{Duration, Instant};

/// That of reports. Each edge's messages have one of their own, above it.
pub(super) const TAG: usize = 0;

pub(crate) struct Round<'w> {
    world: &'static World,
    /// Where the world notes that a rank has gone.
    departure: &'w mut Option<Error>,
    /// The ranks that have not been heard, each with its report if that is on the way.
    awaited: Vec<(usize, Option<Transfer>)>,
    /// This rank's reports that have not arrived, by rank.
    sent: Vec<(usize, Transfer)>,
    gone: Vec<usize>,
    numbers: Vec<Vec<u64>>,
    failure: Option<Error>,
}

impl<'w> Round<'w> {
    pub fn new(world: &'static World, departure: &'w mut Option<Error>) -> Self {
        let others = (0..world.size()).filter(|&rank| rank != world.rank());
        let awaited = others.map(|rank| (rank, None)).collect();
        let (sent, gone, numbers) = Default::default();
        Self { world, departure, awaited, sent, gone, numbers, failure: None }
    }

    /// Takes in what has come, and gives the first failure of another rank.
    pub fn poll(&mut self) -> Option<&Error> {
        let world = self.world;
        for (rank, mut transfer) in std::mem::take(&mut self.awaited) {
            let start = |length| world.receive(vec![0; length], rank, TAG);
            transfer = transfer.or_else(|| world.arrived(rank, TAG).map(start));
            match transfer.as_mut().and_then(Transfer::test) {
                Some((bytes, _)) => self.hear(rank, Report::from_bytes(&bytes)),
                None => self.awaited.push((rank, transfer)),
            }
        }
        self.sent
            .retain_mut(|(rank, transfer)| transfer.test().is_none() && !self.gone.contains(rank));
        self.failure.as_ref()
    }

    fn hear(&mut self, rank: usize, report: Report) {
        let failure = match report {
            Report::Numbers(numbers) => return self.numbers.push(numbers),
            Report::Failed(error) => blame(&format!("on rank {rank}"), &error),
            Report::Gone => {
                let error = Error::new(ErrorKind::Unavailable, format!("rank {rank} has exited"));
                self.gone.push(rank);
                self.departure.insert(error).clone()
            }
        };
        self.failure.get_or_insert(failure);
    }

    /// Reports `own`, and waits for the rest. Gives every rank's numbers, or else an error: this
    /// rank's own, if it has one.
    pub fn end(mut self, own: Result<Vec<u64>>) -> Result<Vec<Vec<u64>>> {
        let bytes = own.clone().map_or_else(Report::Failed, Report::Numbers).to_bytes();
        let others = (0..self.world.size()).filter(|&rank| rank != self.world.rank());
        self.sent = others.map(|rank| (rank, self.world.send(bytes.clone(), rank, TAG))).collect();
        Self::until(|| {
            self.poll();
            self.awaited.is_empty() && self.sent.is_empty()
        });
        self.numbers.push(own?);
        self.failure.map_or(Ok(self.numbers), Err)
    }

    /// Polls `is_done`, more and more slowly.
    pub fn until(mut is_done: impl FnMut() -> bool) {
        let start = Instant::now();
        while !is_done() {
            std::thread::sleep((start.elapsed() / 8).min(Duration::from_millis(2)));
        }
    }
}
