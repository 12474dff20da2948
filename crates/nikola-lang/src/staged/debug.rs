//! Seeing inside a program, and stating what must hold in it.

use super::stage;
use crate::library::assertion;
use crate::table::OpKind;
use crate::trace::{add_node, at_site};
use crate::{Exp, Target, Ty};
use std::panic::Location;

/// Makes the call fail with `message` unless `condition` holds.
///
/// It guards what the enclosing closure or program gives: in a branch that is not taken, or for an
/// element that nothing uses, it need not be checked. For a mask, pass `mask.all()`.
#[track_caller]
pub fn assert<B: Target>(condition: Exp<B, bool>, message: &str) {
    // If the trace has been abandoned, it already holds the reason.
    _ = at_site(Location::caller(), || {
        condition.value().map(|condition| assertion::assert(condition, message))
    });
}

impl<B: Target, T: Ty> Exp<B, T> {
    /// This value. The interpreter also prints it, with its line and `label`, each time that it
    /// computes it; other targets do nothing. Use what it gives: an unused value is never computed.
    #[must_use = "only the value that it gives is printed"]
    #[track_caller]
    pub fn inspect(self, label: &str) -> Self {
        stage(|| {
            let columns = self.columns()?;
            let print = |(field, &column): (usize, &_)| {
                let label =
                    if columns.len() > 1 { format!("{label}.{field}") } else { label.into() };
                add_node(OpKind::Print(label.into()), vec![column], Vec::new())[0]
            };
            Ok(columns.iter().enumerate().map(print).collect())
        })
    }
}
