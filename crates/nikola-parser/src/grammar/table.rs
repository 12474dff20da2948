//! The actions and gotos of a grammar, as the one ROM that `nk_lr_parser.v` reads.

use super::rules;
use crate::clog2;
use cfgrammar::yacc::YaccGrammar;
use lrtable::{Action, StIdx, StateTable};
use std::fmt;

const MAX_ENTRIES: usize = 1 << 18;

// The steps of a parse. An entry of zero rejects.
const SHIFT: u32 = 1;
const REDUCE: u32 = 2;
const ACCEPT: u32 = 3;

pub struct Table {
    pub states: usize,
    pub state_bits: usize,
    pub symbol_bits: usize,
    pub count_bits: usize,
    pub value_bits: usize,
    pub entries: Vec<u32>,
}

impl Table {
    pub fn new(yacc: &YaccGrammar, table: &StateTable<u32>, states: usize) -> Result<Self, String> {
        assert_eq!(table.start_state(), StIdx(0));
        // The end of the input is the last of the tokens, and stray tokens get the column after it.
        let columns = (usize::from(yacc.tokens_len()) + 1).max(usize::from(yacc.rules_len()) - 1);
        let symbol_bits = clog2(columns);
        let longest_rule = rules(yacc).map(|rule| yacc.prod(rule).len()).max().unwrap_or(0);
        let (state_bits, count_bits) = (clog2(states), clog2(longest_rule + 1).max(1));
        let value_bits = state_bits.max(count_bits + symbol_bits);
        let row_length = 2 << symbol_bits;
        if states * row_length > MAX_ENTRIES {
            return Err(format!(
                "a parser's table has at most {MAX_ENTRIES} entries, and this grammar needs \
                 {row_length} for each of its {states} states"
            ));
        }

        let entry = |step: u32, value: u32| step << value_bits | value;
        let mut entries = vec![0; states * row_length];
        for (state, row) in (0..).map(StIdx).zip(entries.chunks_mut(row_length)) {
            let (actions, gotos) = row.split_at_mut(row_length / 2);
            for (token, action) in yacc.iter_tidxs().zip(actions) {
                *action = match table.action(state, token) {
                    Action::Error => 0,
                    Action::Shift(next) => entry(SHIFT, next.0),
                    Action::Reduce(rule) => {
                        let nonterminal = yacc.prod_to_rule(rule).0 - 1;
                        entry(REDUCE, yacc.prod_len(rule).0 << symbol_bits | nonterminal)
                    }
                    Action::Accept => entry(ACCEPT, 0),
                };
            }
            for (nonterminal, goto) in yacc.iter_rules().skip(1).zip(gotos) {
                *goto = table.goto(state, nonterminal).map_or(0, |next| entry(SHIFT, next.0));
            }
        }
        Ok(Self { states, state_bits, symbol_bits, count_bits, value_bits, entries })
    }

    pub fn entry_bits(&self) -> usize {
        2 + self.value_bits
    }

    pub fn address_bits(&self) -> usize {
        self.state_bits + 1 + self.symbol_bits
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Table").field("states", &self.states).finish_non_exhaustive()
    }
}
