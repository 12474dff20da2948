//! The format's reference vectors, in Rust and in the Verilog.

use crate::grammar;
use crate::icarus::{self, Job, bytes_of};
use nikola_parser::{Child, Generator, Parser, Tree};
use serde_json::{Value, json};

const EXAMPLE: &str = "%token I J K L\n%%\nA: B K D; B: I C; C: J; D: L;";

fn vectors(list: &str) -> Vec<Value> {
    let mut all: Value = serde_json::from_str(include_str!("serializer.json")).unwrap();
    serde_json::from_value(all[list].take()).unwrap()
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

/// A parser with the case's format, and the tokens that give its tree.
fn parser_of(case: &Value) -> (Parser, Vec<u16>) {
    let (name, word_bits) = (case["name"].as_str().unwrap(), number(&case["word_bits"]));
    let (text, tokens) = match name {
        "one nonterminal" => ("%token I J\n%%\nA: I A | J;", vec![0, 1]),
        "longest rule 4" => ("%token I J K L\n%%\nA: B; B: I J K L;", vec![0, 1, 2, 3]),
        "empty rule" => ("%token I J\n%start B\n%%\nA: ; B: A J;", vec![1]),
        _ => (EXAMPLE, vec![0, 1, 2, 3]),
    };
    let generator = Generator::new().with_word_bits(word_bits);
    let generator = match name.ends_with("x256") {
        true => generator.with_memory_bytes(word_bits / 8 * 256),
        false => generator.with_max_records(number(&case["widths"]["max_records"])),
    };
    (generator.compile(&grammar(text)).unwrap(), tokens)
}

fn widths(parser: &Parser) -> Value {
    let format = parser.format();
    json!({
        "symbol": format.symbol_bits(),
        "count": format.count_bits(),
        "payload": format.payload_bits(),
        "slot": 1 + format.payload_bits(),
        "max_records": format.max_records(),
    })
}

fn tree_of(case: &Value) -> Tree {
    let records: Vec<(u16, Vec<(u8, u16)>)> =
        serde_json::from_value(case["records"].clone()).unwrap();
    let child = |&(tag, payload): &(u8, u16)| match tag {
        0 => Child::Terminal(payload),
        _ => Child::Record(payload.into()),
    };
    let record =
        |(symbol, children): &(u16, Vec<_>)| (*symbol, Vec::from_iter(children.iter().map(child)));
    Tree::new(records.iter().map(record)).unwrap()
}

fn words_of(case: &Value) -> Vec<u8> {
    case["words"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|word| bytes_of(word.as_str().unwrap()))
        .collect()
}

#[test]
fn rust_encodes_and_decodes_each() {
    let cases = vectors("cases");
    assert_eq!(cases.len(), 12);
    for case in &cases {
        let (parser, tree, words) = (parser_of(case).0, tree_of(case), words_of(case));
        assert_eq!(widths(&parser), case["widths"], "{case}");
        let bytes = parser.format().encode(&tree).unwrap();
        assert_eq!(bytes, words[..number(&case["bits"]).div_ceil(8)], "{case}");
        assert_eq!(parser.format().decode(&words, tree.records().len()).unwrap(), tree, "{case}");
    }
}

#[test]
fn the_payload_is_chosen_where_iterating_would_oscillate() {
    let cases = vectors("no_fixed_point");
    assert_eq!(cases.len(), 5);
    for case in cases {
        let generator =
            Generator::new().with_word_bits(8).with_memory_bytes(number(&case["bits"]) / 8);
        assert_eq!(widths(&generator.compile(&grammar(EXAMPLE)).unwrap()), case["chosen"]);
    }
}

#[test]
#[ignore = "needs Icarus"]
fn the_verilog_writes_each() {
    for case in &vectors("cases") {
        let (parser, tokens) = parser_of(case);
        let records = case["records"].as_array().unwrap().len();
        let wanted = Job { bytes: words_of(case), records, position: tokens.len(), fault: None };
        assert_eq!(icarus::run(&parser, &[tokens]), [wanted], "{case}");
    }
}
