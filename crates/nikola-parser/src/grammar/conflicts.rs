//! Has `lrtable` make the table, and words its conflicts.

use super::source::Source;
use super::table::Table;
use cfgrammar::yacc::YaccGrammar;
use cfgrammar::{PIdx, Span, Symbol, TIdx};
use lrtable::statetable::Conflicts;
use lrtable::{Minimiser, StateGraph, StateTableErrorKind};
use nikola_lang::{ErrorKind, Result};
use std::collections::BTreeSet;

const MOST_LISTED: usize = 10;

type Rule = PIdx<u32>;

pub fn table_without_conflicts(yacc: &YaccGrammar, source: &Source) -> Result<Table> {
    let words = Words { yacc, source };
    let (graph, table) = lrtable::from_yacc(yacc, Minimiser::Pager).map_err(|error| {
        let rule = match error.kind {
            StateTableErrorKind::AcceptReduceConflict(Some(rule)) => rule,
            _ => error.pidx,
        };
        let conflict = "accept/reduce conflict: at the end of the input it can stop, or reduce";
        source.error(
            ErrorKind::Program,
            words.span(rule),
            format!("{conflict} {}", words.rule(rule)),
        )
    })?;
    let found = table.conflicts().map(|all| words.unexpected(all, &graph)).unwrap_or_default();
    let Some(&(first, _)) = found.first() else {
        return Table::new(yacc, &table, graph.all_states_len().into())
            .map_err(|why| source.error(ErrorKind::Limit, Span::new(0, 0), why));
    };
    let mut lines: Vec<_> = found.iter().take(MOST_LISTED).map(|(_, line)| line.clone()).collect();
    lines.extend(
        (found.len() > MOST_LISTED).then(|| format!("and {} more", found.len() - MOST_LISTED)),
    );
    lines.extend(table.conflicts().map(advice));
    Err(source.error(ErrorKind::Program, words.span(PIdx(first)), lines.join("\n")))
}

fn advice(conflicts: &Conflicts<u32>) -> String {
    let counts = [("%expect", conflicts.sr_len()), ("%expect-rr", conflicts.rr_len())];
    let needed = counts.into_iter().filter(|&(_, count)| count > 0);
    let declarations: Vec<_> = needed.map(|(word, count)| format!("`{word} {count}`")).collect();
    format!(
        "Change the rules, or give precedences with `%left`, `%right` or `%nonassoc`. With {} it \
         shifts where it can, and else takes the earlier rule",
        declarations.join(" and ")
    )
}

struct Words<'a> {
    yacc: &'a YaccGrammar,
    source: &'a Source<'a>,
}

impl Words<'_> {
    fn span(&self, rule: Rule) -> Span {
        // The rule that `cfgrammar` adds is nowhere in the text.
        if rule == self.yacc.start_prod() { Span::new(0, 0) } else { self.yacc.prod_span(rule) }
    }

    fn token(&self, token: TIdx<u32>) -> String {
        self.yacc
            .token_name(token)
            .map_or("the end of the input".into(), |name| format!("`{name}`"))
    }

    fn rule(&self, rule: Rule) -> String {
        let name = |symbol: &_| match *symbol {
            Symbol::Rule(rule) => self.yacc.rule_name_str(rule),
            Symbol::Token(token) => self.yacc.token_name(token).unwrap_or_default(),
        };
        let symbols: Vec<_> = self.yacc.prod(rule).iter().map(name).collect();
        let body = if symbols.is_empty() { "%empty".into() } else { symbols.join(" ") };
        let head = self.yacc.rule_name_str(self.yacc.prod_to_rule(rule));
        format!("`{head}: {body}` (line {})", self.source.site(self.span(rule)).line)
    }

    /// The conflicts that no `%expect` counts, each with the number of the rule that it would reduce.
    fn unexpected(&self, all: &Conflicts<u32>, graph: &StateGraph<u32>) -> BTreeSet<(u32, String)> {
        let mut found = BTreeSet::new();
        if all.sr_len() != self.yacc.expect().unwrap_or(0) {
            for &(token, reduced, state) in all.sr_conflicts() {
                let items = graph.closed_state(state).items.keys();
                let shifts = |&&(rule, dot): &&(Rule, cfgrammar::SIdx<u32>)| {
                    self.yacc.prod(rule).get(usize::from(dot)) == Some(&Symbol::Token(token))
                };
                let shifted = items.filter(shifts).map(|(rule, _)| rule.0).min();
                let line = format!(
                    "shift/reduce conflict: before {} it can reduce {}, or go on with {}",
                    self.token(token),
                    self.rule(reduced),
                    self.rule(PIdx(shifted.expect("some rule shifts the token")))
                );
                found.insert((reduced.0, line));
            }
        }
        if all.rr_len() != self.yacc.expectrr().unwrap_or(0) {
            for &(token, first, second, _) in all.rr_conflicts() {
                let line = format!(
                    "reduce/reduce conflict: before {} it can reduce {}, or {}",
                    self.token(token),
                    self.rule(first),
                    self.rule(second)
                );
                found.insert((first.0, line));
            }
        }
        found
    }
}
