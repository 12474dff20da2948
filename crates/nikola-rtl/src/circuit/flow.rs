//! Runs the top of a stream graph, some clocks at a time, for as long as its streams last.

use super::Circuit;
use super::faults::FilterFault;
use super::top::{Pins, Top};
use crate::design::TOP;
use crate::simulate::model::{Instance, Model};
use crate::simulate::noise::{Noise, Stalls};
use nikola_lang::{Error, ErrorKind, Result};
use std::collections::VecDeque;

const RESET_CLOCKS: usize = 16;
/// The clocks that follow the end, in which a given module may yet give too much.
const LAST_CLOCKS: usize = 256;

/// A top that is built. Many flows may share it.
pub struct Simulated {
    model: &'static Model,
    pins: Pins,
    faults: Vec<FilterFault>,
    /// Each filter that is a given module, with the names of its files.
    given: Vec<(String, Vec<String>)>,
    names: Vec<String>,
}

/// What waits to go into one of its inputs.
#[derive(Default)]
pub struct Inlet {
    pub bytes: VecDeque<u8>,
    /// Whether nothing will follow them.
    pub is_last: bool,
    has_ended: bool,
    is_offering: bool,
    stalls: Stalls,
}

/// What has come from one of its outputs.
#[derive(Default)]
pub struct Outlet {
    pub bytes: Vec<u8>,
    /// How many more elements may come.
    pub room: usize,
    pub has_ended: bool,
    stalls: Stalls,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    Worked,
    /// It can do nothing until an inlet has more, or an outlet has room.
    Waiting,
    Ended,
}

pub struct Flow<'s> {
    top: &'s Simulated,
    core: Instance,
    noise: Noise,
    pub inlets: Vec<Inlet>,
    pub outlets: Vec<Outlet>,
    pub clocks: u64,
}

impl Simulated {
    pub fn new(circuit: &Circuit) -> Result<Self> {
        let top = Top::new(circuit, TOP)?;
        let given = circuit.actors.iter().filter_map(|actor| {
            Some((
                actor.name.clone(),
                actor.given()?.files.iter().map(|file| file.0.clone()).collect(),
            ))
        });
        let given: Vec<_> = given.collect();
        // Each given module has passed alone, but two may still define one name.
        let model =
            Model::of(&top.source()?, &top.pins.all).map_err(|error| match error.kind() {
                ErrorKind::Internal if !given.is_empty() => blame(&given, error.message()),
                _ => error,
            })?;
        let names = circuit.actors.iter().map(|actor| actor.name.clone()).collect();
        Ok(Self { model, pins: top.pins, faults: top.faults, given, names })
    }

    /// Resets an instance. With a seed, its ports stall at random, and carry junk while idle.
    pub fn start(&self, stall_seed: Option<u64>) -> Result<Flow<'_>> {
        let pins = &self.pins;
        let mut flow = Flow {
            top: self,
            core: self.model.instance(&pins.all, stall_seed.unwrap_or(0))?,
            noise: Noise::new(stall_seed),
            inlets: pins.inputs.iter().map(|_| Inlet::default()).collect(),
            outlets: pins.outputs.iter().map(|_| Outlet::default()).collect(),
            clocks: 0,
        };
        flow.core.set(pins.reset, false);
        (0..2 * RESET_CLOCKS).try_for_each(|half| flow.evaluate(half % 2 == 1))?;
        flow.core.set(pins.reset, true);
        Ok(flow)
    }
}

/// What Verilator said, as the error of the filters whose files it names, or else of all in `given`.
fn blame(given: &[(String, Vec<String>)], said: &str) -> Error {
    let names_file = |file: &String| format!(" {said}").contains(&format!(" {file}:"));
    let is_named = |filter: &&(_, Vec<String>)| filter.1.iter().any(names_file);
    let is_any_named = given.iter().any(|filter| is_named(&filter));
    let suspects = given.iter().filter(|filter| !is_any_named || is_named(filter));
    let suspects: Vec<_> = suspects.map(|(name, _)| format!("filter `{name}`")).collect();
    match suspects.is_empty() {
        true => Error::new(ErrorKind::Internal, format!("the simulation failed: {said}")),
        false => Error::new(
            ErrorKind::Program,
            format!("{}: its Verilog stopped the simulation: {said}", suspects.join(" or ")),
        ),
    }
}

impl Flow<'_> {
    /// Runs at most so many clocks.
    pub fn run(&mut self, clocks: usize) -> Result<Progress> {
        for clock in 0..clocks {
            let is_stalling = self.drive();
            let is_busy = self.clock()?;
            if self.outlets.iter().all(|outlet| outlet.has_ended) {
                self.drive();
                (0..LAST_CLOCKS).try_for_each(|_| self.clock().map(drop))?;
                return Ok(Progress::Ended);
            }
            if is_busy || is_stalling {
                continue;
            }
            let is_fed = |inlet: &Inlet| inlet.has_ended || inlet.is_offering;
            let is_drained = |outlet: &Outlet| outlet.has_ended || outlet.room > 0;
            if self.inlets.iter().all(is_fed) && self.outlets.iter().all(is_drained) {
                let message = format!(
                    "the design of `{}` is stuck in clock {}: it has input and room, and nothing in it moves",
                    self.top.names.join("`, `"),
                    self.clocks
                );
                return Err(Error::new(ErrorKind::Internal, message));
            }
            return Ok(if clock == 0 { Progress::Waiting } else { Progress::Worked });
        }
        Ok(Progress::Worked)
    }

    /// Sets its inputs, and says whether a port holds back by chance.
    fn drive(&mut self) -> bool {
        let (core, noise, mut is_stalling) = (&mut self.core, &mut self.noise, false);
        let (pins, is_noisy) = (&self.top.pins, noise.is_on());
        for (inlet, port) in
            self.inlets.iter_mut().zip(&pins.inputs).filter(|(it, _)| !it.is_offering)
        {
            let has_beat = !inlet.has_ended && (inlet.is_last || !inlet.bytes.is_empty());
            inlet.is_offering = has_beat && (!is_noisy || inlet.stalls.is_willing(noise));
            is_stalling |= has_beat && !inlet.is_offering;
            core.set_bit(port.handshake.valid, inlet.is_offering);
            [port.data, port.keep, port.last].into_iter().for_each(|id| core.scramble(id, noise));
            if inlet.is_offering {
                let (has_element, size) = (!inlet.bytes.is_empty(), core.bytes(port.data).len());
                core.bytes_mut(port.data).fill_with(|| inlet.bytes.pop_front().unwrap_or(0));
                for (k, byte) in core.bytes_mut(port.keep).iter_mut().enumerate() {
                    *byte =
                        if has_element { u8::MAX >> (8 * k + 8).saturating_sub(size) } else { 0 };
                }
                core.set_bit(port.last, inlet.is_last && inlet.bytes.is_empty());
            }
        }
        for (outlet, port) in self.outlets.iter_mut().zip(&pins.outputs) {
            // The last beat is empty, and needs no room.
            let can_take = outlet.room > 0 || core.is_high(port.last);
            let is_ready = can_take && (!is_noisy || outlet.stalls.is_willing(noise));
            is_stalling |= can_take && !is_ready;
            core.set_bit(port.handshake.ready, is_ready);
        }
        is_stalling
    }

    /// Runs a clock, and says whether the top was busy in it.
    fn clock(&mut self) -> Result<bool> {
        self.evaluate(false)?;
        let (core, pins) = (&self.core, &self.top.pins);
        if core.is_high(pins.fault) {
            return Err(self.fault());
        }
        for (inlet, port) in self.inlets.iter_mut().zip(&pins.inputs) {
            if core.passes(port.handshake) {
                (inlet.is_offering, inlet.has_ended) = (false, core.is_high(port.last));
            }
        }
        for (outlet, port) in self.outlets.iter_mut().zip(&pins.outputs) {
            if core.passes(port.handshake) {
                outlet.has_ended = core.is_high(port.last);
                if core.is_high(port.keep) {
                    outlet.bytes.extend_from_slice(core.bytes(port.data));
                    outlet.room -= 1;
                }
            }
        }
        let is_busy = core.is_high(pins.busy);
        self.clocks += 1;
        self.evaluate(true).map(|()| is_busy)
    }

    fn evaluate(&mut self, clock: bool) -> Result<()> {
        self.core.evaluate(clock).map_err(|said| blame(&self.top.given, &said))
    }

    fn fault(&self) -> Error {
        let (core, Simulated { pins, faults, names, .. }) = (&self.core, self.top);
        let details = core.bytes(pins.fault_details).as_chunks().0.iter();
        let details: Vec<_> = details.map(|&bytes| i64::from_le_bytes(bytes)).collect();
        let FilterFault { actor, cause } = &faults[core.get(pins.fault_number) as usize];
        let error = cause.error(&details);
        let named =
            Error::new(error.kind(), format!("filter `{}`: {}", names[*actor], error.message()));
        error.site().into_iter().fold(named, |named, site| named.at(site.clone()))
    }
}
