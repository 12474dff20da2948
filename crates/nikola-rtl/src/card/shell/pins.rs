//! The ports of a kernel's top module.

use crate::card::Card;
use crate::netlist::{Logic, Netlist};
use crate::ports::{INTERRUPT, Port};
use std::collections::HashMap;

pub const CONTROL_PREFIX: &str = "s_axi_control_";

pub fn master_prefix(channel: usize) -> String {
    format!("m_axi_gmem{channel}_")
}

/// Names and widths.
type Signals = &'static [(&'static str, usize)];

/// What AW and AR each have.
const ADDRESS: Signals = &[
    ("valid", 1),
    ("id", 1),
    ("addr", 64),
    ("len", 8),
    ("size", 3),
    ("burst", 2),
    ("cache", 4),
    ("prot", 3),
];
const FROM_MASTER: Signals =
    &[("wvalid", 1), ("wdata", 512), ("wstrb", 64), ("wlast", 1), ("bready", 1), ("rready", 1)];
const TO_MASTER: Signals = &[
    ("awready", 1),
    ("wready", 1),
    ("bvalid", 1),
    ("bid", 1),
    ("bresp", 2),
    ("arready", 1),
    ("rvalid", 1),
    ("rid", 1),
    ("rdata", 512),
    ("rresp", 2),
    ("rlast", 1),
];
pub(super) const TO_CONTROL: Signals = &[
    ("awvalid", 1),
    ("awaddr", 16),
    ("wvalid", 1),
    ("wdata", 32),
    ("wstrb", 4),
    ("bready", 1),
    ("arvalid", 1),
    ("araddr", 16),
    ("rready", 1),
];
pub(super) const FROM_CONTROL: Signals =
    &[("awready", 1), ("wready", 1), ("bvalid", 1), ("arready", 1), ("rvalid", 1), ("rdata", 32)];
pub(super) const CONTROL_RESPONSES: Signals = &[("bresp", 2), ("rresp", 2)];

/// In the top module's order, so the clock is first.
pub fn ports(card: &Card) -> Vec<Port> {
    let mut ports = Vec::new();
    let mut add = |prefix: &str, signals: Signals, is_input| {
        let port = |&(name, bits)| Port { name: format!("{prefix}{name}"), bits, is_input };
        ports.extend(signals.iter().map(port));
    };
    add("", &[("ap_clk", 1), ("ap_rst_n", 1)], true);
    add("", &[(INTERRUPT, 1)], false);
    add(CONTROL_PREFIX, TO_CONTROL, true);
    add(CONTROL_PREFIX, FROM_CONTROL, false);
    add(CONTROL_PREFIX, CONTROL_RESPONSES, false);
    for prefix in (0..card.channels()).map(master_prefix) {
        add(&format!("{prefix}aw"), ADDRESS, false);
        add(&format!("{prefix}ar"), ADDRESS, false);
        add(&prefix, FROM_MASTER, false);
        add(&prefix, TO_MASTER, true);
        if card.beat_bytes() == 72 {
            // A beat's last eight bytes, and above them on W their strobes.
            add(&prefix, &[("wuser", 72)], false);
            add(&prefix, &[("ruser", 64)], true);
        }
    }
    ports
}

pub(super) struct Pins(HashMap<String, Logic>);

impl Pins {
    /// Declares all but the clock and the reset.
    pub fn declare(netlist: &mut Netlist, card: &Card) -> Self {
        let declare = |Port { name, bits, is_input }| {
            let declare = if is_input { Netlist::input } else { Netlist::output };
            (name.clone(), declare(netlist, name, bits as u32))
        };
        Self(ports(card).into_iter().skip(2).map(declare).collect())
    }

    /// It has no bits if this card lacks it.
    pub fn get(&self, prefix: &str, name: &str) -> Logic {
        self.0.get(&format!("{prefix}{name}")).cloned().unwrap_or(Logic::Join(Vec::new()))
    }
}
