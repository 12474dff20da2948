//! The steps of a job, and the logic that takes them in turn.

use super::work::Task;
use crate::card::shell::Clock;
use crate::graph::{Events, NodeId, Port};
use crate::lower::Lowerer;
use crate::lower::checks::Traps;
use crate::lower::job::first_report;
use crate::netlist::Logic;
use crate::parts::STEPS;
use crate::schedule::{Controls, Schedule};
use std::ops::Range;

/// A pass, or the start, the test or the end of a loop's turn, or the end of the job.
pub struct Step {
    pub running: Logic,
    /// High in the clock in which it finishes, when its steady nodes may be kept.
    pub(super) finishes: Logic,
    pub stages: Range<usize>,
    traps: Traps,
    /// When another step than the next follows it, and which.
    pub(super) jump: Option<(Logic, usize)>,
    pub clients: Vec<Client>,
    /// The loops that it is in, each with its count if it has one.
    pub loops: Vec<Option<NodeId>>,
    pub tasks: Vec<Task>,
    /// The clocks in which its steady nodes settle.
    pub settling: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum PortKind {
    Reader,
    Streamer,
    Writer,
    Card,
}

/// A unit's wires to a port of the shell, which is its own while its step runs.
pub struct Client {
    pub kind: PortKind,
    pub drives: Vec<(&'static str, Logic)>,
    pub reads: Vec<(&'static str, Logic)>,
}

/// What the steps' control has for the shell, or needs from it.
pub struct Sequence {
    pub controls: Controls,
    pub start: Logic,
    pub done: Logic,
    pub flush: Logic,
    pub is_quiet: Logic,
    pub fault: Logic,
    pub report: Logic,
}

impl Lowerer<'_> {
    pub(super) fn open_step(&mut self) -> &mut Step {
        self.memory().steps.last_mut().expect("a step is open")
    }

    pub(super) fn begin_step(&mut self) {
        let netlist = &mut self.graph.netlist;
        let step = Step {
            running: netlist.wire("running", 1),
            finishes: netlist.wire("finishes", 1),
            stages: self.stages.len()..self.stages.len(),
            traps: Traps::default(),
            jump: None,
            clients: Vec::new(),
            loops: Vec::new(),
            tasks: Vec::new(),
            settling: 0,
        };
        self.graph.step = self.memory().steps.len();
        self.memory().steps.push(step);
    }

    /// Gives the open step the stages and checks since it began.
    pub(super) fn close_step(&mut self) {
        let (traps, end) = (std::mem::take(&mut self.traps), self.stages.len());
        let (loops, step) = (self.memory().loops.clone(), self.open_step());
        (step.traps, step.stages.end, step.loops) = (traps, end, loops);
    }

    pub(in crate::lower) fn end_step(&mut self) {
        self.close_step();
        self.begin_step();
    }

    /// The wires of a steady node, for the open step to use as it finishes.
    pub(super) fn tap(&mut self, node: NodeId, bits: u32) -> Logic {
        let wire = self.graph.netlist.wire("value", bits);
        self.graph.connect(Port::Takes(vec![(node, bits)]), Port::Drives(wire.clone()));
        wire
    }

    /// A unit's ports to the shell, each with its name there and its bits.
    pub(super) fn client(
        &mut self,
        kind: PortKind,
        drives: &[(&'static str, u32)],
        reads: &[(&'static str, u32)],
    ) -> Vec<(&'static str, Port)> {
        let netlist = &mut self.graph.netlist;
        let [drives, reads]: [Vec<_>; 2] = [drives, reads].map(|ports| {
            ports.iter().map(|&(name, bits)| (name, netlist.wire(name, bits))).collect()
        });
        let driven = drives.iter().map(|(name, wire)| (*name, Port::Drives(wire.clone())));
        let read = reads.iter().map(|(name, wire)| (*name, Port::Reads(wire.clone())));
        let ports = driven.chain(read).collect();
        self.open_step().clients.push(Client { kind, drives, reads });
        ports
    }

    pub fn control_the_steps(
        &mut self,
        steps: &mut [Step],
        clock: &Clock,
        details: usize,
    ) -> Sequence {
        let mut watches = Vec::new();
        for (number, step) in steps.iter_mut().enumerate() {
            (self.graph.step, self.traps) = (number, std::mem::take(&mut step.traps));
            watches.push(self.watch(step.stages.clone(), &Events::new(), details));
        }
        let settling = Schedule::of(&self.graph).settling(&self.graph, steps.len());
        let (mut next, mut reports) = (vec![Logic::FALSE; steps.len() + 1], Vec::new());
        for (number, (step, watch)) in steps.iter_mut().zip(watches).enumerate() {
            (self.graph.step, step.settling) = (number, settling[number]);
            watch.add_timers(&mut self.graph, step.settling);
            self.graph.netlist.assign(&step.finishes, step.running.clone() & watch.has_finished);
            reports.push((step.running.clone() & watch.failure.0, watch.failure.1));
            let ways = match step.jump.clone() {
                None => vec![(Logic::TRUE, number + 1)],
                Some((Logic::TRUE, target)) => vec![(Logic::TRUE, target)],
                Some((when, target)) => vec![(when.clone(), target), (!when, number + 1)],
            };
            for (when, target) in ways {
                next[target] = next[target].clone() | step.running.clone() & when;
            }
        }

        let netlist = &mut self.graph.netlist;
        let (is_failing, failure) = first_report(netlist, reports, details);
        let any = |a, b: &Step| a | b.finishes.clone();
        let has_finished = netlist.name("finishes", steps.iter().fold(Logic::FALSE, any));
        let clears =
            steps.iter().map(|step| netlist.name("clear", !step.running.clone())).collect();
        let sequence = Sequence {
            controls: Controls { clock: clock.clock.clone(), clears },
            start: netlist.wire("start", 1),
            done: netlist.wire("done", 1),
            flush: netlist.wire("flush", 1),
            is_quiet: netlist.wire("is_quiet", 1),
            fault: netlist.wire("fault", 1),
            report: netlist.wire("report", failure.width()),
        };
        let unit = self.graph.unit(&STEPS).set("STEPS", steps.len()).set("REPORT", failure.width());
        unit.reads("reset", &clock.reset)
            .reads("start", &sequence.start)
            .drives("done", &sequence.done);
        unit.drives("running", &Logic::join(steps.iter().map(|step| step.running.clone())));
        unit.reads("has_finished", &has_finished)
            .reads("next", &Logic::join(next.into_iter().take(steps.len())));
        unit.reads("is_failing", &is_failing).reads("failure", &failure);
        unit.drives("fault", &sequence.fault).drives("report", &sequence.report);
        unit.drives("flush", &sequence.flush).reads("is_quiet", &sequence.is_quiet);
        sequence
    }
}
