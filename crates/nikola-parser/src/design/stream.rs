//! A parser between two AXI4-Stream ports.

use super::Design;
use super::engine::{Engine, parameters, pins};
use nikola_rtl::netlist::{Instance, Logic, Netlist};
use nikola_rtl::parts::{INPUT, JOB};
use nikola_rtl::ports::{Handshake, Port, PortId, Stream};

/// The places of its ports in [`ports`].
pub const CLOCK: PortId = 0;
pub const RESET: PortId = 1;
pub const START: Handshake = Handshake { valid: 2, ready: 3 };
pub const TOKENS: Stream = stream_at(4);
pub const TREE: Stream = stream_at(9);
pub const DONE: Handshake = Handshake { valid: 14, ready: 15 };
pub const RECORDS: PortId = 16;
pub const POSITION: PortId = 17;
pub const FAULT: PortId = 18;

const fn stream_at(valid: PortId) -> Stream {
    let handshake = Handshake { valid, ready: valid + 1 };
    Stream { handshake, data: valid + 2, keep: valid + 3, last: valid + 4 }
}

fn ports(word_bits: usize) -> Vec<Port> {
    let (input, output) = (true, false);
    let all = [
        ("aclk", 1, input),
        ("aresetn", 1, input),
        ("start_valid", 1, input),
        ("start_ready", 1, output),
        ("tokens_tvalid", 1, input),
        ("tokens_tready", 1, output),
        ("tokens_tdata", 16, input),
        ("tokens_tkeep", 2, input),
        ("tokens_tlast", 1, input),
        ("tree_tvalid", 1, output),
        ("tree_tready", 1, input),
        ("tree_tdata", word_bits, output),
        ("tree_tkeep", word_bits / 8, output),
        ("tree_tlast", 1, output),
        ("done_valid", 1, output),
        ("done_ready", 1, input),
        ("records", 32, output),
        ("position", 32, output),
        ("fault", 8, output),
    ];
    all.map(|(name, bits, is_input)| Port { name: name.into(), bits, is_input }).into()
}

pub fn build(netlist: &mut Netlist, design: &Design) -> Vec<Port> {
    let ports = ports(design.settings.word_bits);
    let declare = |port: &Port| {
        let declare = if port.is_input { Netlist::input } else { Netlist::output };
        declare(netlist, port.name.clone(), port.bits as u32)
    };
    let pin: Vec<_> = ports.iter().map(declare).collect();
    let [idle, stopped, has_all_tokens] =
        ["idle", "stopped", "has_all_tokens"].map(|role| netlist.wire(role, 1));
    let Engine { tokens, words, is_last, is_empty, records, position, fault } =
        Engine::new(netlist, design, &pin[CLOCK], &idle);

    netlist.comment("The job ends with the tree's last word. Tokens that are left are dropped.");
    let has_finished = words.valid.clone() & words.ready.clone() & is_last.clone();
    // The serializer holds its own fault, and ends its own stream.
    let unread = ["closing", "job_fault", "job_report"].map(|role| netlist.wire(role, 1));
    netlist.instance(Instance {
        module: &JOB,
        parameters: Vec::new(),
        inputs: pins([
            ("clk", &pin[CLOCK]),
            ("resetn", &pin[RESET]),
            ("start_valid", &pin[START.valid]),
            ("done_ready", &pin[DONE.ready]),
            ("has_finished", &has_finished),
            ("has_closed", &has_all_tokens),
            ("is_failing", &Logic::FALSE),
            ("failure", &Logic::FALSE),
        ]),
        outputs: pins([
            ("start_ready", &pin[START.ready]),
            ("done_valid", &pin[DONE.valid]),
            ("idle", &idle),
            ("stopped", &stopped),
            ("closing", &unread[0]),
            ("fault", &unread[1]),
            ("report", &unread[2]),
        ]),
    });
    netlist.instance(Instance {
        module: &INPUT,
        parameters: parameters([("BYTES", 2)]),
        inputs: pins([
            ("clk", &pin[CLOCK]),
            ("clear", &stopped),
            ("idle", &idle),
            ("tvalid", &pin[TOKENS.handshake.valid]),
            ("tdata", &pin[TOKENS.data]),
            ("tkeep", &pin[TOKENS.keep]),
            ("tlast", &pin[TOKENS.last]),
            ("out_ready", &tokens.ready),
        ]),
        outputs: pins([
            ("tready", &pin[TOKENS.handshake.ready]),
            ("closed", &has_all_tokens),
            ("out_valid", &tokens.valid),
            ("out_data", &tokens.data),
        ]),
    });

    netlist.assign(&words.ready, pin[TREE.handshake.ready].clone());
    for (port, value) in [
        (TREE.handshake.valid, words.valid & !idle),
        (TREE.data, words.data),
        (TREE.keep, Logic::Repeat(pin[TREE.keep].width(), Box::new(!is_empty))),
        (TREE.last, is_last),
        (RECORDS, records),
        (POSITION, position),
        (FAULT, fault.resize(8, false)),
    ] {
        netlist.assign(&pin[port], value);
    }
    ports
}
