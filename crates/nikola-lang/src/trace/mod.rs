//! Running a user's function once records a graph of what it computes.

mod graph;
mod handle;
pub mod helper;
mod recorder;
mod site;
mod splice;

pub use graph::{Node, NodeId, Origin, Scope, ScopeId, Trace, Value};
pub use handle::Handle;
pub use recorder::{Abandoned, Traced, move_to, record, refuse};
pub(crate) use recorder::{
    add_global_node, add_node, at_site, constant, defer_check, inspect, is_in_scope,
    note_eager_operands, scope,
};
pub use site::{Site, SiteId};
pub use splice::{at_place, splice};
