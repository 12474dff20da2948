//! The edges of a core: its ports, and the control of a job.

use super::floats::exponent_bits;
use super::{Array, Lowerer};
use crate::design::Latency;
use crate::graph::{Events, Graph, NodeId, Port, Range};
use crate::netlist::Logic;
use crate::parts::{INPUT, JOB, OUTPUT, TIMER};
use crate::schedule::{Controls, Schedule};
use nikola_core::ir::{Def, OpId, ScalarOp, ScalarType, ValueId};
use nikola_lang::Result;
use std::collections::BTreeMap;

const EXTENT_BITS: u32 = 32;

pub struct Job {
    pub controls: Controls,
    idle: Logic,
    closing: Logic,
    /// The job unit's own ports.
    ports: Vec<(&'static str, Port)>,
    /// What must hold before a job has finished, and then before it is reported.
    sent: Vec<Logic>,
    closed: Vec<Logic>,
    /// What the scalar results wait for.
    awaits: Events,
}

impl Job {
    pub fn new(graph: &mut Graph) -> Self {
        let netlist = &mut graph.netlist;
        let controls =
            Controls { clock: netlist.input("aclk", 1), clear: netlist.wire("clear", 1) };
        let ports = vec![
            ("resetn", Port::Reads(netlist.input("aresetn", 1))),
            ("start_valid", Port::Reads(netlist.input("start_valid", 1))),
            ("start_ready", Port::Drives(netlist.output("start_ready", 1))),
            ("done_valid", Port::Drives(netlist.output("done_valid", 1))),
            ("done_ready", Port::Reads(netlist.input("done_ready", 1))),
        ];
        let (idle, closing, (sent, closed, awaits)) =
            (netlist.wire("idle", 1), netlist.wire("closing", 1), Default::default());
        Self { controls, idle, closing, ports, sent, closed, awaits }
    }
}

impl Lowerer<'_> {
    /// The value that a port had when the job started.
    fn argument(&mut self, name: String, bits: u32, range: Range) -> NodeId {
        let (port, node) =
            (self.graph.netlist.input(name, bits), self.graph.steady_input(range, None));
        let kept =
            self.graph.netlist.register("given", &self.job.idle, port.slice(0, range.bits()));
        self.graph.connect(Port::Reads(kept), self.graph.gives(&[node]));
        node
    }

    fn stream_ports(
        &mut self,
        name: &str,
        ty: ScalarType,
        is_input: bool,
    ) -> Vec<(&'static str, Port)> {
        let bytes = (ty.size() * self.settings.lanes) as u32;
        let port = |(signal, width): (&'static str, u32)| match is_input == (signal != "tready") {
            true => {
                (signal, Port::Reads(self.graph.netlist.input(format!("{name}_{signal}"), width)))
            }
            false => {
                (signal, Port::Drives(self.graph.netlist.output(format!("{name}_{signal}"), width)))
            }
        };
        let mut ports = Vec::from(
            [("tvalid", 1), ("tready", 1), ("tdata", 8 * bytes), ("tkeep", bytes), ("tlast", 1)]
                .map(port),
        );
        let closed = self.graph.netlist.wire("closed", 1);
        self.job.closed.push(closed.clone());
        ports.extend([
            ("idle", Port::Reads(self.job.idle.clone())),
            ("closed", Port::Drives(closed)),
        ]);
        ports
    }

    pub(super) fn parameters(&mut self) {
        for (number, &param) in self.function.body().params.iter().enumerate() {
            let (name, ty) = (format!("arg{number}"), self.function.ty(param));
            if !ty.is_array() {
                let value = self.argument(name, ty.scalar.bits(), Range::of(ty.scalar));
                self.bind(param, vec![value]);
                continue;
            }
            let extent = |axis| {
                self.argument(
                    format!("{name}_shape{axis}"),
                    EXTENT_BITS,
                    Range::of_bits(EXTENT_BITS, false),
                )
            };
            let (extents, domain) = ((0..ty.rank()).map(extent).collect(), self.rates.domain(None));
            let (stream, ports) = (
                self.new_stream(ty.scalar.bits(), Range::of(ty.scalar), domain),
                self.stream_ports(&name, ty.scalar, true),
            );
            let unit = self
                .graph
                .unit(&INPUT)
                .set("LEVEL", self.settings.lanes.ilog2())
                .set("BYTES", ty.scalar.size());
            unit.feeds(&self.streams[stream.index()].channel)
                .drives("out_data", &self.streams[stream.index()].beat)
                .ports
                .extend(ports);
            self.bind_array(param, Array { extents, stream: Some(stream), ..Array::default() });
        }
    }

    fn answer(&mut self, name: String, bits: u32, value: NodeId) {
        let port = self.graph.netlist.output(name, bits);
        self.job.awaits.extend(&self.graph[value].events);
        self.graph.connect(Port::Takes(vec![(value, bits)]), Port::Drives(port));
    }

    pub(super) fn results(&mut self) -> Result<()> {
        for (number, &result) in self.function.body().yields.iter().enumerate() {
            let (name, ty) = (format!("result{number}"), self.function.ty(result));
            if ty.is_array() {
                self.array_result(&name, result)?;
                continue;
            }
            let mut value = self.scalar(result)[0];
            if ty.scalar.is_float() {
                value = super::scalars::apply(
                    &mut self.graph,
                    ScalarOp::CanonicalNan,
                    ty.scalar,
                    &[value],
                );
            }
            self.answer(name, ty.scalar.bits(), value);
        }
        Ok(())
    }

    fn array_result(&mut self, name: &str, result: ValueId) -> Result<()> {
        let (ty, lanes) = (self.function.ty(result).scalar, self.settings.lanes as u32);
        for (axis, extent) in self.extents(result).into_iter().enumerate() {
            self.answer(format!("{name}_shape{axis}"), EXTENT_BITS, extent);
        }
        let maker =
            if let Def::Result(maker) = self.function.def(result) { maker } else { OpId(0) };
        let stream = self.stream(maker, result)?;
        let (channel, beat) = self.subscribe(None, stream, self.settings.lanes, Latency::default());
        let (width, is_signed) =
            (self.streams[stream.index()].width, self.streams[stream.index()].range.is_signed());
        let elements =
            (0..lanes).map(|lane| beat.slice(lane * width, width).resize(ty.bits(), is_signed));
        let wide =
            Logic::join(elements.chain([beat.slice(lanes * width, beat.width() - lanes * width)]));
        let (ports, sent) =
            (self.stream_ports(name, ty, false), self.graph.netlist.wire("sent", 1));
        let unit = self
            .graph
            .unit(&OUTPUT)
            .set("LEVEL", lanes.ilog2())
            .set("BYTES", ty.size())
            .set("EXPONENT", exponent_bits(ty));
        unit.reads("closing", &self.job.closing)
            .fed_by(&channel)
            .reads("in_data", &wide)
            .drives("sent", &sent)
            .ports
            .extend(ports);
        self.job.sent.push(sent);
        Ok(())
    }

    /// Starts each stage when it may, and ends the job. Gives the clocks in which scalars settle.
    pub fn control_the_job(&mut self, details: usize) -> u32 {
        let mut timers: BTreeMap<Events, Logic> = BTreeMap::new();
        let mut settled = |graph: &mut Graph, events: &Events| {
            timers.entry(events.clone()).or_insert_with(|| graph.netlist.wire("settled", 1)).clone()
        };
        let reports = self.reports(details, &mut settled);
        let all_of = |events: &Events| {
            Logic::all(events.iter().map(|event| self.events[event.index()].0.clone()))
        };
        for stage in &self.stages {
            let started = settled(&mut self.graph, &stage.awaits);
            self.graph.connect(Port::Reads(started), Port::Drives(stage.started.clone()));
            self.graph
                .connect(Port::Reads(all_of(&stage.ends)), Port::Drives(stage.finished.clone()));
        }
        settled(&mut self.graph, &self.job.awaits);
        let clocks = Schedule::of(&self.graph).lengths[0].max(1);
        for (events, settled) in &timers {
            self.graph
                .unit(&TIMER)
                .set("CLOCKS", clocks)
                .reads("go", &all_of(events))
                .drives("settled", settled);
        }

        let netlist = &mut self.graph.netlist;
        let fault = netlist.output("fault", 1);
        let report = Logic::join([
            netlist.output("fault_number", 16),
            netlist.output("fault_details", 64 * details as u32),
        ]);
        let mut reports = reports.into_iter().rev();
        let (mut is_failing, mut failure) =
            reports.next().unwrap_or((Logic::FALSE, Logic::number(0, report.width())));
        for (fails, own) in reports {
            (is_failing, failure) = (
                netlist.name("failing", fails.clone() | is_failing),
                netlist.name("failure", fails.choose(own, failure)),
            );
        }
        let ends = self
            .stages
            .iter()
            .map(|stage| stage.finished.clone())
            .chain(timers.into_values())
            .chain(self.job.sent.clone());
        let unit = self.graph.unit(&JOB).set("REPORT", report.width());
        unit.ports.append(&mut self.job.ports);
        unit.drives("idle", &self.job.idle)
            .drives("stopped", &self.job.controls.clear)
            .drives("closing", &self.job.closing);
        unit.reads("has_finished", &Logic::all(ends))
            .reads("has_closed", &Logic::all(self.job.closed.clone()));
        unit.reads("is_failing", &is_failing)
            .reads("failure", &failure)
            .drives("fault", &fault)
            .drives("report", &report);
        clocks
    }
}
