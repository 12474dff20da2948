//! Rewrites the kernel IR, so that a C++ compiler with its default flags gives it the meaning that
//! NVRTC and `run` do.

use crate::lower::in_cpp;
use nikola_core::ir::ScalarOp::{Add, Div, Mul, Sub};
use nikola_core::kernel::{Expr, Kind, Var, call, instance};

/// A compiler may contract or approximate float operators, but not these functions.
pub fn for_kernel(expr: Expr) -> Expr {
    match expr {
        Expr::Apply(op @ (Add | Sub | Mul | Div), kind, operands) if kind.scalar().is_float() => {
            call(op.name(), &[kind], operands)
        }
        other => other,
    }
}

/// As `run::machine` reads a plan: sizes saturate, and every helper has the call.
pub fn for_host(expr: Expr) -> Expr {
    let with_call = |arguments: Vec<Expr>| {
        let others = arguments.into_iter().filter(|argument| *argument != Expr::Worker);
        [Expr::Worker].into_iter().chain(others).collect::<Vec<_>>()
    };
    match expr {
        Expr::Infix(symbol, pair) => match (size_operation(symbol), &pair[0]) {
            (None, _) | (_, Expr::Var(Var { kind: Kind::Pointer(_), .. })) => {
                Expr::Infix(symbol, pair)
            }
            (Some(name), _) => call(name, &[], *pair),
        },
        Expr::Apply(op, kind, operands) => for_kernel(in_cpp(op, kind, operands)),
        Expr::Call(name, kinds, arguments) if kinds.is_empty() => {
            Expr::Call(name, kinds, with_call(arguments))
        }
        Expr::Call(name, kinds, arguments) => instance(name, &kinds, &[], with_call(arguments)),
        Expr::Instance(name, types, arguments) => Expr::Instance(name, types, with_call(arguments)),
        other => other,
    }
}

fn size_operation(symbol: &str) -> Option<&'static str> {
    Some(match symbol {
        "+" => "plus",
        "-" => "minus",
        "*" => "times",
        "<<" => "doubled",
        ">>" => "halved",
        _ => return None,
    })
}
