//! The code of each kind of sink.

mod accumulate;
mod reduce;
mod store;
mod tree;

use super::lanes::Lanes;
use super::sweep::{Sweep, Task};
use super::{Binding, Lowerer};
use crate::ir::{Sink, SinkLayout};
use crate::kernel::Var;

/// The steps of a sink, in the order that they run. Its constructor has run before the tasks.
pub(super) trait SinkCode {
    /// Whether each group must lie within an aligned block of its own size.
    fn needs_alignment(&self) -> bool {
        false
    }

    /// At the start of each task.
    fn open(&mut self, _: &mut Lowerer, _: &Sweep, _: &Task) {}

    /// For each group of elements, which starts at `position`.
    fn put(&self, code: &mut Lowerer, sweep: &Sweep, values: &[Binding], position: Var);

    /// At the end of each task.
    fn close(&self, _: &mut Lowerer, _: &Sweep, _: &Task) {}

    /// After all tasks. Gives the results.
    fn finish(&self, code: &mut Lowerer, sweep: &Sweep) -> Vec<Binding>;
}

pub(super) fn prepare(code: &mut Lowerer, sweep: &Sweep, layout: &SinkLayout) -> Box<dyn SinkCode> {
    match layout.sink {
        Sink::Store => Box::new(store::Store::new(code, sweep, layout)),
        Sink::Reduce { .. } => match accumulate::Accumulate::new(code, sweep, layout) {
            Some(any_order) => Box::new(any_order),
            None => Box::new(reduce::Reduce::new(code, sweep, layout)),
        },
    }
}

fn scalars(values: &[Binding]) -> Vec<Lanes> {
    values.iter().cloned().map(Binding::into_lanes).collect()
}
