//! Reification: from the graph of a trace to the first-order IR, in the R monad.
//!
//! R is state and delimited continuations. Each region is one `reset`, whose answer is a `Term`.
//! Two uses of `shift` do all the work:
//!
//! ```text
//! insert_let(op)   = shift(k => let x = op in k(x))
//! split(c, yes, no) = shift(k => if c { k(yes) } else { k(no) })
//! ```
//!
//! The second resumes `k` twice. It turns `1 + cond(c, 2, 3)` into `if c { 3 } else { 4 }`. Left
//! alone it would double the code at each conditional, so `k` is delimited to a few operations that
//! can fold, and each copy spends fuel that never comes back.

mod monad;
mod survey;

use crate::ir::{Function, OpId, OpKind, Ops, RegionId, SiteId, Sites, ValueId, Values};
use monad::{Continuation, Control};
use nikola_lang::trace::{Node, NodeId, Origin, Scope, Trace, Value};
use smallvec::SmallVec;
use std::sync::Arc;
use survey::{Split, Survey, unguarded_loads};
use typed_arena::Arena;

/// The fuel that every program starts with, beyond one unit a node.
const BASE_FUEL: usize = 64;

pub fn reify(trace: &Trace) -> Function {
    let sites = Sites { places: trace.sites.clone(), unguarded: unguarded_loads(trace) };
    let (survey, splits, frames) = (Survey::of(trace), Arena::new(), Arena::new());
    let mut function = Function::new(Arc::new(sites));
    function.reserve(trace.values.len(), trace.nodes.len(), trace.scopes.len());
    let reifier = Reifier {
        trace,
        survey: &survey,
        splits: &splits,
        control: Control::new(&frames),
        function,
        bound: vec![ValueId(0); trace.values.len()],
        was_copied: vec![false; trace.nodes.len()],
        fuel: BASE_FUEL + trace.nodes.len(),
    };
    reifier.run()
}

/// `let … in let … in values`. A computation that has inserted no `let` is just its values.
struct Term {
    /// Innermost first.
    lets: Ops,
    values: Values,
}

impl From<Values> for Term {
    fn from(values: Values) -> Self {
        Self { lets: Ops::new(), values }
    }
}

/// The nodes of a scope that are still to be bound.
#[derive(Clone, Copy)]
struct Rest<'a> {
    nodes: &'a [NodeId],
    scope: &'a Scope,
    /// Where the scope is an arm of a split, the size of the continuation that it yields to.
    copied: Option<usize>,
}

/// One step of a continuation. Each receives a [`Term`]. Nearly all are `let`s, and the arena keeps
/// every one, so the rest are boxed to keep those small.
enum Frame<'a> {
    /// Puts `let … = op in` before the term.
    Let(OpId),
    Step(Box<Step<'a>>),
}

enum Step<'a> {
    /// Binds the results of `node`, and goes on with its scope.
    Bind { node: &'a Node, rest: Rest<'a> },
    /// Binds what a split conditional gives, and goes on with its scope.
    BindEnds { split: &'a Split, rest: Rest<'a> },
    /// Binds the results of `node`, and gives the ends of `split` from its node number `next` on.
    Fold { node: &'a Node, split: &'a Split, next: usize },
    /// Makes the term the last of `regions`, and goes on with the next of `node`.
    Region { node: &'a Node, regions: SmallVec<[RegionId; 2]>, shared: Option<Shared<'a>> },
}

/// The continuation that a split resumes in each arm, and its size.
type Shared<'a> = (Continuation<'a, Frame<'a>>, usize);

struct Reifier<'a> {
    trace: &'a Trace,
    survey: &'a Survey<'a>,
    splits: &'a Arena<Split>,
    control: Control<'a, Frame<'a>>,
    function: Function,
    /// The IR value of each trace value. A continuation binds each node before it reads it, so
    /// when it runs a second time it finds the table as good as it was when captured.
    bound: Vec<ValueId>,
    /// The nodes that a split has taken from their scope.
    was_copied: Vec<bool>,
    fuel: usize,
}

impl<'a> Reifier<'a> {
    fn run(mut self) -> Function {
        let body = self.add_region(&self.trace.scopes[0], &[]);
        self.control.reset();
        let mut term = self.bind_nodes(self.whole_scope(0, None));
        while let Some(frame) = self.control.pop() {
            term = self.receive(frame, term);
        }
        self.fill(body, term);
        self.function
    }

    fn then(&mut self, step: Step<'a>) {
        self.control.then(Frame::Step(Box::new(step)));
    }

    fn receive(&mut self, frame: &'a Frame<'a>, mut term: Term) -> Term {
        let step = match frame {
            Frame::Let(op) => {
                term.lets.push(*op);
                return term;
            }
            Frame::Step(step) => step,
        };
        match **step {
            Step::Bind { node, rest } => {
                self.bind(node.results.clone(), &term.values);
                self.bind_nodes(rest)
            }
            Step::BindEnds { split, rest } => {
                self.bind(split.ends.iter().copied(), &term.values);
                // The split had a `reset` of its own, so its `let` has yet to reach the scope's.
                term.lets.iter().rev().for_each(|&op| self.let_at_reset(op));
                self.bind_nodes(rest)
            }
            Step::Fold { node, split, next } => {
                self.bind(node.results.clone(), &term.values);
                self.fold(split, next)
            }
            Step::Region { node, ref regions, shared } => {
                self.fill(regions[regions.len() - 1], term);
                self.next_region(node, regions.clone(), shared)
            }
        }
    }

    /// `shift(k => let results = op in k(…))`
    fn let_at_reset(&mut self, op: OpId) {
        let k = self.control.shift();
        self.control.then(Frame::Let(op));
        self.control.resume(k);
    }

    fn insert_let(
        &mut self,
        kind: OpKind,
        operands: &[ValueId],
        regions: &[RegionId],
        site: SiteId,
    ) -> Term {
        let op = self.function.add_op(kind, operands, regions, site);
        self.let_at_reset(op);
        self.function[op].results().collect::<Values>().into()
    }

    /// `shift(k => if condition { k(yes) } else { k(no) })`, where `k` has `size` operations.
    fn split(&mut self, conditional: &'a Node, size: usize) -> Term {
        self.fuel -= size;
        let k = self.control.shift();
        self.next_region(conditional, SmallVec::new(), Some((k, size)))
    }

    fn bind_nodes(&mut self, mut rest: Rest<'a>) -> Term {
        let node = loop {
            let Some(id) = rest.nodes.split_off_first() else {
                return self.values(&rest.scope.yields).into();
            };
            let node = &self.trace.nodes[id.index()];
            match &node.regions[..] {
                _ if self.was_copied[id.index()] => {}
                // Its `let` resumes at once, so the rest of the scope needs no frame to wait in.
                [] => {
                    let term = self.next_region(node, SmallVec::new(), None);
                    self.bind(node.results.clone(), &term.values);
                }
                _ => break node,
            }
        };
        if let Some(split) = self.survey.split(node).filter(|split| split.nodes.len() <= self.fuel)
        {
            let split = &*self.splits.alloc(split);
            split.nodes.iter().for_each(|id| self.was_copied[id.index()] = true);
            self.then(Step::BindEnds { split, rest });
            self.control.reset();
            self.then(Step::Fold { node, split, next: 0 });
            return self.split(node, split.nodes.len());
        }
        self.then(Step::Bind { node, rest });
        match rest.copied {
            // An `else if`: all that is left of this arm is the copy that it yields to.
            Some(size)
                if rest.nodes.is_empty() && size <= self.fuel && self.survey.may_split(node) =>
            {
                self.split(node, size)
            }
            _ => self.next_region(node, SmallVec::new(), None),
        }
    }

    /// Reifies the next region of `node`, or after the last, the node itself.
    fn next_region(
        &mut self,
        node: &'a Node,
        mut regions: SmallVec<[RegionId; 2]>,
        shared: Option<Shared<'a>>,
    ) -> Term {
        let operands = self.values(&node.operands);
        let Some(scope) = node.regions.get(regions.len()) else {
            return self.insert_let(node.kind.clone(), &operands, &regions, node.site);
        };
        let extents = &operands[..node.kind.index_count(regions.len())];
        regions.push(self.add_region(&self.trace.scopes[scope.index()], extents));
        self.then(Step::Region { node, regions, shared });
        match shared {
            Some((k, _)) => self.control.resume(k),
            None => self.control.reset(),
        }
        self.bind_nodes(self.whole_scope(scope.index(), shared.map(|(_, size)| size)))
    }

    /// One shot of a split's continuation. It folds what has become constant.
    fn fold(&mut self, split: &'a Split, next: usize) -> Term {
        let Some(id) = split.nodes.get(next) else {
            return split.ends.iter().map(|&end| self.bound[end]).collect::<Values>().into();
        };
        let node = &self.trace.nodes[id.index()];
        self.then(Step::Fold { node, split, next: next + 1 });
        let operands = self.values(&node.operands);
        match self.function.fold(&node.kind, &operands) {
            Some(constant) => Values::from_slice(&[constant]).into(),
            None => self.insert_let(node.kind.clone(), &operands, &[], node.site),
        }
    }

    fn whole_scope(&self, scope: usize, copied: Option<usize>) -> Rest<'a> {
        Rest { nodes: &self.survey.members[scope], scope: &self.trace.scopes[scope], copied }
    }

    fn add_region(&mut self, scope: &Scope, extents: &[ValueId]) -> RegionId {
        let others: Vec<_> = scope.params[extents.len()..].iter().map(|param| param.ty()).collect();
        let region = self.function.add_region(extents, &others);
        let params = self.function[region].params.clone();
        self.bind(scope.params.iter().map(|param| param.index()), &params);
        region
    }

    fn fill(&mut self, region: RegionId, mut term: Term) {
        term.lets.reverse();
        self.function[region].ops = term.lets;
        self.function[region].yields = term.values;
    }

    fn bind(&mut self, positions: impl Iterator<Item = usize>, values: &[ValueId]) {
        positions.zip(values).for_each(|(position, &value)| self.bound[position] = value);
    }

    fn values(&mut self, values: &[Value]) -> Values {
        let image = |&value: &Value| match self.trace.origin(value) {
            Origin::Constant(constant) => self.function.constant(constant),
            _ => self.bound[value.index()],
        };
        values.iter().map(image).collect()
    }
}
