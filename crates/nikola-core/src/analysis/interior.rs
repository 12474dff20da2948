//! The interior of a loop: the turns in which its linear indices are in range, and no stencil
//! meets an edge. Its ends are found before the loop, and the turns between them need no checks.

use super::index_is_proven;
use crate::ir::{Def, Function, Op, OpKind, RegionId, ScalarOp, Set, Type, ValueId};

/// How deeply an index may be nested, and how large its stride and constant may be.
const MAX_DEPTH: usize = 12;
const MAX_FACTOR: i64 = 1 << 30;
const MAX_CUTS: usize = 8;

/// `stride * index + constant`, plus each term times its factor, wrapping.
#[derive(Clone, Default, PartialEq)]
pub struct Linear {
    pub stride: i64,
    pub constant: i64,
    pub terms: Vec<(ValueId, i64)>,
}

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

impl Linear {
    fn times(mut self, factor: i64) -> Self {
        self.terms.iter_mut().for_each(|(_, own)| *own = own.wrapping_mul(factor));
        let [stride, constant] = [self.stride, self.constant].map(|own| own.wrapping_mul(factor));
        Self { stride, constant, ..self }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            stride: self.stride.wrapping_add(other.stride),
            constant: self.constant.wrapping_add(other.constant),
            terms: [self.terms, other.terms].concat(),
        }
    }

    fn is_modest(&self) -> bool {
        [self.stride, self.constant].iter().all(|size| (-MAX_FACTOR..=MAX_FACTOR).contains(size))
            && self.terms.len() <= MAX_DEPTH
    }
}

/// The `min`s and `max`es that an index is only linear without.
type Clamps = Vec<(Fact, Linear, Bound)>;

struct Survey<'a> {
    function: &'a Function,
    of: &'a Loop<'a>,
    found: Interior,
    /// The conditions of the `require`s that run in every turn.
    checks: Set<ValueId>,
}

impl Survey<'_> {
    fn expect_no_edge_row(&mut self) {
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
    fn cut(&mut self) {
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

    fn linear(&self, value: ValueId, depth: usize, clamps: &mut Clamps) -> Option<Linear> {
        let function = self.function;
        (function.ty(value) == Type::INDEX).then_some(())?;
        let linear = match function.as_constant(value) {
            Some(constant) => Linear { constant: constant.as_int() as i64, ..Linear::default() },
            None if value == self.of.index => Linear { stride: 1, ..Linear::default() },
            None if (self.of.is_term)(value) => {
                Linear { terms: vec![(value, 1)], ..Linear::default() }
            }
            None => self.result(value, depth.checked_sub(1)?, clamps)?,
        };
        linear.is_modest().then_some(linear)
    }

    fn result(&self, value: ValueId, depth: usize, clamps: &mut Clamps) -> Option<Linear> {
        use ScalarOp::{Add, Max, Min, Mul, Neg, Sub};
        let op = self.function.producer(value)?;
        let mut operand = |number: usize| self.linear(op.operands[number], depth, clamps);
        match op.kind {
            OpKind::Require(_) => operand(1),
            OpKind::Scalar(Add) => Some(operand(0)?.plus(operand(1)?)),
            OpKind::Scalar(Sub) => Some(operand(0)?.plus(operand(1)?.times(-1))),
            OpKind::Scalar(Neg) => Some(operand(0)?.times(-1)),
            OpKind::Scalar(Mul) => {
                let factor = self.function.as_constant(op.operands[1])?.as_int() as i64;
                Some(operand(0)?.times(factor))
            }
            OpKind::Scalar(clamp @ (Min | Max)) => {
                let side = (0..2).find(|side| (self.of.is_bound)(op.operands[1 - side]))?;
                let linear =
                    operand(side).filter(|linear| linear.stride != 0 && self.has_edges(linear))?;
                let bound = if clamp == Min { Bound::Below } else { Bound::AtLeast };
                clamps.push((
                    Fact::Picks(value, side),
                    linear.clone(),
                    bound(op.operands[1 - side]),
                ));
                Some(linear)
            }
            OpKind::If if self.holds(op.operands[0]) => {
                let yielded = self.function[op.regions[0]].yields[op.result_number(value)];
                self.linear(yielded, depth, clamps)
            }
            _ => None,
        }
    }
}
