//! Copies a finished trace into the open one, as if its function had been called there.

use super::recorder::{add_global_node, add_node, constant, note_eager_operands, scope, with};
use super::{Node, Origin, ScopeId, Site, SiteId, Trace, Traced, Value};
use crate::table::OpKind;

/// Runs `call`, and gives `site` to the nodes that it makes.
pub fn at_place<R>(site: Site, call: impl FnOnce() -> Traced<R>) -> Traced<R> {
    let outer = set_site(add_site(site));
    let outcome = call();
    set_site(outer);
    outcome
}

/// What `trace` gives for `arguments`, which have the types of its parameters. Each of its sites
/// becomes what `place` makes of it.
pub fn splice(
    trace: &Trace,
    arguments: &[Value],
    place: &dyn Fn(&Site) -> Site,
) -> Traced<Vec<Value>> {
    let mut members = vec![Vec::new(); trace.scopes.len()];
    trace.nodes.iter().for_each(|node| members[node.scope.index()].push(node));
    let sites = trace.sites.iter().map(|site| add_site(place(site))).collect();
    let mut copy = Splicer { trace, members, sites, images: vec![None; trace.values.len()] };
    let outer = with(|recorder| recorder.current_site);
    let yields = copy.scope(ScopeId(0), arguments);
    set_site(outer);
    let eager = trace.eager_operands.iter().filter_map(|value| copy.images[value.index()]);
    note_eager_operands(&eager.collect::<Vec<_>>());
    yields
}

fn add_site(site: Site) -> SiteId {
    with(|recorder| {
        recorder.trace.sites.push(site);
        SiteId::new(recorder.trace.sites.len() - 1)
    })
}

/// Gives the site that was current.
fn set_site(site: SiteId) -> SiteId {
    with(|recorder| std::mem::replace(&mut recorder.current_site, site))
}

struct Splicer<'t> {
    trace: &'t Trace,
    /// The nodes of each scope, in order.
    members: Vec<Vec<&'t Node>>,
    sites: Vec<SiteId>,
    images: Vec<Option<Value>>,
}

impl Splicer<'_> {
    fn scope(&mut self, id: ScopeId, arguments: &[Value]) -> Traced<Vec<Value>> {
        let source = &self.trace.scopes[id.index()];
        for (param, &argument) in source.params.iter().zip(arguments) {
            self.images[param.index()] = Some(argument);
        }
        for node in std::mem::take(&mut self.members[id.index()]) {
            let regions = node.regions.iter().map(|&region| self.region(region));
            let regions = regions.collect::<Traced<_>>()?;
            set_site(self.sites[node.site.index()]);
            let results = match node.kind {
                OpKind::Data(_) => vec![add_global_node(node.kind.clone())],
                _ => add_node(node.kind.clone(), self.images(&node.operands), regions),
            };
            for (index, result) in node.results.clone().zip(results) {
                self.images[index] = Some(result);
            }
        }
        Ok(self.images(&source.yields))
    }

    fn region(&mut self, id: ScopeId) -> Traced<ScopeId> {
        let source = &self.trace.scopes[id.index()];
        let types: Vec<_> = source.params.iter().map(|param| param.ty()).collect();
        set_site(self.sites[source.site.index()]);
        scope(&types, |params| self.scope(id, params))
    }

    fn images(&self, values: &[Value]) -> Vec<Value> {
        let image = |&value: &Value| match self.trace.origin(value) {
            Origin::Constant(known) => constant(known),
            _ => self.images[value.index()].expect("a value is made before it is used"),
        };
        values.iter().map(image).collect()
    }
}
