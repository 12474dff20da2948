//! Operations on integers and `bool`s, each as wide as its operands' ranges need.

use crate::graph::{Graph, NodeId, Op, Range};
use crate::operators;
use nikola_core::ir::{ScalarOp, ScalarType};

pub fn apply(graph: &mut Graph, op: ScalarOp, ty: ScalarType, args: &[NodeId]) -> NodeId {
    use ScalarOp::*;
    let (a, b, whole) = (args[0], args[args.len() - 1], Range::of(ty));
    let exact = match op {
        Neg => graph.negate(a),
        Not => graph.flip(a, if ty.is_signed() { -1 } else { whole.1 }),
        Abs => magnitude(graph, a),
        CountOnes => {
            let bits = (0..ty.bits()).map(|place| graph.bits(a, place, 1)).collect();
            graph.sum(bits)
        }
        LeadingZeros => leading_zeros(graph, a, ty.bits()),
        Add => graph.add(a, b),
        Sub => graph.sub(a, b),
        Mul => graph.mul(a, b, ty.bits()),
        Div => divide(graph, a, b).0,
        Rem => divide(graph, a, b).1,
        Min => graph.least(a, b),
        Max => graph.greatest(a, b),
        And => graph.and(a, b),
        Or => graph.or(a, b),
        Xor => graph.bitwise("^", a, b),
        Shl | Shr => {
            let (by, range) = (graph.bits(b, 0, ty.bits().ilog2()), graph[a].range);
            match (graph.value_of(by), op) {
                (Some(by), _) => graph.shift(a, if op == Shl { by as i32 } else { -by as i32 }),
                (_, Shl) => graph.node(Op::ShiftUpBy, &[a, by], whole),
                _ => graph.node(Op::ShiftDownBy, &[a, by], range.or(Range(0, 0))),
            }
        }
        Lt => return graph.less(a, b),
        Gt => return graph.less(b, a),
        Eq => return graph.equal(a, b),
        Le | Ge | Ne => {
            let opposite = apply(
                graph,
                if op == Le {
                    Gt
                } else if op == Ge {
                    Lt
                } else {
                    Eq
                },
                ty,
                args,
            );
            return graph.not(opposite);
        }
        Within => {
            let (is_after_start, is_before_end) = (graph.is_at_least(a, 0), graph.less(a, b));
            return graph.and(is_after_start, is_before_end);
        }
        Cast(to) if to.is_float() => {
            let range = graph[a].range;
            let operator = operators::int_to_float(range.bits(), range.is_signed(), to);
            return graph.operate(operator, &[graph.field(a)], Range::of(to));
        }
        Cast(to) => return graph.wrap(a, Range::of(to)),
        _ => unreachable!("`{}` takes no {ty}", op.name()),
    };
    graph.wrap(exact, whole)
}

fn negate_if(graph: &mut Graph, condition: NodeId, a: NodeId) -> NodeId {
    let negated = graph.negate(a);
    graph.choose(condition, negated, a)
}

fn magnitude(graph: &mut Graph, a: NodeId) -> NodeId {
    let (is_negative, Range(least, most)) = (graph.is_below(a, 0), graph[a].range);
    let magnitude = negate_if(graph, is_negative, a);
    graph.assume(magnitude, Range(0, most.max(-least)))
}

fn leading_zeros(graph: &mut Graph, a: NodeId, bits: u32) -> NodeId {
    if bits == 1 {
        let bit = graph.bits(a, 0, 1);
        return graph.not(bit);
    }
    let half = bits / 2;
    let (low, high) = (graph.bits(a, 0, half), graph.bits(a, half, half));
    let (is_low, in_low, in_high) =
        (graph.is(high, 0), leading_zeros(graph, low, half), leading_zeros(graph, high, half));
    let past_high = graph.plus(in_low, half.into());
    graph.choose(is_low, past_high, in_high)
}

/// The quotient, rounded toward zero, and the remainder.
pub fn divide(graph: &mut Graph, a: NodeId, b: NodeId) -> (NodeId, NodeId) {
    let (top, bottom) = (magnitude(graph, a), magnitude(graph, b));
    let (top_range, bottom_range) = (graph[top].range, graph[bottom].range);
    let (quotient, rest) = match graph.value_of(bottom) {
        Some(power) if power.count_ones() == 1 => {
            (graph.shift(top, -(power.ilog2() as i32)), graph.bits(top, 0, power.ilog2()))
        }
        _ if top_range.1 < bottom_range.0 => (graph.constant(0), top),
        _ => {
            let (top_bits, bottom_bits) = (top_range.bits(), bottom_range.bits());
            let operator = operators::divide(top_bits, bottom_bits);
            // A range of 128 bits must be signed.
            let range = Range::of_bits(top_bits + bottom_bits, true);
            let both = graph.operate(operator, &[(top, top_bits), (bottom, bottom_bits)], range);
            (graph.bits(both, 0, top_bits), graph.bits(both, top_bits, bottom_bits))
        }
    };
    let quotient = graph.assume(quotient, Range(0, top_range.1 / bottom_range.0.max(1)));
    let rest = graph.assume(rest, Range(0, top_range.1.min(bottom_range.1.max(1) - 1)));
    let (is_negative, flips) = (graph.is_below(a, 0), graph.is_below(b, 0));
    let signs_differ = graph.bitwise("^", is_negative, flips);
    (negate_if(graph, signs_differ, quotient), negate_if(graph, is_negative, rest))
}
