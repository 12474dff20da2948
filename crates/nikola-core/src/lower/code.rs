//! Writing statements.

use super::Lowerer;
use crate::ir::ScalarType;
use crate::kernel::{Block, Expr, Kind, LoopId, Stmt, Var};

impl Lowerer<'_> {
    pub(super) fn emit(&mut self, stmt: Stmt) {
        self.block.push(stmt);
    }

    pub(super) fn fresh(&mut self, role: &'static str, kind: Kind) -> Var {
        self.var_count += 1;
        Var { id: self.var_count as u32 - 1, kind, role }
    }

    pub(super) fn declare(
        &mut self,
        role: &'static str,
        kind: Kind,
        value: impl Into<Expr>,
    ) -> Var {
        let var = self.fresh(role, kind);
        self.emit(Stmt::Declare(var, value.into()));
        var
    }

    pub(super) fn declare_index(&mut self, role: &'static str, value: impl Into<Expr>) -> Var {
        self.declare(role, Kind::INDEX, value)
    }

    /// An array on the stack.
    pub(super) fn local(&mut self, role: &'static str, ty: ScalarType, length: usize) -> Var {
        let var = self.fresh(role, Kind::Pointer(ty));
        self.emit(Stmt::Local(var, length));
        var
    }

    pub(super) fn assign(&mut self, var: Var, value: impl Into<Expr>) {
        let value = value.into();
        // Compilers warn of a variable that is assigned to itself.
        if value != Expr::Var(var) {
            self.emit(Stmt::Assign(var, value));
        }
    }

    pub(super) fn store(&mut self, pointer: Var, index: impl Into<Expr>, value: impl Into<Expr>) {
        self.emit(Stmt::Store { pointer, index: index.into(), value: value.into() });
    }

    /// What `write` writes, as a block of its own.
    pub(super) fn nested(&mut self, write: impl FnOnce(&mut Self)) -> Block {
        let outer = std::mem::take(&mut self.block);
        write(self);
        std::mem::replace(&mut self.block, outer)
    }

    /// Arrays on the stack that `write` declares end with it, so a long body does not pile them up.
    pub(super) fn scoped(&mut self, write: impl FnOnce(&mut Self)) {
        let block = self.nested(write);
        self.emit(Stmt::Scope(block));
    }

    pub(super) fn when(&mut self, condition: impl Into<Expr>, yes: impl FnOnce(&mut Self)) {
        self.either(condition, yes, |_| {});
    }

    pub(super) fn either(
        &mut self,
        condition: impl Into<Expr>,
        yes: impl FnOnce(&mut Self),
        no: impl FnOnce(&mut Self),
    ) {
        let (yes, no) = (self.nested(yes), self.nested(no));
        self.emit(Stmt::If(condition.into(), yes, no));
    }

    pub(super) fn for_range(
        &mut self,
        from: impl Into<Expr>,
        to: impl Into<Expr>,
        body: impl FnOnce(&mut Self, Var),
    ) {
        let (from, to) = (from.into(), to.into());
        if from == 0.into() && to == 1.into() {
            return self.scoped(|this| {
                let index = this.declare_index("k", 0);
                body(this, index)
            });
        }
        let index = self.fresh("k", Kind::INDEX);
        let body = self.nested(|this| body(this, index));
        self.emit(Stmt::For { index, from, to, body });
    }

    pub(super) fn forever(&mut self, body: impl FnOnce(&mut Self, LoopId)) {
        let id = LoopId::new(self.loop_count);
        self.loop_count += 1;
        let body = self.nested(|this| body(this, id));
        self.emit(Stmt::Loop(id, body));
    }

    pub(super) fn while_true(&mut self, condition: Expr, body: impl FnOnce(&mut Self)) {
        self.forever(|this, id| {
            this.break_if(id, !condition);
            body(this);
        });
    }

    pub(super) fn break_if(&mut self, id: LoopId, condition: Expr) {
        self.emit(Stmt::Break(id, condition));
    }
}
