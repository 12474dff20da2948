//! From the IR of a saved filter back to a trace.

use nikola_core::ir::{Def, Function, RegionId, ValueId};
use nikola_lang::table::Few;
use nikola_lang::trace::{Node, NodeId, Origin, Scope, ScopeId, SiteId, Trace, Value};

/// A trace with the operations of `function`, so that it can be merged as a traced filter is.
pub(super) fn retrace(function: &Function) -> Trace {
    let trace = Trace { sites: function.sites.places.clone(), ..Trace::default() };
    let mut retracer = Retracer { function, trace, images: vec![None; function.value_count()] };
    retracer.scope(Function::BODY, SiteId(0));
    retracer.trace
}

struct Retracer<'a> {
    function: &'a Function,
    trace: Trace,
    images: Vec<Option<Value>>,
}

impl Retracer<'_> {
    fn scope(&mut self, region: RegionId, site: SiteId) -> ScopeId {
        let (region, scope) = (&self.function[region], ScopeId::new(self.trace.scopes.len()));
        let params: Vec<_> =
            region.params.iter().map(|&param| self.add(param, Origin::Param(scope))).collect();
        self.trace.scopes.push(Scope { params: params.into(), yields: Few::Empty, site });
        for op in region.ops.iter().map(|&op| &self.function[op]) {
            let operands = self.images(&op.operands);
            let regions: Vec<_> =
                op.regions.iter().map(|&inner| self.scope(inner, op.site)).collect();
            let (node, first) = (NodeId::new(self.trace.nodes.len()), self.trace.values.len());
            op.results().for_each(|result| _ = self.add(result, Origin::Result(node)));
            let (kind, regions, results) =
                (op.kind.clone(), regions.into(), first..self.trace.values.len());
            self.trace.nodes.push(Node { kind, operands, regions, results, scope, site: op.site });
        }
        self.trace.scopes[scope.index()].yields = self.images(&region.yields);
        scope
    }

    fn add(&mut self, value: ValueId, origin: Origin) -> Value {
        self.trace.values.push((self.function.ty(value), origin));
        *self.images[value.index()].insert(self.trace.value(self.trace.values.len() - 1))
    }

    fn images(&mut self, values: &[ValueId]) -> Few<Value> {
        let image = |&value: &ValueId| match (self.images[value.index()], self.function.def(value))
        {
            (Some(image), _) => image,
            (None, Def::Constant(constant)) => self.add(value, Origin::Constant(constant)),
            (None, _) => unreachable!("parsed text defines a value before it uses it"),
        };
        values.iter().map(image).collect::<Vec<_>>().into()
    }
}
