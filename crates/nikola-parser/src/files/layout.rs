//! What a host must know of a parser. `docs/parser.md` lists the fields.

use super::VERSION;
use crate::design::{Design, card};
use crate::fault::Fault;
use nikola_rtl::card::shell::Registers;
use nikola_rtl::card::{Card, LINE_BYTES};
use nikola_rtl::files::description::port;
use nikola_rtl::json::Json::{self, Number, Object};

/// Numbers that both the JSON and the header have, under one name.
pub type Section = (&'static str, Vec<(&'static str, u64)>);

fn section<const N: usize>(name: &'static str, fields: [(&'static str, usize); N]) -> Section {
    (name, fields.map(|(name, value)| (name, value as u64)).into())
}

pub fn sections(design: &Design) -> Vec<Section> {
    let Design { format, settings, grammar, .. } = design;
    let record = [
        ("symbol_bits", format.symbol_bits()),
        ("count_bits", format.count_bits()),
        ("payload_bits", format.payload_bits()),
        ("longest_rule", grammar.shape.longest_rule),
    ];
    let tree = [
        ("word_bits", settings.word_bits),
        ("memory_bytes", settings.memory_bytes),
        ("max_records", format.max_records()),
        ("stack_depth", settings.stack_depth),
    ];
    let mut sections = vec![section("record", record), section("tree", tree)];
    sections.extend(settings.card.iter().flat_map(|card| card_sections(design, card)));
    sections
}

fn card_sections(design: &Design, card: &Card) -> [Section; 3] {
    let described = vec![
        ("channels", card.channels() as u64),
        ("beat_bytes", card.beat_bytes() as u64),
        ("granule_lines", card.granule_lines() as u64),
        ("channel_bytes", card.channel_bytes()),
    ];
    let map = vec![
        ("line_bytes", LINE_BYTES),
        ("tree", card::TREE_ADDRESS),
        ("tokens", card::tokens_address(&design.settings)),
        ("max_tokens", card::max_tokens(&design.settings, card)),
    ];
    let registers = Registers::new(card, card::ARGUMENTS, card::RESULTS.len());
    let mut offsets = vec![
        ("control", Registers::CONTROL),
        ("first_base", registers.base(0)),
        ("tokens", registers.argument(0)),
    ];
    offsets.extend(card::RESULTS.iter().enumerate().map(|(k, &name)| (name, registers.result(k))));
    [("card", described), ("map", map), ("registers", offsets)]
}

pub fn json<'a>(design: &Design, name: &str, files: impl Iterator<Item = &'a String>) -> Json {
    let names = |all: &[String]| Json::list(all.iter().map(Json::text));
    let fault = |fault: Fault| {
        Object(vec![("number", Number(fault as u64)), ("cause", Json::text(fault.name()))])
    };
    let mut fields = vec![
        ("version", Number(VERSION)),
        ("top", Json::text(name)),
        ("files", Json::list(files.map(Json::text))),
        ("header", Json::text(format!("{name}.h"))),
        ("terminals", names(design.grammar.terminals())),
        ("nonterminals", names(design.grammar.nonterminals())),
    ];
    for (name, numbers) in sections(design) {
        let numbers = numbers.into_iter().map(|(name, value)| (name, Number(value)));
        fields.push((name, Object(numbers.collect())));
    }
    fields.push(("faults", Json::list(Fault::all_of(design).map(fault))));
    fields.push(("ports", Json::list(design.ports.iter().map(port))));
    Object(fields)
}
