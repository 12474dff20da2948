//! Scalar operations.

use super::{Lanes, Lowerer};
use crate::graph::{Graph, NodeId, Range};
use nikola_core::analysis::unchecked;
use nikola_core::ir::{Check, Constant, Def, Op, OpId, OpKind, ScalarOp, ScalarType, Set, ValueId};
use nikola_lang::Result;

pub fn value_of(constant: Constant) -> i128 {
    if constant.ty().is_float() { constant.bits().into() } else { constant.as_int() }
}

/// `op` on operands of type `ty`. It must be no float remainder.
pub fn apply(graph: &mut Graph, op: ScalarOp, ty: ScalarType, args: &[NodeId]) -> NodeId {
    let constant = |&arg| graph.value_of(arg).map(|value| Constant::from_bits(ty, value as u64));
    let constants = args.iter().map(constant).collect::<Option<Vec<_>>>();
    match (
        op,
        constants.filter(|_| op != ScalarOp::Select).and_then(|constants| op.evaluate(&constants)),
    ) {
        (_, Some(folded)) => graph.constant(value_of(folded)),
        (ScalarOp::Select, _) => graph.choose(args[0], args[1], args[2]),
        (ScalarOp::Bitcast(to), _) => graph.wrap(args[0], Range::of(to)),
        _ if ty.is_float() => super::floats::apply(graph, op, ty, args),
        _ => super::integers::apply(graph, op, ty, args),
    }
}

impl<'f> Lowerer<'f> {
    pub(super) fn literal(&mut self, constant: Constant) -> NodeId {
        self.graph.constant(value_of(constant))
    }

    /// The operations among `ops` that only their one user lowers: the inner additions of a sum of
    /// integers, which is regrouped as a tree, and the blank arrays that a `fold_map` fills.
    pub(super) fn absorbed(&self, ops: &[OpId]) -> Set<OpId> {
        let function = self.function;
        let is_sum = |op: &Op| {
            op.kind == OpKind::Scalar(ScalarOp::Add) && function.ty(op.result(0)).scalar.is_int()
        };
        let is_filled_by = |op: &'f Op, blank: &Op| {
            let is_only_its = |array: ValueId| {
                self.uses[array.index()] == u32::from(op.operands.contains(&array))
            };
            op.kind == OpKind::For
                && self.is_blank(blank)
                && blank.results().all(is_only_its)
                && !self.is_loop_of_passes(op)
        };
        let (mut absorbed, own) = (Set::default(), Set::from_iter(ops.iter().copied()));
        for op in ops.iter().map(|&id| &function[id]) {
            for &operand in op.operands.iter().filter(|operand| self.uses[operand.index()] == 1) {
                if let Def::Result(maker) = function.def(operand)
                    && own.contains(&maker)
                    && (is_sum(op) && is_sum(&function[maker])
                        || is_filled_by(op, &function[maker]))
                {
                    absorbed.insert(maker);
                }
            }
        }
        absorbed
    }

    pub(super) fn scalar_op(
        &mut self,
        scalar: ScalarOp,
        op: &Op,
        absorbed: &Set<OpId>,
    ) -> Result<Lanes> {
        let (function, ty) =
            (self.function, self.function.ty(op.operands[op.operands.len() - 1]).scalar);
        if scalar == ScalarOp::Add && ty.is_int() {
            let (mut terms, mut open) = (Vec::new(), op.operands.to_vec());
            while let Some(value) = open.pop() {
                match function.def(value) {
                    Def::Result(inner) if absorbed.contains(&inner) => {
                        open.extend(&function[inner].operands)
                    }
                    _ => terms.push(self.scalar(value)),
                }
            }
            return Ok(self.each_lane(&terms, |this, terms| {
                let sum = this.graph.sum(terms.to_vec());
                this.graph.wrap(sum, Range::of(ty))
            }));
        }
        let operands: Vec<_> = op.operands.iter().map(|&operand| self.scalar(operand)).collect();
        match scalar {
            ScalarOp::Rem if ty.is_float() => {
                return self.refuse(op, "`%` on floats", "its exact value takes hundreds of steps");
            }
            ScalarOp::Within if self.is_known_below(op.operands[0], operands[1][0]) => {
                return Ok(self
                    .each_lane(&operands[..1], |this, index| this.graph.is_at_least(index[0], 0)));
            }
            ScalarOp::Lt if ty.is_float() => {
                if let Some(holds) = self.compare_room(op.operands[0], op.operands[1]) {
                    return Ok(holds);
                }
            }
            _ if scalar.divides_ints(ty) => {
                let ok = self.each_lane(&operands[1..], |this, divisor| {
                    let is_zero = this.graph.is(divisor[0], 0);
                    this.graph.not(is_zero)
                });
                self.check(&ok, &Check::Divisor, op.site, &[]);
            }
            _ => {}
        }
        Ok(self.each_lane(&operands, |this, args| apply(&mut this.graph, scalar, ty, args)))
    }

    /// Whether `value` is a sweep's index or before it, where the sweep has this extent.
    fn is_known_below(&self, value: ValueId, extent: NodeId) -> bool {
        let function = self.function;
        let index = match function.scalar_producer(value) {
            Some((ScalarOp::Add, &[index, step])) => function
                .as_constant(step)
                .filter(|step| (i32::MIN.into()..=0).contains(&step.as_int()))
                .map(|_| index),
            _ => Some(value),
        };
        let own = index.map(|index| function.def(unchecked(function, index)));
        matches!(own, Some(Def::Index { extent: own }) if self.is_same(own, extent))
    }

    /// The test of a shape's size is in floats, which cost far more than the rest of a small design.
    /// This is `room < limit` in integers, where `room` is one extent or their ranges decide it.
    fn compare_room(&mut self, room: ValueId, limit: ValueId) -> Option<Lanes> {
        let function = self.function;
        let limit =
            function.as_constant(limit).filter(|limit| limit.ty() == ScalarType::F64)?.as_float();
        let (mut factors, mut open) = (Vec::new(), vec![room]);
        while let Some(value) = open.pop() {
            match function.scalar_producer(value) {
                Some((ScalarOp::Mul, sides)) if factors.len() + open.len() < 8 => {
                    open.extend(sides)
                }
                Some((ScalarOp::Cast(_), &[int])) if function.ty(int).scalar.is_int() => {
                    factors.push(self.scalar(int))
                }
                _ => return None,
            }
        }
        let most = |lanes: &Lanes| {
            lanes
                .iter()
                .map(|&node| self.graph[node].range.filled().1 as f64 + 1.0)
                .fold(0.0, f64::max)
        };
        if factors.iter().map(most).product::<f64>() < limit {
            return Some(vec![self.graph.constant(1)]);
        }
        (factors.len() == 1 && limit.is_finite()).then_some(())?;
        // The least integer that rounds to the limit or above.
        let (mut low, mut high) = (-1i128 << 65, 1i128 << 65);
        while low < high {
            let middle = (low + high) >> 1;
            (low, high) = if (middle as f64) < limit { (middle + 1, high) } else { (low, middle) };
        }
        Some(self.each_lane(&factors, |this, factor| this.graph.is_below(factor[0], low)))
    }
}
