//! The control of a job: when its stages start, and when it ends.

use super::Lowerer;
use crate::graph::{Events, Graph, Port};
use crate::netlist::Logic;
use crate::parts::{JOB, TIMER};
use crate::schedule::{Controls, Schedule};
use std::collections::BTreeMap;

pub struct Job {
    pub controls: Controls,
    pub idle: Logic,
    pub closing: Logic,
    /// The job unit's own ports.
    ports: Vec<(&'static str, Port)>,
    /// What must hold before a job has finished, and then before it is reported.
    pub sent: Vec<Logic>,
    pub closed: Vec<Logic>,
    /// What the scalar results wait for.
    pub awaits: Events,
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
