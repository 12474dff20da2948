//! Operations on floats. Those that round have an operator; the rest are logic on the bits.

use crate::graph::{Graph, NodeId, Range};
use crate::operators;
use nikola_core::ir::{Constant, ScalarOp, ScalarType};

pub fn exponent_bits(ty: ScalarType) -> u32 {
    match ty {
        ScalarType::F32 => 8,
        ScalarType::F64 => 11,
        _ => 0,
    }
}

fn magnitude(graph: &mut Graph, a: NodeId, ty: ScalarType) -> NodeId {
    graph.bits(a, 0, ty.bits() - 1)
}

fn is_nan(graph: &mut Graph, a: NodeId, ty: ScalarType) -> NodeId {
    let magnitude = magnitude(graph, a, ty);
    graph.is_at_least(magnitude, i128::from(Constant::from_float(ty, f64::INFINITY).bits()) + 1)
}

/// An integer that orders as the float does, with -0 below +0.
fn key(graph: &mut Graph, a: NodeId, ty: ScalarType) -> NodeId {
    let signed = graph.wrap(a, Range::of(ty.signed()));
    let sign = graph.shift(signed, 1 - ty.bits() as i32);
    let flips = magnitude(graph, sign, ty);
    graph.bitwise("^", signed, flips)
}

fn comes_before(graph: &mut Graph, a: NodeId, b: NodeId, ty: ScalarType) -> NodeId {
    let (a, b) = (key(graph, a, ty), key(graph, b, ty));
    graph.less(a, b)
}

fn are_zeros(graph: &mut Graph, a: NodeId, b: NodeId, ty: ScalarType) -> NodeId {
    let zeros = [a, b].map(|side| {
        let magnitude = magnitude(graph, side, ty);
        graph.is(magnitude, 0)
    });
    graph.all(&zeros)
}

fn compare(graph: &mut Graph, op: ScalarOp, a: NodeId, b: NodeId, ty: ScalarType) -> NodeId {
    let nans = [is_nan(graph, a, ty), is_nan(graph, b, ty)];
    let (is_unordered, are_zeros) = (graph.any(&nans), are_zeros(graph, a, b, ty));
    let fails = match op {
        ScalarOp::Lt => {
            let is_before = comes_before(graph, a, b, ty);
            let is_not_before = graph.not(is_before);
            graph.or(is_not_before, are_zeros)
        }
        _ => {
            let differs = match op {
                ScalarOp::Le => comes_before(graph, b, a, ty),
                _ => {
                    let is_same = graph.equal(a, b);
                    graph.not(is_same)
                }
            };
            let matters = graph.not(are_zeros);
            graph.and(differs, matters)
        }
    };
    let fails = graph.or(fails, is_unordered);
    graph.not(fails)
}

pub fn apply(graph: &mut Graph, op: ScalarOp, ty: ScalarType, args: &[NodeId]) -> NodeId {
    use ScalarOp::*;
    let (a, b) = (args[0], args[args.len() - 1]);
    match op {
        Neg => graph.flip(a, 1 << (ty.bits() - 1)),
        Abs => magnitude(graph, a, ty),
        CanonicalNan => {
            let (is_nan, nan) = (
                is_nan(graph, a, ty),
                graph.constant(Constant::from_float(ty, f64::NAN).bits().into()),
            );
            graph.choose(is_nan, nan, a)
        }
        Sub => {
            let negated = apply(graph, Neg, ty, &[b]);
            apply(graph, Add, ty, &[a, negated])
        }
        Min | Max => {
            let is_better = if op == Min {
                comes_before(graph, b, a, ty)
            } else {
                comes_before(graph, a, b, ty)
            };
            let (lacks_a, lacks_b) = (is_nan(graph, a, ty), is_nan(graph, b, ty));
            let has_b = graph.not(lacks_b);
            let wins = graph.and(is_better, has_b);
            let is_b = graph.or(wins, lacks_a);
            graph.choose(is_b, b, a)
        }
        Lt | Le | Eq => compare(graph, op, a, b, ty),
        Gt | Ge => compare(graph, if op == Gt { Lt } else { Le }, b, a, ty),
        Ne => {
            let is_equal = compare(graph, Eq, a, b, ty);
            graph.not(is_equal)
        }
        Cast(to) if to == ty => a,
        _ => {
            let operands: Vec<_> = args.iter().map(|&arg| (arg, ty.bits())).collect();
            graph.operate(
                operators::on_floats(op, ty),
                &operands,
                Range::of(if let Cast(to) = op { to } else { ty }),
            )
        }
    }
}
