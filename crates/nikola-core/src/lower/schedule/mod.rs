//! Decides, as plain data, how each sweep runs.

mod census;
mod nest;

pub use nest::{Nest, serves_columns};

use crate::analysis::{can_fail, is_flat, is_pointwise, is_straight, op_cost};
use crate::ir::{Function, MAX_VALUES, Op, OpKind, RegionId, Sink, ValueId};
use census::Census;
use nikola_lang::{Error, ErrorKind, Result};

/// The most operations in a body that is bound by its loads and stores.
const SHORT_BODY: usize = 24;

/// How a sweep's last axis is spread over vectors.
#[derive(Clone, Copy)]
pub struct Schedule {
    /// Elements in one vector of the body's most used type; 1 for scalar code.
    pub lanes: usize,
    /// How many elements the fast copy takes, in several vectors to hide the latency of each. With
    /// 0 there is no fast copy.
    pub fast: usize,
    /// The most that the careful copy takes.
    pub careful: usize,
    /// How many times scalar code is written in its loop.
    pub unroll: usize,
    /// Whether a group may do elements again. The fast copy then reaches both ends of a row's
    /// interior, and writes to aligned addresses in between.
    pub overlaps: bool,
    /// Whether its rows are walked as one, since it only loads at its own index.
    pub is_flattened: bool,
    /// Whether large results are written around the cache. Only a short body gains by that; a long one
    /// leaves lines half written for so long that it loses.
    pub may_stream: bool,
}

impl Schedule {
    pub const SERIAL: Self = Self {
        lanes: 1,
        fast: 0,
        careful: 1,
        unroll: 1,
        overlaps: false,
        is_flattened: false,
        may_stream: false,
    };

    /// For a sweep whose inner sweeps, if it has any, get the lanes. `may_repeat` says whether its
    /// results are apart from all that it reads.
    pub fn choose(
        function: &Function,
        varies: &[bool],
        sweep: &Op,
        width: usize,
        may_repeat: bool,
    ) -> Self {
        if is_single(function, sweep) || !is_flat(function, sweep) {
            return Self::SERIAL;
        }
        let census = Census::of(function, &|value| varies[value.index()], sweep);
        let (usual, widest) = census.sizes();
        let lanes = width >> usual;
        let all_sinks = |test: fn(Sink) -> bool| sweep.sinks().all(|layout| test(layout.sink));
        // These sinks take one element at a time, so a body that only loads gains nothing by lanes.
        if all_sinks(Sink::updates) && sweep.extents().len() == 1 && only_loads(function, sweep) {
            let is_plain = sweep.regions[1..].iter().all(|&operator| {
                function.plain_operator(operator).is_some()
                    && function.ty(function[operator].yields[0]).scalar.is_int()
            });
            return Self { unroll: if is_plain { 4 } else { 1 }, ..Self::SERIAL };
        }
        let is_flattened = sweep.extents().len() > 1 && is_pointwise(function, sweep);
        let is_short = census.vector_operations <= SHORT_BODY && !census.has_loop;
        let overlaps = may_repeat
            && all_sinks(|sink| sink == Sink::Store)
            && census.vector_operations <= 200
            && !census.has_loop;

        let wanted = match census.operations {
            2001.. => 0,
            401.. => 1,
            _ if census.has_gather => 1,
            // A row for a bin is mostly short, and its sink is long.
            _ if all_sinks(Sink::updates) && sweep.extents().len() > 1 => 1,
            _ if census.deepest_weight > 16 * 16 * 16 => 1,

            // Each vector of a loop that lanes leave also needs registers for its mask and its results.
            _ if census.has_while => 2,
            // The turns of a short body overlap in the processor by themselves.
            _ if overlaps && is_short => 2,
            _ => 4,
        };
        // No value should need more vectors than the machine has registers.
        let fast = lanes * wanted.min(16 >> (widest - usual)).min(128 / lanes);
        // Overlapping leaves the careful copy only edges, and rows that are too short for a group.
        let careful = if overlaps && is_short && (1..=16).contains(&fast) { 1 } else { lanes };
        Self { lanes, fast, careful, unroll: 1, overlaps, is_flattened, may_stream: is_short }
    }

    /// For the outer sweep of a nest. Its body is written once, under a mask.
    pub fn for_nest(function: &Function, nest: &Nest, sweep: &Op, width: usize) -> Self {
        let census = Census::of(function, &|value| nest.varying.contains(&value), sweep);
        let lanes = width >> census.sizes().0.max(1);
        // Arrays that are gone over again and again should stay in the first cache.
        let vectors = match census.operations {
            _ if census.has_array_state => 1,
            // The addresses of more rows would not stay in registers.
            _ if !nest.rows_read.is_empty() && !nest.reads_columns => 1,
            401.. => 1,
            // Each step down a column should take several whole cache lines.
            ..=8 if nest.reads_columns && !nest.is_by_columns => 8.min(128 / lanes),
            _ => 2,
        };
        Self { lanes, careful: lanes * vectors, ..Self::SERIAL }
    }

    /// A form of it that compiles sooner, for code that seldom runs.
    pub fn brief(self) -> Self {
        Self { fast: self.fast.min(self.lanes), may_stream: false, ..self }
    }

    /// Whether its fast copy would be the careful one without masks, in a body too long to feel them.
    pub fn only_spares_masks(self, function: &Function, sweep: &Op) -> bool {
        let (mut count, mut is_safe) = (0, true);
        function.walk(sweep.regions[0], &mut |_, op| {
            count += if op.kind == OpKind::For { SHORT_BODY } else { 1 };
            is_safe &= !can_fail(function, op);
        });
        self.fast == self.careful && is_safe && count > SHORT_BODY
    }

    pub fn row_by_row(self) -> Self {
        Self { is_flattened: false, ..self }
    }

    /// The sizes that its groups have, the larger first.
    pub fn group_sizes(self) -> Vec<usize> {
        let mut sizes = vec![self.step(), self.careful];
        sizes.dedup();
        sizes
    }

    /// The most elements that one step takes.
    pub fn step(self) -> usize {
        self.fast.max(self.careful)
    }
}

pub fn is_single(function: &Function, sweep: &Op) -> bool {
    let last = sweep.extents()[sweep.extents().len() - 1];
    function.as_constant(last).is_some_and(|extent| extent.is(1))
}

/// Whether `sweep` is known to take less time than waking a thread does.
pub fn is_small(function: &Function, sweep: &Op) -> bool {
    const MAX_COST: u64 = 4096;
    sweep.extents().iter().all(|&extent| function.as_constant(extent).is_some())
        && is_straight(function, sweep.regions[0])
        && sweep.regions.len() == 1
        && op_cost(function, sweep) <= MAX_COST
}

fn only_loads(function: &Function, sweep: &Op) -> bool {
    use crate::ir::ScalarOp::{Add, Cast};
    function[sweep.regions[0]].ops.iter().map(|&id| &function[id]).all(|op| match op.kind {
        OpKind::Load | OpKind::Require(_) => true,
        OpKind::Scalar(Add | Cast(_)) => function.ty(op.operands[0]).scalar.is_int(),
        _ => false,
    })
}

/// The values that differ from lane to lane by nature: the last index of each sweep that gets
/// lanes, and the operands of its operators.
pub fn lane_sources(function: &Function) -> Vec<ValueId> {
    let mut sources = Vec::new();
    function.walk(Function::BODY, &mut |_, op| {
        if op.is_sweep() && is_flat(function, op) {
            sources.extend(function[op.regions[0]].params.last());
            sources.extend(op.regions[1..].iter().flat_map(|&operator| &function[operator].params));
        }
    });
    sources
}

/// Whether an operator is short and harmless enough to be copied for each level of a vector, and to
/// run on lanes that hold junk.
pub fn is_light_operator(function: &Function, operator: RegionId) -> bool {
    let (mut count, mut is_harmless) = (0, true);
    function.walk(operator, &mut |_, op| {
        count += 1;
        is_harmless &= matches!(op.kind, OpKind::Scalar(_) | OpKind::If) && !can_fail(function, op);
    });
    is_harmless && count <= 40
}

/// Each operator is written out several times, so nesting them multiplies the code.
pub fn check_code_size(function: &Function) -> Result<()> {
    const OPERATOR_COPIES: usize = 8;
    let mut sizes = vec![0usize; function.region_count()];
    let mut ops = Vec::new();
    function.walk(Function::BODY, &mut |_, op| ops.push(op));
    for op in ops.iter().rev() {
        let size_of = |op: &Op, sizes: &[usize]| {
            let copies = |number| if op.is_sweep() && number > 0 { OPERATOR_COPIES } else { 1 };
            1 + op
                .regions
                .iter()
                .enumerate()
                .map(|(number, region)| copies(number) * sizes[region.index()])
                .sum::<usize>()
        };
        for &region in &op.regions {
            sizes[region.index()] =
                function[region].ops.iter().map(|&inner| size_of(&function[inner], &sizes)).sum();
        }
        if size_of(op, &sizes)
            > function.op_count().max(MAX_VALUES >> 8).saturating_mul(OPERATOR_COPIES)
        {
            let message =
                "reductions are nested too deeply inside the operators of other reductions";
            return Err(
                Error::new(ErrorKind::Limit, message).at(function.sites.get(op.site).clone())
            );
        }
    }
    Ok(())
}
