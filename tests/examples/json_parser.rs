//! JSON files through the parser in Verilator.

use crate::{figure_after, run};
use std::fs;
use std::process::Command;
use tempfile::TempDir;

const AGREES: &str = "the tree from Verilator agrees with serde_json";

fn parse(text: &[u8], options: &[&str]) -> Result<String, String> {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("in.json"), text).unwrap();
    run("json_parser", &folder, &[&["in.json"], options].concat())
}

fn metadata() -> Vec<u8> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--format-version=1", "--no-deps"]);
    cargo.current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap().stdout
}

#[test]
#[ignore = "needs Verilator"]
fn json_parser_agrees_with_serde_json_and_places_each_error() {
    let report = parse(&metadata(), &[]).unwrap();
    assert!(report.contains(AGREES) && figure_after("", &report) > 3000.0, "{report}");
    assert!(figure_after("for each token:", &report) < 3.3, "{report}");

    let odd = "\u{feff}{\"\":[[],{},[[-0.5e+3]]],\r\n\t\"a\\\"\\\\\":\"\\ud83d\\ude00é]\",\"\":[true,false,null]}";
    for text in [odd, "7", &format!("{}{}", "[".repeat(100), "]".repeat(100))] {
        assert!(parse(text.as_bytes(), &[]).unwrap().contains(AGREES), "{text}");
    }
    for (text, words) in [
        (&b"{\"a\": [1,\n  2,]}"[..], "in.json:2:5: syntax error at token 8, `]`"),
        (b"", "in.json:1:1: syntax error at the end of the input"),
        (b"[1] [2]", "in.json:1:5: syntax error at token 3, `[`"),
        (b"[1, NaN]", "in.json:1:5: \"NaN\" is not JSON"),
        (b"[01]", "in.json:1:2: this number is malformed"),
        (b"[\"a\\", "in.json:1:2: this string never ends"),
        (b"\xff\xfe[\0", "cannot read in.json"),
        (&[b'['; 2000], "in.json:1:1025: the parser's stack of 1024 symbol(s) is full"),
    ] {
        let error = parse(text, &[]).unwrap_err();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
#[ignore = "needs Verilator"]
fn json_parser_runs_on_a_card_and_writes_its_design() {
    let folder = TempDir::new().unwrap();
    // Twice over, its tokens take more than one request to read.
    let twice = [b"[", &metadata()[..], b",", &metadata(), b"]"].concat();
    fs::write(folder.path().join("in.json"), twice).unwrap();
    let report = run("json_parser", &folder, &["in.json", "out", "--channels", "1"]).unwrap();
    assert!(report.contains(AGREES) && figure_after("for each token:", &report) < 3.3, "{report}");
    for (file, words) in [("out/json.v", "m_axi_gmem0_"), ("out/json.h", "JSON_MAP_TOKENS")] {
        assert!(fs::read_to_string(folder.path().join(file)).unwrap().contains(words), "{file}");
    }
}
