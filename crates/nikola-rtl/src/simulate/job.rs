//! One job, from its `start` to its `done`, with the rules of the ports checked in every clock.

use super::Breach;
use super::model::Instance;
use super::noise::{Noise, Stalls};
use super::streams::{Receiver, Sender};
use crate::ports::{Group, Ports};
use crate::value::Value;
use nikola_core::ir::ScalarType;

/// The longest result on a bench that has limits.
const MAX_BEATS: usize = 1 << 21;

pub enum Ending {
    Results(Vec<Value<'static>>),
    Fault { number: usize, details: Vec<i64> },
}

/// What the core says while `done_valid`.
#[derive(PartialEq)]
enum Report {
    Words(Vec<Vec<u64>>),
    Fault { number: usize, details: Vec<i64> },
}

/// Resets for one clock, while every input is as random as the registers are.
pub fn reset(core: &mut Instance, ports: &Ports) -> Result<(), Breach> {
    core.set(ports.reset, false);
    core.settle();
    core.tick();
    if let Some(port) = ports.handshake_outputs().find(|&port| core.is_high(port)) {
        return Err(format!("`{}` is high in reset", ports.all[port].name));
    }
    core.set(ports.reset, true);
    Ok(())
}

/// How the job ended, and its clocks.
pub fn run(
    core: &mut Instance,
    ports: &Ports,
    arguments: &[Value],
    noise: &mut Noise,
    max_idle_clocks: Option<u64>,
) -> Result<(Ending, u64), Breach> {
    let sender = |(group, value)| Sender::new(group, value, ports.lanes);
    let mut job = Job {
        ports,
        arguments,
        senders: ports.params.iter().zip(arguments).filter_map(sender).collect(),
        receivers: ports.results.iter().filter_map(Receiver::new).collect(),
        phase: Phase::Waiting,
        start_stalls: Stalls::default(),
        done_stalls: Stalls::default(),
        report: None,
    };
    let (mut clocks, mut idle_clocks) = (0, 0);
    while job.phase != Phase::Ended {
        clocks += u64::from(job.phase == Phase::Running);
        job.drive(core, noise);
        core.settle();
        let has_moved =
            job.observe(core).map_err(|breach| format!("{breach}, in clock {clocks}"))?;
        core.tick();
        idle_clocks = if has_moved { 0 } else { idle_clocks + 1 };
        if max_idle_clocks.is_some_and(|limit| idle_clocks > limit) {
            let awaited = job.awaited().unwrap_or("`done_valid`".into());
            return Err(format!(
                "a deadlock, with no port moving for {idle_clocks} clocks up to clock {clocks}; \
                 the job lacks {awaited}"
            ));
        }
        let is_endless = |end: &&Receiver| max_idle_clocks.is_some() && end.beats() > MAX_BEATS;
        if let Some(end) = job.receivers.iter().find(is_endless) {
            return Err(format!("`{}` has no `tlast` in {MAX_BEATS} beats", end.name()));
        }
    }
    Ok((job.ending()?, clocks))
}

#[derive(PartialEq)]
enum Phase {
    Waiting,
    Starting,
    Running,
    Ended,
}

struct Job<'a> {
    ports: &'a Ports,
    arguments: &'a [Value<'a>],
    senders: Vec<Sender<'a>>,
    receivers: Vec<Receiver<'a>>,
    phase: Phase,
    start_stalls: Stalls,
    done_stalls: Stalls,
    report: Option<Report>,
}

impl Job<'_> {
    fn drive(&mut self, core: &mut Instance, noise: &mut Noise) {
        let ports = self.ports;
        let words = ports.params.iter().flat_map(|group| &group.words);
        if self.phase == Phase::Waiting && self.start_stalls.is_willing(noise) {
            self.phase = Phase::Starting;
            let values = self.arguments.iter().flat_map(|value| &value.words);
            words.zip(values).for_each(|(&port, &value)| core.set(port, value));
        } else if self.phase != Phase::Starting {
            words.for_each(|&port| core.scramble(port, noise));
        }
        core.set(ports.start.valid, self.phase == Phase::Starting);
        core.set(ports.done.ready, self.done_stalls.is_ready(noise, self.report.is_some()));
        self.senders.iter_mut().for_each(|sender| sender.drive(core, noise));
        self.receivers.iter_mut().for_each(|receiver| receiver.drive(core, noise));
    }

    /// Whether any port moves.
    fn observe(&mut self, core: &Instance) -> Result<bool, Breach> {
        let mut has_moved = self.observe_done(core)?;
        let has_started = matches!(self.phase, Phase::Running | Phase::Ended);
        for sender in &mut self.senders {
            has_moved |= sender.observe(core);
        }
        for receiver in &mut self.receivers {
            has_moved |= receiver.observe(core, has_started)?;
        }
        if core.passes(self.ports.start) {
            (self.phase, has_moved) = (Phase::Running, true);
        }
        Ok(has_moved)
    }

    fn observe_done(&mut self, core: &Instance) -> Result<bool, Breach> {
        if !core.is_high(self.ports.done.valid) {
            return self.report.as_ref().map_or(Ok(false), |_| Err("`done_valid` fell".into()));
        }
        if let Some(awaited) = self.awaited() {
            return Err(format!("`done_valid` is high before {awaited}"));
        }
        let report = Some(self.read_report(core));
        if self.report.is_some() && self.report != report {
            return Err("a result changed while `done` was stalled".into());
        }
        self.report = report;
        if core.is_high(self.ports.done.ready) {
            self.phase = Phase::Ended;
        }
        Ok(self.phase == Phase::Ended)
    }

    /// What has yet to pass before `done`.
    fn awaited(&self) -> Option<String> {
        if self.phase != Phase::Running {
            return Some("its start".into());
        }
        let inputs = self.senders.iter().filter(|end| !end.has_ended).map(|end| end.name);
        let outputs = self.receivers.iter().filter(|end| !end.has_ended).map(Receiver::name);
        let names: Vec<_> = inputs.chain(outputs).collect();
        (!names.is_empty()).then(|| format!("the `tlast` of `{}`", names.join("`, `")))
    }

    fn read_report(&self, core: &Instance) -> Report {
        let ports = self.ports;
        if core.is_high(ports.fault) {
            let details = core.bytes(ports.fault_details).as_chunks().0.iter();
            let details = details.map(|&bytes| i64::from_le_bytes(bytes)).collect();
            return Report::Fault { number: core.get(ports.fault_number) as usize, details };
        }
        let words = |group: &Group| group.words.iter().map(|&port| core.get(port)).collect();
        Report::Words(ports.results.iter().map(words).collect())
    }

    fn ending(self) -> Result<Ending, Breach> {
        let words = match self.report.expect("`done` has passed") {
            Report::Fault { number, details } => return Ok(Ending::Fault { number, details }),
            Report::Words(words) => words,
        };
        let mut receivers = self.receivers.into_iter();
        let value = |(Group { name, ty, .. }, words): (&Group, Vec<u64>)| {
            let bytes = match ty.is_array().then(|| receivers.next()).flatten() {
                Some(receiver) => receiver.into_bytes(&words, self.ports.lanes)?,
                None => Vec::new(),
            };
            let is_truth = || bytes.iter().all(|&byte| byte < 2) && (ty.is_array() || words[0] < 2);
            if ty.scalar == ScalarType::Bool && !is_truth() {
                return Err(format!("`{name}` has a `bool` that is neither 0 nor 1"));
            }
            Ok(Value { ty: *ty, words, bytes: bytes.into() })
        };
        let values = self.ports.results.iter().zip(words).map(value);
        values.collect::<Result<_, _>>().map(Ending::Results)
    }
}
