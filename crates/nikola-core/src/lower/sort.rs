//! Sorting, which the header does.

use super::Lowerer;
use super::arrays::Array;
use crate::ir::{Op, ScalarType};
use crate::kernel::{Expr, Kind, Stmt, Writer, call};

impl Lowerer<'_> {
    pub(super) fn sort(&mut self, op: &Op, order: bool) -> Array {
        let keys = self.array(op.operands[0]);
        let (count, is_kernel) =
            (self.declare_index("count", &keys.extents[0]), self.kernel_start.is_none());
        self.notes.sort(self.function, op, is_kernel);
        let sorted = self.place(op.result(0), &keys.extents, count, op.site);
        self.timed(op, |this| {
            this.with_scratch(|this| {
                let mut spare = |ty| Expr::from(this.scratch(ty, count, op.site));
                let buffers = match order {
                    true => [
                        spare(keys.ty()),
                        spare(keys.ty()),
                        sorted.data.into(),
                        spare(ScalarType::I64),
                    ],
                    false => [sorted.data.into(), spare(keys.ty()), Expr::Null, Expr::Null],
                };
                let head =
                    [Expr::Worker, usize::from(is_kernel).into(), count.into(), keys.data.into()];
                this.emit(Stmt::Do(call(
                    if order { "argsort" } else { "sort" },
                    &[Kind::Scalar(keys.ty())],
                    head.into_iter().chain(buffers),
                )));
            });
        });
        self.notes.end();
        sorted
    }
}
