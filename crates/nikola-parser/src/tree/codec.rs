//! Between a tree and its packed records.

use super::bits::{Reader, Writer};
use super::{Builder, Child, Format, Tree, malformed};
use nikola_lang::{Result, at_caller};

impl Format {
    /// The bytes that the hardware writes for this tree, without the zeros that fill its last word.
    /// A tree that this format cannot hold is an error of the kind `Malformed`.
    #[track_caller]
    pub fn encode(&self, tree: &Tree) -> Result<Vec<u8>> {
        at_caller(|| self.pack(tree))
    }

    /// The tree in the first `records` records of `bytes`, which are the hardware's words, each with
    /// its lowest byte first. Only zeros may follow them.
    ///
    /// Any bytes are safe to give. What is truncated, points forward, is out of range or is not one
    /// tree is an error of the kind `Malformed`. It takes time and memory in proportion to the
    /// bytes, whatever `records` claims.
    #[track_caller]
    pub fn decode(&self, bytes: &[u8], records: usize) -> Result<Tree> {
        at_caller(|| self.unpack(bytes, records))
    }

    pub(crate) fn pack(&self, tree: &Tree) -> Result<Vec<u8>> {
        self.check_length(tree.records().len())?;
        let mut writer = Writer::default();
        for (index, record) in tree.records().enumerate() {
            let (symbol, count) = (record.symbol().into(), record.children().len());
            self.check_head(index, symbol, count)?;
            writer.put(symbol, self.symbol_bits());
            writer.put(count, self.count_bits());
            for &child in record.children() {
                let slot = match child {
                    Child::Terminal(number) => {
                        usize::from(self.terminal(index, number.into())?) << 1
                    }
                    Child::Record(child) => child << 1 | 1,
                };
                writer.put(slot, self.slot_bits());
            }
        }
        Ok(writer.bytes)
    }

    pub(crate) fn unpack(&self, bytes: &[u8], records: usize) -> Result<Tree> {
        self.check_length(records)?;
        let (mut reader, mut builder, mut children) = (Reader::new(bytes), Builder::new(), vec![]);
        for index in 0..records {
            let mut take = |width| {
                reader.take(width).ok_or_else(|| {
                    let size = bytes.len();
                    malformed(format!("record {index} of {records} is truncated, at byte {size}"))
                })
            };
            let (symbol, count) = (take(self.symbol_bits())?, take(self.count_bits())?);
            self.check_head(index, symbol, count)?;
            children.clear();
            for _ in 0..count {
                children.push(match (take(1)?, take(self.payload_bits())?) {
                    (0, number) => Child::Terminal(self.terminal(index, number)?),
                    (_, child) => Child::Record(child),
                });
            }
            builder.push(symbol as u16, &children)?;
        }
        if !reader.has_only_zeros() {
            return Err(malformed(format!("more than padding follows the {records} record(s)")));
        }
        builder.finish()
    }

    fn check_length(&self, records: usize) -> Result<()> {
        let most = self.max_records();
        if records > most {
            return Err(malformed(format!("{records} records are more than the format's {most}")));
        }
        Ok(())
    }

    fn check_head(&self, index: usize, symbol: usize, count: usize) -> Result<()> {
        let (nonterminals, longest) = (self.shape.nonterminals, self.shape.longest_rule);
        let fault = if symbol >= nonterminals {
            format!("nonterminal {symbol}, and the grammar has only {nonterminals}")
        } else if count > longest {
            format!("{count} children, and the grammar's longest rule has {longest}")
        } else {
            return Ok(());
        };
        Err(malformed(format!("record {index} has {fault}")))
    }

    fn terminal(&self, index: usize, number: usize) -> Result<u16> {
        let terminals = self.shape.terminals;
        if number >= terminals {
            return Err(malformed(format!(
                "record {index} has terminal {number}, and the grammar has only {terminals}"
            )));
        }
        Ok(number as u16)
    }
}
