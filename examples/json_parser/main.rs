//! A JSON parser in hardware. The host cuts a file into tokens, the Verilog parses them in Verilator
//! and packs the tree, and the decoded tree is held to serde_json. It writes the design to a folder,
//! if given one. With `--channels` the tokens and the tree lie in a card's memory.
//!
//! `cargo run --release --example json_parser -- FILE [FOLDER] [--channels N] [--mebibytes N]`

#[path = "../common/mod.rs"]
mod common;
mod lexer;
mod value;

use common::{Result, arguments::Arguments};
use lexer::Tokens;
use nikola::Card;
use nikola::parser::{Generator, Grammar};
use std::io::Write;

const USAGE: &str = "usage: json_parser FILE [FOLDER] [--channels N] [--mebibytes N]";

fn run(out: &mut dyn Write) -> Result<()> {
    let mut arguments = Arguments::new(USAGE);
    let channels = arguments.number("--channels", 0, 0..=8)?;
    let mebibytes = arguments.number("--mebibytes", 16usize, 1..=1024)?;
    let (file, folder) = (arguments.file(), arguments.file());
    arguments.finish()?;
    let file = file.ok_or(format!("give it a JSON file\n{USAGE}"))?;
    let name = file.display();
    let text =
        std::fs::read_to_string(&file).map_err(|why| format!("cannot read {name}: {why}"))?;
    let text = text.strip_prefix('\u{feff}').unwrap_or(&text);

    let grammar = Grammar::new("json.y", include_str!("json.y"))?;
    let mut generator = Generator::new().with_memory_bytes(mebibytes << 20);
    if channels > 0 {
        generator = generator.with_card(Card::new().with_channels(channels));
    }
    let parser = generator.compile(&grammar)?;
    if let Some(folder) = &folder {
        parser.write_design(folder, "json")?;
    }

    let in_file = |placed: String| format!("{name}:{placed}");
    let tokens = Tokens::new(text, &grammar).map_err(in_file)?;
    let (tree, clocks) = parser.call_with_clocks(&tokens.terminals).map_err(|error| {
        let placed = |position| in_file(format!("{}: {}", tokens.place(position), error.message()));
        error.position().map_or_else(|| error.to_string(), placed)
    })?;
    let value = value::value_of(&tree, &grammar, &tokens).map_err(in_file)?;
    let judged: serde_json::Value = serde_json::from_str(text)
        .map_err(|why| format!("the hardware parses {name}, but serde_json cannot: {why}"))?;
    if value != judged {
        Err("the hardware's tree differs from serde_json's")?;
    }

    let (count, records) = (tokens.terminals.len(), tree.records().len());
    let bytes = parser.format().encode(&tree)?.len();
    writeln!(out, "{count} tokens made {records} records in {bytes} bytes")?;
    writeln!(out, "{clocks} clocks; for each token: {:.2}", clocks as f64 / count as f64)?;
    writeln!(out, "the tree from Verilator agrees with serde_json")?;
    if let Some(folder) = folder {
        writeln!(out, "wrote json.v, json.json and json.h in {}", folder.display())?;
    }
    Ok(())
}

fn main() -> std::process::ExitCode {
    common::main(run)
}
