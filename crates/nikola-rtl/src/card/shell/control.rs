//! The AXI4-Lite control block, and the offsets of its registers.

use super::pins::{CONTROL_PREFIX, CONTROL_RESPONSES, FROM_CONTROL, TO_CONTROL};
use super::{Builder, connect};
use crate::card::Card;
use crate::netlist::Logic;
use crate::parts::CONTROL;
use crate::ports::INTERRUPT;
use nikola_lang::{Error, ErrorKind, Result};

/// Offsets in bytes. Bases, arguments and results have 64 bits each, the low half first.
#[derive(Clone, Copy, Debug)]
pub struct Registers {
    channels: usize,
    arguments: usize,
    results: usize,
}

impl Registers {
    pub const CONTROL: u64 = 0x00;
    pub const GLOBAL_INTERRUPT_ENABLE: u64 = 0x04;
    pub const INTERRUPT_ENABLE: u64 = 0x08;
    pub const INTERRUPT_STATUS: u64 = 0x0C;
    const FIRST: u64 = 0x10;
    /// The block's addresses have 16 bits, and its last 8 bytes stay free.
    const END: u64 = 0xFFF8;

    // The bits of `CONTROL`.
    pub const START: u32 = 1;
    pub const DONE: u32 = 2;
    pub const IDLE: u32 = 4;
    pub const READY: u32 = 8;

    pub fn new(card: &Card, arguments: usize, results: usize) -> Self {
        Self { channels: card.channels(), arguments, results }
    }

    /// Where a channel's first AXI address goes. Its low 12 bits are taken as zeros.
    pub fn base(&self, channel: usize) -> u64 {
        Self::FIRST + 8 * channel as u64
    }

    pub fn argument(&self, number: usize) -> u64 {
        self.base(self.channels + number)
    }

    pub fn result(&self, number: usize) -> u64 {
        self.argument(self.arguments + number)
    }

    /// Gives an error of the kind `Limit` if they do not all have an address.
    pub fn check(&self) -> Result<()> {
        // A block with no results has a word of zeros in their place.
        if self.result(self.results.max(1)) <= Self::END {
            return Ok(());
        }
        let message = format!(
            "a kernel has {} registers for its scalars, shapes and addresses, and this needs {}",
            (Self::END - self.argument(0)) / 8,
            self.arguments + self.results.max(1)
        );
        Err(Error::new(ErrorKind::Limit, message))
    }
}

pub(super) struct Control {
    pub bases: Vec<Logic>,
    pub arguments: Vec<Logic>,
    pub results: Vec<Logic>,
    pub start: Logic,
    pub done: Logic,
}

impl Builder<'_> {
    pub(super) fn control(&mut self, arguments: usize, results: usize) -> Control {
        let mut words =
            |role, count| -> Vec<_> { (0..count).map(|_| self.netlist.wire(role, 64)).collect() };
        let control = Control {
            bases: words("base", self.map.card().channels()),
            arguments: words("argument", arguments),
            results: words("result", results),
            start: self.netlist.wire("start", 1),
            done: self.netlist.wire("done", 1),
        };
        let settings = Logic::join([&control.bases[..], &control.arguments].concat());
        let results = match results {
            0 => Logic::number(0, 64),
            _ => Logic::join(control.results.clone()),
        };
        let pin = |&(name, _): &(&'static str, _)| (name, self.pins.get(CONTROL_PREFIX, name));
        for (_, response) in CONTROL_RESPONSES.iter().map(pin) {
            self.netlist.assign(&response, Logic::number(0, 2));
        }
        let mut inputs =
            connect([("reset", &self.clock.reset), ("done", &control.done), ("results", &results)]);
        inputs.extend(TO_CONTROL.iter().map(pin));
        let mut outputs = connect([
            ("start", &control.start),
            ("settings", &settings),
            ("interrupts", &self.pins.get("", INTERRUPT)),
        ]);
        outputs.extend(FROM_CONTROL.iter().map(pin));
        let sizes = vec![("SETTINGS", settings.width() / 64), ("RESULTS", results.width() / 64)];
        self.instance(&CONTROL, sizes, inputs, outputs);
        control
    }
}
