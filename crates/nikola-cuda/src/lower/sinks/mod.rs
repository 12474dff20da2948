//! The sinks of a sweep. Each is prepared and finished at the sweep's own level, and in between
//! takes tiles on the threads that share it.

mod compact;
mod ordered;
mod store;
mod update;

use super::arrays::Array;
use super::scalars::canonical;
use super::sweep::Sweep;
use super::tiles::{Pass, Shape, Walk};
use super::{Binding, Lowerer};
use nikola_core::ir::{Sink, SinkLayout};
use nikola_core::kernel::{Var, Writer};

pub trait SinkCode {
    /// The number of the body's yield, and the array, of a sink that only stores.
    fn stored(&self) -> Option<(usize, Array)> {
        None
    }

    /// Whether it has had passes of its own, and needs no tiles.
    fn is_filled(&self) -> bool {
        false
    }

    /// Says what it needs of the walk.
    fn plan(&mut self, walk: &mut Walk) {
        walk.writes = true;
    }

    fn open(&mut self, _code: &mut Lowerer, _pass: &Pass) {}

    /// `values` has an array in registers for each of the body's yields.
    fn put(&self, code: &mut Lowerer, sweep: &Sweep, pass: &Pass, tile: Var, values: &[Var]);

    fn close(&self, _code: &mut Lowerer, _pass: &Pass) {}

    fn finish(self: Box<Self>, code: &mut Lowerer, sweep: &Sweep) -> Vec<Binding>;
}

impl Lowerer<'_> {
    pub(super) fn prepare_sink(&mut self, sweep: &Sweep, layout: SinkLayout) -> Box<dyn SinkCode> {
        match layout.sink {
            Sink::Store | Sink::Rows { .. } | Sink::Runs => {
                Box::new(store::Store::new(self, sweep, &layout))
            }
            Sink::Reduce { .. } | Sink::Scan { .. } => {
                Box::new(ordered::Ordered::new(self, sweep, layout))
            }
            Sink::Compact { .. } => Box::new(compact::Compact::new(self, sweep, layout)),
            Sink::Scatter { .. } | Sink::Bins { .. } => {
                Box::new(update::Update::new(self, sweep, layout))
            }
        }
    }

    pub(super) fn make_canonical(&mut self, values: Var, shape: Shape) {
        let ty = values.kind.scalar();
        if ty.is_float() {
            self.unrolled(shape.size(), |this, k| {
                this.store(values, k, canonical(values.at(k), ty))
            });
        }
    }

    /// An array for each result of a sink, with the sweep's own shape.
    fn place_results(&mut self, sweep: &Sweep, layout: &SinkLayout) -> Vec<Array> {
        let results = layout.results.clone().map(|number| sweep.op.result(number));
        results
            .map(|result| self.place(result, &sweep.extents, &sweep.count, sweep.op.site))
            .collect()
    }
}
