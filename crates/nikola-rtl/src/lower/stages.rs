//! Stages: what each waits for, and when it has finished.

use super::access::Access;
use super::walk::Walk;
use super::{Lanes, Lowerer};
use crate::graph::{EventId, Events, NodeId, Port, STEADY, SegmentId};
use crate::netlist::Logic;
use crate::parts::LATCH;
use nikola_core::ir::{Map, OpId, ValueId};

pub struct Stage {
    pub heading: String,
    pub notes: Vec<String>,
    pub started: Logic,
    pub finished: Logic,
    /// What it waits for, and the events that together end it.
    pub awaits: Events,
    pub ends: Events,
    pub segments: Vec<SegmentId>,
    /// What its units add to its latency, in all and for each doubling of its length.
    pub unit_clocks: u32,
    pub per_doubling: u32,
    /// What the units that its streams leave by add.
    pub exit_clocks: u32,
    /// The elements in a beat of its innermost walk.
    pub lanes: usize,
    /// The segments that a beat must leave before the next may enter.
    pub recurrence: Vec<SegmentId>,
    /// Whether a beat may go round a loop in it.
    pub has_loop: bool,
}

/// Where the code that is being lowered stands.
#[derive(Clone)]
pub struct Context {
    pub stage: Option<usize>,
    /// Whether the stage runs at all, which a branch outside it decides.
    pub enabled: NodeId,
    pub active: Lanes,
    /// The conditions that hold in the active lanes.
    pub known: Vec<ValueId>,
    /// How many branches and loops of this stage are open. Under none, every beat comes here once.
    pub conditions: usize,
    /// The open walks, the outermost first.
    pub walks: Vec<Walk>,
    pub accesses: Map<OpId, Access>,
}

impl Context {
    pub fn new(stage: Option<usize>, enabled: NodeId) -> Self {
        let (known, walks, accesses) = Default::default();
        Self { stage, enabled, active: vec![enabled], known, conditions: 0, walks, accesses }
    }

    /// Whether the branches outside any stage come here.
    pub fn is_reached(&self) -> NodeId {
        if self.stage.is_some() { self.enabled } else { self.active[0] }
    }
}

impl Lowerer<'_> {
    /// Lowers a stage for the operation `id`.
    pub(super) fn stage<R>(
        &mut self,
        id: OpId,
        what: &str,
        lower: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let (number, site) = (self.stages.len(), self.function.sites.get(self.function[id].site));
        let word = if self.memory.is_some() { "pass" } else { "stage" };
        self.stages.push(Stage {
            heading: format!("{word} {} at {site}: {what}", number + 1),
            notes: Vec::new(),
            started: self.graph.netlist.wire("started", 1),
            finished: self.graph.netlist.wire("finished", 1),
            awaits: Events::new(),
            ends: Events::new(),
            segments: Vec::new(),
            unit_clocks: 0,
            per_doubling: 0,
            exit_clocks: 0,
            lanes: 1,
            recurrence: Vec::new(),
            has_loop: false,
        });
        let context = Context::new(Some(number), self.context.is_reached());
        let (context, awaited) = (
            std::mem::replace(&mut self.context, context),
            std::mem::take(&mut self.graph.awaited),
        );
        let segment = std::mem::replace(&mut self.graph.current, STEADY);
        let lowered = lower(self);
        self.stages[number].awaits = std::mem::replace(&mut self.graph.awaited, awaited);
        (self.context, self.graph.current) = (context, segment);
        if self.memory.is_some() && self.context.stage.is_none() {
            self.end_step();
        }
        lowered
    }

    pub(super) fn stage_number(&self) -> usize {
        self.context.stage.expect("a stage is being lowered")
    }

    pub(super) fn this_stage(&mut self) -> &mut Stage {
        let number = self.stage_number();
        &mut self.stages[number]
    }

    pub(super) fn note(&mut self, note: String) {
        let notes = &mut self.this_stage().notes;
        notes.extend((!notes.contains(&note)).then_some(note));
    }

    /// Counts the current segment as this stage's, with the clocks of the unit before it.
    pub(super) fn own_segment(&mut self, unit_clocks: u32) {
        let segment = self.graph.current;
        self.this_stage().segments.push(segment);
        self.this_stage().unit_clocks += unit_clocks;
        self.graph.segment().heading =
            format!("{}; {}", self.this_stage().heading.clone(), self.graph.segment().heading);
    }

    /// Goes on in a new segment, which gets the beats for which `only` holds.
    pub(super) fn next_segment(&mut self, heading: &str, only: Option<NodeId>) {
        self.graph.next_segment(heading, only, 2);
        self.own_segment(1);
    }

    /// An event that is part of this stage's end, and the wire for a unit to drive.
    pub(super) fn end_event(&mut self) -> (EventId, Logic) {
        let (event, wire) = (EventId::new(self.events.len()), self.graph.netlist.wire("done", 1));
        self.events.push((wire.clone(), self.stage_number()));
        self.this_stage().ends.insert(event);
        (event, wire)
    }

    /// Ends this part of the stage with the beat for which `last` holds, and makes its values steady.
    pub(super) fn latch(&mut self, values: &[NodeId], last: Option<NodeId>) -> Vec<NodeId> {
        let ((event, done), graph) = (self.end_event(), &mut self.graph);
        let kept: Vec<_> = values
            .iter()
            .map(|&value| graph.steady_input(graph[value].range, Some(event)))
            .collect();
        let (put, mut taken, mut given) =
            (graph.leaves(last), graph.takes_like(values, &kept), graph.gives(&kept));
        if values.is_empty() {
            (taken, given) =
                (Port::Reads(Logic::FALSE), Port::Drives(graph.netlist.wire("spare", 1)));
        }
        let latch = graph.unit(&LATCH).width_of("WIDTH", "in_data").reads("put", &put);
        latch.port("in_data", taken).drives("done", &done).port("out_data", given);
        kept
    }
}
