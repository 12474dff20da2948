//! A kernel's layout.

use crate::{Card, Result};
use nikola_lang::at_caller;
use nikola_rtl::{card, layout};
use std::ops::Range;
use std::sync::Arc;

/// All that a host must know of a kernel: the card, where each byte lies, the registers, the
/// constants, the arguments, the results and the faults. It can be cloned cheaply.
///
/// [`Compiled::layout`](crate::Compiled::layout) gives it, for a top module called `nikola_core`.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout(pub(super) Arc<layout::Layout>);

/// Consecutive bytes of one channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run(pub(super) card::Run);

/// How the elements of an array result are packed: bit `k` of the records is bit `k % 8` of byte
/// `k / 8`, and each field has its least significant bit first.
#[derive(Clone, Debug, PartialEq)]
pub struct Record(layout::Record);

impl Layout {
    /// Loads the text of a `layout.json`. Text that is not one, has another version, or contradicts
    /// itself is an error of the kind `Malformed`, which names the field and its line.
    #[track_caller]
    pub fn from_json(text: &str) -> Result<Self> {
        at_caller(|| Ok(Self(Arc::new(layout::Layout::from_json(text)?))))
    }

    /// The text of its `layout.json`.
    pub fn to_json(&self) -> String {
        self.0.to_json()
    }

    /// The text of its C header.
    pub fn to_c_header(&self) -> String {
        self.0.c_header()
    }

    /// The card that the kernel is for.
    pub fn card(&self) -> Card {
        *self.0.map.card()
    }

    /// The logical bytes that the constants leave for other arrays.
    pub fn room(&self) -> Range<u64> {
        self.0.room()
    }

    /// The channel that holds a logical byte, and its byte there, unless it is past the card's end.
    pub fn locate(&self, address: u64) -> Option<(usize, u64)> {
        let place = (address < self.room().end).then(|| self.0.map.locate(address))?;
        Some((place.channel, place.byte))
    }

    /// A run for each channel that these logical bytes touch, unless they pass the card's end.
    pub fn runs(&self, bytes: Range<u64>) -> Option<Vec<Run>> {
        let count = bytes.end.checked_sub(bytes.start).filter(|_| bytes.end <= self.room().end)?;
        Some(self.0.map.runs(bytes.start, count).into_iter().map(Run).collect())
    }

    /// The format of each array result that is [packed](crate::Device::with_packed_results).
    pub fn records(&self) -> Vec<Record> {
        self.0.records.iter().cloned().map(Record).collect()
    }
}

impl Run {
    /// Its channel, from 0.
    pub fn channel(&self) -> usize {
        self.0.channel
    }

    /// Its bytes in that channel.
    pub fn bytes(&self) -> Range<u64> {
        self.0.byte..self.0.byte + self.0.bytes
    }
}

impl Record {
    /// The flat results that are its fields.
    pub fn results(&self) -> Range<usize> {
        self.0.results.clone()
    }

    /// The bits in a record.
    pub fn bits(&self) -> u64 {
        self.0.bits()
    }

    /// Which of them each field has.
    pub fn fields(&self) -> Vec<Range<u64>> {
        self.0.fields.iter().map(|(_, bits)| bits.clone()).collect()
    }
}
