//! Follows the statements of a host plan. Its helpers are the call's.

use super::call::{Call, Stop};
use crate::plan::Plan;
use nikola_core::ir::{Constant, ScalarType};
use nikola_core::kernel::{Expr, Kind, LoopId, Stmt, Var};

pub fn run(plan: &Plan, call: &mut Call) -> Result<(), Stop> {
    Machine { values: vec![Constant::index(0); plan.var_count], call }.block(&plan.main).map(drop)
}

struct Machine<'m, 'c> {
    /// An address is an integer.
    values: Vec<Constant>,
    call: &'m mut Call<'c>,
}

impl Machine<'_, '_> {
    /// Gives the loop that it breaks out of.
    fn block(&mut self, block: &[Stmt]) -> Result<Option<LoopId>, Stop> {
        for stmt in block {
            let mut broken = None;
            match stmt {
                Stmt::Comment(_) => {}
                Stmt::Scope(body) => broken = self.block(body)?,
                Stmt::Declare(var, value) | Stmt::Assign(var, value) => {
                    self.values[var.id as usize] = self.value(value)?
                }
                // A helper that fails gives its error at once.
                Stmt::Do(effect) | Stmt::Try(effect) => _ = self.value(effect)?,
                Stmt::If(condition, yes, no) => {
                    let arm = if self.integer(condition)? != 0 { yes } else { no };
                    broken = self.block(arm)?;
                }
                Stmt::For { index, from, to, body } => {
                    for turn in self.integer(from)?..self.integer(to)? {
                        self.values[index.id as usize] = Constant::index(turn);
                        self.block(body)?;
                    }
                }
                Stmt::Loop(_, body) => while self.block(body)?.is_none() {},
                Stmt::Break(id, condition) => {
                    broken = (self.integer(condition)? != 0).then_some(*id)
                }
                _ => unreachable!("only kernels have {stmt:?}"),
            }
            if broken.is_some() {
                return Ok(broken);
            }
        }
        Ok(None)
    }

    fn integer(&mut self, expr: &Expr) -> Result<i64, Stop> {
        Ok(self.value(expr)?.as_int() as i64)
    }

    fn values(&mut self, exprs: &[Expr]) -> Result<Vec<Constant>, Stop> {
        exprs.iter().filter(|&expr| *expr != Expr::Worker).map(|expr| self.value(expr)).collect()
    }

    fn value(&mut self, expr: &Expr) -> Result<Constant, Stop> {
        Ok(match expr {
            Expr::Var(var) => self.values[var.id as usize],
            Expr::Constant(constant) => *constant,
            Expr::Null => Constant::index(0),
            Expr::Not(operand) => Constant::bool(self.integer(operand)? == 0),
            Expr::Cast(_, index) => self.value(index)?,
            Expr::Infix("&&", pair) => {
                Constant::bool(self.integer(&pair[0])? != 0 && self.integer(&pair[1])? != 0)
            }
            Expr::Infix("+", pair)
                if let Expr::Var(Var { kind: Kind::Pointer(ty), .. }) = pair[0] =>
            {
                Constant::index(
                    self.integer(&pair[0])? + self.integer(&pair[1])? * ty.size() as i64,
                )
            }
            Expr::Infix("||", pair) => {
                Constant::bool(self.integer(&pair[0])? != 0 || self.integer(&pair[1])? != 0)
            }
            Expr::Infix(symbol, pair) => {
                infix(symbol, self.integer(&pair[0])?, self.integer(&pair[1])?)
            }
            Expr::Apply(op, _, operands) => {
                op.evaluate(&self.values(operands)?).expect("a divisor is checked first")
            }
            Expr::Call(name, kinds, arguments) => {
                let (ty, arguments) = (
                    kinds.first().map_or(ScalarType::I64, |kind| kind.scalar()),
                    self.values(arguments)?,
                );
                self.call.helper(name, ty, &arguments)?
            }
            Expr::Instance(name, _, arguments) => {
                let arguments = self.values(arguments)?;
                self.call.helper(name, ScalarType::I64, &arguments)?
            }
            _ => unreachable!("only kernels have {expr:?}"),
        })
    }
}

/// Sizes saturate, so that one too large to count is also too large to allocate.
fn infix(symbol: &str, a: i64, b: i64) -> Constant {
    Constant::index(match symbol {
        "+" => a.saturating_add(b),
        "-" => a.saturating_sub(b),
        "*" => a.saturating_mul(b),
        "/" => a / b,
        "&" => a & b,
        "<<" => a.saturating_mul(1 << b),
        ">>" => a >> b,
        "<" => (a < b).into(),
        "<=" => (a <= b).into(),
        ">=" => (a >= b).into(),
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        _ => unreachable!("a host plan has no `{symbol}`"),
    })
}
