//! Checks and failures. The first failure ends its task, and the program returns.

use super::Lowerer;
use super::lanes::{Form, Group, Lanes, affine_at};
use crate::ir::{Check, Constant, Op, ScalarOp, ScalarType, SiteId};
use crate::kernel::{Expr, Kind, Stmt, Writer, call};

/// `values` as an array that a helper can read.
pub fn index_list(values: &[Expr]) -> Expr {
    if values.is_empty() {
        Expr::Null
    } else {
        Expr::List(Kind::Pointer(ScalarType::I64), values.to_vec())
    }
}

impl Lowerer<'_> {
    pub(super) fn fail_if(
        &mut self,
        condition: Expr,
        check: &Check,
        site: SiteId,
        details: &[Expr],
    ) {
        let next = self.checks.len();
        let number = *self.checks.entry((check.clone(), site)).or_insert(next);
        let fail = call(
            "fail",
            &[],
            [Expr::Worker, number.into(), index_list(details), details.len().into()],
        );
        self.emit(Stmt::Try(condition.and(fail)));
    }

    /// Fails unless `ok` holds in every active lane.
    pub(super) fn check(&mut self, ok: &Lanes, check: &Check, site: SiteId, details: &[Lanes]) {
        if ok.as_uniform() == Some(&Constant::bool(true).into()) {
            return;
        }
        let report = |this: &mut Self| {
            this.for_each_lane(
                &[std::slice::from_ref(ok), details].concat(),
                |this, scalars, _| {
                    let details: Vec<_> = scalars[1..].iter().map(Lanes::scalar).collect();
                    this.fail_if(!scalars[0].scalar(), check, site, &details);
                },
            );
        };
        if self.group.lanes == 1 {
            return report(self);
        }
        if self.group.give_up.is_none()
            && details.iter().chain([ok]).all(|value| value.as_uniform().is_some())
        {
            return self.in_group(Group::SCALAR, report);
        }
        let failing = self.negated(ok);
        let failing = if ok.as_uniform().is_some() { failing } else { self.active_where(&failing) };
        let has_failed = self.any(&failing);
        if !self.give_up_if(&has_failed) {
            self.when(has_failed, report);
        }
    }

    pub(super) fn require(&mut self, check: &Check, op: &Op) -> Lanes {
        let operands = self.all_lanes(&op.operands);
        self.check(&operands[0], check, op.site, &operands[2..]);
        operands[1].clone()
    }

    /// Leaves the fast copy if `condition` holds. False if this is not the fast copy.
    pub(super) fn give_up_if(&mut self, condition: &Expr) -> bool {
        self.is_unbroken = false;
        let unlikely = call("unlikely", &[], [condition.clone()]);
        self.group.give_up.map(|fast_loop| self.break_if(fast_loop, unlikely)).is_some()
    }

    /// Whether every element's `base + stride * lane` is from 0 up to `extent`. `None` if the
    /// stride is so large that the lanes in between might wrap round.
    pub(super) fn span_is_within(&self, base: &Expr, stride: i64, extent: &Expr) -> Option<Expr> {
        let within =
            |index| Expr::Apply(ScalarOp::Within, Kind::INDEX, vec![index, extent.clone()]);
        let last_lane = self.group.count.map_or((self.group.lanes - 1).into(), |count| count - 1);
        match stride.unsigned_abs() {
            0 => Some(within(base.clone())),
            1..=0xffff_ffff => {
                Some(within(base.clone()).and(within(affine_at(base, stride, last_lane))))
            }
            _ => None,
        }
    }

    /// In the fast copy, goes on only if an affine `index` is in range in all lanes, as it is
    /// everywhere but at an array's edges.
    pub(super) fn assume_within(&mut self, index: &Lanes, extent: &Lanes) -> bool {
        let (Form::Affine { base, stride }, Some(extent)) = (&index.form, extent.as_uniform())
        else {
            return false;
        };
        self.span_is_within(base, *stride, extent)
            .is_some_and(|is_within| self.give_up_if(&!is_within))
    }
}
