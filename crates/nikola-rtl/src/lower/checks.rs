//! Checks. Those of a segment are merged at its end, so the first element that fails is reported,
//! with the first check that it failed.

use super::{Lanes, Lowerer, lane};
use crate::design::{Cause, Fault, Limit};
use crate::graph::{Events, Graph, NodeId, Port, STEADY, SegmentId, Trap};
use crate::netlist::Logic;
use nikola_core::analysis::unchecked;
use nikola_core::ir::{Check, Op, OpKind, ScalarOp, SiteId, ValueId};
use std::collections::BTreeMap;

/// A wire that says that a check has failed, and the wires of its number and details.
pub type Report = (Logic, Logic);

/// The checks of one step.
#[derive(Default)]
pub struct Traps {
    /// Those on steady values, by the events that they wait for.
    steady: BTreeMap<Events, Vec<Trap>>,
    /// Those of each segment, with their lanes.
    in_segments: BTreeMap<SegmentId, Vec<(usize, Trap)>>,
}

fn position_of<T: PartialEq>(table: &mut Vec<T>, item: T) -> usize {
    table.iter().position(|known| *known == item).unwrap_or_else(|| {
        table.push(item);
        table.len() - 1
    })
}

fn first_of(graph: &mut Graph, traps: &[Trap]) -> Trap {
    let mut earlier = |graph: &mut Graph, a: Trap, b: Trap| {
        let mut details = graph.choose_each(a.fails, &a.details, &b.details);
        details.extend(
            a.details.iter().skip(b.details.len()).chain(b.details.iter().skip(a.details.len())),
        );
        Trap {
            fails: graph.or(a.fails, b.fails),
            number: graph.choose(a.fails, a.number, b.number),
            details,
        }
    };
    graph.tree(traps, &mut earlier).expect("there is a check")
}

impl Lowerer<'_> {
    /// Fails unless `ok` holds in every active lane.
    pub(super) fn check(&mut self, ok: &[NodeId], check: &Check, site: SiteId, details: &[Lanes]) {
        self.trap(ok, details, |this| {
            Cause::Check(position_of(&mut this.checks, (check.clone(), site)))
        });
    }

    /// Fails if `size` is over `most`.
    pub(super) fn limit(&mut self, size: NodeId, most: i128, limit: Limit, site: SiteId) {
        let most = self.graph.constant(most);
        self.limit_to(size, most, limit, site);
    }

    pub(super) fn limit_to(&mut self, size: NodeId, most: NodeId, limit: Limit, site: SiteId) {
        let is_over = self.graph.less(most, size);
        let ok = self.graph.not(is_over);
        self.trap(&[ok], &[vec![size], vec![most]], |_| Cause::Limit(limit, site));
    }

    /// Makes a check on steady values before the stage starts, and whatever its branches do.
    pub(super) fn outside_the_stage(&mut self, check: impl FnOnce(&mut Self)) {
        let active = std::mem::replace(&mut self.context.active, vec![self.context.enabled]);
        let segment = std::mem::replace(&mut self.graph.current, STEADY);
        check(self);
        (self.context.active, self.graph.current) = (active, segment);
    }

    fn trap(&mut self, ok: &[NodeId], details: &[Lanes], cause: impl Fn(&mut Self) -> Cause) {
        // A check that is the same in all lanes is made in the first, unless a branch parts them.
        let is_uniform = ok.len() == 1 && self.context.conditions == 0;
        for number in 0..if is_uniform { 1 } else { self.width() } {
            let failing = self.graph.not(lane(ok, number));
            let fails = self.graph.and(failing, self.context.active[number]);
            if self.graph.value_of(fails) == Some(0) {
                continue;
            }
            let fault = Fault { cause: cause(self), details: details.len() };
            let fault = position_of(&mut self.faults, fault);
            let details: Vec<_> = details.iter().map(|detail| lane(detail, number)).collect();
            let events = details
                .iter()
                .chain([&fails])
                .flat_map(|&node| &self.graph[node].events)
                .copied()
                .collect();
            let trap = Trap { fails, number: self.graph.constant(fault as i128), details };
            if self.graph.current == STEADY {
                self.traps.steady.entry(events).or_default().push(trap);
            } else {
                self.graph.awaited.extend(events);
                let traps = self.traps.in_segments.entry(self.graph.current).or_default();
                if traps.iter().all(|(_, known)| known.fails != fails) {
                    traps.push((number, trap));
                }
            }
        }
    }

    pub(super) fn require(&mut self, check: &Check, op: &Op) -> Lanes {
        let operands: Vec<_> = op.operands.iter().map(|&operand| self.scalar(operand)).collect();
        if !self.context.known.contains(&op.operands[0]) {
            self.check(&operands[0], check, op.site, &operands[2..]);
        }
        if let Some((ScalarOp::Eq, &[a, b])) = self.function.scalar_producer(op.operands[0])
            && self.function.ty(a).scalar.is_int()
            && self.graph.value_of(self.context.active[0]) == Some(1)
        {
            let [a, b] = [a, b].map(|side| self.scalar(side)[0]).map(|side| self.first_equal(side));
            self.equals.extend((a != b).then_some((a.max(b), a.min(b))));
        }
        operands[1].clone()
    }

    pub(super) fn first_equal(&self, node: NodeId) -> NodeId {
        std::iter::successors(Some(node), |node| self.equals.get(node).copied())
            .last()
            .unwrap_or(node)
    }

    /// The steady node that `value` is, if that is at hand before `value` is lowered.
    pub(super) fn steady_node(&self, value: ValueId) -> Option<NodeId> {
        let value = unchecked(self.function, value);
        let node = match (&self.bindings[value.index()], self.function.producer(value)) {
            (_, Some(Op { kind: OpKind::Extent(axis), operands, .. })) => self.bindings
                [operands[0].index()]
            .as_ref()
            .map(|_| self.extents(operands[0])[*axis]),
            (Some(super::Binding::Scalar(lanes)), _) => Some(lanes[0]).filter(|_| lanes.len() == 1),
            _ => None,
        };
        node.filter(|&node| self.graph.is_steady(node))
    }

    /// Whether `value` is known to equal `node`, in a job that does not fail.
    pub(super) fn is_same(&self, value: ValueId, node: NodeId) -> bool {
        match self.function.as_constant(unchecked(self.function, value)) {
            Some(constant) => self.graph.value_of(node) == Some(constant.as_int()),
            None => self
                .steady_node(value)
                .is_some_and(|own| self.first_equal(own) == self.first_equal(node)),
        }
    }

    /// The wires of every check, the most telling first. `settled` gives the wire for some events.
    pub(super) fn reports(
        &mut self,
        details: usize,
        mut settled: impl FnMut(&mut Graph, &Events) -> Logic,
    ) -> Vec<Report> {
        let report = |graph: &mut Graph, trap: &Trap| {
            let padding = std::iter::repeat(graph.constant(0));
            let details = trap
                .details
                .iter()
                .copied()
                .chain(padding)
                .take(details)
                .map(|detail| (detail, 64));
            let fields: Vec<_> = [(trap.number, 16)].into_iter().chain(details).collect();
            let (wires, port) = (
                graph.netlist.wire("report", fields.iter().map(|field| field.1).sum()),
                graph.takes(fields),
            );
            graph.connect(port, Port::Drives(wires.clone()));
            wires
        };
        let (graph, mut reports) = (&mut self.graph, Vec::new());
        let mut steady: Vec<_> = self.traps.steady.iter().collect();
        steady.sort_by_key(|(events, _)| events.len());
        for (events, traps) in steady {
            let (trap, fails) = (first_of(graph, traps), graph.netlist.wire("fails", 1));
            graph.connect(Port::Takes(vec![(trap.fails, 1)]), Port::Drives(fails.clone()));
            reports.push((settled(graph, events) & fails, report(graph, &trap)));
        }
        for (&segment, traps) in self.traps.in_segments.iter_mut().rev() {
            traps.sort_by_key(|&(lane, _)| lane);
            let traps: Vec<_> = traps.iter().map(|(_, trap)| trap.clone()).collect();
            reports.push(graph.in_segment(segment, |graph| {
                let trap = first_of(graph, &traps);
                (graph.leaves(Some(trap.fails)), report(graph, &trap))
            }));
        }
        reports
    }
}
