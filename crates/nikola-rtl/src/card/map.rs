//! Where each byte lies: the weights first on every channel, then granules dealt round the channels.

use super::{Card, LINE_BYTES};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub channel: usize,
    pub byte: u64,
}

/// Consecutive bytes of one channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub channel: usize,
    pub byte: u64,
    pub bytes: u64,
}

impl Run {
    /// The channel lines that it touches.
    pub fn lines(&self, card: &Card) -> Range<u64> {
        let beat = card.beat_bytes() as u64;
        self.byte / beat..(self.byte + self.bytes).div_ceil(beat)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Map {
    card: Card,
    weight_lines: u64,
}

impl Map {
    /// The weights take the first `weight_lines` of every channel. `card` has passed its check.
    pub const fn new(card: Card, weight_lines: u64) -> Self {
        Self { card, weight_lines }
    }

    pub const fn card(&self) -> &Card {
        &self.card
    }

    pub const fn weight_lines(&self) -> u64 {
        self.weight_lines
    }

    pub const fn granule_bytes(&self) -> u64 {
        self.card.granule_lines() as u64 * LINE_BYTES
    }

    const fn channels(&self) -> u64 {
        self.card.channels() as u64
    }

    const fn beat_bytes(&self) -> u64 {
        self.card.beat_bytes() as u64
    }

    /// The bytes of logical space, in whole lines. Channel 0 is the first to fill.
    pub fn capacity(&self) -> u64 {
        let free = self.card.channel_lines().saturating_sub(self.weight_lines) * self.beat_bytes();
        let granule = self.granule_bytes();
        free / granule * granule * self.channels() + free % granule / LINE_BYTES * LINE_BYTES
    }

    pub fn locate(&self, x: u64) -> Place {
        let channel = (x / self.granule_bytes() % self.channels()) as usize;
        Place { channel, byte: self.end_below(x, channel) }
    }

    /// The channel's first byte past those that hold the weights and the logical bytes below `x`.
    fn end_below(&self, x: u64, channel: usize) -> u64 {
        let granule = self.granule_bytes();
        let round = granule * self.channels();
        let in_round = (x % round).saturating_sub(channel as u64 * granule).min(granule);
        self.weight_lines * self.beat_bytes() + x / round * granule + in_round
    }

    /// A run for each channel that `bytes` from `x` touch, in the channels' order.
    pub fn runs(&self, x: u64, bytes: u64) -> Vec<Run> {
        self.on_each_channel(|channel| {
            self.end_below(x, channel)..self.end_below(x + bytes, channel)
        })
    }

    /// The same for a streamed tensor, whose beats are dealt round the channels from `first_line`.
    pub fn weight_runs(&self, first_line: u64, bytes: u64) -> Vec<Run> {
        let beat = self.beat_bytes();
        let (start, round) = (first_line * beat, beat * self.channels());
        self.on_each_channel(|channel| {
            let in_round = (bytes % round).saturating_sub(channel as u64 * beat).min(beat);
            start..start + bytes / round * beat + in_round
        })
    }

    fn on_each_channel(&self, bytes_of: impl Fn(usize) -> Range<u64>) -> Vec<Run> {
        let run = |channel| {
            let Range { start, end } = bytes_of(channel);
            (start < end).then_some(Run { channel, byte: start, bytes: end - start })
        };
        (0..self.card.channels()).filter_map(run).collect()
    }

    /// The row that `step` uses of a ring with `depth` rows, which is not 0.
    pub fn ring_row(&self, base: u64, row_bytes: u64, depth: u64, step: u64) -> Vec<Run> {
        self.runs(base + step % depth * row_bytes, row_bytes)
    }

    pub fn block(&self, base: u64, row_bytes: u64, rows: u64) -> Vec<Run> {
        self.runs(base, rows * row_bytes)
    }

    pub fn log_entries(&self, base: u64, row_bytes: u64, entries: Range<u64>) -> Vec<Run> {
        let rows = entries.end.saturating_sub(entries.start);
        self.block(base + entries.start * row_bytes, row_bytes, rows)
    }

    /// Rows `0..=last` of a cache, then those of its scales, which have their own base and row bytes.
    pub fn cache_rows(
        &self,
        base: u64,
        row_bytes: u64,
        last: u64,
        scales: Option<(u64, u64)>,
    ) -> Vec<Run> {
        let regions = [(base, row_bytes)].into_iter().chain(scales);
        regions.flat_map(|(base, row_bytes)| self.block(base, row_bytes, last + 1)).collect()
    }
}
