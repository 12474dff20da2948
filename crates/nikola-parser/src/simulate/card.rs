//! Runs a parser's kernel against simulated channels.

use super::{Outcome, Report, breach};
use crate::design::Design;
use crate::design::card::{self, ARGUMENTS, RESULTS, TREE_ADDRESS};
use nikola_lang::{Error, ErrorKind, Result};
use nikola_rtl::Bench;
use nikola_rtl::card::{Card, LINE_BYTES};
use nikola_rtl::simulate::{Board, Channels};

pub struct Kernel {
    board: Board,
    card: Card,
}

impl Kernel {
    pub fn new(design: &Design, card: &Card, bench: &Bench) -> Result<Self> {
        let board = Board::new(&design.source, card, ARGUMENTS, RESULTS.len(), bench.clone())?;
        Ok(Self { board, card: *card })
    }

    /// `tokens` has two bytes for each.
    pub fn run(&mut self, design: &Design, tokens: &[u8]) -> Result<Outcome> {
        let (settings, map) = (&design.settings, card::map(&self.card));
        let (count, most) = (tokens.len() as u64 / 2, card::max_tokens(settings, &self.card));
        if count > most {
            let message = format!(
                "{count} tokens do not fit the card: beside the tree's {} bytes it holds {most}",
                settings.memory_bytes
            );
            return Err(Error::new(ErrorKind::Memory, message));
        }
        let mut channels = Channels::new(&self.card);
        channels.write_logical(&map, card::tokens_address(settings), tokens);
        let ran = self.board.run(&mut channels, &[count])?;
        let [records, position, fault, lines] = ran.results[..] else { unreachable!() };
        if lines * LINE_BYTES > settings.memory_bytes as u64 {
            return Err(breach(format!("it wrote {lines} lines, which its memory does not have")));
        }
        let mut bytes = vec![0; (lines * LINE_BYTES) as usize];
        channels.read_logical(&map, TREE_ADDRESS, &mut bytes);
        Ok(Outcome { report: Report { records, position, fault }, bytes, clocks: ran.clocks })
    }
}
