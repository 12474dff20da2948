//! Which loads from the card go through consecutive elements.

use super::{Source, Work};
use crate::graph::NodeId;
use crate::lower::access::Access;
use crate::lower::walk::Walk;
use crate::lower::{Binding, Lowerer};
use nikola_core::analysis::unchecked;
use nikola_core::ir::{Function, OpId, OpKind, ScalarOp, ScalarType, ValueId};

/// How far into an index's operations the search goes.
const DEPTH: usize = 8;

/// How much `value` grows with each step of `index`, if that is known. What `is_fixed` does not grow.
pub fn slope(
    function: &Function,
    value: ValueId,
    index: ValueId,
    is_fixed: &dyn Fn(ValueId) -> bool,
) -> Option<i64> {
    slope_to_depth(function, value, (index, is_fixed), DEPTH)
}

fn slope_to_depth(
    function: &Function,
    value: ValueId,
    along @ (index, is_fixed): (ValueId, &dyn Fn(ValueId) -> bool),
    depth: usize,
) -> Option<i64> {
    let value = unchecked(function, value);
    if value == index || is_fixed(value) || function.as_constant(value).is_some() {
        return Some((value == index).into());
    }
    let op = function.producer(value).filter(|_| depth > 0)?;
    let OpKind::Scalar(scalar) = op.kind else { return None };
    let slopes =
        op.operands.iter().map(|&operand| slope_to_depth(function, operand, along, depth - 1));
    match (scalar, &slopes.collect::<Option<Vec<_>>>()?[..]) {
        (ScalarOp::Add, [a, b]) => Some(a + b),
        (ScalarOp::Sub, [a, b]) => Some(a - b),
        (_, slopes) => slopes.iter().all(|&slope| slope == 0).then_some(0),
    }
}

impl Lowerer<'_> {
    /// The slope of each of `indices` along a row of `walk`.
    pub(super) fn slopes_in(&self, walk: &Walk, indices: &[ValueId]) -> Option<Vec<i64>> {
        let is_fixed = |value: ValueId| {
            walk.params.contains(&value)
                || matches!(&self.bindings[value.index()], Some(Binding::Scalar(lanes))
                    if lanes.len() == 1 && self.graph[lanes[0]].segment < walk.segment)
        };
        let &along = walk.params.last()?;
        indices.iter().map(|&index| slope(self.function, index, along, &is_fixed)).collect()
    }

    pub(super) fn steady_or_constant(&mut self, value: ValueId) -> Option<NodeId> {
        let constant = self.function.as_constant(unchecked(self.function, value));
        constant.map(|constant| self.literal(constant)).or_else(|| self.steady_node(value))
    }

    /// `value` as a steady factor for each of `indices`, and then a steady rest.
    fn linear(&mut self, value: ValueId, indices: &[ValueId], depth: usize) -> Option<Vec<NodeId>> {
        let (function, value, zero) =
            (self.function, unchecked(self.function, value), self.graph.constant(0));
        let mut terms = vec![zero; indices.len() + 1];
        if let Some(axis) = indices.iter().position(|&index| index == value) {
            terms[axis] = self.graph.constant(1);
            return Some(terms);
        }
        if let Some(steady) = self.steady_or_constant(value) {
            terms[indices.len()] = steady;
            return Some(terms);
        }
        let (op, &[a, b]) = function.scalar_producer(value).filter(|_| depth > 0)? else {
            return None;
        };
        let (a, b) = (self.linear(a, indices, depth - 1)?, self.linear(b, indices, depth - 1)?);
        let is_steady = |terms: &[NodeId]| terms[..indices.len()].iter().all(|&term| term == zero);
        let sides = match op {
            ScalarOp::Add | ScalarOp::Sub => [a, b],
            ScalarOp::Mul if is_steady(&b) => [a, vec![b[indices.len()]]],
            ScalarOp::Mul if is_steady(&a) => [b, vec![a[indices.len()]]],
            _ => return None,
        };
        Some(self.each_lane(&sides, |this, both| {
            crate::lower::scalars::apply(&mut this.graph, op, ScalarType::I64, both)
        }))
    }

    /// Where the open walks start in `array`, if the load `id` takes its elements one after another.
    fn start_of_run(&mut self, id: OpId, axes: &[(ValueId, NodeId)]) -> Option<NodeId> {
        let &[array, index] = &self.function[id].operands[..] else { return None };
        (self.is_on_card(array) && axes.iter().all(|axis| self.graph.is_steady(axis.1)))
            .then_some(())?;
        let mut terms =
            self.linear(index, &axes.iter().map(|axis| axis.0).collect::<Vec<_>>(), DEPTH)?;
        let (start, mut stride) = (terms.pop()?, self.graph.constant(1));
        for (&factor, &(_, extent)) in terms.iter().zip(axes).rev() {
            (self.first_equal(factor) == self.first_equal(stride)).then_some(())?;
            stride = self.graph.mul(stride, extent, 64);
        }
        Some(start)
    }

    /// Gives one reader to each load of `id` that has none, and reads a part of a vector in order.
    pub(in crate::lower) fn plan_runs(
        &mut self,
        id: OpId,
        walk: &Walk,
        axes: &[(ValueId, NodeId)],
    ) {
        for load in self.loads_in(id).into_iter().filter(|_| walk.is_regular) {
            let is_planned = self.context.accesses.contains_key(&load);
            let Some(start) = (!is_planned).then(|| self.start_of_run(load, axes)).flatten() else {
                continue;
            };
            let array = self.function[load].operands[0];
            let (ty, base) = (self.function.ty(array).scalar, self.block_of(array).address);
            let address = self.address_after(base, start, ty);
            let (bytes, shape) = self.size_of_run(axes.iter().map(|axis| axis.1).collect(), ty);
            self.record(Work::Run { source: Source::Logical { address }, bytes, is_write: false });
            let request = self.logical_request(address, bytes, shape);
            let stream = self.stream_of_run(request, ty);
            let elements = self.elements((id, array), stream, walk);
            self.context.accesses.insert(load, Access::Element(elements));
        }
    }
}
