//! `nikola map`.

use crate::shell::{BAD_INPUT, PROGRAM_FAILED, Shell, USAGE, has};
use nikola_lang::{Exp, Vector, generate};
use nikola_stream::{Graph, Outline, Rate, duplicate, filter};
use serde_json::json;

/// A shell with `app.graph`, whose last filter fails unless its state was saved and its input is below 5.
fn shell() -> Shell {
    let table = filter::block_with_state(
        "table",
        Rate::new(2, 1),
        &[7i32, 8, 9, 10, 11][..],
        |table: Vector<_, i32>, block: Vector<_, i32>| {
            let entry = table.at(block.at(0).cast::<i64>());
            (table, generate(1, |_| 100 / entry))
        },
    );
    let branches = [
        filter::map("same", |x: Exp<_, i32>| x),
        filter::window("sum", 3, 1, |window| window.sum()),
    ];
    let graph = Graph::<i32, i32>::new(duplicate(branches, [1, 1]).then(table)).unwrap();
    let shell = Shell::new();
    graph.outline().save(shell.path("app.graph")).unwrap();
    assert_eq!(&Outline::open(shell.path("app.graph")).unwrap(), graph.outline());
    shell
}

#[test]
fn a_skeleton_is_filled_checked_and_drawn() {
    let shell = shell();
    shell.ok("map skeleton app.graph -o app.xml");
    shell.fails(
        BAD_INPUT,
        "map check app.graph app.xml",
        "app.xml:7:7: the filters `same`, `sum` and `table` are not mapped",
    );
    let filled = shell.text("app.xml").replace("node=\"\"", "node=\"big\"");
    shell.write("app.xml", filled);
    shell.write("board.xml", "<node id='big' mem='1kB' fp='false'/>");
    has(&shell.ok("map check app.graph app.xml --platform board.xml"), "bottleneck: node `big`");
    has(
        &shell.ok("map draw app.graph app.xml --platform board.xml"),
        "label=\"node big\\nthread\"",
    );
    has(shell.json(0, "map draw app.graph")["text"].as_str().unwrap(), "source -> a0");

    shell.write("board.xml", "<node id='big' mem='8'/>");
    let report = shell.json(BAD_INPUT, "map check app.graph app.xml --platform board.xml");
    assert_eq!(
        (&report["bottleneck"]["needed"], &report["bottleneck"]["available"]),
        (&json!(56.0), &json!(8.0))
    );
    assert_eq!(
        (&report["error"]["file"], &report["error"]["column"]),
        (&json!("board.xml"), &json!(16))
    );
    shell.write("named.xml", "<platform file='board.xml'/>");
    shell.write("board.xml", "<node id='big'/>");
    shell.fails(USAGE, "map propose app.graph named.xml -o board.xml", "board.xml is an input");
    shell.fails(BAD_INPUT, "map skeleton app.xml", "not a saved graph");
}

#[test]
fn a_saved_graph_is_profiled_and_its_figures_are_used() {
    let shell = shell();
    let failure =
        shell.fails(PROGRAM_FAILED, "map profile app.graph --elements 100", "filter `table`");
    has(&failure, "its input was noise");
    shell.write("input", (0..1000i32).flat_map(|k| (k % 5).to_le_bytes()).collect::<Vec<_>>());
    let report = shell.json(0, "map profile app.graph input -o measured.graph");
    assert_eq!(
        (&report["elements"], &report["filters"][4]["firings"]),
        (&json!(1000), &json!(1000))
    );

    shell.ok("map propose measured.graph --cores 2 -o app.xml");
    shell.write("app.xml", format!("<!-- mine -->\r\n{}", shell.text("app.xml")));
    shell.fails(BAD_INPUT, "map figures app.graph app.xml", "no measured figures");
    shell.ok("map figures measured.graph app.xml --rate 1e3 -o app.xml --overwrite-inputs");
    has(&shell.text("app.xml"), "<!-- mine -->\r\n");
    has(&shell.text("app.xml"), "bw_in=\"8kB/s\" bw_out=\"4kB/s\"");
    assert_eq!(shell.json(0, "map check app.graph app.xml")["bottleneck"]["resource"], "mips");
}

#[test]
fn a_program_that_was_edited_badly_is_refused() {
    let shell = shell();
    for (old, new, words) in [
        ("shape=\"5\"", "shape=\"6\"", "not of its type or shape"),
        ("input_bytes=\"4\"", "input_bytes=\"2\"", "other sizes"),
    ] {
        shell.write("edited.graph", shell.text("app.graph").replace(old, new));
        shell.fails(BAD_INPUT, "map profile edited.graph", words);
    }
}

#[test]
fn a_graph_that_was_saved_as_version_1_runs() {
    let shell = Shell::new();
    shell.write("input", 4i32.to_le_bytes().repeat(99));
    assert_eq!(shell.json(0, "map profile version_1.graph input")["filters"][4]["firings"], 99);
}
