//! A flat address space without its streamed tensors, which lie among the weights instead.

use super::LINE_BYTES;
use nikola_lang::{Error, ErrorKind, Result};
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Compaction {
    cuts: Vec<Range<u64>>,
    total: u64,
}

impl Compaction {
    /// The lines of the stream entry that stands for a streamed tensor.
    pub const ENTRY_LINES: u64 = 3;

    /// `streamed` has each tensor's address and bytes, in order, in a flat space of `total` bytes.
    pub fn new(streamed: &[(u64, u64)], total: u64) -> Result<Self> {
        let mut cuts: Vec<Range<u64>> = Vec::new();
        for &(start, bytes) in streamed {
            let free = cuts.last().map_or(0, |last| last.end);
            let Some(end) = start.checked_add(bytes).filter(|&end| free <= start && end <= total)
            else {
                let message = format!(
                    "a streamed tensor of {bytes} bytes at {start} is outside {free}..{total}, \
                     the space that is left for it"
                );
                return Err(Error::new(ErrorKind::Internal, message));
            };
            cuts.push(start..end.next_multiple_of(LINE_BYTES).min(total));
        }
        Ok(Self { cuts, total })
    }

    /// What is cut out for each tensor: its bytes, up to the next line.
    pub fn cuts(&self) -> &[Range<u64>] {
        &self.cuts
    }

    /// Where `x` moves to, if what is cut below it ends at or below it.
    fn lowered(&self, x: u64) -> u64 {
        let below = self.cuts.iter().take_while(|cut| cut.end <= x);
        x - below.map(|cut| cut.end - cut.start).sum::<u64>()
    }

    /// The address of the stream entry of the tensor with this number.
    pub fn entry(&self, tensor: usize) -> u64 {
        let entries = self.lowered(self.total).next_multiple_of(LINE_BYTES);
        entries + tensor as u64 * Self::ENTRY_LINES * LINE_BYTES
    }

    /// The bytes of the compacted space, with its entries.
    pub fn space_bytes(&self) -> u64 {
        self.entry(self.cuts.len())
    }

    /// Where a flat byte moves to, unless it is cut out or past the end.
    pub fn place(&self, x: u64) -> Option<u64> {
        let is_kept = x < self.total && !self.cuts.iter().any(|cut| cut.contains(&x));
        is_kept.then(|| self.lowered(x))
    }

    /// The same, but a streamed tensor's own address gives its entry.
    pub fn find(&self, x: u64) -> Option<u64> {
        let tensor = self.cuts.iter().position(|cut| cut.start == x && !cut.is_empty());
        tensor.map(|tensor| self.entry(tensor)).or_else(|| self.place(x))
    }
}
