//! Fusion by merging: sweeps of one shape, where one needs the other at most at its own index,
//! become one sweep with both sets of sinks. That reads their common input once.

use crate::analysis::{is_flat, is_product, unchecked};
use crate::ir::{
    Check, Copier, Function, Map, Op, OpId, OpKind, RegionId, Rewrite, ScalarOp, Sink, ValueId,
    Values,
};

/// More sinks than this would run out of registers and of the hardware's write streams.
const MAX_GROUP: usize = 8;

pub fn merge(function: &Function) -> Option<Function> {
    let mut planner =
        Planner { function, positions: vec![0; function.value_count()], orders: Map::default() };
    if function.region_count() > 2 {
        planner.region(Function::BODY);
    }
    let orders = planner.orders;
    (!orders.is_empty())
        .then(|| Merger { copier: Copier::new(function), orders, forwards: Map::default() }.run())
}

/// One step of a region's new order: a costly operation or a group of sweeps, and then the light
/// operations that can run as soon as it has.
#[derive(Default)]
struct Step {
    group: Vec<OpId>,
    followers: Vec<OpId>,
}

struct Planner<'f> {
    function: &'f Function,
    /// The step that defines each value of the region being planned; 0 for outer values.
    positions: Vec<usize>,
    /// The new order of each region where something merges.
    orders: Map<RegionId, Vec<Step>>,
}

/// Whether `op` loads the element of a sweep's own index, `indices`.
fn loads_at(op: &Op, indices: &[ValueId]) -> bool {
    op.kind == OpKind::Load && op.operands[1..] == *indices
}

/// A scatter runs in order, and would cost the others their threads. Rows for bins and the tiles of a
/// product are each walked in a way of their own.
fn must_be_alone(function: &Function, sweep: &Op) -> bool {
    let is_apart = |sink: Sink| {
        matches!(sink, Sink::Scatter { .. }) || sink.updates() && sweep.extents().len() > 1
    };
    sweep.sinks().any(|layout| is_apart(layout.sink)) || is_product(function, sweep)
}

impl Planner<'_> {
    fn region(&mut self, region: RegionId) {
        let function = self.function;
        let ops = || function[region].ops.iter().map(|&id| (id, &function[id]));
        ops().flat_map(|(_, op)| &op.regions).for_each(|&inner| self.region(inner));

        let mut steps = vec![Step::default()];
        let mut latest_of_shape = Map::default();
        for (id, op) in ops() {
            let position = if op.regions.is_empty() && op.kind != OpKind::Reshape {
                let needs = op.operands.iter().map(|operand| self.positions[operand.index()]);
                let position = needs.max().unwrap_or(0);
                steps[position].followers.push(id);
                position
            } else {
                let may_move = op.is_sweep() && !must_be_alone(function, op);
                let shape = may_move.then(|| {
                    let extents: Values =
                        op.extents().iter().map(|&extent| unchecked(function, extent)).collect();
                    (extents, is_flat(function, op))
                });
                let host = shape.as_ref().and_then(|shape| latest_of_shape.get(shape)).copied();
                let fits = |&host: &usize| {
                    steps[host].group.len() < MAX_GROUP && self.earliest(op) <= host
                };
                let position = host.filter(fits).unwrap_or(steps.len());
                steps.resize_with(steps.len().max(position + 1), Step::default);
                steps[position].group.push(id);
                latest_of_shape.extend(shape.map(|shape| (shape, position)));
                position
            };
            op.results().for_each(|result| self.positions[result.index()] = position);
        }
        ops()
            .flat_map(|(_, op)| op.results())
            .for_each(|result| self.positions[result.index()] = 0);
        if steps.iter().any(|step| step.group.len() > 1) {
            self.orders.insert(region, steps);
        }
    }

    /// The first step whose group `sweep` could join.
    fn earliest(&self, sweep: &Op) -> usize {
        let function = self.function;
        // How often it uses each array, less the loads that a group could forward.
        let mut uses = Map::<ValueId, usize>::default();
        function.walk_uses(sweep, &mut |used| *uses.entry(used).or_default() += 1);
        function.walk(sweep.regions[0], &mut |_, op| {
            if loads_at(op, &function[sweep.regions[0]].params)
                && stored_value(function, op.operands[0]).is_some()
            {
                uses.entry(op.operands[0]).and_modify(|count| *count -= 1);
            }
        });
        uses.iter()
            .map(|(used, &count)| self.positions[used.index()] + usize::from(count > 0))
            .max()
            .unwrap_or(0)
    }
}

/// The value of a sweep's body that each element of `array` is.
fn stored_value(function: &Function, array: ValueId) -> Option<ValueId> {
    let sweep = function.producer(array)?;
    let layout =
        sweep.sinks().find(|layout| layout.results.contains(&sweep.result_number(array)))?;
    (layout.sink == Sink::Store).then(|| function[sweep.regions[0]].yields[layout.values.start])
}

struct Merger<'f> {
    copier: Copier<'f>,
    orders: Map<RegionId, Vec<Step>>,
    /// For each array of a group that is being written, the value that its element is.
    forwards: Map<ValueId, ValueId>,
}

impl<'f> Rewrite<'f> for Merger<'f> {
    fn copier(&mut self) -> &mut Copier<'f> {
        &mut self.copier
    }

    fn op(&mut self, id: OpId) {
        let op = &self.copier.source[id];
        match op.operands.first().and_then(|array| self.forwards.get(array)) {
            Some(&element) => self.copier.bind(op.results(), &[element]),
            None => self.copy_op(id),
        }
    }

    fn ops(&mut self, region: RegionId) {
        let Some(steps) = self.orders.remove(&region) else {
            return self.copier.source[region].ops.iter().for_each(|&op| self.op(op));
        };
        for Step { group, followers } in steps {
            match group[..] {
                [] => {}
                [op] => self.op(op),
                _ => self.group(&group),
            }
            followers.into_iter().for_each(|op| self.op(op));
        }
    }
}

impl Merger<'_> {
    fn group(&mut self, group: &[OpId]) {
        let source = self.copier.source;
        let members = || group.iter().map(|&id| &source[id]);
        let mut operands = self.common_extents(group);
        let rank = operands.len();

        let indices = self.copier.out.begin(&operands, &[]);
        let mut values = Values::new();
        for member in members() {
            let body = &source[member.regions[0]];
            self.copier.bind(body.params.iter().copied(), &indices);
            self.ops(member.regions[0]);
            values.extend(self.copier.images(&body.yields));
            for array in member.results() {
                self.forwards.extend(
                    stored_value(source, array).map(|value| (array, self.copier.image(value))),
                );
            }
        }
        let mut regions = vec![self.copier.out.end(&values)];
        members().flat_map(Op::results).for_each(|array| _ = self.forwards.remove(&array));

        for member in members() {
            operands.extend(self.copier.images(&member.operands[rank..]));
            regions.extend(member.regions[1..].iter().map(|&region| self.region(region, &[])));
        }
        let sinks = members().flat_map(|member| member.sinks().map(|layout| layout.sink)).collect();
        let results = self.copier.out.add(
            OpKind::Sweep { rank, sinks },
            &operands,
            &regions,
            source[group[0]].site,
        );
        self.copier.bind(members().flat_map(Op::results), &results);
    }

    /// Extents that carry the checks of every member's. They are equal, so no new check can fail.
    fn common_extents(&mut self, group: &[OpId]) -> Values {
        let source = self.copier.source;
        let mut common = self.copier.images(source[group[0]].extents());
        for member in group[1..].iter().map(|&id| &source[id]) {
            for (common, extent) in common.iter_mut().zip(self.copier.images(member.extents())) {
                let both = [*common, extent];
                let same = self.copier.out.scalar(ScalarOp::Eq, &both, member.site);
                *common = self.copier.out.require(same, *common, Check::Shapes, &both, member.site);
            }
        }
        common
    }
}
