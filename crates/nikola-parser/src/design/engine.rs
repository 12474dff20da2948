//! The table, the parser and the serializer, whatever their ports.

use super::Design;
use super::modules::{LR_PARSER, TREE_SERIALIZER};
use nikola_rtl::netlist::{Instance, Logic, Netlist};

/// The wires round it. Whoever builds it drives `tokens`, but for its `ready`, and `words.ready`.
pub struct Engine {
    /// Each is {last, whether it has a token, the token}.
    pub tokens: Channel,
    pub words: Channel,
    pub is_last: Logic,
    /// Only the word of a stream with no record is.
    pub is_empty: Logic,
    pub records: Logic,
    pub position: Logic,
    pub fault: Logic,
}

pub struct Channel {
    pub valid: Logic,
    pub ready: Logic,
    pub data: Logic,
}

impl Channel {
    fn new(netlist: &mut Netlist, role: &str, bits: usize) -> Self {
        Self {
            valid: netlist.wire(&format!("{role}_valid"), 1),
            ready: netlist.wire(&format!("{role}_ready"), 1),
            data: netlist.wire(role, bits as u32),
        }
    }
}

pub fn parameters<const N: usize>(all: [(&'static str, usize); N]) -> Vec<(&'static str, u32)> {
    all.map(|(name, value)| (name, value as u32)).into()
}

pub fn pins<const N: usize>(all: [(&'static str, &Logic); N]) -> Vec<(&'static str, Logic)> {
    all.map(|(name, logic)| (name, logic.clone())).into()
}

impl Engine {
    /// `clear` makes it ready for a parse. Its results are held until then.
    pub fn new(netlist: &mut Netlist, design: &Design, clock: &Logic, clear: &Logic) -> Self {
        let Design { grammar, format, settings, .. } = design;
        let table = &grammar.table;
        let engine = Self {
            tokens: Channel::new(netlist, "token", 18),
            words: Channel::new(netlist, "word", settings.word_bits),
            is_last: netlist.wire("word_is_last", 1),
            is_empty: netlist.wire("word_is_empty", 1),
            records: netlist.wire("records", 32),
            position: netlist.wire("position", 32),
            fault: netlist.wire("fault", 3),
        };
        let (tokens, words, steps) =
            (&engine.tokens, &engine.words, Channel::new(netlist, "step", 2));
        let symbol = netlist.wire("symbol", table.symbol_bits as u32);
        let count = netlist.wire("count", table.count_bits as u32);
        let reads = netlist.wire("reads", 1);
        let address = netlist.wire("address", table.address_bits() as u32);

        netlist.comment("The grammar's actions and gotos.");
        let bits = table.entry_bits() as u32;
        let rom = netlist.memory("table", bits, table.entries.len());
        netlist.fill(rom, table.entries.iter().map(|&e| Logic::number(e.into(), bits)).collect());
        let entry = netlist.register("entry", &reads, netlist.word(rom, address.clone()));

        netlist.instance(Instance {
            module: &LR_PARSER,
            parameters: parameters([
                ("TERMINALS", grammar.shape.terminals),
                ("DEPTH", settings.stack_depth),
                ("STATE", table.state_bits),
                ("SYMBOL", table.symbol_bits),
                ("COUNT", table.count_bits),
                ("VALUE", table.value_bits),
            ]),
            inputs: pins([
                ("clk", clock),
                ("clear", clear),
                ("in_valid", &tokens.valid),
                ("in_data", &tokens.data),
                ("entry", &entry),
                ("out_ready", &steps.ready),
            ]),
            outputs: pins([
                ("in_ready", &tokens.ready),
                ("reads", &reads),
                ("address", &address),
                ("out_valid", &steps.valid),
                ("out_step", &steps.data),
                ("out_symbol", &symbol),
                ("out_count", &count),
            ]),
        });
        netlist.instance(Instance {
            module: &TREE_SERIALIZER,
            parameters: parameters([
                ("DEPTH", settings.stack_depth),
                ("MEMORY_BYTES", settings.memory_bytes),
                ("MAX_RECORDS", format.max_records()),
                ("WORD", settings.word_bits),
                ("SYMBOL", format.symbol_bits()),
                ("COUNT", format.count_bits()),
                ("PAYLOAD", format.payload_bits()),
                ("IN_SYMBOL", table.symbol_bits),
                ("IN_COUNT", table.count_bits),
            ]),
            inputs: pins([
                ("clk", clock),
                ("clear", clear),
                ("in_valid", &steps.valid),
                ("in_step", &steps.data),
                ("in_symbol", &symbol),
                ("in_count", &count),
                ("out_ready", &words.ready),
            ]),
            outputs: pins([
                ("in_ready", &steps.ready),
                ("out_valid", &words.valid),
                ("out_data", &words.data),
                ("out_last", &engine.is_last),
                ("out_is_empty", &engine.is_empty),
                ("records", &engine.records),
                ("position", &engine.position),
                ("fault", &engine.fault),
            ]),
        });
        engine
    }
}
