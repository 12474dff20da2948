//! What is refused before a table is made.

use super::rules;
use super::source::Source;
use cfgrammar::yacc::YaccGrammar;
use cfgrammar::{Span, Symbol};
use nikola_lang::{ErrorKind, Result};

const MAX_SYMBOLS: usize = 1000;
const MAX_RULE_LENGTH: usize = 256;

pub fn check(yacc: &YaccGrammar, source: &Source) -> Result<()> {
    check_sizes(yacc, source)?;
    if rules(yacc).all(|rule| yacc.prod(rule).is_empty()) && yacc.rules_len().0 == 2 {
        let rule = rules(yacc).next().expect("a nonterminal has a rule");
        let message = "the grammar has one nonterminal and only empty rules, so its records would \
                       have no bits";
        return Err(source.error(ErrorKind::Program, yacc.prod_span(rule), message));
    }
    check_rules_end(yacc, source)
}

fn check_sizes(yacc: &YaccGrammar, source: &Source) -> Result<()> {
    let counts = [("terminals", yacc.tokens_len().0 - 1), ("nonterminals", yacc.rules_len().0 - 1)];
    if let Some((what, count)) = counts.into_iter().find(|&(_, count)| count as usize > MAX_SYMBOLS)
    {
        let message = format!("a grammar has at most {MAX_SYMBOLS} {what}, and this has {count}");
        return Err(source.error(ErrorKind::Limit, Span::new(0, 0), message));
    }
    let Some(rule) = rules(yacc).find(|&rule| yacc.prod(rule).len() > MAX_RULE_LENGTH) else {
        return Ok(());
    };
    let length = yacc.prod(rule).len();
    let message = format!("a rule has at most {MAX_RULE_LENGTH} symbols, and this has {length}");
    Err(source.error(ErrorKind::Limit, yacc.prod_span(rule), message))
}

/// Every nonterminal must stand for some run of tokens.
fn check_rules_end(yacc: &YaccGrammar, source: &Source) -> Result<()> {
    let mut ends = vec![false; yacc.rules_len().into()];
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for rule in rules(yacc) {
            let is_endless = |symbol: &_| matches!(symbol, Symbol::Rule(n) if !ends[n.0 as usize]);
            if !yacc.prod(rule).iter().any(is_endless) {
                has_grown |=
                    !std::mem::replace(&mut ends[yacc.prod_to_rule(rule).0 as usize], true);
            }
        }
    }
    // The last is the likeliest cause, since rules tend to use those below them.
    let Some(endless) = yacc.iter_rules().skip(1).filter(|n| !ends[n.0 as usize]).last() else {
        return Ok(());
    };
    let name = yacc.rule_name_str(endless);
    let message = format!("no tokens can make a `{name}`: each of its rules recurses without end");
    Err(source.error(ErrorKind::Program, yacc.rule_name_span(endless), message))
}
