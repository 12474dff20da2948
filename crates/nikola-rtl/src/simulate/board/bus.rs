//! One of AXI's five channels, from the side of the board.

use crate::ports::{Handshake, Port, PortId};
use crate::simulate::Breach;
use crate::simulate::model::Instance;
use crate::simulate::noise::{Noise, Stalls};

pub const OKAY: u64 = 0;
pub const SLVERR: u64 = 2;

pub fn find(ports: &[Port], prefix: &str, name: &str) -> PortId {
    let place = ports.iter().position(|port| port.name.strip_prefix(prefix) == Some(name));
    place.expect("a shell has this port")
}

/// Its handshake, and all its other signals.
fn signals(ports: &[Port], prefix: &str) -> (Handshake, Vec<PortId>) {
    let (valid, ready) = (find(ports, prefix, "valid"), find(ports, prefix, "ready"));
    let is_payload =
        |&id: &PortId| ports[id].name.starts_with(prefix) && id != valid && id != ready;
    (Handshake { valid, ready }, (0..ports.len()).filter(is_payload).collect())
}

/// A channel on which the kernel offers.
pub struct Intake {
    pub prefix: String,
    handshake: Handshake,
    payload: Vec<PortId>,
    stalls: Stalls,
    /// What was offered in the last clock, if it was not taken.
    held: Option<Vec<u8>>,
}

impl Intake {
    pub fn new(ports: &[Port], prefix: String) -> Self {
        let (handshake, payload) = signals(ports, &prefix);
        Self { prefix, handshake, payload, stalls: Stalls::default(), held: None }
    }

    pub fn drive(&mut self, core: &mut Instance, noise: &mut Noise, has_room: bool) {
        let is_willing = !noise.is_on() || self.stalls.is_ready(noise, self.held.is_some());
        core.set_bit(self.handshake.ready, has_room && is_willing);
    }

    pub fn is_offered(&self, core: &Instance) -> bool {
        core.is_high(self.handshake.valid)
    }

    /// Whether a word passes. One that was offered must stay as it was until it does.
    pub fn observe(&mut self, core: &Instance) -> Result<bool, Breach> {
        if !self.is_offered(core) {
            return match self.held {
                Some(_) => Err(format!("`{}valid` fell before it was taken", self.prefix)),
                None => Ok(false),
            };
        }
        let passes = core.is_high(self.handshake.ready);
        if !passes || self.held.is_some() {
            let mut word = Vec::new();
            self.payload.iter().for_each(|&port| word.extend_from_slice(core.bytes(port)));
            if self.held.as_ref().is_some_and(|held| *held != word) {
                return Err(format!("`{}*` changed while it was stalled", self.prefix));
            }
            self.held = (!passes).then_some(word);
        }
        Ok(passes)
    }
}

/// A channel on which the board offers.
pub struct Outlet {
    handshake: Handshake,
    payload: Vec<PortId>,
    stalls: Stalls,
    is_offering: bool,
}

impl Outlet {
    pub fn new(ports: &[Port], prefix: &str) -> Self {
        let (handshake, payload) = signals(ports, prefix);
        Self { handshake, payload, stalls: Stalls::default(), is_offering: false }
    }

    /// Whether a new word is offered, whose every signal the caller must then set.
    pub fn drive(&mut self, core: &mut Instance, noise: &mut Noise, has_word: bool) -> bool {
        if self.is_offering {
            return false;
        }
        self.is_offering = has_word && (!noise.is_on() || self.stalls.is_willing(noise));
        if noise.is_on() && core.is_high(self.handshake.valid) {
            self.payload.iter().for_each(|&port| core.scramble(port, noise));
        }
        core.set_bit(self.handshake.valid, self.is_offering);
        self.is_offering
    }

    /// Whether a word passes.
    pub fn observe(&mut self, core: &Instance) -> bool {
        let passes = self.is_offering && core.is_high(self.handshake.ready);
        self.is_offering &= !passes;
        passes
    }
}
