//! Running a user's function once records a graph of what it computes.

mod graph;
mod recorder;
mod site;

pub use graph::{Node, NodeId, Origin, Scope, ScopeId, Trace, Value};
pub use recorder::{Abandoned, Handle, Traced, record, refuse};
pub(crate) use recorder::{add_node, at_site, constant, inspect, note_select_arms, scope};
pub use site::{Site, SiteId};
