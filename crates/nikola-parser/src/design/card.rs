//! A parser as a kernel. The tree starts the card's logical space, and the tokens follow it.

use super::engine::{Engine, parameters, pins};
use super::modules::{TOKEN_READER, TREE_WRITER};
use super::{Design, Settings};
use crate::fault::Fault;
use nikola_rtl::card::shell::{self, Counts};
use nikola_rtl::card::{Card, LINE_BYTES, Map, Shell};
use nikola_rtl::netlist::{Instance, Logic, Netlist};
use nikola_rtl::ports::Port;

pub const WORD_BITS: usize = 8 * LINE_BYTES as usize;
pub const TREE_ADDRESS: u64 = 0;

/// The number of tokens.
pub const ARGUMENTS: usize = 1;
pub const RESULTS: [&str; 4] = ["records", "position", "fault", "lines"];

pub fn map(card: &Card) -> Map {
    Map::new(*card, 0)
}

pub fn tokens_address(settings: &Settings) -> u64 {
    TREE_ADDRESS + settings.memory_bytes as u64
}

pub fn max_tokens(settings: &Settings, card: &Card) -> u64 {
    (map(card).capacity().saturating_sub(tokens_address(settings)) / 2).min(u32::MAX.into())
}

pub fn build(netlist: &mut Netlist, design: &Design, card: &Card) -> Vec<Port> {
    let clock = shell::clock(netlist);
    let counts = Counts { readers: 1, writers: 1, ..Counts::default() };
    let shell = Shell::new(netlist, &clock, &map(card), counts, ARGUMENTS, RESULTS.len());
    let (reader, writer) = (&shell.readers[0], &shell.writers[0]);
    let clear = netlist.name("clear", clock.reset.clone() | shell.start.clone());
    let Engine { tokens, words, is_last, is_empty, records, position, fault } =
        Engine::new(netlist, design, &clock.clock, &clear);

    netlist.comment("The tokens come from the card, and the tree goes to it.");
    let is_running = netlist.wire("is_running", 1);
    let first_line = tokens_address(&design.settings) / LINE_BYTES;
    netlist.instance(Instance {
        module: &TOKEN_READER,
        parameters: parameters([("FIRST_LINE", first_line as usize)]),
        inputs: pins([
            ("clk", &clock.clock),
            ("clear", &!is_running.clone()),
            ("tokens", &shell.arguments[0].slice(0, 32)),
            ("request_ready", &reader.request_ready),
            ("data_valid", &reader.data_valid),
            ("data", &reader.data),
            ("out_ready", &tokens.ready),
        ]),
        outputs: pins([
            ("request_valid", &reader.request_valid),
            ("line", &reader.line),
            ("count", &reader.count),
            ("data_ready", &reader.data_ready),
            ("out_valid", &tokens.valid),
            ("out_data", &tokens.data),
        ]),
    });
    netlist.instance(Instance {
        module: &TREE_WRITER,
        parameters: Vec::new(),
        inputs: pins([
            ("clk", &clock.clock),
            ("reset", &clock.reset),
            ("start", &shell.start),
            ("is_quiet", &shell.is_quiet),
            ("in_valid", &words.valid),
            ("in_last", &is_last),
            ("in_is_empty", &is_empty),
            ("write_ready", &writer.ready),
        ]),
        outputs: pins([
            ("is_running", &is_running),
            ("flush", &shell.flush),
            ("done", &shell.done),
            ("in_ready", &words.ready),
            ("write_valid", &writer.valid),
            ("line", &writer.line),
        ]),
    });
    netlist.assign(&writer.data, words.data);
    netlist.assign(&writer.mask, Logic::number(-1, writer.mask.width()));

    let fault = shell.bus_error.choose(Logic::number(Fault::Bus as i128, fault.width()), fault);
    let results = [records, position, netlist.name("ending", fault), writer.line.clone()];
    for (register, value) in shell.results.iter().zip(results) {
        netlist.assign(register, value.resize(64, false));
    }
    shell::ports(card)
}
