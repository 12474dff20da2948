//! What the simulated channels hold. Only the chunks that have been written take room.

use super::noise::Noise;
use crate::card::{Card, Map, Place};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::LazyLock;

/// Whole beats of either size.
const CHUNK_BYTES: usize = 4608;

type Chunk = [u8; CHUNK_BYTES];

/// What a chunk holds until it is written, so that no design can count on zeros.
static JUNK: LazyLock<Chunk> = LazyLock::new(|| {
    let mut noise = Noise::new(Some(0));
    std::array::from_fn(|_| noise.junk() as u8)
});

#[derive(Clone)]
pub struct Channels {
    card: Card,
    chunks: Vec<BTreeMap<u64, Box<Chunk>>>,
    spoilt: BTreeSet<(usize, u64)>,
}

/// Cuts `bytes` from `start` at each multiple of `step`. Gives each piece's own start, and its part
/// of `0..bytes`.
fn pieces(start: u64, bytes: usize, step: u64) -> impl Iterator<Item = (u64, Range<usize>)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let (from, at) = (done, start + done as u64);
        done = bytes.min(from + (step - at % step) as usize);
        (from < done).then_some((at, from..done))
    })
}

impl Channels {
    pub fn new(card: &Card) -> Self {
        let chunks = vec![BTreeMap::new(); card.channels()];
        Self { card: *card, chunks, spoilt: BTreeSet::new() }
    }

    pub fn card(&self) -> &Card {
        &self.card
    }

    pub fn read(&self, Place { channel, byte }: Place, bytes: &mut [u8]) {
        for (at, part) in pieces(byte, bytes.len(), CHUNK_BYTES as u64) {
            let chunk = self.chunks[channel].get(&(at / CHUNK_BYTES as u64));
            let chunk = chunk.map_or(&*JUNK, |chunk| chunk);
            let kept = &chunk[(at % CHUNK_BYTES as u64) as usize..][..part.len()];
            bytes[part].copy_from_slice(kept);
        }
    }

    pub fn write(&mut self, Place { channel, byte }: Place, bytes: &[u8]) {
        for (at, part) in pieces(byte, bytes.len(), CHUNK_BYTES as u64) {
            let chunk = self.chunks[channel].entry(at / CHUNK_BYTES as u64);
            let chunk = chunk.or_insert_with(|| Box::new(*JUNK));
            let kept = &mut chunk[(at % CHUNK_BYTES as u64) as usize..][..part.len()];
            kept.copy_from_slice(&bytes[part]);
        }
    }

    pub fn read_logical(&self, map: &Map, x: u64, bytes: &mut [u8]) {
        for (at, part) in pieces(x, bytes.len(), map.granule_bytes()) {
            self.read(map.locate(at), &mut bytes[part]);
        }
    }

    pub fn write_logical(&mut self, map: &Map, x: u64, bytes: &[u8]) {
        for (at, part) in pieces(x, bytes.len(), map.granule_bytes()) {
            self.write(map.locate(at), &bytes[part]);
        }
    }

    /// Where a streamed tensor's beat with this number lies.
    fn weight_place(&self, first_line: u64, beat: usize) -> Place {
        let line = first_line + (beat / self.card.channels()) as u64;
        Place { channel: beat % self.card.channels(), byte: line * self.card.beat_bytes() as u64 }
    }

    pub fn read_weights(&self, first_line: u64, bytes: &mut [u8]) {
        for (number, beat) in bytes.chunks_mut(self.card.beat_bytes()).enumerate() {
            self.read(self.weight_place(first_line, number), beat);
        }
    }

    pub fn write_weights(&mut self, first_line: u64, bytes: &[u8]) {
        for (number, beat) in bytes.chunks(self.card.beat_bytes()).enumerate() {
            self.write(self.weight_place(first_line, number), beat);
        }
    }

    /// Makes a channel's line a bad one, whose reads and writes are answered with `SLVERR`.
    pub fn spoil(&mut self, channel: usize, line: u64) {
        self.spoilt.insert((channel, line));
    }

    pub fn is_spoilt(&self, channel: usize, line: u64) -> bool {
        self.spoilt.contains(&(channel, line))
    }
}
