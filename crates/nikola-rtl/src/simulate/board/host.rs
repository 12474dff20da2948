//! An AXI4-Lite master, with one transfer at a time.

use super::bus::{Intake, OKAY, Outlet, find};
use crate::card::shell::CONTROL_PREFIX;
use crate::ports::{Port, PortId};
use crate::simulate::Breach;
use crate::simulate::model::Instance;
use crate::simulate::noise::Noise;

/// A channel, with what it has yet to send on its ports.
struct Sending {
    outlet: Outlet,
    ports: Vec<PortId>,
    words: Option<Vec<u64>>,
}

pub struct Host {
    /// AW, W and AR.
    sendings: [Sending; 3],
    /// B and R, each with the port of its response.
    answers: [(Intake, PortId); 2],
    data: PortId,
    /// Which of `answers` is due.
    awaited: Option<usize>,
    answer: Option<u32>,
}

impl Host {
    pub fn new(ports: &[Port]) -> Self {
        let pin = |name: &str| find(ports, CONTROL_PREFIX, name);
        let sending = |side: &str, names: &[&str]| Sending {
            outlet: Outlet::new(ports, &format!("{CONTROL_PREFIX}{side}")),
            ports: names.iter().map(|name| pin(name)).collect(),
            words: None,
        };
        let answer = |side| {
            (Intake::new(ports, format!("{CONTROL_PREFIX}{side}")), pin(&format!("{side}resp")))
        };
        Self {
            sendings: [
                sending("aw", &["awaddr"]),
                sending("w", &["wdata", "wstrb"]),
                sending("ar", &["araddr"]),
            ],
            answers: ["b", "r"].map(answer),
            data: pin("rdata"),
            awaited: None,
            answer: None,
        }
    }

    pub fn write(&mut self, offset: u64, value: u32, strobes: u8) {
        self.sendings[0].words = Some(vec![offset]);
        self.sendings[1].words = Some(vec![value.into(), strobes.into()]);
        self.awaited = Some(0);
    }

    pub fn read(&mut self, offset: u64) {
        self.sendings[2].words = Some(vec![offset]);
        self.awaited = Some(1);
    }

    /// Whether the kernel has taken all of the transfer.
    pub fn has_sent(&self) -> bool {
        self.sendings.iter().all(|sending| sending.words.is_none())
    }

    /// Once the transfer has ended: what was read, or zero for a write.
    pub fn answer(&mut self) -> Option<u32> {
        self.answer.take()
    }

    pub fn drive(&mut self, core: &mut Instance, noise: &mut Noise) {
        for Sending { outlet, ports, words } in &mut self.sendings {
            if outlet.drive(core, noise, words.is_some()) {
                let words = words.iter().flatten();
                ports.iter().zip(words).for_each(|(&port, &word)| core.set(port, word));
            }
        }
        for (intake, _) in &mut self.answers {
            intake.drive(core, noise, true);
        }
    }

    /// Whether anything passes.
    pub fn observe(&mut self, core: &Instance) -> Result<bool, Breach> {
        let due = self.awaited.filter(|_| self.has_sent());
        let mut has_moved = false;
        for (side, (intake, response)) in self.answers.iter_mut().enumerate() {
            if intake.is_offered(core) && (due != Some(side) || core.get(*response) != OKAY) {
                return Err(format!("`{}valid` is not the OKAY of a transfer", intake.prefix));
            }
            if intake.observe(core)? {
                self.answer = Some(if side == 0 { 0 } else { core.get(self.data) as u32 });
                (self.awaited, has_moved) = (None, true);
            }
        }
        for sending in &mut self.sendings {
            if sending.outlet.observe(core) {
                (sending.words, has_moved) = (None, true);
            }
        }
        Ok(has_moved)
    }
}
