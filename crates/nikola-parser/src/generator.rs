//! The settings of a parser.

use crate::design::{Design, Settings, card};
use crate::{Format, Grammar, Parser};
use nikola_lang::{Error, ErrorKind, Result, at_caller};
use nikola_rtl::Bench;
use nikola_rtl::card::Card;

const USUAL_MEMORY_BYTES: usize = 16 << 20;
const MAX_STACK_DEPTH: usize = 1 << 20;
const MAX_WORD_BITS: usize = 1024;
/// Of memory's bytes, and of records. Verilog's parameters have 31 bits and a sign.
const MAX_COUNT: usize = 1 << 30;

/// Turns grammars into [`Parser`]s. A setting that is out of range is an error of `compile`.
#[derive(Clone, Debug)]
pub struct Generator {
    stack_depth: usize,
    memory_bytes: Option<usize>,
    max_records: Option<usize>,
    word_bits: Option<usize>,
    card: Option<Card>,
    bench: Bench,
}

impl Default for Generator {
    fn default() -> Self {
        Self::new()
    }
}

fn refuse<T>(message: String) -> Result<T> {
    Err(Error::new(ErrorKind::Limit, message))
}

fn check_card(settings: &Settings, card: &Card) -> Result<()> {
    card.check()?;
    let Settings { word_bits, memory_bytes, .. } = *settings;
    if word_bits != card::WORD_BITS {
        return refuse(format!("on a card a word has {} bits, not {word_bits}", card::WORD_BITS));
    }
    if card::max_tokens(settings, card) == 0 {
        let message = format!(
            "a tree of {memory_bytes} bytes leaves no room for tokens in the card's {}: state \
             fewer with `with_memory_bytes`",
            card::map(card).capacity()
        );
        return Err(Error::new(ErrorKind::Memory, message));
    }
    Ok(())
}

impl Generator {
    /// For parsers with AXI4-Stream ports, a stack of 1,024 symbols, and trees of up to 16 MiB.
    pub fn new() -> Self {
        Self {
            stack_depth: 1024,
            memory_bytes: None,
            max_records: None,
            word_bits: None,
            card: None,
            bench: Bench::default(),
        }
    }

    /// Sets the most symbols on the parser's stack, up to 2^20.
    #[must_use]
    pub fn with_stack_depth(self, stack_depth: usize) -> Self {
        Self { stack_depth, ..self }
    }

    /// Sets the most bytes that a tree may fill: a whole number of words, up to 2^30.
    #[must_use]
    pub fn with_memory_bytes(self, memory_bytes: usize) -> Self {
        Self { memory_bytes: Some(memory_bytes), ..self }
    }

    /// Sets the most records in a tree, up to 2^30. Fewer need a narrower payload. Without this,
    /// it is as many as the memory could hold.
    #[must_use]
    pub fn with_max_records(self, records: usize) -> Self {
        Self { max_records: Some(records), ..self }
    }

    /// Sets the width of the tree's stream: whole bytes, up to 1,024 bits. It is 64 unless set.
    #[must_use]
    pub fn with_word_bits(self, bits: usize) -> Self {
        Self { word_bits: Some(bits), ..self }
    }

    /// Makes kernels for this card, which read their tokens from its memory and write their trees
    /// there. Their words are its lines, of 512 bits.
    #[must_use]
    pub fn with_card(self, card: Card) -> Self {
        Self { card: Some(card), ..self }
    }

    #[doc(hidden)]
    #[must_use]
    pub fn with_bench(self, bench: Bench) -> Self {
        Self { bench, ..self }
    }

    /// Makes the Verilog. This needs no tool.
    #[track_caller]
    pub fn compile(&self, grammar: &Grammar) -> Result<Parser> {
        at_caller(|| {
            let settings = self.settings()?;
            let design =
                Design::new(grammar, self.format(grammar, settings.memory_bytes)?, settings);
            Ok(Parser::new(design, self.bench.clone()))
        })
    }

    fn settings(&self) -> Result<Settings> {
        let Self { stack_depth, card, .. } = *self;
        let word_bits = self.word_bits.unwrap_or(if card.is_some() { card::WORD_BITS } else { 64 });
        if !(8..=MAX_WORD_BITS).contains(&word_bits) || !word_bits.is_multiple_of(8) {
            return refuse(format!(
                "a parser's word has 8, 16, 24 … {MAX_WORD_BITS} bits, not {word_bits}"
            ));
        }
        let usual = USUAL_MEMORY_BYTES - USUAL_MEMORY_BYTES % (word_bits / 8);
        let memory_bytes = self.memory_bytes.unwrap_or(usual);
        let ranges = [
            ("stack depth", stack_depth, MAX_STACK_DEPTH),
            ("memory, in bytes,", memory_bytes, MAX_COUNT),
            ("most records", self.max_records.unwrap_or(1), MAX_COUNT),
        ];
        for (what, value, most) in ranges {
            if !(1..=most).contains(&value) {
                return refuse(format!("a parser's {what} is from 1 to {most}, not {value}"));
            }
        }
        if !memory_bytes.is_multiple_of(word_bits / 8) {
            return refuse(format!(
                "a parser's memory is whole words of {} bytes, and {memory_bytes} bytes are not",
                word_bits / 8
            ));
        }
        let settings = Settings { stack_depth, memory_bytes, word_bits, card };
        card.map_or(Ok(()), |card| check_card(&settings, &card))?;
        Ok(settings)
    }

    fn format(&self, grammar: &Grammar, bytes: usize) -> Result<Format> {
        if let Some(records) = self.max_records {
            return Ok(Format::for_records(grammar.shape, records));
        }
        let format = Format::for_memory(grammar.shape, bytes);
        match format.max_records() {
            0 => refuse(format!("no record of this grammar fits in {bytes} byte(s) of memory")),
            1..=MAX_COUNT => Ok(format),
            _ => refuse(format!(
                "{bytes} bytes could hold over {MAX_COUNT} records of this grammar: state the most \
                 with `with_max_records`"
            )),
        }
    }
}
