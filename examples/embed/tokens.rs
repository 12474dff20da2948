//! Splits text as BERT's uncased models expect: into words, and those into the longest known pieces.

use std::collections::HashMap;
use unicode_general_category::{GeneralCategory::*, get_general_category};
use unicode_normalization::UnicodeNormalization;

/// The model has no position past this.
const MAX_TOKENS: usize = 512;
const LONGEST_WORD: usize = 100;

pub struct Vocabulary {
    numbers: HashMap<String, i64>,
    start: i64,
    end: i64,
    unknown: i64,
}

fn is_word_alone(letter: char) -> bool {
    let is_ideograph = matches!(letter, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{2fa1f}');
    is_ideograph
        || letter.is_ascii_punctuation()
        || get_general_category(letter).abbreviation().starts_with('P')
}

impl Vocabulary {
    /// From a piece on each line.
    pub fn new(lines: &str) -> Option<Self> {
        let numbers: HashMap<_, _> = lines.lines().map(String::from).zip(0..).collect();
        let [start, end, unknown] =
            ["[CLS]", "[SEP]", "[UNK]"].map(|name| numbers.get(name).copied());
        Some(Self { numbers, start: start?, end: end?, unknown: unknown? })
    }

    /// What does not fit the model is left out.
    pub fn tokens(&self, sentence: &str) -> Vec<i64> {
        let mut spaced = String::new();
        for letter in sentence.nfd().flat_map(char::to_lowercase) {
            match get_general_category(letter) {
                NonspacingMark | Format | Control if !letter.is_whitespace() => {}
                _ if is_word_alone(letter) => spaced.extend([' ', letter, ' ']),
                _ => spaced.push(letter),
            }
        }
        let pieces = spaced
            .split_whitespace()
            .flat_map(|word| self.pieces(word).unwrap_or(vec![self.unknown]));
        [self.start].into_iter().chain(pieces.take(MAX_TOKENS - 2)).chain([self.end]).collect()
    }

    fn pieces(&self, mut word: &str) -> Option<Vec<i64>> {
        let mut pieces = (word.chars().count() <= LONGEST_WORD).then(Vec::new)?;
        while !word.is_empty() {
            let mark = if pieces.is_empty() { "" } else { "##" };
            let known = |length| {
                Some((length, *self.numbers.get(&format!("{mark}{}", word.get(..length)?))?))
            };
            let (length, number) = (1..=word.len()).rev().find_map(known)?;
            pieces.push(number);
            word = &word[length..];
        }
        Some(pieces)
    }
}
