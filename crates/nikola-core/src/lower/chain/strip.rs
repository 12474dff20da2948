//! The work of one task of a chain.

use super::plan::Stage;
use super::{Made, Pass};
use crate::analysis::ops_fed_by;
use crate::ir::{Check, Constant, Op, ScalarOp, ValueId};
use crate::kernel::{Expr, Kind, Stmt, Var, Writer, call};
use crate::lower::arrays::{Array, Destination, Ring};
use crate::lower::lanes::Lanes;
use crate::lower::sweep::Sweep;
use crate::lower::{Binding, Lowerer};

/// Where a task is.
#[derive(Clone, Copy)]
struct Moment {
    /// Its own rows.
    ends: [Var; 2],
    tick: Var,
    /// The number of the turn among those that run now.
    turn: Var,
}

impl Pass<'_> {
    /// The output that the last stage writes `value` straight to, in the last turn.
    fn direct_output(&self, code: &Lowerer, value: ValueId) -> Option<&Array> {
        let last = &code.function[self.chain.stages[self.chain.stages.len() - 1].op];
        let mut places =
            self.chain.outputs.iter().zip(&self.outputs).filter(|(own, _)| **own == value);
        match (places.next(), places.next()) {
            (Some((_, array)), None) if last.results().any(|made| made == value) => Some(array),
            _ => None,
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn strip(&mut self, pass: &Pass, ends: [Var; 2]) {
        let (function, chain) = (self.function, pass.chain);
        let site = function[chain.stages[0].op].site;
        // A ring needs no more rows than its array has.
        let ring_rows = call("ring_rows", &[], [pass.rows.into(), chain.ring_rows.into()]);
        let ring_rows = self.declare_index("ring_rows", ring_rows);
        let mask = self.declare_index("mask", ring_rows - 1);
        let memory = |made: &Made| {
            let is_needed = chain.is_loop || pass.direct_output(self, made.value).is_none();
            let ty = function.ty(made.value).scalar;
            is_needed.then(|| self.scratch(ty, pass.turns * ring_rows * made.pitch, site))
        };
        let rings: Vec<_> = pass.made.iter().map(memory).collect();
        let halo = self.declare_index("halo", pass.turns * chain.lag());
        let state = pass.repeats.map_or(&[][..], |(op, _)| &function[op.regions[0]].params[1..]);
        let inputs: Vec<_> = state.iter().map(|&value| self.array(value).borrowed()).collect();

        self.for_range(ends[0] - halo, ends[1] + halo, |this, tick| {
            let sources: Vec<_> = inputs.iter().map(|input| this.movable_rows(input)).collect();
            this.bind(state.iter().copied(), sources.iter().cloned().map(Binding::Array));
            this.for_range(0, pass.turns, |this, turn| {
                pass.repeats.inspect(|&(op, first)| this.begin_turn(op, first + turn));
                for (made, memory) in pass.made.iter().zip(&rings) {
                    let Some(memory) = *memory else { continue };
                    let data =
                        this.declare("ring", memory.kind, memory + turn * ring_rows * made.pitch);
                    let ring = Some(Ring { mask, pitch: made.pitch });
                    let array =
                        Array { ring, ..Array::new(data, Expr::Null, made.extents.clone()) };
                    this.bind([made.value], [Binding::Array(array)]);
                }
                let moment = Moment { ends, tick, turn };
                let (last, earlier) = chain.stages.split_last().expect("a chain has a stage");
                earlier.iter().for_each(|stage| this.stage(pass, stage, moment));
                // A loop reads its input only once in many turns.
                if let Some(first) = earlier.first().filter(|_| !chain.is_loop) {
                    this.coming_rows = this.rows_reached(&function[first.op], &(tick + 1));
                }
                this.stage(pass, last, moment);
                this.coming_rows.clear();
                this.when((turn + 1).equals(pass.turns), |this| {
                    this.copy_out(pass, tick - halo, ends)
                });
                this.pass_on(&sources, &chain.outputs);
            });
        });
        for value in &chain.outputs {
            self.emit(Stmt::Do(call("end_stream", &[], [pass.is_large[value].into()])));
        }
    }

    /// Variables that stand for `whole` at first, and for a ring in later turns.
    fn movable_rows(&mut self, whole: &Array) -> Array {
        let length = whole.row_length();
        let ring = Ring {
            mask: self.declare_index("mask", Constant::index(-1)),
            pitch: self.declare_index("pitch", length),
        };
        Array {
            data: self.declare("rows", whole.data.kind, whole.data),
            ring: Some(ring),
            ..whole.clone()
        }
    }

    /// Makes `next` the state of the following turn.
    fn pass_on(&mut self, sources: &[Array], next: &[ValueId]) {
        let parts = |array: &Array| {
            let Ring { mask, pitch } = array.ring.expect("state is read through a ring");
            [array.data, mask, pitch]
        };
        let pairs = sources
            .iter()
            .zip(next)
            .flat_map(|(source, &next)| parts(source).into_iter().zip(parts(&self.array(next))));
        let pairs: Vec<_> = pairs.collect();
        self.assign_all(
            pairs.into_iter().map(|(target, source)| (target, source.into())).collect(),
        );
    }

    /// Binds the loop's index, and computes again what depends on that.
    fn begin_turn(&mut self, op: &Op, turn: Expr) {
        let (function, body) = (self.function, op.regions[0]);
        let turn = self.declare_index("turn", turn);
        self.bind([function[body].params[0]], [Binding::Lanes(Lanes::index(turn))]);
        let (_, mut by_turn) = ops_fed_by(function, body, &function[body].params[..1]);
        by_turn.retain(|&op| !function[op].is_sweep());
        self.scalar_ops(&by_turn);
    }

    /// Computes this tick's row of a stage, if a later stage or the task itself needs it.
    fn stage(&mut self, pass: &Pass, stage: &Stage, Moment { ends, tick, turn }: Moment) {
        let (op, lag) = (&self.function[stage.op], turn * pass.chain.lag() + stage.lag);
        let halo = self.declare_index("halo", pass.turns * pass.chain.lag() - &lag);
        let row = self.declare_index("row", tick - lag);
        let mut extents = self.scalars(op.extents());
        let is_needed =
            row.ge((ends[0] - halo).max(0)).and(row.lt((ends[1] + halo).min(&extents[0])));
        extents[0] = 1.into();
        self.when(is_needed, |this| {
            let is_last_turn = (turn + 1).equals(pass.turns);
            let made = pass.made.iter().filter(|made| op.results().any(|own| own == made.value));
            let outer: Vec<_> = made
                .map(|made| (made.value, this.aim(pass, made, row, &is_last_turn, op)))
                .collect();
            let count = Expr::product(&extents);
            let count = this.declare_index("count", count);
            (this.handed, this.dying) = (&[], &[]);
            this.with_each_schedule(op, &|this, schedule| {
                this.with_scratch(|this| {
                    // Its rows come one at a time, wherever they lie.
                    let schedule = schedule.row_by_row();
                    let sweep = this.begin_sweep(op, schedule, extents.clone(), count);
                    this.fill_sinks(&Sweep { first_row: row.into(), ..sweep });
                })
            });
            for (value, destination) in outer {
                this.destinations.remove(&value);
                this.destinations.extend(destination.map(|destination| (value, destination)));
            }
        });
    }

    /// Says where `row` of an array is to be written. Gives the place that the whole array had.
    fn aim(
        &mut self,
        pass: &Pass,
        made: &Made,
        row: Var,
        is_last_turn: &Expr,
        op: &Op,
    ) -> Option<Destination> {
        let in_ring = |this: &Self| this.array(made.value).row(row.into());
        let (mut data, mut is_large) = (None, None);
        if let Some(output) = pass.direct_output(self, made.value) {
            let direct = output.data + row * made.row_length;
            is_large = Some(pass.is_large[&made.value]);
            data = Some(direct.clone());
            if pass.chain.is_loop {
                let place = self.declare("place", output.data.kind, in_ring(self));
                self.when(is_last_turn, |this| this.assign(place, direct));
                let both = vec![is_last_turn.clone(), pass.is_large[&made.value].into()];
                is_large = Some(self.declare(
                    "is_large",
                    Kind::BOOL,
                    Expr::Apply(ScalarOp::And, Kind::BOOL, both),
                ));
                data = Some(place.into());
            }
        }
        let part = Destination::Part {
            data: data.unwrap_or_else(|| in_ring(self)),
            shape: [&[1.into()], &made.extents[1..]].concat(),
            check: Check::Rows,
            site: op.site,
            is_seen: self.is_seen(made.value),
            is_large,
        };
        self.destinations.insert(made.value, part)
    }

    /// Copies `row` to the outputs that no stage writes straight to, if it is the task's own.
    fn copy_out(&mut self, pass: &Pass, row: Expr, ends: [Var; 2]) {
        for (&value, output) in pass.chain.outputs.iter().zip(&pass.outputs) {
            if pass.direct_output(self, value).is_none() {
                let length = output.row_length();
                let source = self.array(value);
                self.when(row.ge(ends[0]).and(row.lt(&output.extents[0])), |this| {
                    let from = this.declare("from", source.data.kind, source.row(row.clone()));
                    this.copy_elements(output.row(row.clone()), from, 0.into(), length);
                });
            }
        }
    }
}
