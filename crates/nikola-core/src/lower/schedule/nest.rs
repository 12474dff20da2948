//! Whether the outer sweep of a nest should get the lanes. All that is inside it then runs in
//! order, on vectors, and each array that it makes has its lanes side by side.

use super::census::Census;
use crate::analysis::{fed_within, is_flat_region, is_straight, ops_fed_by, unchecked};
use crate::ir::{Function, Op, OpKind, RegionId, ScalarOp, Set, Sink, ValueId};

/// A loop of no more turns than this cannot fill vectors of its own.
const FEW_TURNS: i128 = 8;
/// A longer body is not written a second time just in case its rows are short.
const MAX_FOR_SHORT_ROWS: usize = 40;

pub struct Nest {
    /// The values that may differ from lane to lane.
    pub varying: Set<ValueId>,
    /// Whether it is a product with panels or a transpose, and so is walked column by column.
    pub is_by_columns: bool,
    /// The extents of inner sweeps that would read long rows better with lanes of their own.
    pub rows_read: Vec<ValueId>,
    /// Whether its inner sweeps load runs along the lanes.
    pub reads_columns: bool,
    first_index: ValueId,
}

/// The depth of a nest's loops, and of its loads that would take one lane at a time.
#[derive(Default)]
struct Depths {
    deepest: usize,
    /// Each with the extent of the sweep that it is in.
    scattered: Vec<(usize, ValueId)>,
    operations: usize,
    has_run: bool,
}

impl Nest {
    pub fn of(function: &Function, varies: &[bool], sweep: &Op) -> Option<Self> {
        let body = &function[sweep.regions[0]];
        let lane_index = *body.params.last().expect("a sweep has an index");
        let gives_scalars = body.yields.iter().all(|&value| !function.ty(value).is_array());
        let may_give = gives_scalars || is_worth_turning_rows(function, varies, sweep);
        (may_give && has_flat_operators(function, sweep)).then_some(())?;

        let mut own = Set::default();
        function.walk(sweep.regions[0], &mut |_, op| {
            let params = op.regions.iter().flat_map(|&region| function[region].params.clone());
            let arrays = op.results().chain(params).filter(|&value| function.ty(value).is_array());
            own.extend(arrays.filter(|_| !matches!(op.kind, OpKind::Data(_))));
            own.extend(op.results().filter(|_| op.is_sweep()));
        });
        let operands =
            sweep.regions[1..].iter().flat_map(|&region| function[region].params.clone());
        let seeds = own.iter().copied().chain(operands).chain([lane_index]);
        let varying = fed_within(function, &sweep.regions, seeds);
        let mut nest = Self {
            varying,
            rows_read: Vec::new(),
            reads_columns: false,
            is_by_columns: serves_columns(function, sweep),
            first_index: body.params[0],
        };

        let (mut is_regular, mut depths) = (true, Depths::default());
        function.walk(sweep.regions[0], &mut |_, op| is_regular &= nest.is_regular(function, op));
        nest.survey(function, sweep.regions[0], lane_index, (0, None), &mut depths);
        let deepest = depths.scattered.iter().filter(|&&(depth, _)| depth == depths.deepest);
        nest.rows_read =
            deepest.map(|&(_, extent)| extent).filter(|_| !nest.is_by_columns).collect();
        nest.rows_read.dedup();
        nest.reads_columns = depths.has_run;
        let may_be_short = depths.operations <= MAX_FOR_SHORT_ROWS
            && nest.rows_read.iter().all(|&extent| nest.is_known(function, extent));
        (is_regular && (nest.rows_read.is_empty() || may_be_short)).then_some(nest)
    }

    /// Whether an inner `extent` is at hand before the nest, apart from its checks.
    pub fn is_known(&self, function: &Function, extent: ValueId) -> bool {
        let extent = unchecked(function, extent);
        extent < self.first_index || function.as_constant(extent).is_some()
    }

    fn is_uniform(&self, values: &[ValueId]) -> bool {
        values.iter().all(|value| !self.varying.contains(value))
    }

    /// Whether all lanes take one course through `op`, as far as arrays go.
    fn is_regular(&self, function: &Function, op: &Op) -> bool {
        let is_on_scalars = || op.regions.iter().all(|&region| is_flat_region(function, region));
        match op.kind {
            OpKind::Sort { .. } => false,
            OpKind::Load => {
                self.is_uniform(&op.operands[..1]) || self.is_uniform(&op.operands[1..])
            }
            OpKind::Reshape => self.is_uniform(&op.operands[1..]),
            OpKind::If | OpKind::For => self.is_uniform(&op.operands[..1]) || is_on_scalars(),
            OpKind::While => self.is_uniform(&function[op.regions[0]].yields) || is_on_scalars(),
            OpKind::Sweep { .. } => {
                let yields = &function[op.regions[0]].yields;
                self.is_uniform(op.extents())
                    && has_flat_operators(function, op)
                    && op.sinks().all(|layout| {
                        matches!(
                            layout.sink,
                            Sink::Store | Sink::Reduce { .. } | Sink::Scatter { .. }
                        ) && self.is_uniform(&yields[layout.key])
                    })
            }
            _ => true,
        }
    }

    /// A scattered load only counts in a sweep, which could have read it as runs instead.
    fn survey(
        &self,
        function: &Function,
        region: RegionId,
        lane_index: ValueId,
        (depth, row): (usize, Option<ValueId>),
        depths: &mut Depths,
    ) {
        depths.deepest = depths.deepest.max(depth);
        for op in function[region].ops.iter().map(|&id| &function[id]) {
            depths.operations += 1;
            depths.has_run |=
                row.is_some() && op.kind == OpKind::Load && op.operands.last() == Some(&lane_index);
            if op.kind == OpKind::Load && !self.reads_runs(function, op, lane_index) {
                depths.scattered.extend(row.map(|row| (depth, row)));
            }
            let is_short = |&extent: &ValueId| {
                let extent = function.as_constant(unchecked(function, extent));
                extent.is_some_and(|extent| extent.as_int() <= FEW_TURNS)
            };
            let is_long = op.kind == OpKind::While || !op.extents().iter().all(is_short);
            let own_row = op.extents().last().copied().filter(|_| is_long && op.is_sweep());
            let inside = (depth + usize::from(is_long), own_row.or(row));
            for &inner in &op.regions {
                self.survey(function, inner, lane_index, inside, depths);
            }
        }
    }

    fn reads_runs(&self, function: &Function, load: &Op, lane_index: ValueId) -> bool {
        let (&last, outer) = load.operands[1..].split_last().expect("an array has an axis");
        let is_lane_index = |value| unchecked(function, value) == lane_index;
        let steps_by_one = match function.scalar_producer(unchecked(function, last)) {
            Some((ScalarOp::Add, &[a, b])) => [[a, b], [b, a]]
                .into_iter()
                .any(|[index, offset]| is_lane_index(index) && self.is_uniform(&[offset])),
            _ => is_lane_index(last),
        };
        self.is_uniform(outer) && (steps_by_one || self.is_uniform(&[last]))
    }
}

/// Rows that are made side by side must be taken apart at the end. That pays where lanes along a row
/// would gather again and again, as in a batch of FFTs.
fn is_worth_turning_rows(function: &Function, varies: &[bool], sweep: &Op) -> bool {
    let census = Census::of(function, &|value| varies[value.index()], sweep);
    census.has_array_state
        && census.has_gather
        && sweep.sinks().all(|layout| layout.sink != Sink::Runs)
}

fn transposes(function: &Function, sweep: &Op) -> bool {
    let body = &function[sweep.regions[0]];
    let [.., row, column] = body.params[..] else { return false };
    let is_transposed = |load: &Op| {
        let mut at = load.operands[1..].iter().rev().map(|&at| unchecked(function, at));
        at.next() == Some(row) && at.any(|at| at == column)
    };
    let (mut operations, mut found) = (0, false);
    function.walk(sweep.regions[0], &mut |_, op| {
        operations += 1;
        found |= op.kind == OpKind::Load && is_transposed(op);
    });
    found && operations <= MAX_FOR_SHORT_ROWS && is_straight(function, sweep.regions[0])
}

fn has_flat_operators(function: &Function, sweep: &Op) -> bool {
    sweep.regions[1..].iter().all(|&operator| is_flat_region(function, operator))
}

/// Whether `sweep` only stores, and reads along its columns: from an array that it transposes, or
/// from panels. Those are made once for a column, by sweeps, and only loaded from by loops.
pub fn serves_columns(function: &Function, sweep: &Op) -> bool {
    let body = &function[sweep.regions[0]];
    let [.., row, _] = body.params[..] else { return false };
    let (for_column, for_row) = ops_fed_by(function, sweep.regions[0], &[row]);
    let is_array = |value| function.ty(value).is_array();
    let stores = |op: &Op| op.sinks().all(|layout| layout.sink == Sink::Store);
    let is_plain = |op: &Op| {
        let mut has_panel = false;
        function.walk_uses(op, &mut |used| has_panel |= used > row && is_array(used));
        op.regions.iter().all(|&region| is_flat_region(function, region))
            && !(has_panel && op.kind == OpKind::If)
            && (!op.results().any(is_array) || op.is_sweep() && stores(op))
    };
    stores(sweep)
        && body.ops.iter().all(|&op| is_plain(&function[op]))
        && (for_column.iter().any(|&op| function[op].results().any(is_array))
            || transposes(function, sweep))
        && !for_row.iter().any(|&op| function[op].results().any(is_array))
}
