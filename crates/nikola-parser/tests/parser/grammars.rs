//! Grammars and settings that are refused, and Yacc's ways to settle a conflict.

use crate::{assert_refused, grammar, icarus};
use nikola_lang::ErrorKind::{Limit, Program};
use nikola_parser::{Child, Generator, Grammar};

const SUMS: &str = "%token N\n%%\ne: N\n | e '+' e\n | e '*' e\n | e '<' e\n ;";
const DANGLING_ELSE: &str = "%token IF ELSE X\n%%\ns: X\n | IF s\n | IF s ELSE s;";

#[test]
fn a_conflict_names_its_rules_and_their_lines() {
    let error = Grammar::new("if.y", DANGLING_ELSE).unwrap_err();
    assert_eq!((error.kind(), error.file(), error.line()), (Program, Some("if.y"), Some(4)));
    let wanted = "if.y:4:4: shift/reduce conflict: before `ELSE` it can reduce `s: IF s` (line 4), or go \
                  on with `s: IF s ELSE s` (line 5)\n";
    assert!(
        error.to_string().starts_with(wanted) && error.message().contains("`%expect 1`"),
        "{error}"
    );
    assert_eq!(Grammar::new("e.y", SUMS).unwrap_err().message().matches("shift/reduce").count(), 9);
    for (text, words) in [
        (
            "%%\ns: a | b;\na: 'x';\nb: 'x';",
            "g.y:3:4: reduce/reduce conflict: before the end of the input it can reduce `a: x` (line 3), \
             or `b: x` (line 4)",
        ),
        ("%%\ns: 'x'\n | s;", "g.y:3:4: accept/reduce conflict"),
        ("%%\ns: 'x' | t;\nt: s;", "g.y:3:4: accept/reduce conflict"),
        (&format!("%expect 2\n{DANGLING_ELSE}"), "g.y:5:4: shift/reduce"),
        (&SUMS.replace(" ;", "| e '-' e;"), "and 6 more"),
    ] {
        assert_refused(Grammar::new("g.y", text), Program, words);
    }
}

#[test]
fn a_mistake_is_an_error_at_its_line() {
    let many = |symbol: fn(usize) -> String, count| (0..count).map(symbol).collect::<String>();
    for (text, kind, words) in [
        ("", Program, "g.y:1:1: cannot read the grammar: File ends prematurely"),
        ("%token A\n%%\n", Program, "No start rule"),
        (
            "%%\ns: 'é' t;",
            Program,
            "g.y:2:8: cannot read the grammar at \"t;\": Unknown reference to rule 't'",
        ),
        (
            "%{\nint x;\n%}\n%glr-parser\n%%\ns: 'a';",
            Program,
            "g.y:4:1: cannot read the grammar at \"%glr-parser\"",
        ),
        ("%%\ns: 'a'\nt: 'b';", Program, "g.y:3:2: cannot read the grammar at \":\""),
        ("%%\ns: ;", Program, "its records would have no bits"),
        ("%%\ns: 'a' | t;\nt: t 'b';", Program, "g.y:3:1: no tokens can make a `t`"),
        (
            &format!("%%\ns: {};", many(|_| "'a' ".into(), 257)),
            Limit,
            "g.y:2:4: a rule has at most 256",
        ),
        (
            &format!("%token {}\n%%\ns: t0;", many(|n| format!("t{n} "), 1001)),
            Limit,
            "this has 1001",
        ),
        (
            &format!("%%\ns: 'a' {};", many(|n| format!("| 't{n}' "), 300)),
            Limit,
            "1024 for each of its 303 states",
        ),
    ] {
        assert_refused(Grammar::new("g.y", text), kind, words);
    }
}

#[test]
fn no_beginning_of_a_grammar_panics_and_its_spelling_changes_nothing() {
    let plain = "%token N '<' '>'\n%left '<' '>'\n%%\ne: N | e '<' e | e '>' e;";
    let dressed = "\u{feff}%{\n#include <é.h> // %%\n%}\n/* it's <b> */\n%union { struct { int n; } é; }\n\
                   %token <n> N '<' '>'\n%type <n>\n  e\n%left '<' '>' // \"\n%%\n\
                   e\t: N { $$ = $1; }\n\t| e '<' e\n\t| e '>' e\n\t;\n%%\nint main() {}\n";
    let source = |text: &str| Generator::new().compile(&grammar(text)).unwrap().source().to_owned();
    assert!(
        source(dressed) == source(plain) && source(&dressed.replace('\n', "\r\n")) == source(plain)
    );
    let first_whole = dressed.find("\t;").unwrap() + 2;
    for (end, _) in dressed.char_indices().filter(|&(end, _)| end < first_whole) {
        assert_refused(Grammar::new("g.y", &dressed[..end]), Program, "g.y:");
    }
}

#[test]
fn symbols_are_numbered_as_they_are_first_named() {
    let grammar = grammar("%token B A\n%start top\n%%\nitem: A | '+' | B; top: item ';' item;");
    assert_eq!(grammar.terminals(), ["B", "A", "+", ";"]);
    assert_eq!(grammar.nonterminals(), ["item", "top"]);
    assert_eq!([grammar.terminal("+"), grammar.terminal("top")], [Some(2), None]);
}

#[test]
fn a_setting_out_of_range_is_refused_at_the_callers_line() {
    let (usual, list) = (Generator::new, grammar("%%\nlist: | list 'a';"));
    for (generator, words) in [
        (usual().with_stack_depth(0), "stack depth is from 1 to 1048576, not 0"),
        (usual().with_memory_bytes(usize::MAX), "memory, in bytes, is from 1 to 1073741824"),
        (usual().with_max_records(0), "most records is from 1"),
        (usual().with_word_bits(12), "not 12"),
        (usual().with_word_bits(0), "not 0"),
        (usual().with_memory_bytes(100), "whole words of 8 bytes"),
        (usual().with_memory_bytes(1 << 30), "state the most with `with_max_records`"),
    ] {
        assert_eq!(generator.compile(&list).unwrap_err().line(), Some(line!()));
        assert_refused(generator.compile(&list), Limit, words);
    }
    let tiny = usual().with_word_bits(8).with_memory_bytes(1);
    assert_refused(
        tiny.compile(&grammar("%%\ns: 'a' 'b' 'c';")),
        Limit,
        "no record of this grammar fits",
    );
}

/// Each input with brackets round every rule of several symbols, or the position of its error.
fn bracketed(text: &str, inputs: &[&str]) -> Vec<String> {
    let grammar = grammar(text);
    let parser = Generator::new().compile(&grammar).unwrap();
    let tokens =
        |input: &&str| input.split(' ').map(|name| grammar.terminal(name).unwrap()).collect();
    let show = |job: icarus::Job| {
        if let Some(fault) = job.fault {
            return format!("{fault} at {}", job.position);
        }
        let mut texts: Vec<String> = Vec::new();
        for record in parser.format().decode(&job.bytes, job.records).unwrap().records() {
            let parts = Vec::from_iter(record.children().iter().map(|&child| match child {
                Child::Terminal(number) => &*grammar.terminals()[usize::from(number)],
                Child::Record(index) => &texts[index],
            }));
            texts.push(if let [only] = parts[..] {
                only.into()
            } else {
                format!("({})", parts.join(" "))
            });
        }
        texts.pop().unwrap()
    };
    icarus::run(&parser, &Vec::from_iter(inputs.iter().map(tokens))).into_iter().map(show).collect()
}

#[test]
#[ignore = "needs Icarus"]
fn precedence_and_expect_settle_conflicts_as_in_yacc() {
    let sums = format!("%nonassoc '<'\n%left '+'\n%right '*'\n{SUMS}");
    assert_eq!(
        bracketed(&sums, &["N + N + N", "N * N * N + N", "N < N + N", "N < N < N"]),
        ["((N + N) + N)", "((N * (N * N)) + N)", "(N < (N + N))", "syntax at 3"]
    );
    let expected = format!("%expect 1\n{DANGLING_ELSE}");
    assert_eq!(bracketed(&expected, &["IF IF X ELSE X"]), ["(IF (IF X ELSE X))"]);
}
