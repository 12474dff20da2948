//! The far ends of a core's streams. Each is driven before a clock's edge, and then looks at it.

use super::Breach;
use super::model::Instance;
use super::noise::{Noise, Stalls};
use crate::ports::{Group, Stream};
use crate::value::{Value, beat_sizes};
use std::iter::Peekable;

/// Sends an array.
pub struct Sender<'a> {
    pub name: &'a str,
    stream: Stream,
    beats: Peekable<Box<dyn Iterator<Item = &'a [u8]> + 'a>>,
    stalls: Stalls,
    is_offering: bool,
    pub has_ended: bool,
}

impl<'a> Sender<'a> {
    /// `None` for a scalar.
    pub fn new(group: &'a Group, value: &'a Value, lanes: usize) -> Option<Self> {
        let stream = group.stream?;
        let beats: Box<dyn Iterator<Item = _>> = Box::new(value.beats(lanes));
        let (name, beats, stalls) = (&group.name, beats.peekable(), Stalls::default());
        Some(Self { name, stream, beats, stalls, is_offering: false, has_ended: false })
    }

    pub fn drive(&mut self, core: &mut Instance, noise: &mut Noise) {
        if self.is_offering {
            return;
        }
        let Stream { handshake, data, keep, last } = self.stream;
        [data, keep, last].into_iter().for_each(|port| core.scramble(port, noise));
        let is_willing = self.stalls.is_willing(noise);
        if let Some(beat) = self.beats.next_if(|_| is_willing) {
            core.bytes_mut(data)[..beat.len()].copy_from_slice(beat);
            for (place, byte) in core.bytes_mut(keep).iter_mut().enumerate() {
                *byte = keep_byte(beat.len(), place);
            }
            core.set(last, self.beats.peek().is_none());
            self.is_offering = true;
        }
        core.set(handshake.valid, self.is_offering);
    }

    /// Whether a beat passes.
    pub fn observe(&mut self, core: &Instance) -> bool {
        let passes = core.passes(self.stream.handshake);
        if passes {
            (self.is_offering, self.has_ended) = (false, self.beats.peek().is_none());
        }
        passes
    }
}

/// Byte `place` of the `tkeep` that keeps the first `size` bytes.
fn keep_byte(size: usize, place: usize) -> u8 {
    ((1u16 << size.saturating_sub(8 * place).min(8)) - 1) as u8
}

/// Receives an array, whose shape is told only at the end.
pub struct Receiver<'a> {
    group: &'a Group,
    stream: Stream,
    stalls: Stalls,
    /// The `tdata`, `tkeep` and `tlast` of a beat that is stalled.
    held: Option<Vec<u8>>,
    bytes: Vec<u8>,
    /// How many bytes each beat kept, if they were its first.
    sizes: Vec<Option<u16>>,
    pub has_ended: bool,
}

impl<'a> Receiver<'a> {
    /// `None` for a scalar.
    pub fn new(group: &'a Group) -> Option<Self> {
        let (stream, stalls) = (group.stream?, Stalls::default());
        let (bytes, sizes) = Default::default();
        Some(Self { group, stream, stalls, held: None, bytes, sizes, has_ended: false })
    }

    pub fn name(&self) -> &'a str {
        &self.group.name
    }

    pub fn beats(&self) -> usize {
        self.sizes.len()
    }

    pub fn drive(&mut self, core: &mut Instance, noise: &mut Noise) {
        core.set(self.stream.handshake.ready, self.stalls.is_ready(noise, self.held.is_some()));
    }

    /// Whether a beat passes.
    pub fn observe(&mut self, core: &Instance, has_started: bool) -> Result<bool, Breach> {
        let (Stream { handshake, data, keep, last }, name) = (self.stream, self.name());
        let beat = || [data, keep, last].map(|port| core.bytes(port)).concat();
        match (core.is_high(handshake.valid), self.held.take()) {
            (false, None) => return Ok(false),
            (false, Some(_)) => return Err(format!("`{name}` withdrew a stalled beat")),
            (_, Some(held)) if held != beat() => {
                return Err(format!("`{name}` changed a stalled beat"));
            }
            _ if !has_started => return Err(format!("`{name}` has a beat before the start")),
            _ if self.has_ended => return Err(format!("`{name}` has a beat after its `tlast`")),
            _ => {}
        }
        if !core.is_high(handshake.ready) {
            self.held = Some(beat());
            return Ok(false);
        }
        let keep = core.bytes(keep);
        let size: usize = keep.iter().map(|byte| byte.count_ones() as usize).sum();
        let is_packed = keep.iter().enumerate().all(|(at, &byte)| byte == keep_byte(size, at));
        self.sizes.push(is_packed.then_some(size as u16));
        self.bytes.extend_from_slice(&core.bytes(data)[..size]);
        self.has_ended = core.is_high(last);
        Ok(true)
    }

    /// The elements, if the beats were those of an array with these extents.
    pub fn into_bytes(self, extents: &[u64], lanes: usize) -> Result<Vec<u8>, Breach> {
        let array = format!("`{}`, of shape {extents:?},", self.name());
        let (mut due, count) = (beat_sizes(self.group.ty, extents, lanes), self.sizes.len());
        for (beat, &size) in self.sizes.iter().enumerate() {
            match due.next() {
                None => return Err(format!("{array} has {count} beats: its `tlast` is late")),
                Some(due) if size != Some(due as u16) => {
                    return Err(format!("{array} has the wrong `tkeep` in beat {beat} of {count}"));
                }
                Some(_) => {}
            }
        }
        match due.next() {
            Some(_) => Err(format!("{array} has {count} beats: its `tlast` is early")),
            None => Ok(self.bytes),
        }
    }
}
