//! Works out a kernel's sizes and addresses from its arguments, as its steady nodes would.

use crate::graph::{Graph, NodeId, Op, Range};
use crate::lower::card::Memory;
use std::collections::BTreeMap;

/// What a size or a count is taken to be where only the data can tell.
pub const GUESS: i128 = 16;

enum Term {
    Argument(usize),
    /// Another node, and whether that is only a guess.
    StandIn(NodeId, bool),
    Unknown,
    Apply(Op, Vec<NodeId>),
}

/// The nodes that some others need, each after its arguments.
pub struct Formulas(BTreeMap<NodeId, (Term, Range)>);

#[derive(Clone, Copy)]
pub struct Value {
    pub number: i128,
    pub is_guess: bool,
}

pub type Values = BTreeMap<NodeId, Value>;

impl Formulas {
    pub fn new(graph: &Graph, memory: &Memory, mut wanted: Vec<NodeId>) -> Self {
        let mut terms = BTreeMap::new();
        while let Some(id) = wanted.pop() {
            if terms.contains_key(&id) {
                continue;
            }
            let (node, argument) =
                (&graph[id], memory.arguments.iter().position(|given| given.0 == id));
            let term = match (argument, memory.stand_ins.get(&id)) {
                (Some(number), _) => Term::Argument(number),
                (_, Some(&(other, is_guess))) => Term::StandIn(*wanted.push_mut(other), is_guess),
                _ if !graph.is_steady(id) || node.op == Op::Input => Term::Unknown,
                _ => {
                    wanted.extend(&node.args);
                    Term::Apply(node.op.clone(), node.args.clone())
                }
            };
            terms.insert(id, (term, node.range));
        }
        Self(terms)
    }

    pub fn values(&self, arguments: &[u64]) -> Values {
        let mut values = Values::new();
        for (&id, (term, range)) in &self.0 {
            let (number, is_guess) = match term {
                Term::Argument(number) => (Some(arguments[*number].into()), false),
                Term::StandIn(other, is_guess) => {
                    (Some(values[other].number), *is_guess || values[other].is_guess)
                }
                Term::Unknown => (None, true),
                Term::Apply(op, args) => {
                    let numbers: Vec<_> = args.iter().map(|arg| values[arg].number).collect();
                    (apply(op, &numbers, *range), args.iter().any(|arg| values[arg].is_guess))
                }
            };
            let spare = i128::BITS - range.bits();
            let wrapped = number.map(|number| match range.is_signed() {
                true => number << spare >> spare,
                false => ((number as u128) << spare >> spare) as i128,
            });
            let number = wrapped.unwrap_or(GUESS.clamp(range.0, range.1));
            values.insert(id, Value { number, is_guess: is_guess || wrapped.is_none() });
        }
        values
    }
}

/// Nothing for a float, or a word of a table.
fn apply(op: &Op, args: &[i128], range: Range) -> Option<i128> {
    Some(match (op, args) {
        (Op::Constant, _) => range.0,
        (Op::Narrow, &[a]) => a,
        (&Op::Shift(by @ 0..), &[a]) => a << by,
        (&Op::Shift(by), &[a]) => a >> -by,
        (Op::Add, &[a, b]) => a.wrapping_add(b),
        (Op::Sub, &[a, b]) => a.wrapping_sub(b),
        (Op::Mul, &[a, b]) => a * b,
        (Op::Bitwise("&"), &[a, b]) => a & b,
        (Op::Bitwise("|"), &[a, b]) => a | b,
        (Op::Bitwise(_), &[a, b]) => a ^ b,
        (Op::Less, &[a, b]) => (a < b).into(),
        (Op::Equal, &[a, b]) => (a == b).into(),
        (Op::ShiftUpBy, &[a, by]) => a << by,
        (Op::ShiftDownBy, &[a, by]) => a >> by,
        (Op::Choose, &[condition, yes, no]) => {
            if condition == 0 {
                no
            } else {
                yes
            }
        }
        (Op::Operator(operator, widths), &[a, b]) if operator.divides_ints() => {
            a.checked_div(b)? | (a % b) << widths[0]
        }
        _ => return None,
    })
}
