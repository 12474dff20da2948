//! Nests whose outer sweep has the lanes. An inner sweep is then a plain loop over vectors.

mod columns;
mod lockstep;
mod sinks;

use super::lanes::Lanes;
use super::prefetch::Prefetch;
use super::schedule::{Nest, Schedule};
use super::sweep::values_for;
use super::tasks::{as_float, float};
use super::{Binding, Lowerer};
use crate::analysis::{is_straight, unchecked};
use crate::ir::Op;
use crate::kernel::{Expr, Var, Writer, call};
use lockstep::Copy;
use sinks::LaneSink;

/// The most that one of a nest's own arrays may take. They should stay in the second cache.
const MAX_BYTES: f64 = 1_048_576.0;
/// How many turns of an inner sweep share one loop inside them.
const TURNS_IN_LOCKSTEP: usize = 4;
/// A short body is written this many times, so that the lowest levels of a tree stay in registers.
const LEAVES: usize = 4;
/// Up to this length, gathering the elements of rows costs less than a loop for each.
const SHORT_ROW: usize = 24;
const LONG_PANEL: usize = 1 << 20;

impl Lowerer<'_> {
    /// Whether the nest `op` fills enough lanes, and as far as is known by now, its arrays are small
    /// enough to have one for each lane, and its indices fit 32 bits.
    pub(super) fn suits_outer_lanes(&mut self, op: &Op, nest: &Nest, schedule: Schedule) -> Expr {
        let function = self.function;
        let last_extent = self.lanes(op.extents()[op.extents().len() - 1]).scalar();
        let mut suits = last_extent.ge(schedule.lanes.div_ceil(2));
        // Unless the other schedule would gather, a few groups are no match for many threads.
        if self.kernel_start.is_none() && !nest.reads_columns {
            let count = self
                .scalars(op.extents())
                .into_iter()
                .fold(1.into(), |count: Expr, extent| count * extent);
            let given = [
                Expr::Worker,
                count,
                schedule.careful.into(),
                self.cycles_each(op, schedule.lanes),
            ];
            suits = suits.and(call("occupies_threads", &[], given));
        }
        for &length in &nest.rows_read {
            suits = suits.and(self.lanes(unchecked(function, length)).scalar().le(SHORT_ROW));
        }
        function.walk(op.regions[0], &mut |_, inner| {
            let arrays = inner.results().map(|made| function.ty(made)).filter(|ty| ty.is_array());
            let bytes = arrays.map(|ty| ty.scalar.size() * schedule.careful).sum::<usize>();
            let known = inner.extents().iter().filter(|&&extent| nest.is_known(function, extent));
            let elements =
                known.map(|&extent| as_float(self.lanes(unchecked(function, extent)).scalar()));
            if let Some(elements) = elements.reduce(|a, b| a * b).filter(|_| inner.is_sweep()) {
                let most = if bytes > 0 { MAX_BYTES / bytes as f64 } else { i32::MAX.into() };
                suits = suits.and(elements.le(float(most)));
            }
        });
        suits
    }

    /// Whether the panels of the product `op` are small, or fill enough lanes to be not much larger
    /// than what they are packed from. `None` if it has none that may be long.
    pub(super) fn suits_panels(&self, op: &Op, nest: &Nest, schedule: Schedule) -> Option<Expr> {
        let function = self.function;
        let panels = function[op.regions[0]]
            .ops
            .iter()
            .map(|&id| &function[id])
            .filter(|inner| function.ty(inner.result(0)).is_array());
        let lengths =
            panels.flat_map(Op::extents).filter(|&&length| nest.is_known(function, length));
        let is_short = |length: &Expr| {
            length.as_constant().is_some_and(|known| known.as_int() <= LONG_PANEL as i128)
        };
        let longest = lengths
            .map(|&length| self.lanes(unchecked(function, length)).scalar())
            .filter(|length| !is_short(length))
            .reduce(|a, b| a.max(b))?;
        let columns = self.lanes(op.extents()[op.extents().len() - 1]).scalar();
        Some(longest.le(LONG_PANEL).or(columns.ge(schedule.careful / 4)))
    }

    pub(super) fn sweep_in_lanes(&mut self, op: &Op) -> Vec<Binding> {
        self.notes.sweep(self.function, op, false);
        let extents = self.scalars(op.extents());
        let count = self.count_elements(&extents, op.site);
        let sinks: Vec<_> =
            op.sinks().map(|layout| LaneSink::new(self, op, layout, &extents, count)).collect();
        let start = self.declare_index("position", 0);
        self.when(count.differs(0), |this| this.inner_axes(op, &extents, start, &sinks));
        let results = sinks.iter().flat_map(|sink| sink.finish(self, op, count)).collect();
        self.notes.end();
        results
    }

    /// The loops along the axes that have these `extents`, which are the last.
    fn inner_axes(&mut self, op: &Op, extents: &[Expr], start: Var, sinks: &[LaneSink]) {
        let (body, (length, deeper)) =
            (op.regions[0], extents.split_first().expect("a sweep has an axis"));
        let params = &self.function[body].params;
        let index = params[params.len() - extents.len()];
        if !deeper.is_empty() {
            return self.for_range(0, length, |this, turn| {
                this.bind([index], [Binding::Lanes(Lanes::index(turn))]);
                this.inner_axes(op, deeper, start, sinks);
            });
        }
        let run = |this: &mut Self, turn: Expr| {
            this.bind([index], [Binding::Lanes(Lanes::index(turn))]);
            this.region(body)
        };
        let put = |this: &mut Self, values: &[Binding], turn: Expr| {
            for sink in sinks {
                sink.put(this, op, &values_for(&sink.layout, values), start + &turn);
            }
        };
        let interior = self.lift_checks(body, index, length, |this| {
            this.for_range(0, length, |this, turn| _ = run(this, turn.into()))
        });
        let outer = self.prefetch.replace(Prefetch::Down(index));
        self.knowing(&interior, |this| match sinks {
            _ if sinks.iter().all(LaneSink::may_repeat) && this.gains_by_lockstep(body) => {
                this.notes.line(&format!("{TURNS_IN_LOCKSTEP} turns share the loop inside them"));
                this.in_steps(length, TURNS_IN_LOCKSTEP, |this, turns| {
                    let mut copies: Vec<_> =
                        turns.iter().map(|&turn| Copy::at([(index, turn)])).collect();
                    this.in_lockstep(&this.function[body].ops, &mut copies);
                    for (copy, &turn) in copies.iter().zip(turns) {
                        let values = this.yields_of(body, copy);
                        put(this, &values, turn.into());
                    }
                });
            }
            [tree] if tree.is_tree() && params.len() == 1 && this.is_short(op) => {
                this.leaves_together(tree, length, &|this, turn| {
                    values_for(&tree.layout, &run(this, turn))
                });
            }
            _ => this.for_range(0, length, |this, turn| {
                let values = run(this, turn.into());
                put(this, &values, turn.into());
            }),
        });
        self.prefetch = outer;
        self.assign(start, start + length);
    }

    fn is_short(&self, sweep: &Op) -> bool {
        let (function, mut operations) = (self.function, 0);
        sweep.regions.iter().for_each(|&region| function.walk(region, &mut |_, _| operations += 1));
        operations <= 24 && is_straight(function, sweep.regions[0])
    }

    fn leaves_together(
        &mut self,
        tree: &LaneSink,
        length: &Expr,
        element: &dyn Fn(&mut Self, Expr) -> Vec<Lanes>,
    ) {
        let turn = self.declare_index("turn", 0);
        for leaves in [LEAVES, 1] {
            self.while_true((turn + leaves).le(length), |this| {
                let elements = (0..leaves).map(|leaf| element(this, turn + leaf)).collect();
                tree.put_block(this, elements, turn.into());
                this.assign(turn, turn + leaves);
            });
        }
    }

    /// Covers the turns up to `length`, `size` at a time. The last turn stands in for those past it.
    fn in_steps(&mut self, length: &Expr, size: usize, body: impl FnOnce(&mut Self, &[Var])) {
        let first = self.declare_index("turn", 0);
        self.while_true(first.lt(length), |this| {
            let turn = |number| this.declare_index("turn", (first + number).min(length - 1));
            let turns: Vec<_> = (0..size).map(turn).collect();
            body(this, &turns);
            this.assign(first, first + size);
        });
    }
}
