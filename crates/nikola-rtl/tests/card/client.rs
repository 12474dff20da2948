//! Drives one of a shell's ports from a script.

use nikola_rtl::ports::{Handshake, PortId};
use nikola_rtl::simulate::model::Instance;
use nikola_rtl::simulate::noise::{Noise, Stalls};
use std::collections::VecDeque;

#[derive(Clone, Debug)]
pub enum Request {
    Read { line: u64, count: u64 },
    Write { line: u64, data: Vec<u8>, mask: u64 },
}

/// A port's pins. It lacks some of them, by its kind.
#[derive(Clone, Copy)]
pub struct Pins {
    pub request: Handshake,
    pub line: PortId,
    pub count: Option<PortId>,
    pub is_write: Option<PortId>,
    /// The data and the mask.
    pub written: Option<(PortId, PortId)>,
    pub answer: Option<(Handshake, PortId)>,
}

pub struct Client {
    pins: Pins,
    stalls: [Stalls; 2],
    pub script: VecDeque<Request>,
    /// It never takes its data.
    pub is_deaf: bool,
    pub taken: Vec<Request>,
    pub received: Vec<u8>,
    /// The clocks in which each request was taken, and each line received.
    pub taken_at: Vec<u64>,
    pub received_at: Vec<u64>,
}

impl Client {
    pub fn new(pins: Pins) -> Self {
        let (stalls, script, taken, received, taken_at, received_at) = Default::default();
        Self { pins, stalls, script, is_deaf: false, taken, received, taken_at, received_at }
    }

    /// Forgets its script and its past.
    pub fn clear(&mut self) {
        *self = Self::new(self.pins);
    }

    /// With noise it withdraws requests too, and leaves junk in their place.
    pub fn drive(&mut self, core: &mut Instance, noise: &mut Noise) {
        let Pins { request, line: line_pin, count: count_pin, is_write, written, answer } =
            self.pins;
        let next = self.script.front().filter(|_| self.stalls[0].is_willing(noise));
        core.set_bit(request.valid, next.is_some());
        match next {
            None => {
                let pins = [Some(line_pin), count_pin, is_write, written.map(|pins| pins.1)];
                pins.into_iter().flatten().for_each(|pin| core.scramble(pin, noise));
            }
            Some(Request::Read { line, count }) => {
                core.set(line_pin, *line);
                count_pin.inspect(|&pin| core.set(pin, *count));
                is_write.inspect(|&pin| core.set_bit(pin, false));
            }
            Some(Request::Write { line, data, mask }) => {
                let (data_pin, mask_pin) = written.unwrap();
                core.set(line_pin, *line);
                core.bytes_mut(data_pin).copy_from_slice(data);
                core.set(mask_pin, *mask);
                is_write.inspect(|&pin| core.set_bit(pin, true));
            }
        }
        if let Some((answer, _)) = answer {
            core.set_bit(answer.ready, !self.is_deaf && self.stalls[1].is_willing(noise));
        }
    }

    /// Whether anything passes.
    pub fn observe(&mut self, core: &Instance, now: u64) -> bool {
        let takes = core.passes(self.pins.request);
        if takes {
            self.taken.push(self.script.pop_front().unwrap());
            self.taken_at.push(now);
        }
        let answer = self.pins.answer.filter(|&(answer, _)| core.passes(answer));
        if let Some((_, data)) = answer {
            self.received.extend_from_slice(core.bytes(data));
            self.received_at.push(now);
        }
        takes || answer.is_some()
    }

    /// Whether its port would take a request, or has data.
    pub fn is_port_open(&self, core: &Instance) -> bool {
        let has_data = self.pins.answer.is_some_and(|(answer, _)| core.is_high(answer.valid));
        has_data || core.is_high(self.pins.request.ready)
    }

    /// The lines that it has asked for, or written.
    pub fn lines_taken(&self) -> u64 {
        let lines =
            |request: &_| if let Request::Read { count, .. } = request { *count } else { 1 };
        self.taken.iter().map(lines).sum()
    }

    pub fn has_ended(&self) -> bool {
        let reads = matches!(self.taken.first(), Some(Request::Read { .. }));
        self.is_deaf
            || self.script.is_empty()
                && (!reads || self.received_at.len() as u64 >= self.lines_taken())
    }
}
