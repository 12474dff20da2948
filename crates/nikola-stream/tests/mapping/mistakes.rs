//! Bad files, and the place and cause that each gets.

use crate::graphs::*;
use nikola_lang::ErrorKind;
use nikola_stream::Mapping;
use std::fs;

/// Each replaces the first of some text in the example, and gives the error that follows.
const MISTAKES: &[(&str, &str, &str)] = &[
    ("p3_1", "p31", "13:46: the graph has no filter `p31`; the nearest name is `p3_1`"),
    ("<filter name=\"p1_1\" node=\"3\"/>", "", "14:7: the filter `p1_1` is not mapped to a node"),
    ("p1_1\" node=\"3", "p1_1\" node=\"", "16:5: the filter `p1_1` is not mapped to a node"),
    ("p2_1", "p1_0", "17:5: `p1_0` is mapped twice; the first time is at <mapping>:9:5"),
    (
        "node=\"3\"/>",
        "node=\"3\"><node number=\"2\"/></filter>",
        "16:40: this filter is mapped twice, to node `3` and to node `2`",
    ),
    (
        "node=\"3\"",
        "node=\"4\"",
        "16:25: the platform has no node `4`; its nodes are `1`, `2` and `3`",
    ),
    ("id=\"2\"", "id=\"1\"", "6:3: node `1` is described twice; the first is at <mapping>:5:3"),
    ("<filter", "<fliter", "9:5: <pipeline> can't hold the tag `fliter`; did you mean `filter`?"),
    (
        "<mapping>",
        "<maping/><mapping>",
        "1:1: a mapping file can't hold the tag `maping`; did you mean `mapping`?",
    ),
    (
        "dyn_alloc",
        "dynalloc",
        "9:44: <filter> has no attribute `dynalloc`; did you mean `dyn_alloc`?",
    ),
    (
        "64kB",
        "64kBy",
        "5:43: `mem` is `64kBy`, whose unit `kBy` is unknown: a size is in B, kB, MB, GB or TB, or KiB and the like",
    ),
    (
        "64kB",
        "1,5MB",
        "5:43: `mem` is `1,5MB`, but a comma could part decimals or thousands: write 1.5 or 1500",
    ),
    ("64kB", "-1", "5:43: `mem` is `-1`, but must start with a number that is not negative"),
    ("64kB", "1e999", "5:43: `mem` is `1e999`, which is more than the limit of 1e15"),
    ("true", "ture", "5:67: `fp` is `ture`, but must be `true` or `false`"),
    ("infifo=\"2\"", "infifo=\"1\"", "2:14: `infifo` is 1, but 2 such queues are listed"),
    (
        "peid=\"1\"",
        "device=\"1\"",
        "6:27: `device` picks a GPU, but this node is a CPU thread: add type=\"cuda\"",
    ),
    (
        "<mapping>",
        "<mapping version=\"2\">",
        "1:10: `version` is `2`, but this nikola reads only version 1",
    ),
    (
        "hardware",
        "hardwar",
        "16:25: node `3` is the given block `hardwar`, which does not implement `p1_1`; did you mean the type `hardware`?",
    ),
    (
        "<filter name=\"p2_1\" node=\"3\"/>",
        "<splitjoin><filter name=\"p2_1\"/></splitjoin>",
        "17:5: the graph has no split-join round `p2_1`",
    ),
    (
        "<pipeline",
        "<link from=\"1\" to=\"7\" bandwidth=\"1\"/><pipeline",
        "8:18: the platform has no node `7`; its nodes are `1`, `2` and `3`",
    ),
    (
        "<pipeline",
        "# note\n<pipeline",
        "8:3: the text `# note` stands outside any tag; a comment is written <!-- so -->",
    ),
    ("id=\"3\"", "id=3", "7:12: this is not XML: this value is not in quotes"),
    (
        "id=\"3\"",
        "id=\"3\",",
        "7:15: this is not XML: there is a comma between attributes, where only spaces may be",
    ),
    (
        "id=\"3\"",
        "id=“3”",
        "7:12: this is not XML: “ is a curly quote, where a straight one must be",
    ),
    ("id=\"3\"", "id=\"3\" id=\"3\"", "7:16: this is not XML: `id` is given twice"),
    (
        "hardware\"",
        "hardware",
        "8:3: this is not XML: there is a `<` in a value: close the quote before it, or write `&lt;`",
    ),
    ("hardware\"/>", "hardware\"", "8:3: this is not XML: the tag before this one has no `>`"),
    (
        "hardware\"/>",
        "hardware\">",
        "19:1: this is not XML: </mapping> comes while <node> is open: close that, or end its tag with `/>`",
    ),
    ("</mapping>\n", "", "19:1: this is not XML: <mapping> is never closed"),
    ("<mapping>", "", "19:1: this is not XML: </mapping> closes nothing"),
    (
        "<mapping>",
        "<!DOCTYPE m [<!ENTITY a \"b\">]><mapping>",
        "1:1: a DOCTYPE is not read, and entities are not expanded: remove it",
    ),
    ("p1_0", "&a;", "9:19: entities are not expanded: write out `&a;`"),
];

#[test]
fn each_mistake_gets_its_line_column_and_cause() {
    let mut wrong = Vec::new();
    for (old, new, wanted) in MISTAKES {
        let text = EXAMPLE.replacen(old, new, 1);
        for text in [format!("\u{feff}{}", text.replace('\n', "\r\n")), text] {
            let found = place(&text, &example()).map(drop).map_err(|error| error.to_string());
            if found != Err(format!("<mapping>:{wanted}")) {
                wrong.push(format!("{new}\n  wanted {wanted}\n  found {found:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn strict_merging_refuses_what_would_share_a_node() {
    let (text, outline) = (EXAMPLE.replace("p2_1\" node=\"3", "p2_1\" node=\"2"), example());
    assert_eq!(groups(&place(&text, &outline).unwrap(), &outline)[2..], ["3: p1_1", "2: p2_1"]);
    for tag in ["<mapping", "<pipeline", "<node id=\"2\""] {
        let error =
            place(&text.replace(tag, &format!("{tag} merge='strict'")), &outline).unwrap_err();
        assert!(
            error.to_string().starts_with(
                "<mapping>:17:25: `p3_0` and `p2_1` are both on node `2`, but they can't merge"
            ),
            "{error}"
        );
    }
}

#[test]
fn a_name_that_fits_several_filters_is_refused() {
    let outline = outline(pipeline(["left", "right"].map(|name| named(name, [filter("gain")]))));
    let error =
        place("<pipeline name='lfet'><filter name='gain'/></pipeline>", &outline).unwrap_err();
    assert!(
        error.message().starts_with("`gain` could be any of `left/gain` and `right/gain`"),
        "{error}"
    );
}

#[test]
fn an_error_in_a_named_file_names_that_file() {
    let folder = tempfile::tempdir().unwrap();
    let [main, board] = ["main.xml", "board.xml"].map(|name| folder.path().join(name));
    fs::write(&main, "\n<platform file='board.xml'/>").unwrap();
    let error = || Mapping::open(&main).unwrap_err().to_string();
    assert!(error().starts_with(&format!(
        "{}:2:11: cannot read {}",
        main.display(),
        board.display()
    )));
    fs::write(&board, b"<!-- caf\xe9 -->").unwrap();
    assert!(error().starts_with(&format!(
        "{}:1:9: this character is neither UTF-8 nor UTF-16",
        board.display()
    )));
    fs::write(&board, "<platform file='main.xml'/>").unwrap();
    assert!(error().ends_with("does a file name itself?"));
}

#[test]
fn size_and_depth_are_limited() {
    let attributes: String = (0..200_000).map(|index| format!(" a{index}=''")).collect();
    let nodes: String = (0..8193).map(|index| format!("<node id='{index}'/>")).collect();
    let deep = ["<pipeline>", "</pipeline>"].map(|tag| tag.repeat(50_000)).concat();
    for text in [" ".repeat(5 << 20), deep, format!("<node{attributes}/>"), nodes] {
        assert_eq!(Mapping::parse(&text).unwrap_err().kind(), ErrorKind::Limit);
    }
}

#[test]
fn damaged_files_never_panic() {
    let (mut random, outline) = (fastrand::Rng::with_seed(1), example());
    let pieces = [
        "<",
        ">",
        "/",
        "\"",
        "'",
        "=",
        "&",
        "é",
        "\0",
        "\r",
        "<!--",
        "<?xml ",
        "?>",
        "</whole-file>",
        "<![CDATA[",
        "0",
        "9",
    ];
    for _ in 0..1500 {
        let start = random.usize(..EXAMPLE.len());
        let end = EXAMPLE.len().min(start + [0, 1, 5, 9999][random.usize(..4)]);
        let text =
            [&EXAMPLE[..start], pieces[random.usize(..pieces.len())], &EXAMPLE[end..]].concat();
        if let Err(error) = place(&text, &outline) {
            assert!(error.line().is_some(), "{error}");
        }
    }
}
