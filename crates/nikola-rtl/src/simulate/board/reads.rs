//! A slave's AR and R.

use super::bus::{OKAY, Outlet, SLVERR, find};
use super::slave::{Addresses, Dram, delay};
use crate::card::Card;
use crate::ports::{Port, PortId};
use crate::simulate::model::Instance;
use crate::simulate::noise::Noise;
use crate::simulate::{Breach, Channels};
use std::collections::VecDeque;

/// It takes no burst while it owes this many lines.
const BACKLOG: usize = 128;

struct Owed {
    line: u64,
    due: u64,
    is_last: bool,
}

pub struct Reads {
    addresses: Addresses,
    outlet: Outlet,
    data: PortId,
    user: Option<PortId>,
    /// `rid`, `rresp` and `rlast`.
    flags: [PortId; 3],
    owed: VecDeque<Owed>,
    pub passed: u64,
}

impl Reads {
    pub fn new(ports: &[Port], prefix: &str, card: &Card) -> Self {
        let pin = |name| find(ports, prefix, name);
        Self {
            addresses: Addresses::new(ports, format!("{prefix}ar")),
            outlet: Outlet::new(ports, &format!("{prefix}r")),
            data: pin("rdata"),
            user: (card.beat_bytes() > 64).then(|| pin("ruser")),
            flags: ["rid", "rresp", "rlast"].map(pin),
            owed: VecDeque::new(),
            passed: 0,
        }
    }

    pub fn is_busy(&self, core: &Instance) -> bool {
        !self.owed.is_empty() || self.addresses.intake.is_offered(core)
    }

    pub(super) fn drive(
        &mut self,
        core: &mut Instance,
        dram: &Dram,
        channels: &Channels,
        noise: &mut Noise,
        now: u64,
    ) {
        self.addresses.intake.drive(core, noise, self.owed.len() < BACKLOG);
        if !self.outlet.drive(core, noise, self.owed.front().is_some_and(|owed| owed.due <= now)) {
            return;
        }
        let (Owed { line, is_last, .. }, [id, response, last]) = (&self.owed[0], self.flags);
        let mut place = dram.place(*line);
        channels.read(place, core.bytes_mut(self.data));
        if let Some(user) = self.user {
            place.byte += 64;
            channels.read(place, core.bytes_mut(user));
        }
        core.set_bit(id, false);
        core.set(response, if channels.is_spoilt(dram.channel, *line) { SLVERR } else { OKAY });
        core.set_bit(last, *is_last);
    }

    /// Whether anything passes.
    pub(super) fn observe(
        &mut self,
        core: &Instance,
        dram: &mut Dram,
        noise: &mut Noise,
        now: u64,
    ) -> Result<bool, Breach> {
        let gives = self.outlet.observe(core);
        if gives {
            self.owed.pop_front();
            self.passed += 1;
        }
        let Some(lines) = self.addresses.observe(core, dram)? else { return Ok(gives) };
        let (delay, end) = (delay(noise), lines.end);
        self.owed.extend(lines.map(|line| Owed {
            line,
            due: dram.serve(now, line, false) + delay,
            is_last: line + 1 == end,
        }));
        Ok(true)
    }
}
