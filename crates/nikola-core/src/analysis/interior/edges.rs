//! The tests by which a stencil finds its edges.

use super::{Fact, Survey};
use crate::ir::{Def, OpKind, ScalarOp, Type, ValueId};

const MAX_CUTS: usize = 8;

impl Survey<'_> {
    pub(super) fn expect_no_edge_row(&mut self) {
        let (function, mut used) = (self.function, Vec::new());
        let ops = function[self.of.body].ops.iter().map(|&id| &function[id]);
        for op in ops.filter(|op| !op.results().any(|made| self.of.fixed.contains(&made))) {
            function.walk_uses(op, &mut |value| used.extend(self.of.fixed.get(&value)));
        }
        used.sort();
        used.dedup();
        let mut is_stencil = false;
        let expected = |condition| Some((condition, self.usually(condition, 8, &mut is_stencil)?));
        let expected = used.into_iter().filter_map(expected).collect();
        if is_stencil {
            (self.found.expected, self.found.has_edges) = (expected, true);
        }
    }

    /// What `condition` is away from the edges, if it tests for those. `has_within` is set if it does so as a stencil does.
    fn usually(&self, condition: ValueId, depth: usize, has_within: &mut bool) -> Option<bool> {
        use ScalarOp::{And, Eq, Ne, Not, Or, Within};
        let (op, operands) = self.function.scalar_producer(condition)?;
        (self.function.ty(condition) == Type::BOOL && depth > 0).then_some(())?;
        let is_index = |&side: &ValueId| matches!(self.function.def(side), Def::Index { .. });
        let mut operand = |number: usize| self.usually(operands[number], depth - 1, has_within);
        match op {
            Eq | Ne if operands.iter().any(is_index) => Some(op == Ne),
            Not => Some(!operand(0)?),
            And => Some(operand(0)? & operand(1)?),
            Or => Some(operand(0)? | operand(1)?),
            Within => {
                let from = match self.function.scalar_producer(operands[0]) {
                    Some((ScalarOp::Add, &[from, step]))
                        if self.function.as_constant(step).is_some() =>
                    {
                        from
                    }
                    _ => return None,
                };
                *has_within |= is_index(&from);
                is_index(&from).then_some(true)
            }
            _ => None,
        }
    }

    /// A stencil tests for its edges by comparing its index.
    pub(super) fn cut(&mut self) {
        use ScalarOp::{Eq, Le, Lt, Ne};
        let function = self.function;
        for op in function[self.of.body].ops.iter().map(|&id| &function[id]) {
            if let (OpKind::Scalar(Eq | Ne | Lt | Le), &[a, b]) = (&op.kind, &op.operands[..])
                && let Some([_, other]) =
                    [[a, b], [b, a]].into_iter().find(|[own, _]| *own == self.of.index)
                && (self.of.is_bound)(other)
                && self.found.cuts.len() < MAX_CUTS
                && self.of.may_cut
            {
                self.found.facts.insert(Fact::Apart(op.result(0)));
                self.found.cuts.push(other);
            }
        }
    }
}
