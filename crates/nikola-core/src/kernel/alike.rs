//! Whether two blocks differ only in the names of their variables and loops.

use super::{Block, Expr, LoopId, Stmt, Var};
use crate::ir::Map;

/// The variable of `other` that stands for each one of `model`, if they are alike.
pub fn renaming(model: &Block, other: &Block) -> Option<Map<Var, Var>> {
    let mut matcher = Matcher::default();
    matcher.blocks(model, other).then_some(matcher.forth)
}

pub struct Likeness {
    /// As [`renaming`] gives.
    pub names: Map<Var, Var>,
    /// How much higher the number of each check is, if they have any.
    pub shift: Option<i64>,
}

/// The same of two launches, whose comments may differ, and whose checks may all be renumbered by
/// one amount.
pub fn kernel_likeness(model: &Stmt, other: &Stmt) -> Option<Likeness> {
    let (Stmt::Launch { task, body, .. }, Stmt::Launch { task: own_task, body: own, .. }) =
        (model, other)
    else {
        return None;
    };
    let mut matcher = Matcher { is_of_kernels: true, ..Matcher::default() };
    let is_alike = matcher.vars(*task, *own_task) && matcher.blocks(body, own);
    is_alike.then_some(Likeness { names: matcher.forth, shift: matcher.shift })
}

#[derive(Default)]
struct Matcher {
    is_of_kernels: bool,
    shift: Option<i64>,
    forth: Map<Var, Var>,
    back: Map<Var, Var>,
    loops: Map<LoopId, LoopId>,
}

impl Matcher {
    fn vars(&mut self, a: Var, b: Var) -> bool {
        a.kind == b.kind
            && *self.forth.entry(a).or_insert(b) == b
            && *self.back.entry(b).or_insert(a) == a
    }

    fn blocks(&mut self, a: &Block, b: &Block) -> bool {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.statements(a, b))
    }

    fn statements(&mut self, a: &Stmt, b: &Stmt) -> bool {
        use Stmt::*;
        let heads = match (a, b) {
            (Comment(a), Comment(b)) => a == b || self.is_of_kernels,
            (Declare(a, x), Declare(b, y)) | (Assign(a, x), Assign(b, y)) => {
                self.vars(*a, *b) && self.exprs(x, y)
            }
            (Local(a, x), Local(b, y)) => self.vars(*a, *b) && x == y,
            (
                Store { pointer: a, index: i, value: x },
                Store { pointer: b, index: j, value: y },
            )
            | (For { index: a, from: i, to: x, .. }, For { index: b, from: j, to: y, .. }) => {
                self.vars(*a, *b) && self.exprs(i, j) && self.exprs(x, y)
            }
            (Do(x), Do(y)) | (Try(x), Try(y)) | (If(x, ..), If(y, ..)) => self.exprs(x, y),
            (Scope(_), Scope(_)) => true,
            (Loop(a, _), Loop(b, _)) => self.loops.insert(*a, *b).is_none(),
            (Break(a, x), Break(b, y)) => self.loops.get(a) == Some(b) && self.exprs(x, y),
            _ => false,
        };
        heads && a.blocks().zip(b.blocks()).all(|(a, b)| self.blocks(a, b))
    }

    fn lists(&mut self, a: &[Expr], b: &[Expr]) -> bool {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.exprs(a, b))
    }

    fn exprs(&mut self, a: &Expr, b: &Expr) -> bool {
        use Expr::*;
        match (a, b) {
            (Var(a), Var(b)) => self.vars(*a, *b),
            (Constant(_) | Null | Worker, _) => a == b,
            (Infix(a, x), Infix(b, y)) => a == b && self.lists(&**x, &**y),
            (Not(x), Not(y)) => self.exprs(x, y),
            (Apply(a, i, x), Apply(b, j, y)) => (a, i) == (b, j) && self.lists(x, y),
            (Call("fail", _, x), Call("fail", _, y)) if self.is_of_kernels => {
                let number =
                    |given: &[Expr]| given[1].as_constant().map_or(0, |n| n.as_int() as i64);
                let shift = number(y) - number(x);
                *self.shift.get_or_insert(shift) == shift && self.lists(&x[2..], &y[2..])
            }
            (Call(a, i, x), Call(b, j, y)) => (a, i) == (b, j) && self.lists(x, y),
            (Cast(a, x), Cast(b, y)) => a == b && self.exprs(x, y),
            (Index(x), Index(y)) => self.lists(&**x, &**y),
            (List(a, x), List(b, y)) => a == b && self.lists(x, y),
            (Shuffle(a, x, i), Shuffle(b, y, j)) => (a, i) == (b, j) && self.lists(&**x, &**y),
            _ => false,
        }
    }
}
