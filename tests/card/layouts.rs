//! `layout.json`, and the images that it names.

use crate::cards::{self, AWKWARD, WEIGHTS, numbers, odd_layer, packed_hits};
use crate::packer::Bare;
use crate::tools::{Folder, NAME};
use nikola::card::Layout;
use nikola::{ErrorKind, Result};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::fs;

pub fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or_else(|| panic!("{value} is no number"))
}

fn json_of(layout: &Layout) -> Value {
    serde_json::from_str(&layout.to_json()).unwrap()
}

#[test]
fn it_loads_back_however_it_was_saved() -> Result<()> {
    for layout in [odd_layer().layout()?, packed_hits().layout()?] {
        let (text, mut json) = (layout.to_json(), json_of(&layout));
        json["card"]["a_later_field"] = json!([null, 1.5]);
        let from_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        for text in [text, from_windows, json.to_string(), format!("{json:#}")] {
            assert_eq!(Layout::from_json(&text)?, layout);
        }
    }
    let faults = json_of(&packed_hits().layout()?)["faults"].take();
    assert!(faults.as_array().unwrap().iter().any(|fault| fault["message"] == AWKWARD));
    Ok(())
}

#[test]
fn it_names_every_file_that_is_written() -> Result<()> {
    let kernel = odd_layer();
    let folder = Folder::with_design(&kernel);
    let json = folder.description();
    let name = |file: &Value| file.as_str().unwrap().to_owned();
    let verilog: Vec<_> = json["files"].as_array().unwrap().iter().map(name).collect();
    let images = json["images"].as_array().unwrap().iter().map(|image| name(&image["file"]));
    let named = images.chain(verilog.clone()).chain([name(&json["header"]), "layout.json".into()]);
    let written = fs::read_dir(folder.path("")).unwrap();
    let written = written.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    assert_eq!(written.collect::<BTreeSet<_>>(), named.collect());

    let verilog: Vec<_> = verilog.iter().map(|file| folder.read(file)).collect();
    assert_eq!(verilog.join("\n").replacen(NAME, "nikola_core", 1), kernel.source());
    assert_eq!(folder.read("layout.json").replace(NAME, "nikola_core"), kernel.layout()?.to_json());
    let loaded = Layout::from_json(&folder.read("layout.json"))?;
    assert_eq!(loaded.to_c_header(), folder.read(&name(&json["header"])));
    Ok(())
}

#[test]
fn each_constant_lies_in_the_images_where_it_says() -> Result<()> {
    let bare = Bare::new(&odd_layer())?;
    let constants = bare.json["constants"].as_array().unwrap();
    let [weights, table] = [true, false].map(|is_streamed| {
        constants.iter().find(|each| each["is_streamed"] == is_streamed).unwrap()
    });
    let bytes =
        |values: Vec<i32>| values.into_iter().flat_map(i32::to_le_bytes).collect::<Vec<_>>();
    let logical = |address: &Value, count: usize| -> Vec<u8> {
        (number(address)..).take(count).map(|address| bare.logical_byte(address)).collect()
    };
    assert_eq!(logical(&table["address"], 20_000), bytes(numbers(5000)));

    let [rows, columns] = WEIGHTS;
    assert_eq!((&weights["shape"], &weights["tile"]), (&json!(WEIGHTS), &json!([rows, 1])));
    let values = cards::weights();
    let by_tiles = (0..columns).flat_map(|column| values.iter().skip(column).step_by(columns));
    let (first_line, size) = (number(&weights["first_line"]), 4 * values.len() as u64);
    let streamed = (0..size)
        .map(|x| bare.channel_byte((x / 72 % 3) as usize, (first_line + x / 72 / 3) * 72 + x % 72));
    assert_eq!(streamed.collect::<Vec<_>>(), bytes(by_tiles.map(|x| x.to_bits() as i32).collect()));

    let lines = size.div_ceil(3 * 72);
    let entry = logical(&weights["entry"], 3 * 64);
    let entry: Vec<_> = entry.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect();
    assert_eq!(entry[..6], [first_line, lines, size, 4, 2, 0]);
    assert_eq!((&entry[8..11], &entry[16..19]), (&[70, 67, 0][..], &[70, 1, 0][..]));
    // The weights are cut out of the flat space, and their entry follows the table's last line.
    assert_eq!((number(&table["address"]), number(&weights["entry"])), (0, 20_032));
    assert_eq!(bare.json["map"]["weight_lines"], lines);
    assert_eq!(bare.layout.room().start, 20_032 + 3 * 64);
    Ok(())
}

#[track_caller]
fn assert_refused(text: &str, words: &str) {
    let error = Layout::from_json(text).unwrap_err();
    assert_eq!((error.kind(), error.file()), (ErrorKind::Malformed, Some(file!())));
    assert!(error.message().contains(words), "no {words:?} in: {error}");
}

#[test]
fn bad_text_is_refused_by_its_line_and_field() -> Result<()> {
    let text = odd_layer().layout()?.to_json();
    assert_refused("", "line 1 of the layout: it is not JSON: it ends too soon");
    assert_refused(&text[..text.len() / 2], "it is not JSON");
    assert_refused(&"[".repeat(100_000), "it is not JSON");
    assert_refused("[]", "it is [], but must be an object");
    for (old, new, words) in [
        (": 1,", ": 2,", "line 2 of the layout: `version` is 2, but must be 1"),
        (": 1,", ": 1,,", "line 2 of the layout: it is not JSON: ',' cannot stand here"),
        ("\"top\"", "\"version\"", "line 3 of the layout: `version` is given twice"),
        ("\"lanes\"", "\"lane\"", "it has no field `lanes`"),
        ("\"nikola_core\"", "\"a b\"", "`top` is \"a b\", but must be a name"),
        ("\"channels\": 3", "\"channels\": 0", "a card has from 1 to 8 channels, not 0"),
        ("\"channels\": 3", "\"channels\": \"3\"", "`card.channels` is \"3\", but must be a whole"),
        ("\"channels\": 3", "\"channels\": 4", "to agree with the rest"),
        ("32768", "4096", "the constants do not fit the card"),
        ("\"u16\"", "\"u17\"", "`arguments[1].type` is \"u17\", but must be a scalar type"),
        ("\"free\": 40", "\"free\": 48", "`registers.free` is 48, but must be 40"),
    ] {
        assert_refused(&text.replacen(old, new, 1), words);
    }
    Ok(())
}

fn pointers(value: &Value, own: String, all: &mut Vec<String>) {
    match value {
        Value::Array(items) => (items.iter().enumerate())
            .for_each(|(index, item)| pointers(item, format!("{own}/{index}"), all)),
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| pointers(field, format!("{own}/{name}"), all))
        }
        _ => {}
    }
    all.push(own);
}

#[test]
fn a_changed_value_is_refused_or_is_what_loads() -> Result<()> {
    for json in [odd_layer().layout()?, packed_hits().layout()?].iter().map(json_of) {
        let mut all = Vec::new();
        pointers(&json, String::new(), &mut all);
        for pointer in all {
            for new in
                [json!(0), json!(5), json!(1u64 << 40), json!(u64::MAX), json!([]), json!("")]
            {
                let mut changed = json.clone();
                *changed.pointer_mut(&pointer).unwrap() = new.clone();
                match Layout::from_json(&changed.to_string()) {
                    Ok(layout) => assert_eq!(json_of(&layout), changed, "{pointer} = {new}"),
                    Err(error) => assert_eq!(error.kind(), ErrorKind::Malformed),
                }
            }
        }
    }
    Ok(())
}
