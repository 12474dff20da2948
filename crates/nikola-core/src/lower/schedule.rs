//! Decides, as plain data, how each sweep runs.

use crate::analysis::{can_fail, is_flat};
use crate::ir::{Function, MAX_VALUES, Op, OpKind, RegionId, ScalarOp, ScalarType, Sink, ValueId};
use nikola_lang::{Error, ErrorKind, Result};

/// How a sweep's last axis is spread over vectors.
#[derive(Clone, Copy)]
pub struct Schedule {
    /// Elements in one vector of the body's most used type; 1 for scalar code.
    pub lanes: usize,
    /// How many such vectors the fast copy interleaves, to hide the latency of each. With 0 there
    /// is no fast copy.
    pub interleave: usize,
    /// Whether large results are written around the cache. Only a short body gains by that; a long one
    /// leaves lines half written for so long that it loses.
    pub may_stream: bool,
}

/// What a body is made of.
#[derive(Default)]
struct Census {
    operations: usize,
    /// How much work is done in lanes of 1, 2, 4 and 8 bytes.
    work_by_size: [u64; 4],
    has_loop: bool,
    has_while: bool,
    /// How many times the most deeply nested operation is taken to run.
    deepest_weight: u64,
    has_gather: bool,
}

impl Census {
    fn count(&mut self, ty: ScalarType, weight: u64) {
        if ty != ScalarType::Bool {
            let work = &mut self.work_by_size[ty.size().ilog2() as usize];
            *work = work.saturating_add(weight);
        }
    }

    fn region(&mut self, function: &Function, varies: &[bool], region: RegionId, weight: u64) {
        for op in function[region].ops.iter().map(|&id| &function[id]) {
            let is_loop = matches!(op.kind, OpKind::For | OpKind::While);
            self.has_loop |= is_loop;
            self.has_while |= op.kind == OpKind::While;
            self.deepest_weight = self.deepest_weight.max(weight);
            // What a stencil does outside its array runs only at the edges.
            let is_edge = op.kind == OpKind::If
                && matches!(function.scalar_producer(op.operands[0]), Some((ScalarOp::Within, _)));
            for &inner in &op.regions[..op.regions.len() - usize::from(is_edge)] {
                self.region(
                    function,
                    varies,
                    inner,
                    weight.saturating_mul(if is_loop { 16 } else { 1 }),
                );
            }
            self.operations += 1;
            if op.regions.is_empty() && varies[op.result(0).index()] && !may_be_affine(function, op)
            {
                self.count(function.ty(op.result(0)).scalar, weight);
                let is_scattered = |&index: &ValueId| {
                    varies[index.index()]
                        && function
                            .producer(index)
                            .is_some_and(|op| op.regions.is_empty() && !may_be_affine(function, op))
                };
                self.has_gather |=
                    op.kind == OpKind::Load && op.operands[1..].iter().any(is_scattered);
            }
        }
    }
}

/// Arithmetic on indices, which mostly needs no vectors at all.
fn may_be_affine(function: &Function, op: &Op) -> bool {
    use ScalarOp::{Add, Mul, Neg, Sub};
    matches!(op.kind, OpKind::Require(_) | OpKind::Scalar(Add | Sub | Mul | Neg))
        && function.ty(op.result(0)).scalar == ScalarType::I64
}

impl Schedule {
    pub fn choose(function: &Function, varies: &[bool], sweep: &Op, width: usize) -> Self {
        let is_single = function
            .as_constant(sweep.extents()[sweep.extents().len() - 1])
            .is_some_and(|extent| extent.is(1));
        if is_single || !is_flat(function, sweep) {
            return Self { lanes: 1, interleave: 0, may_stream: false };
        }
        let mut census = Census::default();
        census.region(function, varies, sweep.regions[0], 1);
        function[sweep.regions[0]]
            .yields
            .iter()
            .for_each(|&value| census.count(function.ty(value).scalar, 1));
        let sizes = || (0..4).filter(|&log| census.work_by_size[log] > 0);
        let usual = sizes().max_by_key(|&log| census.work_by_size[log]).unwrap_or(0);
        let widest = sizes().max().unwrap_or(0);

        let has_tree = sweep.sinks().any(|layout| matches!(layout.sink, Sink::Reduce { .. }));
        let wanted = match census.operations {
            2001.. => 0,
            401.. => 1,
            _ if census.has_gather || census.deepest_weight > 16 * 16 * 16 => 1,
            ..=8 if has_tree && !census.has_loop => 8,
            // Each vector of a loop that lanes leave also needs registers for its mask and its results.
            _ if census.has_while => 2,
            _ => 4,
        };
        // No value should need more vectors than the machine has registers.
        Self {
            lanes: width >> usual,
            interleave: wanted.min(16 >> (widest - usual)).min(128 / (width >> usual)),
            may_stream: census.operations <= 24 && !census.has_loop,
        }
    }

    /// The most elements that one step takes.
    pub fn step(self) -> usize {
        self.lanes * self.interleave.max(1)
    }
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
