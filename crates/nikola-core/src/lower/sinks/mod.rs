//! The code of each kind of sink.

mod accumulate;
mod bins;
mod columns;
mod compact;
mod lists;
mod parts;
mod reduce;
mod scan;
mod scatter;
mod store;
mod tree;

use super::lanes::Lanes;
use super::sweep::Sweep;
use super::tasks::Task;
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

    /// Before the body runs at `position`: says where the array that it yields is to be written.
    fn make_room(&self, _: &mut Lowerer, _: &Sweep, _position: Var) {}

    /// For each group of elements, which starts at `position`. `values` has the key, if there is
    /// one, and then the fields.
    fn put(&self, _: &mut Lowerer, _: &Sweep, _values: &[Lanes], _position: Var) {}

    /// At the end of each task.
    fn close(&self, _: &mut Lowerer, _: &Sweep, _: &Task) {}

    /// After all tasks. Gives the results.
    fn finish(&self, code: &mut Lowerer, sweep: &Sweep) -> Vec<Binding>;
}

pub(super) fn prepare(code: &mut Lowerer, sweep: &Sweep, layout: &SinkLayout) -> Box<dyn SinkCode> {
    let any_order = sweep.op.regions[layout.regions.clone()]
        .first()
        .and_then(|&operator| accumulate::regroupable(code, operator));
    match (layout.sink, any_order) {
        (Sink::Store, _) => Box::new(store::Store::new(code, sweep, layout)),
        (Sink::Rows { .. } | Sink::Runs, _) => Box::new(parts::Parts::new(code, sweep, layout)),
        (Sink::Reduce { .. }, Some(operator)) => {
            Box::new(accumulate::Accumulate::new(code, sweep, layout, operator))
        }
        (Sink::Reduce { .. }, None) => Box::new(reduce::Reduce::new(code, sweep, layout)),
        (Sink::Scan { inclusive, .. }, _) => {
            Box::new(scan::Scan::new(code, sweep, layout, inclusive))
        }
        (Sink::Compact { .. }, _) => Box::new(compact::Compact::new(code, sweep, layout)),
        (Sink::Scatter { .. }, _) => Box::new(scatter::Scatter::new(code, sweep, layout)),
        (Sink::Bins { .. }, Some(operator)) => {
            Box::new(scatter::Histogram::new(code, sweep, layout, operator))
        }
        (Sink::Bins { .. }, None) => Box::new(bins::Bins::new(code, sweep, layout)),
    }
}
