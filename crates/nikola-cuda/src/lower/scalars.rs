//! Scalar operations, loads and checks.

use super::{Level, Lowerer};
use nikola_core::analysis::{can_fail, index_is_proven};
use nikola_core::ir::{Check, Constant, Op, ScalarOp, ScalarType, SiteId};
use nikola_core::kernel::{Expr, Kind, Stmt, Writer, call, instance};

pub fn truth(holds: bool) -> Expr {
    Constant::bool(holds).into()
}

pub fn all(conditions: impl IntoIterator<Item = Expr>) -> Expr {
    conditions.into_iter().reduce(|a, b| a.and(b)).unwrap_or(truth(true))
}

pub fn is_index(index: impl Into<Expr>, extent: impl Into<Expr>) -> Expr {
    call("is_index", &[], [index.into(), extent.into()])
}

/// `value` as memory that a caller may see must hold it.
pub fn canonical(value: Expr, ty: ScalarType) -> Expr {
    if ty.is_float() {
        Expr::Apply(ScalarOp::CanonicalNan, Kind::Scalar(ty), vec![value])
    } else {
        value
    }
}

/// `op` on operands of the kind `from`, in terms of what the headers define.
pub fn in_cpp(op: ScalarOp, from: Kind, mut operands: Vec<Expr>) -> Expr {
    use ScalarOp::{Bitcast, Cast, Ge, Gt, Le, Lt, Not};
    match op {
        Cast(to) if from.scalar().is_float() && to.is_int() => {
            call("saturate", &[from, Kind::Scalar(to)], operands)
        }
        Cast(to) => operands.remove(0).cast(Kind::Scalar(to)),
        Bitcast(to) => {
            let bits = instance("to_bits", &[from], &[], operands);
            instance("of_bits", &[Kind::Scalar(to)], &[], [bits])
        }
        Not if from == Kind::BOOL => !operands.remove(0),
        Gt | Ge => {
            operands.reverse();
            Expr::Apply(if op == Gt { Lt } else { Le }, from, operands)
        }
        _ => Expr::Apply(op, from, operands),
    }
}

impl Lowerer<'_> {
    pub(super) fn run(&mut self, helper: &'static str, arguments: impl IntoIterator<Item = Expr>) {
        self.emit(Stmt::Do(call(helper, &[], arguments)));
    }

    /// The number of a check that has `details` details.
    pub(super) fn check_number(&mut self, check: &Check, site: SiteId, details: usize) -> Expr {
        if self.level != Level::Host {
            self.check_count += 1;
        }
        let next = self.checks.len();
        (*self.checks.entry((check.clone(), site, details)).or_insert(next)).into()
    }

    pub(super) fn fail_if(
        &mut self,
        condition: Expr,
        check: &Check,
        site: SiteId,
        details: &[Expr],
    ) {
        let head = [Expr::Worker, self.check_number(check, site, details.len())];
        self.emit(Stmt::Try(condition.and(call("fail", &[], [&head, details].concat()))));
    }

    pub(super) fn require(&mut self, check: &Check, op: &Op) -> Expr {
        let operands = self.scalars(&op.operands);
        if operands[0] != truth(true) {
            self.fail_if(!&operands[0], check, op.site, &operands[2..]);
        }
        operands[1].clone()
    }

    pub(super) fn scalar_op(&mut self, scalar: ScalarOp, op: &Op) -> Expr {
        use ScalarOp::And;
        let mut operands = self.scalars(&op.operands);
        let (from, to) = (self.kind(op.operands[operands.len() - 1]), self.kind(op.result(0)));
        if can_fail(self.function, op) {
            self.fail_if(operands[1].equals(Expr::zero(from)), &Check::Divisor, op.site, &[]);
        }
        let value = match scalar {
            And if operands[0] == truth(true) => return operands.remove(1),
            And if operands[1] == truth(true) => return operands.remove(0),
            // The host has the interpreter's own operations.
            _ if self.level == Level::Host => Expr::Apply(scalar, from, operands),
            _ => in_cpp(scalar, from, operands),
        };
        self.declare("x", to, value).into()
    }

    pub(super) fn load(&mut self, op: &Op) -> Expr {
        let (array, at) = (self.array(op.operands[0]), self.scalars(&op.operands[1..]));
        for (axis, (index, extent)) in at.iter().zip(&array.extents).enumerate() {
            if !index_is_proven(self.function, op, axis) {
                let (check, details) =
                    (Check::index(axis, at.len()), [index.clone(), extent.clone()]);
                self.fail_if(!is_index(index, extent), &check, op.site, &details);
            }
        }
        self.declare("x", self.kind(op.result(0)), array.data.at(array.offset(at))).into()
    }
}
