//! Chains: sweeps that each read only nearby rows of those before them, run as one kernel.
//!
//! A task takes a strip of rows. At each tick every stage computes one row, as many rows behind
//! its producers as it reaches, so an array in between is a ring of a few rows that stays in the
//! cache. Several turns of a loop join in one chain in the same way. Each strip computes for itself
//! the rows beyond its ends that its later stages need.

mod plan;
mod strip;

pub use plan::{Chain, chains};

use super::arrays::Array;
use super::lanes::Lanes;
use super::tasks::{as_float, float};
use super::{Binding, Lowerer};
use crate::ir::{Map, Op, ValueId};
use crate::kernel::{Expr, Kind, Var, Writer, call};
use plan::shape_of;

/// An array that a stage makes.
struct Made {
    value: ValueId,
    extents: Vec<Expr>,
    /// The elements in a row, and from one row of its ring to the next.
    row_length: Var,
    pitch: Var,
}

/// One launch of a chain.
struct Pass<'c> {
    chain: &'c Chain,
    made: Vec<Made>,
    /// The most rows that an array has.
    rows: Var,
    /// For a loop: itself, and the first of the turns that run now.
    repeats: Option<(&'c Op, Var)>,
    turns: Var,
    outputs: Vec<Array>,
    /// Whether to write around the cache, for each output that has a place of its own.
    is_large: Map<ValueId, Var>,
}

impl Lowerer<'_> {
    /// Lowers the operations of a chain that is not a loop, and binds their results.
    pub(super) fn chain(&mut self, chain: &Chain) {
        let last = &self.function[chain.stages[chain.stages.len() - 1].op];
        self.timed(last, |this| {
            let outputs = this.pass(chain, None);
            this.bind(chain.outputs.iter().copied(), outputs.into_iter().map(Binding::Array));
        });
    }

    /// Lowers the `for` that `chain` is the body of.
    pub(super) fn chained_loop(&mut self, op: &Op, chain: &Chain) -> Vec<Binding> {
        let params = &self.function[op.regions[0]].params;
        let (state, turn) = (self.initial_state(op), self.declare_index("turn", 0));
        self.while_true(turn.lt(self.lanes(op.operands[0]).scalar()), |this| {
            let index = Binding::Lanes(Lanes::index(turn));
            this.bind(params.iter().copied(), [index].into_iter().chain(state.clone()));
            let next = this.timed(op, |this| this.pass(chain, Some((op, turn))));
            state.iter().for_each(|old| this.release(&old.clone().into_array()));
            this.set_all(&state, &next.into_iter().map(Binding::Array).collect::<Vec<_>>());
        });
        state
    }

    /// Runs `chain` once, or for a loop, as many turns as fit the cache. Gives its outputs.
    fn pass(&mut self, chain: &Chain, repeats: Option<(&Op, Var)>) -> Vec<Array> {
        let function = self.function;
        let first = &function[chain.stages[0].op];
        let heading = self.notes.chain(function, repeats.map_or(first, |(op, _)| op), chain);
        let (made, cycles) = self.shapes(chain);
        // An array with no elements may have any number of rows, which only a sweep of rows visits.
        let visited = |made: &Made| match function.producer(made.value).map(Op::extents) {
            Some([_]) => made.extents[0].clone(),
            _ => &made.extents[0] * made.row_length.differs(0),
        };
        let rows =
            made.iter().map(visited).reduce(|a, b| a.max(b)).expect("a chain makes an array");
        let rows = self.declare_index("rows", rows);

        let turns = match repeats {
            None => 1.into(),
            Some((op, turn)) => {
                let ring = |made: &Made| {
                    as_float(made.pitch)
                        * float((function.ty(made.value).scalar.size() * chain.ring_rows) as f64)
                };
                let bytes =
                    made.iter().map(ring).reduce(|a, b| a + b).expect("a chain makes an array");
                let left = self.lanes(op.operands[0]).scalar() - turn;
                call(
                    "turns_at_once",
                    &[],
                    [Expr::Worker, left, rows.into(), chain.lag().into(), bytes, cycles.into()],
                )
            }
        };
        let turns = self.declare_index("turns", turns);
        let mut pass = Pass {
            chain,
            made,
            rows,
            repeats,
            turns,
            outputs: Vec::new(),
            is_large: Map::default(),
        };
        chain.outputs.iter().for_each(|&output| self.place_output(&mut pass, output));

        let given = [Expr::Worker, rows.into(), turns * chain.lag(), cycles * as_float(turns)];
        let strips = self.declare_index("strips", call("strip_count", &[], given));
        let first_inside = function[repeats.map_or(first, |(op, _)| op).regions[0]].params[0];
        self.launch(strips, first_inside, &heading, |this, strip| {
            let ends = [strip.into(), strip + 1].map(|strip: Expr| {
                this.declare_index(
                    "end",
                    call("strip_start", &[], [rows.into(), strips.into(), strip]),
                )
            });
            this.strip(&pass, ends);
        });
        repeats.inspect(|&(_, turn)| self.assign(turn, turn + turns));
        self.notes.end();
        pass.outputs
    }

    /// Lowers the operations on scalars, and binds each stage's arrays to their shapes alone. Also
    /// gives a guess at the cycles that all stages take.
    fn shapes(&mut self, chain: &Chain) -> (Vec<Made>, Var) {
        let (function, lifetimes) = (self.function, self.lifetimes);
        let cycles = self.declare("cycles", Kind::Scalar(crate::ir::ScalarType::F64), float(0.0));
        let mut made = Vec::new();
        for &id in &chain.ops {
            let op = &function[id];
            if !op.is_sweep() {
                (self.handed, self.dying) = (lifetimes.handed_to(id), &[]);
                let results = self.op(op);
                self.bind(op.results(), results);
                continue;
            }
            let count = self.count_elements(&self.scalars(op.extents()), op.site);
            let each = self.cycles_each(op, self.per_vector(function.ty(op.result(0)).scalar));
            self.assign(cycles, cycles + each * as_float(count));
            for value in op.results() {
                let (ty, extents) = (function.ty(value).scalar, self.scalars(&shape_of(op, value)));
                self.count_elements(&extents, op.site);
                let length = Expr::product(&extents[1..]);
                let row_length = self.declare_index("row_length", length);
                let pitch = call(
                    "pitch",
                    &[],
                    [row_length.min(&extents[0] * row_length), ty.size().into()],
                );
                let pitch = self.declare_index("pitch", pitch);
                let nowhere = self.declare("array", Kind::Pointer(ty), Expr::Null);
                self.bind(
                    [value],
                    [Binding::Array(Array::new(nowhere, Expr::Null, extents.clone()))],
                );
                made.push(Made { value, extents, row_length, pitch });
            }
        }
        (made, cycles)
    }

    fn place_output(&mut self, pass: &mut Pass, output: ValueId) {
        let shape = self.array(output);
        let site = self.function[pass.chain.stages[0].op].site;
        let site = self.function.producer(output).map_or(site, |op| op.site);
        let count = self.declare_index("count", shape.len());
        pass.outputs.push(self.place(output, &shape.extents, count, site));
        pass.is_large.insert(output, self.is_for_streaming(output, count));
    }
}
