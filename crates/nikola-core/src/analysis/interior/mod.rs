//! The interior of a loop: the turns in which its linear indices are in range, and no stencil
//! meets an edge. Its ends are found before the loop, and the turns between them need no checks.

mod edges;
mod linear;

use super::index_is_proven;
use crate::ir::{Function, Op, OpKind, RegionId, ScalarOp, Set, ValueId};
use linear::{Clamps, Linear, MAX_DEPTH};

#[derive(Clone, Copy, PartialEq)]
pub enum Bound {
    /// From 0 up to this.
    Within(ValueId),
    /// In range for this axis of this array.
    Axis(ValueId, usize),
    AtLeast(ValueId),
    Below(ValueId),
}

/// `value` keeps to `bound`, and so does all up to `value + spread`.
pub struct Limit {
    pub value: Linear,
    pub spread: i64,
    pub bound: Bound,
}

/// What is known in the interior about the operation with this result.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Fact {
    /// A load's index is in range on this axis.
    InRange(ValueId, usize),
    /// A `within` holds.
    Holds(ValueId),
    /// A `min` or a `max` gives this operand.
    Picks(ValueId, usize),
    /// A comparison has unequal sides, and so comes out alike in neighbouring turns.
    Apart(ValueId),
}

#[derive(Default)]
pub struct Interior {
    pub limits: Vec<Limit>,
    pub facts: Set<Fact>,
    /// Conditions from before the loop, which have these values in every row but an edge's.
    pub expected: Vec<(ValueId, bool)>,
    /// What the index is compared with. The interior is cut in pieces at these turns, and leaves them out.
    pub cuts: Vec<ValueId>,
    /// Whether a turn outside it need not fail.
    pub has_edges: bool,
}

/// A loop, and what is at hand before it.
pub struct Loop<'a> {
    pub body: RegionId,
    pub index: ValueId,
    /// The values of the body that are computed before the loop.
    pub fixed: &'a Set<ValueId>,
    /// Whether a value may be a term, and whether it may be a bound.
    pub is_term: &'a dyn Fn(ValueId) -> bool,
    pub is_bound: &'a dyn Fn(ValueId) -> bool,
    /// Whether a value differs from lane to lane.
    pub is_in_lanes: &'a dyn Fn(ValueId) -> bool,
    /// Whether there is other code for the turns at the edges.
    pub may_have_edges: bool,
    /// Whether the loop can stop and start again.
    pub may_cut: bool,
}

impl Interior {
    pub fn of(function: &Function, of: &Loop) -> Self {
        let ops = function[of.body].ops.iter().map(|&id| &function[id]);
        let checks = ops
            .filter(|op| matches!(op.kind, OpKind::Require(_)))
            .map(|op| op.operands[0])
            .collect();
        let mut survey = Survey { function, of, found: Self::default(), checks };
        survey.expect_no_edge_row();
        survey.region(of.body, true);
        if survey.found.has_edges {
            survey.cut();
        }
        survey.found
    }
}

struct Survey<'a> {
    function: &'a Function,
    of: &'a Loop<'a>,
    found: Interior,
    /// The conditions of the `require`s that run in every turn.
    checks: Set<ValueId>,
}

impl Survey<'_> {
    /// A region that does not run in every turn is one that runs away from all edges.
    fn region(&mut self, region: RegionId, always_runs: bool) {
        let function = self.function;
        for op in function[region].ops.iter().map(|&id| &function[id]) {
            match op.kind {
                OpKind::Scalar(ScalarOp::Within) => self.within(op, always_runs),
                OpKind::Load => self.load(op, always_runs),
                OpKind::If if self.holds(op.operands[0]) => self.region(op.regions[0], always_runs),
                OpKind::If if self.of.may_have_edges && self.is_likely(op.operands[0]) => {
                    self.region(op.regions[0], false)
                }
                _ => {}
            }
        }
    }

    fn within(&mut self, op: &Op, always_runs: bool) {
        let (result, extent) = (op.result(0), op.operands[1]);
        if self.of.fixed.contains(&result) {
            return;
        }
        let is_check = self.checks.contains(&result);
        let is_edge = || {
            self.linear(op.operands[0], MAX_DEPTH, &mut Clamps::new())
                .is_some_and(|index| self.has_edges(&index))
        };
        if (is_check || is_edge()) && (self.of.is_bound)(extent) {
            let limit = match self.function.producer(extent) {
                Some(&Op { kind: OpKind::Extent(axis), ref operands, .. }) => {
                    Bound::Axis(operands[0], axis)
                }
                _ => Bound::Within(extent),
            };
            let is_new =
                self.assume(Fact::Holds(result), op.operands[0], limit, is_check && always_runs);
            self.found.has_edges |= is_new && !is_check;
        }
    }

    fn load(&mut self, op: &Op, always_runs: bool) {
        let array = op.operands[0];
        if self.of.fixed.contains(&op.result(0)) {
            return;
        }
        for (axis, &index) in op.operands[1..].iter().enumerate() {
            if (self.of.is_bound)(array) && !index_is_proven(self.function, op, axis) {
                let fact = Fact::InRange(op.result(0), axis);
                let extent = self.function.known_extent(array, axis);
                self.assume(
                    fact,
                    index,
                    extent.map_or(Bound::Axis(array, axis), Bound::Within),
                    always_runs,
                );
            }
        }
    }

    /// An index that does not move would leave no interior at all, so that is only assumed to keep
    /// its bound where the program fails otherwise.
    fn assume(&mut self, fact: Fact, index: ValueId, bound: Bound, must_hold: bool) -> bool {
        let mut clamps = Clamps::new();
        let linear = self.linear(index, MAX_DEPTH, &mut clamps);
        let Some(value) = linear.filter(|linear| linear.stride != 0 || must_hold) else {
            return false;
        };
        self.found.has_edges |= !clamps.is_empty();
        for (fact, value, bound) in clamps.into_iter().chain([(fact, value, bound)]) {
            self.found.facts.insert(fact);
            self.add_limit(value, bound);
        }
        true
    }

    /// Whether only some groups of lanes would meet an edge at `index`. The others would all give up.
    fn has_edges(&self, index: &Linear) -> bool {
        let mut values = index.terms.iter().map(|&(term, _)| term).chain([self.of.index]);
        self.of.may_have_edges && values.any(self.of.is_in_lanes)
    }

    fn add_limit(&mut self, value: Linear, bound: Bound) {
        let is_like = |limit: &&mut Limit| {
            (limit.bound, limit.value.stride, &limit.value.terms)
                == (bound, value.stride, &value.terms)
        };
        match self.found.limits.iter_mut().find(is_like) {
            Some(limit) => {
                let greatest = value.constant.max(limit.value.constant + limit.spread);
                limit.value.constant = limit.value.constant.min(value.constant);
                limit.spread = greatest - limit.value.constant;
            }
            None => self.found.limits.push(Limit { value, spread: 0, bound }),
        }
    }

    fn all_of(&self, condition: ValueId, depth: usize, test: &dyn Fn(ValueId) -> bool) -> bool {
        match self.function.scalar_producer(condition) {
            _ if self.found.expected.contains(&(condition, true)) => true,
            Some((ScalarOp::And, sides)) if depth > 0 => {
                sides.iter().all(|&side| self.all_of(side, depth - 1, test))
            }
            Some((ScalarOp::Within, _)) => test(condition),
            _ => false,
        }
    }

    fn holds(&self, condition: ValueId) -> bool {
        self.all_of(condition, 6, &|within| self.found.facts.contains(&Fact::Holds(within)))
    }

    fn is_likely(&self, condition: ValueId) -> bool {
        self.all_of(condition, 6, &|_| true)
    }
}
