//! A slave's AW, W and B. A burst reaches memory as late as it may: when its response is taken.

use super::bus::{Intake, OKAY, Outlet, SLVERR, find};
use super::slave::{Addresses, Dram, delay};
use crate::card::Card;
use crate::ports::{Port, PortId};
use crate::simulate::model::Instance;
use crate::simulate::noise::Noise;
use crate::simulate::{Breach, Channels};
use std::collections::VecDeque;
use std::ops::Range;

/// It takes no burst while this many lines await a response, and no beat while twice as many do.
const BACKLOG: usize = 96;

struct Beat {
    bytes: [u8; 72],
    strobes: u128,
    is_last: bool,
}

struct Burst {
    lines: Range<u64>,
    due: u64,
}

impl Burst {
    fn beats(&self) -> usize {
        (self.lines.end - self.lines.start) as usize
    }
}

pub struct Writes {
    addresses: Addresses,
    intake: Intake,
    outlet: Outlet,
    /// `wdata`, `wstrb` and `wlast`.
    fields: [PortId; 3],
    user: Option<PortId>,
    /// `bid` and `bresp`.
    flags: [PortId; 2],
    bursts: VecDeque<Burst>,
    beats: VecDeque<Beat>,
    /// For each line of `bursts`, whether it is its burst's last.
    lasts: VecDeque<bool>,
    pub passed: u64,
}

impl Writes {
    pub fn new(ports: &[Port], prefix: &str, card: &Card) -> Self {
        let pin = |name| find(ports, prefix, name);
        Self {
            addresses: Addresses::new(ports, format!("{prefix}aw")),
            intake: Intake::new(ports, format!("{prefix}w")),
            outlet: Outlet::new(ports, &format!("{prefix}b")),
            fields: ["wdata", "wstrb", "wlast"].map(pin),
            user: (card.beat_bytes() > 64).then(|| pin("wuser")),
            flags: ["bid", "bresp"].map(pin),
            bursts: VecDeque::new(),
            beats: VecDeque::new(),
            lasts: VecDeque::new(),
            passed: 0,
        }
    }

    pub fn is_busy(&self, core: &Instance) -> bool {
        let is_offered = self.addresses.intake.is_offered(core) || self.intake.is_offered(core);
        is_offered || !self.bursts.is_empty() || !self.beats.is_empty()
    }

    pub(super) fn drive(
        &mut self,
        core: &mut Instance,
        dram: &Dram,
        channels: &Channels,
        noise: &mut Noise,
        now: u64,
    ) {
        self.addresses.intake.drive(core, noise, self.lasts.len() < BACKLOG);
        self.intake.drive(core, noise, self.beats.len() < 2 * BACKLOG);
        let is_due = |burst: &Burst| burst.due <= now && burst.beats() <= self.beats.len();
        if self.outlet.drive(core, noise, self.bursts.front().is_some_and(is_due)) {
            let is_spoilt = |line| channels.is_spoilt(dram.channel, line);
            let response = if self.bursts[0].lines.clone().any(is_spoilt) { SLVERR } else { OKAY };
            core.set_bit(self.flags[0], false);
            core.set(self.flags[1], response);
        }
    }

    /// Whether anything passes.
    pub(super) fn observe(
        &mut self,
        core: &Instance,
        dram: &mut Dram,
        channels: &mut Channels,
        noise: &mut Noise,
        now: u64,
    ) -> Result<bool, Breach> {
        let answers = self.outlet.observe(core);
        if answers {
            self.store_oldest(dram, channels);
        }
        let checked = self.lasts.len().min(self.beats.len());
        let burst = self.addresses.observe(core, dram)?;
        let takes = self.intake.observe(core)?;
        if takes {
            self.beats.push_back(self.beat(core));
            self.passed += 1;
        } else if burst.is_none() {
            return Ok(answers);
        }
        if let Some(lines) = burst {
            let done = lines.clone().fold(now, |_, line| dram.serve(now, line, true));
            self.lasts.extend(lines.clone().map(|line| line + 1 == lines.end));
            self.bursts.push_back(Burst { lines, due: done + delay(noise) });
        }
        let mut fresh = checked..self.lasts.len().min(self.beats.len());
        if fresh.any(|k| self.beats[k].is_last != self.lasts[k]) {
            return Err(format!("`{}last` is not with its burst's last beat", self.intake.prefix));
        }
        Ok(true)
    }

    fn beat(&self, core: &Instance) -> Beat {
        let [data, strobes, last] = self.fields;
        let mut beat =
            Beat { bytes: [0; 72], strobes: core.get(strobes).into(), is_last: core.is_high(last) };
        beat.bytes[..64].copy_from_slice(core.bytes(data));
        if let Some(user) = self.user.map(|user| core.bytes(user)) {
            beat.bytes[64..].copy_from_slice(&user[..8]);
            beat.strobes |= u128::from(user[8]) << 64;
        }
        beat
    }

    fn store_oldest(&mut self, dram: &Dram, channels: &mut Channels) {
        let burst = self.bursts.pop_front().expect("a response has its burst");
        self.lasts.drain(..burst.beats());
        for (beat, line) in self.beats.drain(..burst.beats()).zip(burst.lines) {
            let mut strobes = beat.strobes;
            while strobes != 0 {
                let first = strobes.trailing_zeros();
                let end = first + (strobes >> first).trailing_ones();
                let mut place = dram.place(line);
                place.byte += u64::from(first);
                channels.write(place, &beat.bytes[first as usize..end as usize]);
                strobes = strobes >> end << end;
            }
        }
    }
}
