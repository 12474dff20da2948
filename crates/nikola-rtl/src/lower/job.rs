//! The control of a job: when its stages start, and when it ends.

use super::Lowerer;
use super::checks::Report;
use crate::graph::{Events, Graph, Port};
use crate::netlist::{Logic, Netlist};
use crate::parts::{JOB, TIMER};
use crate::schedule::{Controls, Schedule};
use std::collections::BTreeMap;
use std::ops::Range;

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
            Controls { clock: netlist.input("aclk", 1), clears: vec![netlist.wire("clear", 1)] };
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

/// What tells how a step ends.
pub struct Watch {
    pub has_finished: Logic,
    pub failure: Report,
    /// For each timer, what starts it and what it drives.
    timers: Vec<[Logic; 2]>,
}

impl Watch {
    pub fn add_timers(&self, graph: &mut Graph, clocks: u32) {
        for [go, settled] in &self.timers {
            graph.unit(&TIMER).set("CLOCKS", clocks).reads("go", go).drives("settled", settled);
        }
    }
}

/// Whether any of `reports` fails, and the first that does.
pub fn first_report(netlist: &mut Netlist, reports: Vec<Report>, details: usize) -> Report {
    let none = (Logic::FALSE, Logic::number(0, 16 + 64 * details as u32));
    let earlier = |(is_failing, failure): Report, (fails, own): Report| {
        (
            netlist.name("failing", fails.clone() | is_failing),
            netlist.name("failure", fails.choose(own, failure)),
        )
    };
    reports.into_iter().rev().reduce(earlier).unwrap_or(none)
}

impl Lowerer<'_> {
    /// Starts each of `stages` when it may. The events of earlier stages have come long since.
    pub(super) fn watch(&mut self, stages: Range<usize>, awaits: &Events, details: usize) -> Watch {
        let is_own: Vec<_> = self.events.iter().map(|event| stages.contains(&event.1)).collect();
        let mut timers: BTreeMap<Events, Logic> = BTreeMap::new();
        let mut settled = |graph: &mut Graph, events: &Events| {
            let own = events.iter().copied().filter(|event| is_own[event.index()]).collect();
            timers.entry(own).or_insert_with(|| graph.netlist.wire("settled", 1)).clone()
        };
        let reports = self.reports(details, &mut settled);
        let all_of = |events: &Events| {
            Logic::all(events.iter().map(|event| self.events[event.index()].0.clone()))
        };
        for stage in &self.stages[stages.clone()] {
            let started = settled(&mut self.graph, &stage.awaits);
            self.graph.connect(Port::Reads(started), Port::Drives(stage.started.clone()));
            self.graph
                .connect(Port::Reads(all_of(&stage.ends)), Port::Drives(stage.finished.clone()));
        }
        settled(&mut self.graph, awaits);
        let ends = self.stages[stages].iter().map(|stage| &stage.finished).chain(timers.values());
        Watch {
            has_finished: Logic::all(ends.cloned()),
            failure: first_report(&mut self.graph.netlist, reports, details),
            timers: timers
                .into_iter()
                .map(|(events, settled)| [all_of(&events), settled])
                .collect(),
        }
    }

    /// Runs all stages as one step, and ends the job. Gives the clocks in which scalars settle.
    pub fn control_the_job(&mut self, job: &mut Job, details: usize) -> u32 {
        let watch = self.watch(0..self.stages.len(), &job.awaits, details);
        let clocks = Schedule::of(&self.graph).lengths[0].max(1);
        watch.add_timers(&mut self.graph, clocks);

        let netlist = &mut self.graph.netlist;
        let fault = netlist.output("fault", 1);
        let report = Logic::join([
            netlist.output("fault_number", 16),
            netlist.output("fault_details", 64 * details as u32),
        ]);
        let unit = self.graph.unit(&JOB).set("REPORT", report.width());
        unit.ports.append(&mut job.ports);
        unit.drives("idle", &job.idle)
            .drives("stopped", &job.controls.clears[0])
            .drives("closing", &job.closing);
        unit.reads("has_finished", &(watch.has_finished & Logic::all(job.sent.clone())))
            .reads("has_closed", &Logic::all(job.closed.clone()));
        unit.reads("is_failing", &watch.failure.0)
            .reads("failure", &watch.failure.1)
            .drives("fault", &fault)
            .drives("report", &report);
        clocks
    }
}
