//! Written designs: the layout, the header, and what lint and Yosys make of the Verilog.

use crate::calls::lists;
use crate::tools::Folder;
use crate::{assert_refused, card, grammar};
use nikola_lang::ErrorKind::{Io, Program};
use nikola_parser::Child::{Record, Terminal};
use nikola_parser::{Generator, Grammar, Tree};
use serde_json::json;

/// Each means something to C, JSON, Verilog or the header's template.
const ODD_NAMES: [&str; 5] = ["*/", "\"\\", "??/", "$name `é", "$definitions"];

#[test]
fn the_layout_and_the_header_hold_the_format_and_keep_names_as_text() {
    let text = format!("%token b B\n%%\ntop.x: inner '{}'; inner: b B;", ODD_NAMES.join("' '"));
    let grammar = Grammar::new("odd\nendmodule\\", &text).unwrap();
    let parser = Generator::new().with_max_records(100).compile(&grammar).unwrap();
    assert!(parser.source().lines().nth(1).unwrap().starts_with("module nikola_core"));
    let folder = Folder::new(&parser);
    for (field, wanted) in [
        ("version", json!(1)),
        ("terminals", json!([&["b", "B"][..], &ODD_NAMES].concat())),
        ("nonterminals", json!(["top.x", "inner"])),
        (
            "record",
            json!({"symbol_bits": 1, "count_bits": 3, "payload_bits": 7, "longest_rule": 6}),
        ),
        (
            "tree",
            json!({"word_bits": 64, "memory_bytes": 16 << 20, "max_records": 100, "stack_depth": 1024}),
        ),
    ] {
        assert_eq!(folder.layout[field], wanted);
    }

    let top = [Record(0)].into_iter().chain((2..7).map(Terminal)).collect();
    let tree = Tree::new([(1, vec![Terminal(0), Terminal(1)]), (0, top)]).unwrap();
    let bytes = format!("{:?}", parser.format().encode(&tree).unwrap());
    let bytes = format!("-DTREE={}", bytes.trim_matches(['[', ']']));
    folder.write("walk.c", include_str!("walk.c"));
    let strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Werror"];
    folder.run("cc", &[&strict[..], &[&bytes, "-DRECORDS=2", "walk.c", "-o", "walk"]].concat());
    let wanted = format!("1 0 1\ninner: b B\ntop.x: #0 {}\n", ODD_NAMES.join(" "));
    assert_eq!(folder.run("sh", &["-c", "./walk"]), wanted);
}

#[test]
fn a_bad_name_or_folder_is_refused() {
    let parser = Generator::new().compile(&grammar("%%\ns: 'a';")).unwrap();
    let folder = tempfile::TempDir::new().unwrap();
    for name in ["", "../up", "module", "nk_slice", "records"] {
        assert_refused(parser.write_design(&folder, name), Program, "cannot name a design");
    }
    parser.write_design(&folder, "fine").unwrap();
    let under_a_file = folder.path().join("fine.v/inside");
    assert_refused(parser.write_design(under_a_file, "fine"), Io, "cannot write");
}

#[test]
#[ignore = "needs Verilator, Icarus and Yosys"]
fn lint_and_yosys_accept_the_least_and_the_greatest_settings() {
    let least = Generator::new().with_stack_depth(1).with_max_records(1).with_word_bits(8);
    let greatest = (Generator::new().with_stack_depth(1 << 20).with_word_bits(1024))
        .with_memory_bytes(1 << 30)
        .with_max_records(1 << 30);
    for (generator, text) in [
        (least.clone().with_memory_bytes(1), "%%\nonly: 'a';"),
        (least, "%%\nfirst: ; second: ;"),
        (Generator::new().with_stack_depth(1000).with_word_bits(24), &lists().text()),
        (greatest, "%%\nlist: | list 'a';"),
    ] {
        Folder::new(&generator.compile(&grammar(text)).unwrap()).assert_clean();
    }
    Folder::new(&card::parser(None)).assert_clean();
}
