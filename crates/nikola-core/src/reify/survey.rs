//! What reifying must know about a trace before it starts.

use crate::ir::{OpKind, ScalarOp, Set, SiteId};
use nikola_lang::trace::{Node, NodeId, Origin, Trace, Value};
use smallvec::SmallVec;

/// The most operations that a split copies into each branch.
const SMALL_CONTINUATION: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Uses {
    None,
    OnlyBy(NodeId),
    Other,
}

pub struct Survey<'t> {
    trace: &'t Trace,
    /// For each scope, the nodes that it binds: those written in it that a result depends on.
    pub members: Vec<SmallVec<[NodeId; 4]>>,
    uses: Vec<Uses>,
    /// Whether each value is a constant, or a conditional's result that is one on some path.
    has_constant_leaf: Vec<bool>,
}

/// The small continuation of a conditional that is worth copying into its branches.
pub struct Split {
    pub nodes: Vec<NodeId>,
    /// The values that the rest of the scope uses afterwards, as positions in the trace.
    pub ends: Vec<usize>,
}

impl<'t> Survey<'t> {
    pub fn of(trace: &'t Trace) -> Self {
        let mut uses = vec![Uses::None; trace.values.len()];
        let mut members = vec![SmallVec::new(); trace.scopes.len()];
        trace.scopes[0].yields.iter().for_each(|value| uses[value.index()] = Uses::Other);
        for (index, node) in trace.nodes.iter().enumerate().rev() {
            if node.results.clone().all(|result| uses[result] == Uses::None) {
                continue;
            }
            let id = NodeId::new(index);
            members[node.scope.index()].push(id);
            for operand in &node.operands {
                let uses = &mut uses[operand.index()];
                *uses = if [Uses::None, Uses::OnlyBy(id)].contains(uses) {
                    Uses::OnlyBy(id)
                } else {
                    Uses::Other
                };
            }
            for scope in &node.regions {
                trace.scopes[scope.index()]
                    .yields
                    .iter()
                    .for_each(|value| uses[value.index()] = Uses::Other);
            }
        }
        members.iter_mut().for_each(|nodes| nodes.reverse());

        let is_constant = |(_, origin): &(_, Origin)| matches!(origin, Origin::Constant(_));
        let mut has_constant_leaf: Vec<_> = trace.values.iter().map(is_constant).collect();
        for node in trace.nodes.iter().filter(|node| node.kind == OpKind::If) {
            for (k, result) in node.results.clone().enumerate() {
                let mut arms = node.regions.iter().map(|arm| trace.scopes[arm.index()].yields[k]);
                has_constant_leaf[result] = arms.any(|arm| has_constant_leaf[arm.index()]);
            }
        }
        Self { trace, members, uses, has_constant_leaf }
    }

    /// Whether `node` is a conditional of scalars with a constant among its outcomes.
    pub fn may_split(&self, node: &Node) -> bool {
        node.kind == OpKind::If
            && node.results.clone().all(|result| !self.trace.values[result].0.is_array())
            && node.results.clone().any(|result| self.has_constant_leaf[result])
    }

    /// The operations after the conditional `node` that would fold where it gives a constant.
    pub fn split(&self, node: &Node) -> Option<Split> {
        if !self.may_split(node) {
            return None;
        }
        let mut split = Split { nodes: Vec::new(), ends: Vec::new() };
        for result in node.results.clone() {
            let mut end = result;
            while self.has_constant_leaf[result]
                && split.nodes.len() < SMALL_CONTINUATION
                && let Uses::OnlyBy(id) = self.uses[end]
                && let user = &self.trace.nodes[id.index()]
                && user.scope == node.scope
                && self.folds_given(user, end)
            {
                split.nodes.push(id);
                end = user.results.start;
            }
            split.ends.push(end);
        }
        (!split.nodes.is_empty()).then_some(split)
    }

    fn folds_given(&self, node: &Node, known: usize) -> bool {
        let is_known = |value: &Value| {
            value.index() == known || matches!(self.trace.origin(*value), Origin::Constant(_))
        };
        matches!(node.kind, OpKind::Scalar(op) if !matches!(op, ScalarOp::Math(_)))
            && node.operands.iter().all(is_known)
    }
}

/// The sites of the loads whose values go, through scalar operations, to a `select`, `&` or `|`.
pub fn unguarded_loads(trace: &Trace) -> Set<SiteId> {
    let mut is_operand = vec![false; trace.values.len()];
    trace.eager_operands.iter().for_each(|arm| is_operand[arm.index()] = true);
    let mut sites = Set::default();
    for node in trace.nodes.iter().rev() {
        match node.kind {
            OpKind::Load if is_operand[node.results.start] => _ = sites.insert(node.site),
            OpKind::Scalar(_) if is_operand[node.results.start] => {
                node.operands.iter().for_each(|operand| is_operand[operand.index()] = true);
            }
            _ => {}
        }
    }
    sites
}
