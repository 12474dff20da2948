//! Finds the chains of the host plan, and the loops whose turns can join in one.

use crate::analysis::{
    Lifetimes, implies_equal, is_extent_of, is_flat_region, is_pointwise, ops_fed_by, reach,
};
use crate::ir::{Function, Map, Op, OpId, OpKind, RegionId, Set, Sink, ValueId};
use crate::lower::schedule::serves_columns;

/// More stages than this would not keep their rows in the cache together.
const MAX_STAGES: usize = 16;

pub struct Chain {
    /// The stages, and the operations on scalars between them.
    pub ops: Vec<OpId>,
    pub stages: Vec<Stage>,
    /// The arrays that are wanted whole: for a loop, its next state.
    pub outputs: Vec<ValueId>,
    /// How many rows of an array must be kept; a power of two.
    pub ring_rows: usize,
    /// Whether it is the body of the `for` that it is filed under.
    pub is_loop: bool,
}

#[derive(Clone, Copy)]
pub struct Stage {
    pub op: OpId,
    /// How many rows it runs behind the chain's inputs.
    pub lag: usize,
    reach: usize,
}

/// The extents of the array that is `result` of a stage.
pub fn shape_of(stage: &Op, result: ValueId) -> Vec<ValueId> {
    let layout = stage.sinks().nth(stage.result_number(result)).expect("each sink has one result");
    [stage.extents(), &stage.operands[layout.operands]].concat()
}

struct Planner<'f> {
    function: &'f Function,
    lifetimes: &'f Lifetimes,
    uses: Vec<u32>,
    chains: Map<OpId, Chain>,
}

/// Each chain, under its first operation or its loop.
pub fn chains(function: &Function, lifetimes: &Lifetimes) -> Map<OpId, Chain> {
    let mut planner = Planner { function, lifetimes, uses: Vec::new(), chains: Map::default() };
    if function.region_count() > 2 {
        planner.uses = function.use_counts();
        planner.region(Function::BODY);
    }
    planner.chains
}

impl Chain {
    pub fn lag(&self) -> usize {
        self.stages.last().map_or(0, |stage| stage.lag)
    }

    /// `turns` is how many turns later than it is made an array may be read.
    fn new(ops: &[OpId], stages: Vec<Stage>, outputs: Vec<ValueId>, turns: usize) -> Self {
        let mut chain =
            Self { ops: ops.to_vec(), stages, outputs, ring_rows: 0, is_loop: turns > 0 };
        let oldest = chain.stages.iter().map(|stage| stage.lag + stage.reach).max().unwrap_or(0);
        chain.ring_rows =
            (turns * chain.lag() + oldest - chain.stages[0].lag + 1).next_power_of_two();
        chain
    }
}

impl Planner<'_> {
    fn region(&mut self, region: RegionId) {
        let function = self.function;
        let mut rest = &function[region].ops[..];
        while let Some(&id) = rest.first() {
            let op = &function[id];
            let chain = if op.kind == OpKind::For { self.of_loop(op) } else { self.starting(rest) };
            rest = &rest[chain
                .as_ref()
                .filter(|chain| !chain.is_loop)
                .map_or(1, |chain| chain.ops.len())..];
            match chain {
                Some(chain) => _ = self.chains.insert(id, chain),
                None if op.is_sweep() => {}
                None => op.regions.iter().for_each(|&inner| self.region(inner)),
            }
        }
    }

    fn is_stage(&self, op: &Op) -> bool {
        op.is_sweep()
            && op.sinks().all(|layout| matches!(layout.sink, Sink::Store | Sink::Rows { .. }))
            && op.results().all(|result| self.function.ty(result).rank() > 1)
            && !serves_columns(self.function, op)
    }

    /// The stages among as many of `ops` as can run row by row, where `inputs` come row by row too.
    /// Where there are none, each stage after the first must read another.
    fn stages(&self, ops: &[OpId], inputs: &[ValueId]) -> (Vec<Stage>, usize) {
        let function = self.function;
        let (mut stages, mut read) = (Vec::<Stage>::new(), Set::default());
        let mut arrays = inputs.to_vec();
        for (number, &id) in ops.iter().enumerate() {
            let (op, mut used) = (&function[id], Set::default());
            function.walk_uses(op, &mut |value| _ = used.insert(value));
            let own: Vec<_> = arrays.iter().filter(|array| used.contains(array)).collect();
            if self.is_stage(op) && stages.len() < MAX_STAGES {
                let reaches: Option<Vec<_>> =
                    own.iter().map(|&&array| reach(function, op, array)).collect();
                let is_joined = stages.is_empty() || !inputs.is_empty() || !own.is_empty();
                let Some(reaches) = reaches.filter(|_| is_joined) else { return (stages, number) };
                let reach = reaches.into_iter().max().unwrap_or(0);
                stages.push(Stage {
                    op: id,
                    lag: stages.last().map_or(0, |last| last.lag) + reach,
                    reach,
                });
                arrays.extend(op.results());
                read.extend(used);
                continue;
            }
            // It will run before all of the stages.
            let is_apart = (own.is_empty() || matches!(op.kind, OpKind::Extent(_)))
                && !op.is_sweep()
                && op.results().all(|result| !function.ty(result).is_array())
                && op.regions.iter().all(|&region| is_flat_region(function, region))
                && self.lifetimes.handed_to(id).iter().all(|array| !read.contains(array));
            if !is_apart {
                return (stages, number);
            }
        }
        (stages, ops.len())
    }

    /// Sweeps that only load at their own index are better off with their rows walked as one. The
    /// first of many axes is mostly a short batch, unless a stage reaches along it.
    fn has_rows(&self, stages: &[Stage]) -> bool {
        let has_rows = |op: &Op| op.extents().len() == 1 || !is_pointwise(self.function, op);
        let ops = || stages.iter().map(|stage| &self.function[stage.op]);
        let is_matrix = |op: &Op| op.results().all(|made| self.function.ty(made).rank() == 2);
        ops().any(has_rows) && (ops().all(is_matrix) || stages.iter().any(|stage| stage.reach > 0))
    }

    fn starting(&self, ops: &[OpId]) -> Option<Chain> {
        let function = self.function;
        self.is_stage(&function[ops[0]]).then_some(())?;
        let (stages, _) = self.stages(ops, &[]);
        let last = stages.last()?.op;
        let ops = &ops[..=ops.iter().position(|&op| op == last)?];
        let mut uses = Map::<ValueId, u32>::default();
        for &op in ops {
            function.walk_uses(&function[op], &mut |used| *uses.entry(used).or_default() += 1);
        }
        let made = stages.iter().flat_map(|stage| function[stage.op].results());
        let (inner, outputs): (Vec<_>, Vec<_>) =
            made.partition(|array| uses.get(array) == Some(&self.uses[array.index()]));
        (!inner.is_empty() && self.has_rows(&stages)).then(|| Chain::new(ops, stages, outputs, 0))
    }

    fn of_loop(&self, op: &Op) -> Option<Chain> {
        let function = self.function;
        let body = &function[op.regions[0]];
        let state = &body.params[1..];
        state.iter().all(|&value| function.ty(value).rank() > 1).then_some(())?;
        let (stages, length) = self.stages(&body.ops, state);
        (length == body.ops.len() && self.has_rows(&stages)).then_some(())?;

        // Every turn must see the shapes that the first does.
        let made = || {
            stages.iter().map(|stage| &function[stage.op]).flat_map(|stage| {
                stage.results().map(move |result| (result, shape_of(stage, result)))
            })
        };
        let fits = |shape: &[ValueId], slot: usize| {
            let arrays = [state[slot], op.operands[1 + slot]];
            shape.len() == function.ty(state[slot]).rank()
                && shape.iter().enumerate().all(|(axis, &extent)| {
                    implies_equal(function, extent, |equal| {
                        arrays.iter().any(|&array| is_extent_of(function, equal, array, axis))
                    })
                })
        };
        let keeps_shape =
            |(slot, next): (usize, &ValueId)| match state.iter().position(|own| own == next) {
                Some(other) => made().any(|(_, shape)| fits(&shape, slot) && fits(&shape, other)),
                None => made().any(|(array, shape)| array == *next && fits(&shape, slot)),
            };
        let (_, by_turn) = ops_fed_by(function, op.regions[0], &body.params[..1]);
        let is_steady = |value: &ValueId| {
            *value != body.params[0]
                && !by_turn.iter().any(|&op| function[op].results().any(|made| made == *value))
        };
        (body.yields.iter().enumerate().all(keeps_shape)
            && made().all(|(_, shape)| shape.iter().all(is_steady)))
        .then_some(())?;
        let passed_on = body.yields.iter().filter(|next| state.contains(next)).count();
        Some(Chain::new(&body.ops, stages, body.yields.to_vec(), 1 + passed_on))
    }
}
