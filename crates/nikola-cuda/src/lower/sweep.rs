//! A sweep: which schedule it gets, and the plain one, which walks its positions in tiles.

use super::arrays::Array;
use super::sinks::SinkCode;
use super::tiles::{Shape, Walk};
use super::windows::{Windows, is_walked_flat};
use super::{BLOCK, Binding, Level, Lowerer};
use nikola_core::analysis::{has_long_inner_sweep, is_flat, may_be_long, only_stores};
use nikola_core::ir::Op;
use nikola_core::kernel::Expr;

/// A sweep that is being lowered.
pub struct Sweep<'f> {
    pub op: &'f Op,
    pub extents: Vec<Expr>,
    pub count: Expr,
}

impl Lowerer<'_> {
    pub(super) fn sweep(&mut self, op: &Op) -> Vec<Binding> {
        self.as_kernel(op, |this| {
            this.guess_length(op.extents());
            let extents = this.scalars(op.extents());
            let sweep = &Sweep { op, count: this.count_turns(op, &extents), extents };
            let mut sinks: Vec<_> =
                op.sinks().map(|layout| this.prepare_sink(sweep, layout)).collect();
            let (function, is_outermost) =
                (this.function, this.level == Level::Host && only_stores(op));
            let arrays = || sinks.iter().filter_map(|sink| sink.stored()).collect::<Vec<_>>();
            if is_outermost && has_long_inner_sweep(function, op) {
                let arrays = arrays();
                this.in_teams(sweep, &arrays, |this| this.in_tiles(sweep, &mut sinks));
            } else if is_outermost
                && is_flat(function, op)
                && op.extents().len() > 1
                && !is_walked_flat(function, op)
            {
                this.as_product_or_patches(sweep, &arrays());
            } else {
                this.in_tiles(sweep, &mut sinks);
            }
            sinks.into_iter().flat_map(|sink| sink.finish(this, sweep)).collect()
        })
    }

    fn in_tiles(&mut self, sweep: &Sweep, sinks: &mut [Box<dyn SinkCode>]) {
        if sinks.iter().all(|sink| sink.is_filled()) {
            return;
        }
        let windows = Windows::of(self.function, sweep.op, 1);
        let mut walk = Walk { writes: false, ..Walk::new("", &sweep.count, Shape::SINGLE) };
        sinks.iter_mut().for_each(|sink| sink.plan(&mut walk));
        walk.shape = self.shape_for(sweep, &windows, &walk);
        let team = match self.level {
            Level::Host => "the grid",
            Level::Team => "its team",
            Level::Thread => "one thread",
        };
        self.notes.line(&format!(
            "on {team}; a thread takes {} run(s) of {} element(s) at a time",
            walk.shape.runs, walk.shape.lanes
        ));
        let yields = &self.function[sweep.op.regions[0]].yields;
        let is_row = |(number, _): &(usize, Array)| self.function.ty(yields[*number]).is_array();
        let rows: Vec<_> = sinks.iter().filter_map(|sink| sink.stored()).filter(is_row).collect();
        self.walk(&walk, |this, stretch| {
            let pass = &stretch.pass;
            sinks.iter_mut().for_each(|sink| sink.open(this, pass));
            this.for_each_tile(stretch, &sweep.count, |this, tile| {
                let values = this.evaluate(sweep, &windows, pass, tile, &rows);
                sinks.iter().for_each(|sink| sink.put(this, sweep, pass, tile, &values));
            });
            sinks.iter().for_each(|sink| sink.close(this, pass));
        });
    }

    fn shape_for(&self, sweep: &Sweep, windows: &Windows, walk: &Walk) -> Shape {
        let (function, op, threads) = (self.function, sweep.op, self.most_threads());
        let operators = || op.regions[1..].iter().copied();
        // A thread alone gains only where runs keep most of a tree in registers.
        if !may_be_long(function, op)
            || threads == 1 && operators().all(|operator| self.regroups(operator))
        {
            return Shape::SINGLE;
        }
        let is_line = op.extents().len() == 1 || is_walked_flat(function, op);
        let may_have_runs = is_line && (threads == BLOCK || threads > 1 && !walk.has_order);
        let shape = self.choose_shape(
            op,
            windows,
            if !may_have_runs {
                1
            } else if self.level == Level::Host {
                4
            } else {
                2
            },
            false,
        );
        // Runs that start anywhere would meet in the banks of shared memory.
        let is_shifted = windows
            .windows
            .iter()
            .flat_map(|window| window.ranges.last())
            .any(|range| range.spread > 0 || range.least.term.is_some());
        match self.level == Level::Team && may_have_runs && !walk.has_order && is_shifted {
            true => Shape { runs: shape.lanes.min(4), lanes: 1 },
            false => shape,
        }
    }
}
