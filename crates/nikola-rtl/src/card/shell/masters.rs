//! An AXI4 master for each channel.

use super::mux::Buses;
use super::pins::master_prefix;
use super::{Builder, connect};
use crate::netlist::Logic;
use crate::parts::AXI_MASTER;

/// What every AW and AR says: one ID, beats of 64 bytes, incrementing, and normal, bufferable memory.
const CONSTANTS: [(&str, i128); 5] =
    [("id", 0), ("size", 6), ("burst", 1), ("cache", 0b0011), ("prot", 0)];

impl Builder<'_> {
    /// Gives their side of the mux, and whether one takes a response that is not OKAY in this clock.
    pub(super) fn masters(&mut self, bases: &[Logic]) -> (Buses, Logic) {
        let (mut buses, mut is_failing) = (Buses::default(), Logic::FALSE);
        for (channel, base) in bases.iter().enumerate() {
            let prefix = master_prefix(channel);
            self.master(&prefix, base, &mut buses);
            for side in ["r", "b"] {
                let pin = |name| self.pins.get(&prefix, &format!("{side}{name}"));
                let is_bad = pin("resp").slice(0, 1) | pin("resp").slice(1, 1);
                is_failing = is_failing | pin("valid") & pin("ready") & is_bad;
            }
        }
        (buses, is_failing)
    }

    fn master(&mut self, prefix: &str, base: &Logic, buses: &mut Buses) {
        let (beat_bytes, line_bits) = (self.beat_bytes(), self.line_bits());
        let mut inputs = self.wires(&[
            ("read_valid", 1),
            ("read_burst", line_bits + 5),
            ("write_valid", 1),
            ("write_first", 1),
            ("write_last", 1),
            ("write_burst", line_bits + 5),
            ("write_beat", 9 * beat_bytes),
        ]);
        let mut outputs = self.wires(&[("read_ready", 1), ("write_ready", 1)]);
        let pin = |name: &str| self.pins.get(prefix, name);
        let responses = connect([
            ("line_valid", &pin("rvalid")),
            ("line_last", &pin("rlast")),
            ("line_data", &Logic::join([pin("rdata"), pin("ruser")])),
            ("done_valid", &pin("bvalid")),
        ]);
        let readies = connect([("line_ready", &pin("rready")), ("done_ready", &pin("bready"))]);
        buses.add(&[&outputs[..], &responses].concat(), &[&inputs[..], &readies].concat());

        for side in ["aw", "ar"] {
            for (name, value) in CONSTANTS {
                let pin = pin(&format!("{side}{name}"));
                self.netlist.assign(&pin, Logic::number(value, pin.width()));
            }
        }
        let (user, more) = (pin("wuser"), beat_bytes - 64);
        let beat =
            [pin("wdata"), user.slice(0, 8 * more), pin("wstrb"), user.slice(8 * more, more)];
        inputs.extend(connect([("reset", &self.clock.reset), ("base_page", &base.slice(12, 52))]));
        inputs.extend(["arready", "awready", "wready"].map(|name| (name, pin(name))));
        let driven =
            ["arvalid", "araddr", "arlen", "awvalid", "awaddr", "awlen", "wvalid", "wlast"];
        outputs.extend(driven.map(|name| (name, pin(name))));
        outputs.push(("wbeat", Logic::join(beat)));
        let lines = self.map.card().channel_lines() as u32;
        let sizes = vec![("BEAT", beat_bytes), ("LINE", line_bits), ("LINES", lines)];
        self.instance(&AXI_MASTER, sizes, inputs, outputs);
    }
}
