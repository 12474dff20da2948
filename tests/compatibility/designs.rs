//! The files beside a design, which users' own hosts and tools read.

use crate::saved;
use crate::trees::sums;
use nikola::card::Layout;
use nikola::parser::Generator;
use nikola::prelude::*;
use nikola::{Card, ErrorKind, Result};
use serde_json::Value;
use std::fs;
use std::mem::discriminant;
use std::path::Path;
use tempfile::TempDir;

/// Fields whose values a better compiler, or an edit to this file, may change.
const FREE: [&str; 5] = ["files", "latency", "file", "line", "column"];

/// Whether `now` has all that `saved` has. It may have more fields.
#[track_caller]
fn assert_covers(now: &Value, saved: &Value, path: &str, is_free: bool) {
    assert_eq!(discriminant(now), discriminant(saved), "{path} is {now}, and was {saved}");
    match (now, saved) {
        (_, Value::Object(fields)) => fields.iter().for_each(|(key, field)| {
            let is_free = is_free || FREE.contains(&&**key);
            assert_covers(&now[key], field, &format!("{path}.{key}"), is_free);
        }),
        (Value::Array(now), Value::Array(saved)) => {
            assert!(is_free || now.len() == saved.len(), "{path} has {} items", now.len());
            for (index, (now, saved)) in now.iter().zip(saved).enumerate() {
                assert_covers(now, saved, &format!("{path}[{index}]"), is_free);
            }
        }
        _ => assert!(is_free || now == saved, "{path} is {now}, and was {saved}"),
    }
}

#[track_caller]
fn assert_has_fields_of(now: &str, file: &str) {
    assert_covers(&now.parse().unwrap(), &saved(file).parse().unwrap(), file, false);
}

#[track_caller]
fn assert_has_macros_of(now: &str, file: &str) {
    let saved = saved(file);
    let macros: Vec<_> = saved.lines().filter(|line| line.starts_with("#define")).collect();
    assert!(macros.len() > 10);
    for line in macros {
        assert!(now.lines().any(|it| it.split_whitespace().eq(line.split_whitespace())), "{line}");
    }
}

/// The text of each of `files`, once `write` has filled a folder.
fn written<const N: usize>(files: [&str; N], write: impl Fn(&Path) -> Result<()>) -> [String; N] {
    let folder = TempDir::new().unwrap();
    write(folder.path()).unwrap();
    files.map(|file| fs::read_to_string(folder.path().join(file)).unwrap())
}

fn shares(xs: Vector<Fpga, i32>, parts: Exp<Fpga, i32>) -> (Vector<Fpga, i32>, Exp<Fpga, i32>) {
    nikola::assert(parts.lt(100), "too many parts");
    (xs / parts, xs.sum())
}

#[test]
fn a_cores_description_keeps_its_fields() -> Result<()> {
    let core = Fpga::new()?.with_lanes(2).compile(shares)?;
    let [json] = written(["core.json"], |folder| core.write_design(folder, "core"));
    assert_has_fields_of(&json, "core.json");
    Ok(())
}

#[test]
fn a_parsers_layout_and_header_keep_their_fields() -> Result<()> {
    let parser = Generator::new().with_card(Card::new()).compile(&sums()?)?;
    let [json, header] =
        written(["parser.json", "parser.h"], |folder| parser.write_design(folder, "parser"));
    assert_has_fields_of(&json, "parser.json");
    assert_has_macros_of(&header, "parser.h");
    Ok(())
}

/// That of the saved kernel, which has a streamed constant, a table, and packed results.
type Kernel = fn(Array<i32, 1>, i32) -> (Array<i32, 1>, Array<(i32, bool), 1>);

/// The kernel is not compiled again: users keep its bitstream, so its own layout must go on working.
#[test]
fn a_cards_layout_loads_whole_and_packs_the_same_job() -> Result<()> {
    let layout = Layout::from_json(&saved("layout.json"))?;
    assert_has_fields_of(&layout.to_json(), "layout.json");
    assert_has_macros_of(&layout.to_c_header(), "kernel.h");

    let job = layout.packer::<Kernel>()?.pack(&[1, 2, -1], 7)?;
    let registers: Vec<_> = job.registers().collect();
    let runs: Vec<_> = job.runs().map(|(run, bytes)| (run.channel(), run.bytes(), bytes)).collect();
    assert_eq!(registers, [(32, 20_288), (40, 2_078_272), (48, 20_224), (56, 3), (64, 7)]);
    assert_eq!(runs, [(0, 19_520..19_532, &[1, 0, 0, 0, 2, 0, 0, 0, 255, 255, 255, 255][..])]);
    Ok(())
}

#[test]
fn a_later_layout_is_refused() {
    let later = saved("layout.json").replacen("\"version\": 1", "\"version\": 2", 1);
    let error = Layout::from_json(&later).unwrap_err();
    assert!(error.kind() == ErrorKind::Malformed && error.message().contains("`version` is 2"));
}
