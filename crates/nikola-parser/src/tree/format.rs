//! The widths of a record's fields.

use crate::clog2;

/// What a record's format needs to know of a grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub terminals: usize,
    pub nonterminals: usize,
    pub shortest_rule: usize,
    pub longest_rule: usize,
}

/// How one parser packs its records: `[symbol] [count] [tag, payload] × count`, with no alignment,
/// and each field's lowest bit first. Under tag 0 the payload is a terminal, and under 1 a record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Format {
    pub(crate) shape: Shape,
    max_records: usize,
    payload_bits: usize,
}

impl Format {
    pub(crate) fn for_records(shape: Shape, max_records: usize) -> Self {
        Self { shape, max_records, payload_bits: clog2(max_records.max(shape.terminals)) }
    }

    /// The narrowest payload that can name every record that fits beside it. Taking the width from
    /// that count again would not settle.
    pub(crate) fn for_memory(shape: Shape, bytes: usize) -> Self {
        let mut format = Self::for_records(shape, 1);
        loop {
            let shortest = format.head_bits() + shape.shortest_rule * format.slot_bits();
            format.max_records = bytes.saturating_mul(8) / shortest;
            if clog2(format.max_records) <= format.payload_bits {
                return format;
            }
            format.payload_bits += 1;
        }
    }

    /// The bits of a record's nonterminal. Like the other widths, it may be 0.
    pub fn symbol_bits(&self) -> usize {
        clog2(self.shape.nonterminals)
    }

    /// The bits of a record's count of children.
    pub fn count_bits(&self) -> usize {
        clog2(self.shape.longest_rule + 1)
    }

    /// The bits of a child's payload, after the one of its tag.
    pub fn payload_bits(&self) -> usize {
        self.payload_bits
    }

    /// The most records in a tree.
    pub fn max_records(&self) -> usize {
        self.max_records
    }

    /// It is never 0, for such a grammar is refused.
    pub(crate) fn head_bits(&self) -> usize {
        self.symbol_bits() + self.count_bits()
    }

    pub(crate) fn slot_bits(&self) -> usize {
        1 + self.payload_bits
    }
}
