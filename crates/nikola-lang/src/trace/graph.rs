//! The recorded graph. It shares equal nodes and gives each a scope; reifying puts them in order.

use super::{Site, SiteId};
use crate::table::{Constant, Few, OpKind, Type};
use std::ops::Range;

crate::table_id! {
    /// A node of a trace. A node's id is above those of all that it uses.
    NodeId
}
crate::table_id! {
    /// A function body, branch, loop body or operator in a trace.
    ScopeId
}

/// One scalar or one array of scalars in the thread's trace, with its type as data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    pub(super) id: u32,
    pub(super) ty: Type,
}
crate::packed!(struct Value { id, ty });

impl Value {
    /// The position in [`Trace::values`].
    pub fn index(self) -> usize {
        self.id as usize
    }

    pub fn ty(self) -> Type {
        self.ty
    }
}

/// Where a value comes from.
#[derive(Clone, Copy, Debug)]
pub enum Origin {
    Constant(Constant),
    Param(ScopeId),
    Result(NodeId),
}
crate::packed!(
    enum Origin {
        Constant(constant),
        Param(scope),
        Result(node),
    }
);

#[derive(Debug)]
pub struct Node {
    pub kind: OpKind,
    pub operands: Few<Value>,
    pub regions: Few<ScopeId>,
    /// Positions in [`Trace::values`].
    pub results: Range<usize>,
    /// The scope that it was written in.
    pub scope: ScopeId,
    pub site: SiteId,
}
crate::packed!(struct Node { kind, operands, regions, results, scope, site });

#[derive(Debug)]
pub struct Scope {
    pub params: Few<Value>,
    pub yields: Few<Value>,
    pub site: SiteId,
}
crate::packed!(struct Scope { params, yields, site });

/// Scope 0 is the function itself.
#[derive(Debug, Default)]
pub struct Trace {
    pub values: Vec<(Type, Origin)>,
    pub nodes: Vec<Node>,
    pub scopes: Vec<Scope>,
    pub sites: Vec<Site>,
    /// What the user passed to `select`, `&` or `|`, and may believe to be evaluated only if needed.
    pub eager_operands: Vec<Value>,
}
crate::packed!(struct Trace { values, nodes, scopes, sites, eager_operands });

impl Trace {
    pub fn origin(&self, value: Value) -> Origin {
        self.values[value.index()].1
    }

    pub fn value(&self, index: usize) -> Value {
        Value { id: index as u32, ty: self.values[index].0 }
    }

    /// The scope that `value` belongs to, and the site that made it.
    pub(super) fn home(&self, value: Value) -> (ScopeId, SiteId) {
        match self.origin(value) {
            Origin::Constant(_) => (ScopeId(0), SiteId(0)),
            Origin::Param(scope) => (scope, self.scopes[scope.index()].site),
            Origin::Result(node) => (self.nodes[node.index()].scope, self.nodes[node.index()].site),
        }
    }

    /// The node that computes `value`.
    pub fn producer(&self, value: Value) -> Option<&Node> {
        match self.origin(value) {
            Origin::Result(node) => Some(&self.nodes[node.index()]),
            _ => None,
        }
    }
}
