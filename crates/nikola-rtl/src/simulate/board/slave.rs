//! One channel of DDR4 as an AXI4 slave, whose `reads` and `writes` share its time.

use super::bus::{Intake, find};
use super::reads::Reads;
use super::writes::Writes;
use crate::card::shell::master_prefix;
use crate::card::{Card, Ddr4, LINE_BYTES, PAGE_BYTES, Place, Timeline};
use crate::ports::{Port, PortId};
use crate::simulate::model::Instance;
use crate::simulate::noise::Noise;
use crate::simulate::{Breach, Channels};
use std::ops::Range;

pub struct Slave {
    dram: Dram,
    reads: Reads,
    writes: Writes,
}

impl Slave {
    /// `base` is the AXI address of the channel's first line.
    pub fn new(ports: &[Port], card: &Card, channel: usize, base: u64) -> Self {
        let (prefix, timeline) = (master_prefix(channel), Timeline::default());
        Self {
            dram: Dram { card: *card, channel, base, timeline },
            reads: Reads::new(ports, &prefix, card),
            writes: Writes::new(ports, &prefix, card),
        }
    }

    pub fn lines_read(&self) -> u64 {
        self.reads.passed
    }

    pub fn lines_written(&self) -> u64 {
        self.writes.passed
    }

    /// Whether a burst is offered, or has yet to be answered.
    pub fn is_busy(&self, core: &Instance) -> bool {
        self.reads.is_busy(core) || self.writes.is_busy(core)
    }

    /// `now` is in the kernel's clocks.
    pub fn drive(&mut self, core: &mut Instance, channels: &Channels, noise: &mut Noise, now: u64) {
        self.reads.drive(core, &self.dram, channels, noise, now);
        self.writes.drive(core, &self.dram, channels, noise, now);
    }

    /// Whether anything passes.
    pub fn observe(
        &mut self,
        core: &Instance,
        channels: &mut Channels,
        noise: &mut Noise,
        now: u64,
    ) -> Result<bool, Breach> {
        Ok(self.reads.observe(core, &mut self.dram, noise, now)?
            | self.writes.observe(core, &mut self.dram, channels, noise, now)?)
    }
}

pub(super) struct Dram {
    card: Card,
    pub channel: usize,
    base: u64,
    timeline: Timeline,
}

impl Dram {
    pub fn place(&self, line: u64) -> Place {
        Place { channel: self.channel, byte: line * self.card.beat_bytes() as u64 }
    }

    /// The kernel's clock in which a line that is asked for in `now` is done.
    pub fn serve(&mut self, now: u64, line: u64, is_write: bool) -> u64 {
        self.timeline.serve(now * Ddr4::CLOCK_RATIO, line, is_write).div_ceil(Ddr4::CLOCK_RATIO)
    }
}

/// The clocks by which the noise holds up a burst: mostly few, and now and then hundreds.
pub(super) fn delay(noise: &mut Noise) -> u64 {
    noise.junk() % [1, 1, 1, 4, 4, 16, 64, 256][noise.junk() as usize % 8]
}

/// AW or AR.
pub(super) struct Addresses {
    pub intake: Intake,
    fields: [PortId; 5],
}

impl Addresses {
    pub fn new(ports: &[Port], prefix: String) -> Self {
        let fields = ["addr", "len", "size", "burst", "id"].map(|name| find(ports, &prefix, name));
        Self { intake: Intake::new(ports, prefix), fields }
    }

    /// The channel lines of the burst that passes, if one does.
    pub fn observe(&mut self, core: &Instance, dram: &Dram) -> Result<Option<Range<u64>>, Breach> {
        if !self.intake.observe(core)? {
            return Ok(None);
        }
        let [address, length, size, kind, id] = self.fields.map(|port| core.get(port));
        let (byte, bytes) = (address.wrapping_sub(dram.base), (length + 1) * LINE_BYTES);
        let flaw = if (1 << size, kind, id) != (LINE_BYTES, 1, 0) {
            "is not an incrementing one of whole lines with ID 0"
        } else if !address.is_multiple_of(LINE_BYTES) {
            "starts inside a line"
        } else if address % PAGE_BYTES + bytes > PAGE_BYTES {
            "crosses 4 KiB"
        } else if byte >= dram.card.channel_bytes() {
            "is outside its channel"
        } else {
            return Ok(Some(byte / LINE_BYTES..(byte + bytes) / LINE_BYTES));
        };
        Err(format!(
            "the burst of {bytes} bytes at {address:#x} on `{}*` {flaw}",
            self.intake.prefix
        ))
    }
}
