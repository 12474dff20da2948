//! The layout as a C header.

use super::{VERSION, layout};
use crate::design::Design;
use crate::fault::Fault;
use nikola_core::export::string_literal;

pub fn text(design: &Design, name: &str) -> String {
    let prefix = name.to_ascii_uppercase();
    let define = |word: &str, value: u64| {
        format!("#define {prefix}_{} UINT64_C({value})\n", word.to_ascii_uppercase())
    };
    let mut paragraphs = vec![define("layout_version", VERSION)];
    for (section, numbers) in layout::sections(design) {
        let line = |&(field, value): &(&str, u64)| define(&format!("{section}_{field}"), value);
        paragraphs.push(numbers.iter().map(line).collect());
    }
    let fault = |fault: Fault| define(&format!("fault_{}", fault.name()), fault as u64);
    paragraphs.push(Fault::all_of(design).map(fault).collect());

    let grammar = &design.grammar;
    for (kind, names) in
        [("terminal", grammar.terminals()), ("nonterminal", grammar.nonterminals())]
    {
        let mut text = define(&format!("{kind}s"), names.len() as u64);
        // A symbol keeps its case, since two may differ in nothing else.
        for (number, symbol) in names.iter().enumerate().filter(|(_, symbol)| is_word(symbol)) {
            text += &format!("#define {prefix}_{}_{symbol} {number}\n", kind.to_ascii_uppercase());
        }
        text += &format!("static const char *const {name}_{kind}_names[] = {{\n");
        text.extend(names.iter().map(|symbol| format!("  {},\n", string_literal(symbol))));
        paragraphs.push(text + "  0\n};\n");
    }
    // The definitions hold users' text, so they go in last.
    include_str!("header.h.in")
        .replace("$name", name)
        .replace("$NAME", &prefix)
        .replace("$definitions", &paragraphs.join("\n"))
}

fn is_word(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
