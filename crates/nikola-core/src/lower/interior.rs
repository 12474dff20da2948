//! Finding the ends of a loop's interior, before the loop.

use super::lanes::{Form, Lanes, affine_at};
use super::{Binding, Lowerer};
use crate::analysis::{Bound, Fact, Interior, Limit, Loop, is_straight};
use crate::ir::{Constant, RegionId, ScalarOp, ScalarType, Set, ValueId};
use crate::kernel::{Expr, Stmt, Var, Writer, call};

/// The turns from `first` up to `past`.
#[derive(Clone, Copy)]
pub struct Turns {
    pub first: Var,
    pub past: Var,
}

impl Lowerer<'_> {
    /// The interior of the loop `body` along `index`. What is `fixed` is in the body, but has been
    /// lowered before the loop.
    pub(super) fn interior(
        &self,
        body: RegionId,
        index: ValueId,
        fixed: &Set<ValueId>,
        may_have_edges: bool,
        may_cut: bool,
    ) -> Interior {
        let is_at_hand = |value: ValueId| {
            value < index || fixed.contains(&value) || self.function.as_constant(value).is_some()
        };
        let is_term = |value| is_at_hand(value) && self.lanes(value).as_affine().is_some();
        let is_bound = |value| {
            is_at_hand(value)
                && (self.function.ty(value).is_array() || self.lanes(value).as_uniform().is_some())
        };
        let of = Loop {
            body,
            index,
            fixed,
            is_term: &is_term,
            is_bound: &is_bound,
            is_in_lanes: &|value| self.is_varying(value),
            may_have_edges,
            may_cut,
        };
        Interior::of(self.function, &of)
    }

    /// The turns that are in `interior` for every element of the group.
    pub(super) fn turns_inside(&mut self, interior: &Interior) -> Turns {
        let turns = self.local("turns", ScalarType::I64, 2);
        self.store(turns, 0, 0);
        self.store(turns, 1, Constant::index(i64::MAX >> 1));
        interior.limits.iter().for_each(|limit| self.narrow(turns, limit));
        for &(condition, truth) in &interior.expected {
            let holds = self.lanes(condition).scalar();
            self.when(if truth { !holds } else { holds }, |this| this.store(turns, 1, 0));
        }
        Turns {
            first: self.declare_index("first", turns.at(0)),
            past: self.declare_index("past", turns.at(1)),
        }
    }

    fn narrow(&mut self, turns: Var, Limit { value, spread, bound }: &Limit) {
        let mut base = Lanes::constant(Constant::index(value.constant));
        for &(term, factor) in &value.terms {
            let factor = Lanes::constant(Constant::index(factor));
            let scaled = self.apply(ScalarOp::Mul, &[self.lanes(term), factor]);
            base = self.apply(ScalarOp::Add, &[base, scaled]);
        }
        let (least, greatest) = match base.form {
            Form::Uniform(base) => (base.clone(), base),
            Form::Affine { base, stride } if stride.unsigned_abs() <= u32::MAX.into() => {
                let last = affine_at(&base, stride, self.element_count() - 1);
                if stride > 0 { (base, last) } else { (last, base) }
            }
            _ => return self.store(turns, 1, 0),
        };
        let greatest = affine_at(&greatest, *spread, 1.into());
        let extreme = |value| Expr::from(Constant::index(value));
        let (lower, upper) = match *bound {
            Bound::Within(extent) => (0.into(), self.lanes(extent).scalar()),
            Bound::Axis(array, axis) => (0.into(), self.array(array).extents.remove(axis)),
            Bound::AtLeast(lower) => (self.lanes(lower).scalar(), extreme(i64::MAX)),
            Bound::Below(upper) => (extreme(i64::MIN), self.lanes(upper).scalar()),
        };
        let given =
            [turns.into(), least, greatest, Constant::index(value.stride).into(), lower, upper];
        self.emit(Stmt::Do(call("narrow_turns", &[], given)));
    }

    /// Writes code that runs only in `interior`.
    pub(super) fn knowing<R>(
        &mut self,
        interior: &Interior,
        write: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let new: Vec<_> = interior.facts.iter().filter(|&&fact| self.facts.insert(fact)).collect();
        let (conditions, truths): (Vec<_>, Vec<_>) = interior.expected.iter().copied().unzip();
        let computed: Vec<_> =
            conditions.iter().map(|&condition| self.binding(condition)).collect();
        self.bind(
            conditions.clone(),
            truths.into_iter().map(|truth| Binding::Lanes(Lanes::constant(Constant::bool(truth)))),
        );
        let written = write(self);
        self.bind(conditions, computed);
        new.into_iter().for_each(|fact| _ = self.facts.remove(fact));
        written
    }

    pub(super) fn knows(&self, fact: Fact) -> bool {
        self.facts.contains(&fact)
    }

    /// Lifts the checks out of a loop of `count` turns, and gives what then holds in all of them.
    /// If they might not, the fast copy gives up. A nest has no other copy, and so it `rehearses`
    /// the loop with its checks, which finds the failure.
    pub(super) fn lift_checks(
        &mut self,
        body: RegionId,
        index: ValueId,
        count: &Expr,
        rehearse: impl FnOnce(&mut Self),
    ) -> Interior {
        let can_give_up = self.group.give_up.is_some();
        let can_rehearse =
            || self.nest.is_some() && !self.group.has_diverged && is_straight(self.function, body);
        if !can_give_up && !can_rehearse() {
            return Interior::default();
        }
        let interior = self.interior(body, index, &Set::default(), can_give_up, false);
        if !interior.limits.is_empty() {
            self.notes.line("lifts bounds checks out of a loop");
            let Turns { first, past } = self.turns_inside(&interior);
            let leaves = Expr::from(0).lt(count).and(first.differs(0).or(past.lt(count)));
            if !self.give_up_if(&leaves) {
                self.when(call("unlikely", &[], [leaves]), rehearse);
            }
        }
        interior
    }
}
