//! Which loads can be served by a stream: those near the walk's own index, and those that step
//! evenly through an array.

use super::walk::Walk;
use super::windows::Window;
use super::{Binding, Lanes, Lowerer, StreamId};
use crate::graph::{NodeId, Range};
use crate::rates::ReadKey;
use nikola_core::analysis::{offsets, unchecked};
use nikola_core::ir::{Function, Map, Op, OpId, OpKind, ScalarOp, ScalarType, ValueId};
use nikola_lang::Result;
use std::rc::Rc;

/// The most elements or rows that a window spans.
const MAX_SPAN: i64 = 4096;
const FAR: i64 = 32;

/// The least and the greatest offset from the walk's index, along one axis.
pub type Reach = (i64, i64);

/// `start + step * index`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stride {
    pub start: NodeId,
    pub step: i128,
}

#[derive(Clone)]
pub enum Access {
    Element(Lanes),
    Near(Rc<Window>, Vec<Reach>),
}

impl Lowerer<'_> {
    pub(super) fn loads_in(&self, id: OpId) -> Vec<OpId> {
        let (function, mut loads) = (self.function, Vec::new());
        function.walk(function[id].regions[0], &mut |id, op| {
            let is_at_hand =
                || matches!(self.bindings[op.operands[0].index()], Some(Binding::Array(_)));
            loads.extend((op.kind == OpKind::Load && is_at_hand()).then_some(id));
        });
        loads
    }

    fn stream_of(&self, array: ValueId) -> Option<StreamId> {
        self.arrays[self.array(array).index()].stream
    }

    /// The stream of unknown length whose elements an outermost walk goes through, if it has one.
    pub(super) fn leader_of(&self, id: OpId, extents: &[NodeId]) -> Option<StreamId> {
        let (function, [extent]) = (self.function, extents) else { return None };
        let index = function[function[id].regions[0]].params[0];
        let leads = |load: &&Op| {
            let array = &self.arrays[self.array(load.operands[0]).index()];
            array.is_open_ended
                && self.first_equal(array.extents[0]) == self.first_equal(*extent)
                && unchecked(function, load.operands[1]) == index
                && !self.buffered.contains(&(id, load.operands[0]))
        };
        let load = self.loads_in(id).into_iter().map(|load| &function[load]).find(leads)?;
        self.stream_of(load.operands[0]).filter(|_| self.context.walks.is_empty())
    }

    /// Whether the loop `id` would walk some stream with its index.
    pub(super) fn walks_a_stream(&self, id: OpId) -> bool {
        let (function, op) = (self.function, &self.function[id]);
        let (outer, index) = (
            self.context.walks.iter().flat_map(|walk| &walk.params),
            function[op.regions[0]].params[0],
        );
        let params: Vec<_> = outer.copied().chain([index]).collect();
        self.context.conditions == 0 && has_load_along(function, op, &params)
    }

    /// Gives the walk a reader for each stream that its loads can use.
    pub(super) fn plan_loads(&mut self, id: OpId, walk: &Walk) -> Result<()> {
        let (function, walks) = (self.function, &self.context.walks);
        let axes: Vec<_> = walks
            .iter()
            .flat_map(|walk| walk.params.iter().copied().zip(walk.extents.clone()))
            .collect();
        let mut windows: Vec<(ValueId, Vec<_>)> = Vec::new();
        let mut slices = Map::default();
        for load in self.loads_in(id).into_iter().filter(|_| walk.is_regular) {
            let (array, at) = (function[load].operands[0], &function[load].operands[1..]);
            let (key, stream): (ReadKey, _) = ((id, array), self.stream_of(array));
            let can_stream = stream.is_some() || self.streams_from_card(array);
            if !can_stream || at.len() != axes.len() || self.buffered.contains(&key) {
                continue;
            }
            // On a card, what lies far off is cheaper to read as a run of its own.
            let is_near = |reaches: &Vec<Reach>| {
                stream.is_some()
                    || reaches.iter().all(|&(least, most)| least != most || least.abs() <= FAR)
            };
            if let Some(reaches) = self.reaches(array, at, &axes).filter(is_near) {
                let known =
                    windows.iter().position(|(known, _)| *known == array).unwrap_or_else(|| {
                        windows.push((array, Vec::new()));
                        windows.len() - 1
                    });
                windows[known].1.push((load, reaches));
            } else if let Some(stream) = stream
                && let Some(strides) =
                    self.strides(at, &axes).filter(|_| self.is_always_run(id, load))
            {
                let counts: Vec<_> = axes.iter().map(|axis| axis.1).collect();
                let elements: &mut Option<Lanes> =
                    slices.entry((array, strides.clone())).or_default();
                let elements = elements.get_or_insert_with(|| {
                    let slice = self.slice(key, stream, &strides, &counts);
                    self.elements(key, slice, walk)
                });
                self.context.accesses.insert(load, Access::Element(elements.clone()));
            }
        }
        for (array, loads) in windows {
            let widest = |axis: usize| {
                loads
                    .iter()
                    .map(|load: &(OpId, Vec<Reach>)| load.1[axis])
                    .fold((0, 0), |(a, b), (c, d)| (c.min(a), d.max(b)))
            };
            let spans: Vec<_> = (0..axes.len()).map(widest).collect();
            if spans.iter().all(|&(least, most)| most - least <= MAX_SPAN) {
                let stream = self.stream_of(array).unwrap_or_else(|| {
                    let rows = self.graph.plus(axes[0].1, spans[0].1.into());
                    self.stream_from_card(array, rows, false)
                });
                let window = Rc::new(self.window((id, array), stream, walk, &spans));
                self.context.accesses.extend(
                    loads
                        .into_iter()
                        .map(|(load, reaches)| (load, Access::Near(window.clone(), reaches))),
                );
            }
        }
        self.plan_runs(id, walk, &axes);
        Ok(())
    }

    /// How far each index may be from the walk's own, if the array's rows are the walk's.
    fn reaches(
        &self,
        array: ValueId,
        at: &[ValueId],
        axes: &[(ValueId, NodeId)],
    ) -> Option<Vec<Reach>> {
        let rows = self.extents(array).into_iter().zip(axes).skip(1);
        rows.into_iter()
            .all(|(own, axis)| self.first_equal(own) == self.first_equal(axis.1))
            .then_some(())?;
        let reach =
            |(axis, (&value, &(index, extent))): (usize, (&ValueId, &(ValueId, NodeId)))| {
                let reach =
                    offsets(self.function, value, index, &|value| self.is_same(value, extent));
                let is_bounded = reach.0 > i64::MIN && reach.1 < i64::MAX;
                (is_bounded && (axis + 2 >= at.len() || reach == (0, 0))).then_some(reach)
            };
        at.iter().zip(axes).enumerate().map(reach).collect()
    }

    pub(super) fn strides(
        &mut self,
        at: &[ValueId],
        axes: &[(ValueId, NodeId)],
    ) -> Option<Vec<Stride>> {
        let stride = |(&value, &(index, extent)): (&ValueId, &(ValueId, NodeId))| {
            let mut starts = Vec::new();
            let step =
                self.step(value, index, &mut starts, 8).filter(|_| self.graph.is_steady(extent))?;
            let start = self.graph.sum(starts);
            Some(Stride { start: self.graph.wrap(start, Range::of(ScalarType::I64)), step })
        };
        at.iter().zip(axes).map(stride).collect()
    }

    /// The factor of `index` in `value`, where the rest is a sum of steady `starts`.
    fn step(
        &mut self,
        value: ValueId,
        index: ValueId,
        starts: &mut Vec<NodeId>,
        depth: usize,
    ) -> Option<i128> {
        let (function, value) = (self.function, unchecked(self.function, value));
        if value == index {
            return Some(1);
        }
        let (op, &[a, b]) = function.scalar_producer(value).filter(|_| depth > 0)? else {
            return None;
        };
        let mut steady = |value| {
            function
                .as_constant(value)
                .map(|constant| self.literal(constant))
                .or_else(|| self.steady_node(value))
        };
        match (op, steady(a), steady(b)) {
            (ScalarOp::Add, Some(start), None) | (ScalarOp::Add, None, Some(start)) => {
                let rest = if steady(a).is_some() { b } else { a };
                let step = self.step(rest, index, starts, depth - 1)?;
                starts.push(start);
                Some(step)
            }
            (ScalarOp::Mul, None, Some(factor)) => {
                let factor =
                    self.graph.value_of(factor).filter(|factor| (1..=1 << 62).contains(factor))?;
                let step = self
                    .step(a, index, starts, depth - 1)?
                    .checked_mul(factor)
                    .filter(|&step| step <= 1 << 62)?;
                let factor = self.graph.constant(factor);
                for start in starts {
                    *start = super::scalars::apply(
                        &mut self.graph,
                        op,
                        ScalarType::I64,
                        &[*start, factor],
                    );
                }
                Some(step)
            }
            _ => None,
        }
    }

    /// Whether `load` is in the body of `id` itself, so that its own check covers the whole slice.
    fn is_always_run(&self, id: OpId, load: OpId) -> bool {
        self.function[self.function[id].regions[0]].ops.contains(&load)
    }
}

/// Whether `op` has a load from a computed or given array whose indices follow `params`.
pub fn has_load_along(function: &Function, op: &Op, params: &[ValueId]) -> bool {
    let mut has_one = false;
    function.walk(op.regions[0], &mut |_, load| {
        let follows = |(&value, &index): (&ValueId, &ValueId)| {
            let (least, most) = offsets(function, value, index, &|_| false);
            least > i64::MIN && most < i64::MAX
        };
        has_one |= load.kind == OpKind::Load
            && !function
                .producer(load.operands[0])
                .is_some_and(|maker| matches!(maker.kind, OpKind::Data(_)))
            && load.operands.len() == params.len() + 1
            && load.operands[1..].iter().zip(params).all(follows);
    });
    has_one
}
