//! The thread's open trace.
//!
//! Operators cannot return `Result`, so the first mistake is kept here, every later operation is
//! abandoned without running its closures, and [`record`] reports it.

use super::site::is_plumbing;
use super::{Node, NodeId, Origin, Scope, ScopeId, Site, SiteId, Trace, Value};
use crate::table::{Constant, Few, MAX_DEPTH, MAX_VALUES, Map, OpKind, Signature, Type, reserve};
use crate::{Error, ErrorKind, Result};
use std::cell::RefCell;
use std::panic::Location;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

/// The trace has failed, and holds the reason.
#[derive(Clone, Copy, Debug)]
pub struct Abandoned(());

pub type Traced<T> = Result<T, Abandoned>;

pub(super) struct Recorder {
    pub trace: Trace,
    pub generation: u32,
    current_scope: ScopeId,
    depth: usize,
    is_open: Vec<bool>,
    pub current_site: SiteId,
    site_ids: Map<*const Location<'static>, Option<SiteId>>,
    constants: Map<Constant, Value>,
    /// Nodes without regions, for sharing. Most are the first to use their newest operand, and are
    /// found through it, which keeps a long trace out of a large table.
    first_users: Vec<Option<NodeId>>,
    later_users: Map<(OpKind, Vec<Value>), NodeId>,
    /// The columns of each array whose elements have several fields.
    pub bundles: Vec<Vec<Value>>,
    /// The assertions that have been made in the open scopes.
    checks: Vec<Value>,
    error: Option<Error>,
}

/// What ends the process at its first mistake, in one that only traces.
pub(super) static ON_REFUSAL: OnceLock<fn(&Error) -> !> = OnceLock::new();

thread_local! {
    static RECORDER: RefCell<Option<Recorder>> = const { RefCell::new(None) };
}

pub(super) fn with<R>(action: impl FnOnce(&mut Recorder) -> R) -> R {
    RECORDER.with_borrow_mut(|open| action(open.as_mut().expect("values exist only in a trace")))
}

/// Runs its closure on leaving a block, by panic too.
struct OnExit<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnExit<F> {
    fn drop(&mut self) {
        self.0();
    }
}

/// Traces `body` as a function of `params`. A trace that is already open waits, untouched.
pub fn record(
    site: Site,
    params: &[Type],
    body: impl FnOnce(&[Value]) -> Traced<Vec<Value>>,
) -> Result<Trace> {
    static GENERATIONS: AtomicU32 = AtomicU32::new(0);
    let mut outer = RECORDER.replace(Some(Recorder {
        trace: Trace { sites: vec![site], ..Trace::default() },
        // Odd, so never that of `Handle::DEAD`.
        generation: GENERATIONS.fetch_add(2, Ordering::Relaxed) | 1,
        current_scope: ScopeId(0),
        depth: 0,
        is_open: Vec::new(),
        current_site: SiteId(0),
        site_ids: Map::default(),
        constants: Map::default(),
        first_users: Vec::new(),
        later_users: Map::default(),
        bundles: Vec::new(),
        checks: Vec::new(),
        error: None,
    }));
    let _restore = OnExit(|| RECORDER.set(outer.take()));
    let outcome = scope(params, body);
    with(|recorder| match recorder.error.take() {
        Some(error) => Err(error),
        None => {
            outcome.expect("an abandoned trace holds its reason");
            Ok(std::mem::take(&mut recorder.trace))
        }
    })
}

/// Fails the trace at the current site.
pub fn refuse(kind: ErrorKind, message: impl Into<String>) -> Abandoned {
    with(|recorder| recorder.refuse(kind, message.into()))
}

/// Runs one call that the user wrote at `location`. The nodes that it makes belong to that line.
pub(crate) fn at_site<R>(
    location: &'static Location<'static>,
    call: impl FnOnce() -> Traced<R>,
) -> Traced<R> {
    let outer = enter_site(location)?;
    let _restore = OnExit(|| with(|recorder| recorder.current_site = outer));
    call()
}

/// Gives the nodes that are made from now on to `site`, for a program that is not Rust's.
pub fn move_to(site: Site) {
    with(|recorder| {
        recorder.current_site = SiteId::new(recorder.trace.sites.len());
        recorder.trace.sites.push(site);
    });
}

fn enter_site(location: &'static Location<'static>) -> Traced<SiteId> {
    RECORDER.with_borrow_mut(|open| {
        let recorder = open.as_mut().filter(|open| open.error.is_none()).ok_or(Abandoned(()))?;
        let sites = &mut recorder.trace.sites;
        let site = *recorder.site_ids.entry(location).or_insert_with(|| {
            (!is_plumbing(location)).then(|| {
                sites.push(location.into());
                SiteId::new(sites.len() - 1)
            })
        });
        let outer = recorder.current_site;
        recorder.current_site = site.unwrap_or(outer);
        Ok(outer)
    })
}

/// Traces `body` in a new scope, which the next node with regions will own.
pub(crate) fn scope(
    params: &[Type],
    body: impl FnOnce(&[Value]) -> Traced<Vec<Value>>,
) -> Traced<ScopeId> {
    let (outer, outer_checks) = with(|recorder| (recorder.current_scope, recorder.checks.len()));
    let (scope, params) = with(|recorder| recorder.open_scope(params))?;
    let _close = OnExit(|| {
        with(|recorder| {
            recorder.is_open[scope.index()] = false;
            recorder.current_scope = outer;
            recorder.depth -= 1;
            recorder.checks.truncate(outer_checks);
        })
    });
    let mut yields = body(&params)?;
    let checks = with(|recorder| recorder.checks.split_off(outer_checks));
    if !checks.is_empty() {
        yields = crate::library::assertion::after_checks(&checks, &yields)?;
    }
    with(|recorder| recorder.trace.scopes[scope.index()].yields = yields.into());
    Ok(scope)
}

pub(crate) fn constant(value: Constant) -> Value {
    with(|recorder| {
        if let Some(&known) = recorder.constants.get(&value) {
            return known;
        }
        let made = recorder.add_value(value.ty().into(), Origin::Constant(value));
        recorder.constants.insert(value, made);
        made
    })
}

/// Records an operation and gives its results.
///
/// # Panics
/// If it is ill-typed, which `Exp` rules out.
pub(crate) fn add_node(kind: OpKind, operands: Vec<Value>, regions: Vec<ScopeId>) -> Vec<Value> {
    with(|recorder| {
        let shared = if regions.is_empty() { recorder.share(&kind, &operands) } else { None };
        let node = shared.unwrap_or_else(|| recorder.add_node(kind, operands, regions));
        let trace = &recorder.trace;
        trace.nodes[node.index()].results.clone().map(|index| trace.value(index)).collect()
    })
}

/// Records an operation that has no operands in the function's own scope, wherever it was written.
pub(crate) fn add_global_node(kind: OpKind) -> Value {
    with(|recorder| {
        let node = recorder.add_node(kind, Vec::new(), Vec::new());
        let node = &mut recorder.trace.nodes[node.index()];
        node.scope = ScopeId(0);
        let result = node.results.start;
        recorder.trace.value(result)
    })
}

/// Makes all that the current scope yields depend on `check`.
pub(crate) fn defer_check(check: Value) {
    with(|recorder| recorder.checks.push(check));
}

pub(crate) fn is_in_scope(value: Value) -> bool {
    with(|recorder| recorder.is_open[recorder.trace.home(value).0.index()])
}

pub(crate) fn note_eager_operands(arms: &[Value]) {
    with(|recorder| recorder.trace.eager_operands.extend(arms));
}

/// Looks at what has been recorded so far.
pub(crate) fn inspect<R>(look: impl FnOnce(&Trace) -> R) -> R {
    with(|recorder| look(&recorder.trace))
}

impl Recorder {
    pub fn refuse(&mut self, kind: ErrorKind, message: String) -> Abandoned {
        let site = self.trace.sites[self.current_site.index()].clone();
        let first = self.error.get_or_insert_with(|| Error::new(kind, message).at(site));
        ON_REFUSAL.get().inspect(|stop| stop(first));
        Abandoned(())
    }

    fn add_value(&mut self, ty: Type, origin: Origin) -> Value {
        if self.trace.values.len() == MAX_VALUES {
            let advice = "use `for_loop` in place of a long Rust loop";
            self.refuse(
                ErrorKind::Limit,
                format!("the program has over {MAX_VALUES} values; {advice}"),
            );
        }
        reserve(&mut self.trace.values, 1);
        self.trace.values.push((ty, origin));
        self.first_users.push(None);
        self.trace.value(self.trace.values.len() - 1)
    }

    fn open_scope(&mut self, params: &[Type]) -> Traced<(ScopeId, Vec<Value>)> {
        if self.depth > MAX_DEPTH {
            let message = format!(
                "branches, loops and array operations nest more than {MAX_DEPTH} deep here; both \
                 arms of `cond` are always traced, so write recursion as a `while_loop`"
            );
            return Err(self.refuse(ErrorKind::Limit, message));
        }
        let scope = ScopeId::new(self.trace.scopes.len());
        let params: Vec<_> =
            params.iter().map(|&ty| self.add_value(ty, Origin::Param(scope))).collect();
        let site = self.current_site;
        reserve(&mut self.trace.scopes, 1);
        self.trace.scopes.push(Scope { params: params.clone().into(), yields: Few::Empty, site });
        self.is_open.push(true);
        self.current_scope = scope;
        self.depth += 1;
        Ok((scope, params))
    }

    /// An equal node in an open scope. Failing that, enters the next node as the one to share.
    fn share(&mut self, kind: &OpKind, operands: &[Value]) -> Option<NodeId> {
        let next = NodeId::new(self.trace.nodes.len());
        let newest = operands.iter().map(|operand| operand.index()).max()?;
        let mut entry = self.first_users[newest].get_or_insert(next);
        if let Some(first) = self.trace.nodes.get(entry.index())
            && (first.kind != *kind || *first.operands != *operands)
        {
            entry = self.later_users.entry((kind.clone(), operands.to_vec())).or_insert(next);
        }
        if self.is_open[self.trace.nodes.get(entry.index())?.scope.index()] {
            return Some(*entry);
        }
        *entry = next;
        None
    }

    fn add_node(&mut self, kind: OpKind, operands: Vec<Value>, regions: Vec<ScopeId>) -> NodeId {
        let types = |values: &[Value]| values.iter().map(|value| value.ty).collect::<Vec<_>>();
        let signatures: Vec<_> = (regions.iter().map(|region| &self.trace.scopes[region.index()]))
            .map(|scope| Signature { params: types(&scope.params), yields: types(&scope.yields) })
            .collect();
        let result_types = kind.result_types(&types(&operands), &signatures);
        let node = NodeId::new(self.trace.nodes.len());
        let first = self.trace.values.len();
        for ty in
            result_types.unwrap_or_else(|why| panic!("nikola traced an ill-typed node: {why}"))
        {
            self.add_value(ty, Origin::Result(node));
        }
        let results = first..self.trace.values.len();
        let (scope, site) = (self.current_scope, self.current_site);
        reserve(&mut self.trace.nodes, 1);
        self.trace.nodes.push(Node {
            kind,
            operands: operands.into(),
            regions: regions.into(),
            results,
            scope,
            site,
        });
        node
    }

    pub fn check_in_scope(&mut self, value: Value) -> Traced<()> {
        let (scope, site) = self.trace.home(value);
        if self.is_open[scope.index()] {
            return Ok(());
        }
        let message = format!(
            "this `Exp` escaped from the branch, loop or array operation that made it at {}; \
             return it from that closure instead",
            self.trace.sites[site.index()]
        );
        Err(self.refuse(ErrorKind::Program, message))
    }
}
