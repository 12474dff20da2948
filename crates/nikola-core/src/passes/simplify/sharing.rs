//! Common subexpressions: which operations have already run, in a region that is still open.

use crate::ir::{Builder, Function, Map, OpId, OpKind, RegionId, ValueId, Values};
use std::hash::BuildHasher;

/// An operation, and the region that it is in.
type Entry = (OpId, RegionId);

#[derive(Default)]
pub struct Available {
    /// Most operations are the first to use their newest operand, and are found through it. That
    /// keeps a long program out of a large table.
    first_users: Vec<Option<Entry>>,
    later_users: Map<(OpKind, Values), Entry>,
    /// Operations with regions, by the hash of their spelling.
    nests: Map<u64, Entry>,
}

/// A piece of an operation's spelling, in which its own values are numbered from zero.
#[derive(PartialEq, Eq, Hash)]
enum Token {
    Op(OpKind),
    Yield,
    End,
    Outer(ValueId),
    Own(usize),
}

/// The operation of `entry` if it may be used; otherwise `entry` becomes `next`.
fn reuse(entry: &mut Entry, next: Entry, out: &Builder) -> Option<OpId> {
    if *entry != next && out.is_open(entry.1) {
        return Some(entry.0);
    }
    *entry = next;
    None
}

impl Available {
    /// An equal operation without regions. If there is none, the caller must add it next.
    pub fn leaf(&mut self, out: &Builder, kind: &OpKind, operands: &Values) -> Option<OpId> {
        let next = (OpId::new(out.function.op_count()), out.current());
        self.first_users.resize(out.function.value_count(), None);
        let mut entry = self.first_users[operands.iter().max()?.index()].get_or_insert(next);
        if *entry != next
            && (&out.function[entry.0].kind, &out.function[entry.0].operands) != (kind, operands)
        {
            entry = self.later_users.entry((kind.clone(), operands.clone())).or_insert(next);
        }
        reuse(entry, next, out)
    }

    /// An operation that differs from `op` only in its own names. If there is none, the caller must
    /// append `op` next.
    pub fn nest(&mut self, out: &Builder, op: OpId) -> Option<OpId> {
        let spelling = |op| {
            let mut tokens = Vec::new();
            spell(&out.function, op, &mut Map::default(), &mut tokens);
            tokens
        };
        let (tokens, next) = (spelling(op), (op, out.current()));
        let entry = self.nests.entry(self.nests.hasher().hash_one(&tokens)).or_insert(next);
        reuse(entry, next, out).filter(|&known| spelling(known) == tokens)
    }
}

fn spell(function: &Function, op: OpId, own: &mut Map<ValueId, usize>, tokens: &mut Vec<Token>) {
    let token = |own: &Map<_, _>, value: &ValueId| {
        own.get(value).map_or(Token::Outer(*value), |&n| Token::Own(n))
    };
    let op = &function[op];
    tokens.push(Token::Op(op.kind.clone()));
    tokens.extend(op.operands.iter().map(|operand| token(own, operand)));
    for &region in &op.regions {
        let region = &function[region];
        region.params.iter().for_each(|&param| _ = own.insert(param, own.len()));
        region.ops.iter().for_each(|&inner| spell(function, inner, own, tokens));
        tokens.push(Token::Yield);
        tokens.extend(region.yields.iter().map(|value| token(own, value)));
    }
    tokens.push(Token::End);
    op.results().for_each(|result| _ = own.insert(result, own.len()));
}
