//! Random trees of a grammar, and what hardware must do with them. No LR table has a part in it.

use crate::icarus::Job;
use fastrand::Rng;
use nikola_parser::{Child, Format, Tree};

#[derive(Clone, Copy)]
pub enum Symbol {
    Terminal(u16),
    Nonterminal(u16),
}

/// The first rule of a nonterminal names only later ones, so that it ends.
pub struct Rules {
    pub terminals: u16,
    pub of_nonterminal: Vec<Vec<Vec<Symbol>>>,
}

impl Rules {
    pub fn text(&self) -> String {
        let name = |symbol: &Symbol| match symbol {
            Symbol::Terminal(number) => format!(" t{number}"),
            Symbol::Nonterminal(number) => format!(" n{number}"),
        };
        let mut text: String =
            (0..self.terminals).map(|number| format!("%token t{number}\n")).collect();
        text += "%%\n";
        for (number, rules) in self.of_nonterminal.iter().enumerate() {
            let bodies: Vec<String> =
                rules.iter().map(|rule| rule.iter().map(name).collect()).collect();
            text += &format!("n{number}:{};\n", bodies.join(" |"));
        }
        text
    }

    /// The longest of some tries, since most end at once. Each chooses rules freely `choices` times,
    /// and then only first rules.
    pub fn sentence(&self, rng: &mut Rng, tries: usize, choices: usize) -> Sentence {
        let attempt = |_| {
            let mut sentence = Sentence::default();
            self.derive(0, rng, &mut { choices }, &mut sentence);
            sentence
        };
        (0..tries).map(attempt).max_by_key(|sentence| sentence.steps.len()).unwrap()
    }

    fn derive(&self, symbol: u16, rng: &mut Rng, choices: &mut usize, sentence: &mut Sentence) {
        let rules = &self.of_nonterminal[usize::from(symbol)];
        let rule = &rules[if *choices > 0 { rng.usize(..rules.len()) } else { 0 }];
        *choices = choices.saturating_sub(1);
        let child = |part: &Symbol| match *part {
            Symbol::Terminal(number) => {
                sentence.tokens.push(number);
                sentence.steps.push(None);
                Child::Terminal(number)
            }
            Symbol::Nonterminal(number) => {
                self.derive(number, rng, choices, sentence);
                Child::Record(sentence.records.len() - 1)
            }
        };
        let children: Vec<_> = rule.iter().map(child).collect();
        sentence.steps.push(Some(children.len()));
        sentence.records.push((symbol, children));
    }
}

#[derive(Default)]
pub struct Sentence {
    pub tokens: Vec<u16>,
    records: Vec<(u16, Vec<Child>)>,
    /// `None` for a shift, or the count of a reduction.
    steps: Vec<Option<usize>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub stack_depth: usize,
    pub memory_bytes: usize,
    pub word_bytes: usize,
}

impl Sentence {
    pub fn tree(&self) -> Tree {
        Tree::new(self.records.iter().cloned()).unwrap()
    }

    /// The words and the report of its job. It packs a bit at a time, and shares nothing with the encoder.
    pub fn job(&self, format: &Format, room: Room) -> Job {
        let (mut job, mut bits, mut depth) = (Job::default(), Vec::new(), 0);
        let field = |value: usize, width| (0..width).map(move |bit| (value >> bit & 1) as u8);
        for &step in &self.steps {
            let mut record = Vec::new();
            if let Some(count) = step {
                let (symbol, children) = &self.records[job.records];
                record.extend(field((*symbol).into(), format.symbol_bits()));
                record.extend(field(count, format.count_bits()));
                for child in children {
                    let (tag, payload) = match *child {
                        Child::Terminal(number) => (0, number.into()),
                        Child::Record(index) => (1, index),
                    };
                    record.extend(field(tag, 1).chain(field(payload, format.payload_bits())));
                }
            }
            depth = depth + 1 - step.unwrap_or(0);
            let faults = [
                ("memory", bits.len() + record.len() > 8 * room.memory_bytes),
                ("records", step.is_some() && job.records == format.max_records()),
                ("stack", depth > room.stack_depth),
            ];
            job.fault = faults.into_iter().find(|fault| fault.1).map(|fault| fault.0.into());
            match step {
                _ if job.fault.is_some() => break,
                Some(_) => job.records += 1,
                None => job.position += 1,
            }
            bits.extend(record);
        }
        bits.resize(bits.len().next_multiple_of(8 * room.word_bytes), 0);
        job.bytes =
            bits.chunks(8).map(|byte| byte.iter().rfold(0, |high, bit| high << 1 | bit)).collect();
        job
    }
}
