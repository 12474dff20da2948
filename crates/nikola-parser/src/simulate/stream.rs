//! Drives a parser's AXI4-Stream ports, and checks their rules in every clock.

use super::{Outcome, Report, breach};
use crate::design::Design;
use crate::design::stream::{DONE, FAULT, POSITION, RECORDS, RESET, START, TOKENS, TREE};
use nikola_core::ir::{ScalarType, Type};
use nikola_lang::Result;
use nikola_rtl::Bench;
use nikola_rtl::ports::Group;
use nikola_rtl::simulate::model::{Instance, Model};
use nikola_rtl::simulate::noise::{Noise, Stalls};
use nikola_rtl::simulate::streams::{Receiver, Sender};
use nikola_rtl::value::Value;

pub struct Core {
    pins: Instance,
    noise: Noise,
    max_idle_clocks: Option<u64>,
}

impl Core {
    /// Its registers start at random values, and it is reset for one clock.
    pub fn new(design: &Design, bench: &Bench) -> Result<Self> {
        let model = Model::of(&design.source, &design.ports)?;
        let mut pins = model.instance(&design.ports, bench.stall_seed.unwrap_or(0))?;
        pins.set(RESET, false);
        pins.settle();
        pins.tick();
        let outputs = [START.ready, TOKENS.handshake.ready, TREE.handshake.valid, DONE.valid];
        if let Some(port) = outputs.into_iter().find(|&port| pins.is_high(port)) {
            return Err(breach(format!("`{}` is high in reset", design.ports[port].name)));
        }
        pins.set(RESET, true);
        Ok(Self {
            pins,
            noise: Noise::new(bench.stall_seed),
            max_idle_clocks: bench.max_idle_clocks,
        })
    }

    /// `tokens` has two bytes for each.
    pub fn run(&mut self, design: &Design, tokens: &[u8]) -> Result<Outcome> {
        let group = |name: &str, scalar, stream| {
            let ty = Type::new(scalar, 1);
            Group { name: name.into(), ty, words: Vec::new(), stream: Some(stream) }
        };
        let input = group("tokens", ScalarType::U16, TOKENS);
        let output = group("tree", ScalarType::U8, TREE);
        let tokens =
            Value { ty: input.ty, words: vec![tokens.len() as u64 / 2], bytes: tokens.into() };
        let mut job = Job {
            sender: Sender::new(&input, &tokens, 1).expect("it is a stream"),
            receiver: Receiver::new(&output).expect("it is a stream"),
            start_stalls: Stalls::default(),
            done_stalls: Stalls::default(),
            is_starting: false,
            has_started: false,
            report: None,
            has_ended: false,
        };
        let (mut clocks, mut idle_clocks) = (0, 0);
        while !job.has_ended {
            clocks += u64::from(job.has_started);
            job.drive(&mut self.pins, &mut self.noise);
            self.pins.settle();
            let has_moved = job.observe(&self.pins);
            let has_moved =
                has_moved.map_err(|rule| breach(format!("{rule}, in clock {clocks}")))?;
            self.pins.tick();
            idle_clocks = if has_moved { 0 } else { idle_clocks + 1 };
            if self.max_idle_clocks.is_some_and(|limit| idle_clocks > limit) {
                return Err(breach(format!(
                    "no port moved for {idle_clocks} clocks up to {clocks}"
                )));
            }
        }
        let report = job.report.expect("`done` has passed");
        let word_bytes = design.settings.word_bits / 8;
        let size = if report.records == 0 { 0 } else { job.receiver.beats() * word_bytes };
        if size > design.settings.memory_bytes {
            return Err(breach(format!("it wrote {size} bytes, which its memory does not have")));
        }
        let bytes = job.receiver.into_bytes(&[size as u64], word_bytes).map_err(breach)?;
        Ok(Outcome { report, bytes, clocks })
    }
}

struct Job<'a> {
    sender: Sender<'a>,
    receiver: Receiver<'a>,
    start_stalls: Stalls,
    done_stalls: Stalls,
    is_starting: bool,
    has_started: bool,
    /// As it was when a fault or `done_valid` first showed.
    report: Option<Report>,
    has_ended: bool,
}

impl Job<'_> {
    fn drive(&mut self, pins: &mut Instance, noise: &mut Noise) {
        self.is_starting =
            !self.has_started && (self.is_starting || self.start_stalls.is_willing(noise));
        pins.set(START.valid, self.is_starting);
        pins.set(DONE.ready, self.done_stalls.is_ready(noise, self.report.is_some()));
        self.sender.drive(pins, noise);
        self.receiver.drive(pins, noise);
    }

    /// Whether any port moves.
    fn observe(&mut self, pins: &Instance) -> Result<bool, String> {
        let is_done = pins.is_high(DONE.valid);
        if is_done && !(self.sender.has_ended && self.receiver.has_ended) {
            return Err("`done_valid` is high before the `tlast` of each stream".into());
        }
        let [records, position, fault] = [RECORDS, POSITION, FAULT].map(|port| pins.get(port));
        let is_final = self.has_started && (is_done || fault != 0);
        let report = is_final.then_some(Report { records, position, fault });
        if self.report.is_some() && self.report != report {
            return Err("a fault or a result was not held".into());
        }
        self.report = report;
        self.has_ended = pins.passes(DONE);
        let has_flowed =
            self.sender.observe(pins) | self.receiver.observe(pins, self.has_started)?;
        self.has_started |= pins.passes(START);
        Ok(has_flowed || self.has_ended || pins.passes(START))
    }
}
