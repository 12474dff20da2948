//! From the hardware's tree to a JSON value, in one pass with no recursion.

use crate::lexer::Tokens;
use nikola::parser::{Child, Grammar, Tree};
use serde_json::{Map, Value};

/// The value of a token that has one. An error starts with its line and column.
fn leaf(tokens: &Tokens, position: usize) -> Result<Value, String> {
    let text = tokens.text(position);
    let kind = if text.starts_with('"') { "string" } else { "number" };
    serde_json::from_str(text)
        .map_err(|_| format!("{}: this {kind} is malformed", tokens.place(position)))
}

pub fn value_of(tree: &Tree, grammar: &Grammar, tokens: &Tokens) -> Result<Value, String> {
    // Children come first, so theirs are the newest values.
    let mut values: Vec<Value> = Vec::new();
    for record in tree.records() {
        let mut newest = || values.pop().expect("a child has a value");
        let (first, children) = (record.tokens().start, record.children());
        let value = match (&*grammar.nonterminals()[usize::from(record.symbol())], children) {
            ("value", [_]) => leaf(tokens, first)?,
            ("value", [_, _]) if tokens.text(first) == "[" => Value::Array(Vec::new()),
            ("value", [_, _]) => Value::Object(Map::new()),
            ("value", _) => newest(),
            ("elements", [_]) => Value::Array(vec![newest()]),
            ("elements", _) => {
                let (element, mut array) = (newest(), newest());
                array.as_array_mut().expect("elements are an array").push(element);
                array
            }
            ("members", [earlier @ .., _key, _colon, Child::Record(last)]) => {
                let key = leaf(tokens, tree.record(*last).tokens().start - 2)?;
                let member = newest();
                let mut object =
                    if earlier.is_empty() { Value::Object(Map::new()) } else { newest() };
                object[key.as_str().expect("a key is a string")] = member;
                object
            }
            other => unreachable!("the grammar has no rule {other:?}"),
        };
        values.push(value);
    }
    Ok(values.pop().expect("the root has a value"))
}
