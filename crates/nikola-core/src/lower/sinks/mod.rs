//! The code of each kind of sink.

mod accumulate;
mod best;
mod bins;
mod columns;
mod compact;
mod histogram;
mod lists;
mod parts;
mod prefixes;
mod reduce;
mod scan;
mod scatter;
mod store;
mod tree;
mod waiting;

pub(super) use accumulate::regroupable;
pub(super) use columns::Columns;
pub(super) use tree::{Stack, combine, perfect_tree};

use super::arrays::Array;
use super::lanes::Lanes;
use super::rows::Visitor;
use super::sweep::{Sweep, values_for};
use super::tasks::Task;
use super::{Binding, Lowerer};
use crate::analysis::{is_straight, region_cost};
use crate::ir::{Sink, SinkLayout};
use crate::kernel::{Expr, Var};

/// The steps of a sink, in the order that they run. Its constructor has run before the tasks.
pub(super) trait SinkCode {
    /// Whether each group must lie within an aligned block of its own size.
    fn needs_alignment(&self) -> bool {
        false
    }

    /// The array that it writes at each position.
    fn output(&self) -> Option<Var> {
        None
    }

    /// Whether `task` needs a first pass, if it may not.
    fn needs_pass(&self, _: &Sweep, _task: &Task) -> Option<Expr> {
        None
    }

    /// At the start of each task.
    fn open(&mut self, _: &mut Lowerer, _: &Sweep, _: &Task) {}

    /// Before the body runs at `position`: says where the array that it yields is to be written.
    fn make_room(&self, _: &mut Lowerer, _: &Sweep, _position: Var) {}

    /// For each group of elements, which starts at `position`. `values` has the key, if there is
    /// one, and then the fields.
    fn put(&self, _: &mut Lowerer, _: &Sweep, _values: &[Lanes], _position: Var) {}

    /// In place of that, where the body yields an array.
    fn put_part(&self, _: &mut Lowerer, _: &Sweep, _part: &Array, _position: Var) {}

    /// Each time that the fast copy stops.
    fn pause(&self, _: &mut Lowerer) {}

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
        (Sink::Store, _) => Box::new(store::Store::new(
            code,
            sweep,
            sweep.op.result(layout.results.start),
            sweep.schedule.may_stream,
        )),
        (Sink::Rows { .. } | Sink::Runs, _) => Box::new(parts::Parts::new(code, sweep, layout)),
        (Sink::Reduce { .. }, Some(operator)) => {
            Box::new(accumulate::Accumulate::new(code, sweep, layout, operator))
        }
        (Sink::Reduce { .. }, None) => match best::Best::new(code, sweep, layout) {
            Some(best) => Box::new(best),
            None => Box::new(reduce::Reduce::new(code, sweep, layout)),
        },
        (Sink::Scan { inclusive, .. }, any_order) => {
            Box::new(scan::Scan::new(code, sweep, layout, inclusive, any_order))
        }
        (Sink::Compact { .. }, _) => Box::new(compact::Compact::new(code, sweep, layout)),
        (Sink::Scatter { .. }, _) => Box::new(scatter::Scatter::new(code, sweep, layout)),
        (Sink::Bins { .. }, Some(operator)) => {
            Box::new(histogram::Histogram::new(code, sweep, layout, operator))
        }
        (Sink::Bins { .. }, None) => Box::new(bins::Bins::new(code, sweep, layout)),
    }
}

/// Whether running the body a second time costs less than storing its values, and reads what it
/// read the first time.
fn can_run_again(code: &Lowerer, sweep: &Sweep) -> bool {
    const CHEAP: u64 = 64;
    let body = sweep.op.regions[0];
    sweep.op.sinks().all(|layout| layout.sink != Sink::Store)
        && is_straight(code.function, body)
        && region_cost(code.function, body) <= CHEAP
}

impl Lowerer<'_> {
    /// Runs the body over `task` again, for one sink alone.
    fn run_again(
        &mut self,
        sweep: &Sweep,
        task: &Task,
        layout: &SinkLayout,
        is_aligned: bool,
        put: &dyn Fn(&mut Lowerer, &[Lanes], Var),
    ) {
        let after = &|code: &mut Lowerer, values: &[Binding], position| {
            put(code, &values_for(layout, values), position)
        };
        self.walk_rows(
            sweep,
            task,
            &Visitor { is_aligned, output: None, before: &|_, _| {}, after, pause: &|_| {} },
        );
    }
}
