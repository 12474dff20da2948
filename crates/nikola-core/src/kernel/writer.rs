//! Writing statements.

use super::{Block, Expr, Kind, LoopId, Stmt, Var};
use crate::ir::{ScalarType, Set};

/// The statements being written, and how many names they have used.
#[derive(Default)]
pub struct Code {
    pub block: Block,
    pub var_count: usize,
    loop_count: usize,
}

pub trait Writer: Sized {
    fn code(&mut self) -> &mut Code;

    fn emit(&mut self, stmt: Stmt) {
        self.code().block.push(stmt);
    }

    fn fresh(&mut self, role: &'static str, kind: Kind) -> Var {
        self.code().var_count += 1;
        Var { id: self.code().var_count as u32 - 1, kind, role }
    }

    fn declare(&mut self, role: &'static str, kind: Kind, value: impl Into<Expr>) -> Var {
        let var = self.fresh(role, kind);
        self.emit(Stmt::Declare(var, value.into()));
        var
    }

    fn declare_index(&mut self, role: &'static str, value: impl Into<Expr>) -> Var {
        self.declare(role, Kind::INDEX, value)
    }

    /// An array on the stack.
    fn local(&mut self, role: &'static str, ty: ScalarType, length: usize) -> Var {
        let var = self.fresh(role, Kind::Pointer(ty));
        self.emit(Stmt::Local(var, length));
        var
    }

    fn assign(&mut self, var: Var, value: impl Into<Expr>) {
        let value = value.into();
        // Compilers warn of a variable that is assigned to itself.
        if value != Expr::Var(var) {
            self.emit(Stmt::Assign(var, value));
        }
    }

    fn store(&mut self, pointer: Var, index: impl Into<Expr>, value: impl Into<Expr>) {
        self.emit(Stmt::Store { pointer, index: index.into(), value: value.into() });
    }

    /// What `write` writes, as a block of its own.
    fn nested(&mut self, write: impl FnOnce(&mut Self)) -> Block {
        let outer = std::mem::take(&mut self.code().block);
        write(self);
        std::mem::replace(&mut self.code().block, outer)
    }

    /// Arrays on the stack that `write` declares end with it, so a long body does not pile them up.
    fn scoped(&mut self, write: impl FnOnce(&mut Self)) {
        let block = self.nested(write);
        self.emit(Stmt::Scope(block));
    }

    fn when(&mut self, condition: impl Into<Expr>, yes: impl FnOnce(&mut Self)) {
        self.either(condition, yes, |_| {});
    }

    fn either(
        &mut self,
        condition: impl Into<Expr>,
        yes: impl FnOnce(&mut Self),
        no: impl FnOnce(&mut Self),
    ) {
        let (yes, no) = (self.nested(yes), self.nested(no));
        self.emit(Stmt::If(condition.into(), yes, no));
    }

    fn for_range(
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

    fn forever(&mut self, body: impl FnOnce(&mut Self, LoopId)) {
        let id = LoopId::new(self.code().loop_count);
        self.code().loop_count += 1;
        let body = self.nested(|this| body(this, id));
        self.emit(Stmt::Loop(id, body));
    }

    fn while_true(&mut self, condition: Expr, body: impl FnOnce(&mut Self)) {
        self.forever(|this, id| {
            this.break_if(id, !condition);
            body(this);
        });
    }

    fn break_if(&mut self, id: LoopId, condition: Expr) {
        self.emit(Stmt::Break(id, condition));
    }

    /// Assigns to all at once: no new value sees another.
    fn assign_all(&mut self, mut moves: Vec<(Var, Expr)>) {
        let targets: Set<Var> = moves.iter().map(|&(target, _)| target).collect();
        for (target, source) in &mut moves {
            let mut reads_a_target = false;
            source.reads(&mut |var| reads_a_target |= targets.contains(&var));
            if reads_a_target {
                *source = self.declare("next", target.kind, &*source).into();
            }
        }
        moves.into_iter().for_each(|(target, source)| self.assign(target, source));
    }
}
