//! The C header says what the layout says.

use crate::cards::{AWKWARD, odd_layer, packed_hits};
use crate::layouts::number;
use crate::tools::{Folder, assert_passes};
use nikola::Result;
use serde_json::Value;
use std::process::Command;

#[test]
fn c_finds_each_byte_register_field_and_fault() -> Result<()> {
    let (layer, hits) = (odd_layer(), packed_hits());
    let folder = Folder::with(|path, _| {
        layer.write_design(path.join("layer"), "layer")?;
        hits.write_design(path.join("hits"), "hits")
    });
    let flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Werror"];
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/card/header.c");
    let mut cc = Command::new("cc");
    assert_passes(folder.run(cc.args(flags).args(["-Ilayer", "-Ihits", "-o", "main", source])));
    let said = folder.run(&mut Command::new(folder.path("main"))).unwrap();

    let layout = layer.layout()?;
    let [layer, hits] = ["layer", "hits"].map(|name| {
        serde_json::from_str::<Value>(&folder.read(&format!("{name}/layout.json"))).unwrap()
    });
    let keys = number(&layer["arguments"][1]["register"]);
    let figures = [
        (layout.room().start, layout.room().end),
        (keys, keys + 8),
        (number(&hits["arguments"][1]["register"]), number(&hits["results"][7]["register"])),
        (number(&hits["registers"]["fault"]), 0x18),
        (1, 0x1234),
        (2, (2 + 2) * 72 + 5),
        (1, 1),
    ];
    let places = (0..layout.room().end).step_by(61).map(|address| layout.locate(address).unwrap());
    let pairs = figures.into_iter().chain(places.map(|(channel, byte)| (channel as u64, byte)));
    let wanted: String = pairs.map(|(first, second)| format!("{first} {second}\n")).collect();
    assert_eq!(said, format!("{wanted}tests/card/cards.rs: {AWKWARD}"));
    Ok(())
}
