//! An outermost nest. Each of its elements goes to a thread, a part of a warp, a block or the whole
//! grid, which the host picks from the length of the inner sweeps.

use super::arrays::Array;
use super::heap::GUESSED_LENGTH;
use super::launch::Grid;
use super::residence::makes_scalars;
use super::scalars::canonical;
use super::sweep::Sweep;
use super::{BLOCK, Binding, HUGE_LEVEL, Level, Lowerer, WHOLE_GRID};
use nikola_core::analysis::{is_straight, may_be_long, segment_of, unchecked};
use nikola_core::ir::{Function, Op, OpKind, RegionId, Sink, ValueId};
use nikola_core::kernel::{Expr, Var, Writer, call};

/// The arrays that a nest fills, each with the number of its body's yield.
type Stored = Vec<(usize, Array)>;

/// The sweeps and sorts in `region` that no other sweep holds.
fn inner_sweeps<'f>(function: &'f Function, region: RegionId, found: &mut Vec<&'f Op>) {
    for op in function[region].ops.iter().map(|&id| &function[id]) {
        if may_be_long(function, op) {
            found.push(op);
        } else if !op.is_sweep() {
            op.regions.iter().for_each(|&inner| inner_sweeps(function, inner, found));
        }
    }
}

/// Whether a loop in a nest holds a sweep, which on the grid would be a launch for each turn.
fn repeats_a_sweep(function: &Function, nest: &Op) -> bool {
    let mut found = false;
    function.walk(nest.regions[0], &mut |_, op| {
        found |= matches!(op.kind, OpKind::For | OpKind::While) && !makes_scalars(function, op)
    });
    found
}

fn loads<'f>(function: &'f Function, sweep: &Op) -> Vec<&'f Op> {
    let mut loads = Vec::new();
    function
        .walk(sweep.regions[0], &mut |_, op| loads.extend((op.kind == OpKind::Load).then_some(op)));
    loads
}

impl Lowerer<'_> {
    pub(super) fn in_teams(
        &mut self,
        sweep: &Sweep,
        arrays: &[(usize, Array)],
        on_threads: impl FnOnce(&mut Self),
    ) {
        self.notes.line("a thread, lanes, a block or the grid for each element, by its length");
        let may_take_grid = !self.is_in_host_nest
            && sweep.op.sinks().all(|layout| layout.sink != Sink::Runs)
            && !repeats_a_sweep(self.function, sweep.op);
        match self.tuning.team {
            Some(WHOLE_GRID) if may_take_grid => return self.one_by_one(sweep, arrays),
            Some(WHOLE_GRID | 1) => return on_threads(self),
            Some(width) => {
                return self.launch_teams(
                    sweep,
                    arrays,
                    if width > 32 { BLOCK } else { 32 },
                    &width.into(),
                );
            }
            None => {}
        }
        let (width, may_be_huge) = self.team_width(sweep);
        let width = Expr::from(self.declare_index("width", width));
        if !(may_take_grid && may_be_huge) {
            let width = self.declare_index("width", &width + width.equals(WHOLE_GRID) * BLOCK);
            return self.in_teams_of(sweep, arrays, width.into(), on_threads);
        }
        self.either(
            width.differs(WHOLE_GRID),
            |this| this.in_teams_of(sweep, arrays, width.clone(), on_threads),
            |this| this.one_by_one(sweep, arrays),
        );
    }

    /// The host takes the elements in turn, and launches their inner sweeps.
    fn one_by_one(&mut self, sweep: &Sweep, arrays: &[(usize, Array)]) {
        let (rows, scalars) = self.rows_and_scalars(sweep, arrays);
        (self.is_in_host_nest, self.loop_depth) = (true, self.loop_depth + 1);
        self.for_range(0, &sweep.count, |this, position| {
            let indices = this.indices_at(&sweep.extents, position);
            this.element_then(sweep, indices, &rows, |this, yields| {
                if !scalars.is_empty() {
                    this.launch("storing an element", Grid::one_thread(), |this| {
                        this.store_scalars(&scalars, position, yields)
                    });
                }
            });
        });
        (self.is_in_host_nest, self.loop_depth) = (false, self.loop_depth - 1);
    }

    fn rows_and_scalars(&self, sweep: &Sweep, arrays: &[(usize, Array)]) -> (Stored, Stored) {
        let yields = &self.function[sweep.op.regions[0]].yields;
        arrays.iter().cloned().partition(|(number, _)| self.function.ty(yields[*number]).is_array())
    }

    fn store_scalars(&mut self, scalars: &Stored, position: Var, yields: &[ValueId]) {
        for (number, array) in scalars {
            let value = canonical(self.scalar(yields[*number]), array.ty());
            self.store(array.data, position, value);
        }
    }

    fn in_teams_of(
        &mut self,
        sweep: &Sweep,
        arrays: &[(usize, Array)],
        width: Expr,
        on_threads: impl FnOnce(&mut Self),
    ) {
        let shared = |this: &mut Self| {
            this.either(
                width.le(32),
                |this| this.launch_teams(sweep, arrays, 32, &width),
                |this| this.launch_teams(sweep, arrays, BLOCK, &width),
            )
        };
        self.either(width.differs(1), shared, on_threads);
    }

    /// Deals the numbers below `count` to the grid's teams.
    pub(super) fn in_turn(&mut self, team: Var, count: Expr, body: impl FnOnce(&mut Self, Var)) {
        let position = self.declare_index("position", call("number", &[], [team.into()]));
        self.while_true(position.lt(count), |this| {
            body(this, position);
            this.assign(position, position + call("teams", &[], [team.into()]));
        });
    }

    /// The width, and whether a length may call for the grid.
    fn team_width(&mut self, sweep: &Sweep) -> (Expr, bool) {
        let (function, mut inner) = (self.function, Vec::new());
        let indices = &function[sweep.op.regions[0]].params;
        inner_sweeps(function, sweep.op.regions[0], &mut inner);
        inner.retain(|op| op.is_sweep());
        let last_index = |load: &&Op| unchecked(function, load.operands[load.operands.len() - 1]);
        let length = |op: &&Op| {
            let mean = || {
                segment_of(function, op.operands[0], indices[0])?;
                let array = loads(function, op)
                    .into_iter()
                    .map(|load| load.operands[0])
                    .find(|&array| array < indices[0])?;
                let Some(Binding::Array(array)) = &self.bindings[array.index()] else {
                    return None;
                };
                Some(&array.extents[0] / sweep.count.max(1))
            };
            // A thread takes a run of a straight body at once, but only one element of any other.
            let each = if is_straight(function, op.regions[0]) { 1 } else { 4 };
            Some(call(
                "guess_product",
                &[],
                [self.known_count(op.extents(), indices[0]).or_else(mean)?, each.into()],
            ))
        };
        let longest = inner.iter().filter_map(length).reduce(|a, b| a.max(b));
        let reads_across = inner
            .iter()
            .flat_map(|op| loads(function, op))
            .any(|load| indices.last() == Some(&last_index(&load)));
        let is_huge = |&extent: &ValueId| {
            function
                .as_constant(unchecked(function, extent))
                .is_some_and(|known| known.as_int() >> HUGE_LEVEL > 0)
        };
        let mut may_be_huge = inner.iter().any(|op| op.extents().iter().any(is_huge));
        longest.as_ref().inspect(|longest| longest.reads(&mut |_| may_be_huge = true));
        let facts = [
            sweep.count.clone(),
            longest.unwrap_or(GUESSED_LENGTH.into()),
            usize::from(reads_across).into(),
        ];
        (call("team_width", &[], facts), may_be_huge)
    }

    fn launch_teams(
        &mut self,
        sweep: &Sweep,
        arrays: &[(usize, Array)],
        most: usize,
        width: &Expr,
    ) {
        let (each, (rows, scalars)) =
            (Expr::from(BLOCK) / width, self.rows_and_scalars(sweep, arrays));
        let grid = Grid {
            width: width.clone(),
            ..Grid::new(((&sweep.count + (&each - 1)) / each).min(1 << 30))
        };
        self.launch(
            if most == BLOCK { "a block for each" } else { "a part of a warp for each" },
            grid,
            |this| {
                let team = this.join(most, width);

                this.team = Some((team, most));
                let element = |this: &mut Self, position: Var| {
                    let indices = this.indices_at(&sweep.extents, position);
                    this.element_then(sweep, indices, &rows, |this, yields| {
                        // Others may still read the heap, or an argument that a result replaces.
                        this.run("meet", [team.into()]);
                        this.when(call("leads", &[], [team.into()]), |this| {
                            this.store_scalars(&scalars, position, yields)
                        });
                    });
                };
                this.in_turn(team, sweep.count.clone(), |this, position| {
                    this.at_level(Level::Team, |this| {
                        this.with_heap(team, |this| element(this, position))
                    })
                });
                this.team = None;
            },
        );
    }
}
