//! A Yacc grammar, and its LR table.

mod checks;
mod conflicts;
mod source;
pub mod table;

use crate::tree::{Shape, Tree, saved};
use cfgrammar::yacc::{YaccGrammar, YaccKind, YaccOriginalActionKind};
use cfgrammar::{Spanned, Symbol};
use fnv::FnvHasher;
use nikola_lang::{Result, at_caller};
use source::Source;
use std::hash::Hasher;
use std::sync::Arc;
use table::Table;

/// A grammar that has no conflict, and so can become a parser.
///
/// Terminals are numbered from 0 in the order in which `%token` or a rule first names them, and
/// nonterminals in the order of their rules.
#[derive(Clone, Debug)]
pub struct Grammar {
    pub(crate) file: String,
    terminals: Vec<String>,
    nonterminals: Vec<String>,
    pub(crate) shape: Shape,
    /// Of its names and rules, and not of their spelling.
    pub(crate) fingerprint: u64,
    pub(crate) table: Arc<Table>,
}

impl Grammar {
    /// Reads a grammar in Yacc's syntax, and makes its table. `file` names the text in errors.
    ///
    /// A mistake or a conflict is an error of the kind `Program`, at its line of the grammar.
    pub fn new(file: &str, text: &str) -> Result<Self> {
        let source = Source::new(file, text);
        let kind = YaccKind::Original(YaccOriginalActionKind::NoAction);
        let yacc = YaccGrammar::new(kind, &source.without_values())
            .map_err(|errors| source.misreading(errors[0].spans()[0], &errors[0]))?;
        checks::check(&yacc, &source)?;
        let table = conflicts::table_without_conflicts(&yacc, &source)?;

        let names = yacc.iter_tidxs().filter_map(|token| yacc.token_name(token));
        let terminals: Vec<_> = names.map(String::from).collect();
        // The first rule is one that `cfgrammar` adds.
        let names = yacc.iter_rules().skip(1).map(|rule| yacc.rule_name_str(rule));
        let nonterminals: Vec<_> = names.map(String::from).collect();
        let lengths = || rules(&yacc).map(|rule| yacc.prod(rule).len());
        let shape = Shape {
            terminals: terminals.len(),
            nonterminals: nonterminals.len(),
            shortest_rule: lengths().min().unwrap_or(0),
            longest_rule: lengths().max().unwrap_or(0),
        };
        Ok(Self {
            file: file.into(),
            fingerprint: fingerprint(&yacc, [&terminals, &nonterminals]),
            terminals,
            nonterminals,
            shape,
            table: Arc::new(table),
        })
    }

    /// The name of each terminal, with no quotes.
    pub fn terminals(&self) -> &[String] {
        &self.terminals
    }

    /// The name of each nonterminal.
    pub fn nonterminals(&self) -> &[String] {
        &self.nonterminals
    }

    /// The number of the terminal with this name, which is its token.
    pub fn terminal(&self, name: &str) -> Option<u16> {
        self.terminals.iter().position(|known| known == name).map(|number| number as u16)
    }

    /// A tree of this grammar as bytes to keep, with a version and a checksum.
    #[track_caller]
    pub fn tree_to_bytes(&self, tree: &Tree) -> Result<Vec<u8>> {
        at_caller(|| saved::save(self, tree))
    }

    /// The inverse of [`tree_to_bytes`](Self::tree_to_bytes). Damage, an unknown version and a
    /// tree of another grammar are errors of the kind `Malformed`.
    #[track_caller]
    pub fn tree_from_bytes(&self, bytes: &[u8]) -> Result<Tree> {
        at_caller(|| saved::load(self, bytes))
    }
}

/// The user's own rules, one for each alternative.
fn rules(yacc: &YaccGrammar) -> impl Iterator<Item = cfgrammar::PIdx<u32>> {
    yacc.iter_pidxs().filter(|&rule| rule != yacc.start_prod())
}

/// Saved trees hold it, so it changes only with their version.
fn fingerprint(yacc: &YaccGrammar, names: [&[String]; 2]) -> u64 {
    let mut hasher = FnvHasher::default();
    for list in names {
        for name in list {
            hasher.write(name.as_bytes());
            hasher.write(b"\n");
        }
        hasher.write(b"\n");
    }
    for rule in rules(yacc) {
        let symbols = yacc.prod(rule).iter().map(|symbol| match symbol {
            Symbol::Token(token) => 2 * token.0,
            Symbol::Rule(rule) => 2 * rule.0 - 1,
        });
        let numbers = [yacc.prod_to_rule(rule).0 - 1, yacc.prod_len(rule).0].into_iter();
        numbers.chain(symbols).for_each(|number| hasher.write(&number.to_le_bytes()));
    }
    hasher.finish()
}
