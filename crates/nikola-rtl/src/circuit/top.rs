//! Puts a circuit's queues, actors and ports together.

use super::builder::{Builder, End, any};
use super::faults::{Cause, FilterFault, RULES};
use super::{Actor, Body, Circuit, Kind};
use crate::lower::first_report;
use crate::netlist::{Logic, Netlist};
use crate::parts::STREAM_SHELL;
use crate::ports::{Handshake, Port, PortId, Stream};
use nikola_lang::{Error, ErrorKind, Result};

/// The clocks for which a generated core may work on a firing, with no element in or out.
const CORE_PATIENCE: u32 = 1 << 24;

pub struct Top<'c> {
    pub(super) circuit: &'c Circuit,
    pub(super) name: String,
    pub(super) netlist: Netlist,
    pub(super) faults: Vec<FilterFault>,
    pub(super) pins: Pins,
}

/// Its ports, as those who drive it see them.
pub(super) struct Pins {
    pub all: Vec<Port>,
    pub reset: PortId,
    pub inputs: Vec<Stream>,
    pub outputs: Vec<Stream>,
    pub busy: PortId,
    pub fault: PortId,
    pub fault_number: PortId,
    pub fault_details: PortId,
}

/// The faults so far, and the wires that report them: whether one has come, its number and details.
#[derive(Default)]
struct Watch {
    faults: Vec<FilterFault>,
    reports: Vec<[Logic; 3]>,
}

impl Watch {
    fn add(&mut self, actor: usize, causes: impl Iterator<Item = Cause>, wires: [Logic; 3]) {
        let ([fails, number, details], first) =
            (wires, Logic::number(self.faults.len() as i128, 16));
        self.faults.extend(causes.map(|cause| FilterFault { actor, cause }));
        self.reports.push([fails, first.infix("+", number.resize(16, false)), details]);
    }
}

pub(super) fn core_name(top: &str, actor: usize) -> String {
    format!("{top}_filter{actor}")
}

impl<'c> Top<'c> {
    pub fn new(circuit: &'c Circuit, name: &str) -> Result<Self> {
        let (mut builder, mut watch, mut ends) = (Builder::new(), Watch::default(), Vec::new());
        for channel in &circuit.channels {
            builder.netlist.comment(&format!("From `{}` to `{}`", channel.from, channel.to));
            ends.push(builder.queue(channel.bits(), channel.depth));
        }
        builder.netlist.comment("The ports");
        let inputs = circuit.inputs().into_iter().enumerate();
        let inputs = inputs.map(|(k, channel)| builder.input(k, &ends[channel][0])).collect();
        let outputs = circuit.outputs().into_iter().enumerate();
        let outputs = outputs.map(|(k, channel)| builder.output(k, &ends[channel][1])).collect();
        for (number, actor) in circuit.actors.iter().enumerate() {
            builder.netlist.comment(&format!("`{}`", actor.name));
            let from: Vec<_> = actor.inputs.iter().map(|&it| ends[it][1].clone()).collect();
            let to: Vec<_> = actor.outputs.iter().map(|&it| ends[it][0].clone()).collect();
            match &actor.kind {
                Kind::Duplicate => builder.duplicate(&from[0], &to),
                Kind::Deal(weights) => builder.deal(&from[0], &to, weights),
                Kind::Join(weights) => builder.join(&from, &to[0], weights),
                Kind::Filter { .. } => {
                    builder.filter(circuit, (name, number), [&from[0], &to[0]], &mut watch)
                }
            }
        }
        if watch.faults.len() > 1 << 16 {
            let message = format!(
                "a design can tell 65536 faults apart, and this has {}",
                watch.faults.len()
            );
            return Err(Error::new(ErrorKind::Limit, message));
        }
        let [busy, fault, fault_number, fault_details] = builder.status(watch.reports);
        let (Builder { netlist, ports: all, .. }, reset) = (builder, Builder::RESET);
        let pins = Pins { all, reset, inputs, outputs, busy, fault, fault_number, fault_details };
        Ok(Self { circuit, name: name.into(), netlist, faults: watch.faults, pins })
    }
}

impl Builder {
    /// Gives the wires of `tvalid`, `tready`, `tdata`, `tkeep` and `tlast`.
    fn stream_ports(&mut self, name: String, bits: u32, is_input: bool) -> (Stream, [Logic; 5]) {
        let signals = [("valid", 1), ("ready", 1), ("data", bits), ("keep", bits / 8), ("last", 1)];
        let ports = signals.map(|(it, bits)| {
            self.port(format!("{name}_t{it}"), bits, is_input != (it == "ready"))
        });
        let [valid, ready, data, keep, last] = ports.each_ref().map(|port| port.0);
        (
            Stream { handshake: Handshake { valid, ready }, data, keep, last },
            ports.map(|port| port.1),
        )
    }

    fn input(&mut self, number: usize, to: &End) -> Stream {
        let (stream, [valid, ready, data, keep, last]) =
            self.stream_ports(format!("in{number}"), to.link.data.width(), true);
        self.netlist.assign(&ready, self.resetn.clone() & to.link.ready.clone());
        self.netlist.assign(&to.link.valid, valid.clone() & keep.slice(0, 1));
        self.netlist.assign(&to.link.data, data);
        self.netlist.assign(&to.has_ended, valid & ready & last);
        stream
    }

    fn output(&mut self, number: usize, from: &End) -> Stream {
        let (stream, [valid, ready, data, keep, last]) =
            self.stream_ports(format!("out{number}"), from.link.data.width(), false);
        let closes = from.has_ended.clone()
            & !self.since("closed", valid.clone() & ready.clone() & last.clone());
        self.netlist.assign(&valid, self.resetn.clone() & (from.link.valid.clone() | closes));
        self.netlist.assign(&from.link.ready, ready.clone());
        self.netlist.assign(&data, from.link.data.clone());
        self.netlist.assign(&keep, Logic::Repeat(keep.width(), from.link.valid.clone().into()));
        self.netlist.assign(&last, from.has_ended.clone());
        self.busy.push(valid & ready);
        stream
    }

    fn filter(
        &mut self,
        circuit: &Circuit,
        (top, number): (&str, usize),
        [from, to]: [&End; 2],
        watch: &mut Watch,
    ) {
        let actor @ Actor { kind: Kind::Filter { takes, gives, body }, .. } =
            &circuit.actors[number]
        else {
            unreachable!("it is a filter")
        };
        let ([feed, give], rate) =
            ([from, to].map(|end| self.link(end.link.data.width())), [*takes, *gives]);
        let mut has_failed = Logic::FALSE;
        match body {
            Body::Given(given) => {
                self.given(given, [&feed, &give], &circuit.channels[actor.outputs[0]])
            }
            Body::Core(core) => {
                let failure = self.core(core, core_name(top, number), rate, [&feed, &give]);
                has_failed = failure.has_failed.clone();
                watch.add(
                    number,
                    core.faults().map(Cause::Core),
                    [failure.has_failed, failure.number, failure.details],
                );
            }
        }
        let [busy, breaks, rule, missing] =
            [("busy", 1), ("breaks", 1), ("rule", 2), ("missing", 64)]
                .map(|(role, bits)| self.netlist.wire(role, bits));
        let stopped = has_failed | self.since("broken", breaks.clone());
        let patience = actor.given().map_or(CORE_PATIENCE, |given| given.patience);
        self.part(
            &STREAM_SHELL,
            &[
                ("IN", feed.data.width()),
                ("OUT", give.data.width()),
                ("TAKES", *takes as u32),
                ("GIVES", *gives as u32),
                ("PATIENCE", patience),
                ("IS_GIVEN", actor.given().is_some().into()),
            ],
            &[
                ("in_valid", &from.link.valid),
                ("in_data", &from.link.data),
                ("in_end", &from.has_ended),
                ("feed_ready", &feed.ready),
                ("give_valid", &give.valid),
                ("give_data", &give.data),
                ("out_ready", &to.link.ready),
                ("stopped", &stopped),
            ],
            &[
                ("in_ready", &from.link.ready),
                ("feed_valid", &feed.valid),
                ("feed_data", &feed.data),
                ("give_ready", &give.ready),
                ("out_valid", &to.link.valid),
                ("out_data", &to.link.data),
                ("out_end", &to.has_ended),
                ("busy", &busy),
                ("breaks", &breaks),
                ("rule", &rule),
                ("missing", &missing),
            ],
        );
        self.busy.push(busy);
        let module = actor.given().map(|given| given.module.clone());
        let cause = |rule| Cause::Rule { rule, module: module.clone(), rate, patience };
        watch.add(number, RULES.into_iter().map(cause), [breaks, rule, missing]);
    }

    /// The ports `busy`, `fault`, `fault_number` and `fault_details`. The first fault stays.
    fn status(&mut self, reports: Vec<[Logic; 3]>) -> [PortId; 4] {
        self.netlist.comment("How it fares");
        let bits = reports.iter().map(|[.., details]| details.width()).max().unwrap_or(64);
        let widen = |[fails, number, details]: [Logic; 3]| {
            (fails, Logic::join([number, details.resize(bits, false)]))
        };
        let reports = reports.into_iter().map(widen).collect();
        let (fails, report) = first_report(&mut self.netlist, reports, bits as usize / 64);
        let has_failed = self.since("failed", fails.clone());
        let report = self.netlist.register("report", &!has_failed.clone(), report);
        let busy = any(std::mem::take(&mut self.busy)) | (fails & !has_failed.clone());
        let values = [
            ("busy", busy),
            ("fault", has_failed),
            ("fault_number", report.slice(0, 16)),
            ("fault_details", report.slice(16, bits)),
        ];
        values.map(|(name, value)| {
            let (id, wire) = self.port(name.into(), value.width(), false);
            self.netlist.assign(&wire, value);
            id
        })
    }
}
