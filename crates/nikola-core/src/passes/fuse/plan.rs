//! Which sweeps to inline: those that are only loaded from, and are either cheap, or have each
//! element read at most once. So fusion never repeats costly work.

use crate::analysis::{LOAD_COST, is_product, op_cost, segment_of, unchecked};
use crate::ir::{
    Def, Function, MAX_DEPTH, Op, OpId, OpKind, Ops, RegionId, ScalarOp, Set, Sink, Type, ValueId,
};

/// The most that an element may cost to be computed again at each load.
const CHEAP: u64 = 4;
/// The most operations, beyond a few for each field, that such a load may turn into. Views cost
/// nothing to run, so without this a long chain of them would be copied whole at each load.
const SMALL: usize = 256;

/// For each operation, whether it is a sweep to inline.
pub fn sweeps_to_inline(function: &Function) -> Vec<bool> {
    if function.region_count() == 1 {
        return Vec::new();
    }
    let mut planner = Planner {
        function,
        order: Vec::new(),
        parents: vec![Function::BODY; function.op_count()],
        owners: vec![None; function.region_count()],
        heights: vec![0; function.region_count()],
        loads: vec![Some(Ops::new()); function.op_count()],
        costs: vec![0; function.value_count()],
        sizes: vec![0; function.op_count()],
        ends_product: vec![false; function.op_count()],
        claimed: Set::default(),
        fates: vec![Fate::Stored; function.op_count()],
    };
    planner.survey(Function::BODY);
    let order = std::mem::take(&mut planner.order);
    // Producers come before their readers. Cost flows one way, and the count of reads the other.
    order.iter().for_each(|&sweep| planner.price(sweep));
    order.iter().rev().for_each(|&sweep| planner.place(sweep));
    planner.fates.iter().map(|fate| *fate != Fate::Stored).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Fate<'f> {
    Stored,
    /// Computed again at each load.
    Repeated,
    Once(Place<'f>),
}

/// Where a body lands: in the image of which region, at which index, and how deeply nested.
#[derive(Clone, Copy, PartialEq)]
struct Place<'f> {
    region: RegionId,
    at: &'f [ValueId],
    depth: usize,
}

struct Planner<'f> {
    function: &'f Function,
    /// The sweeps whose sinks all store, in program order.
    order: Vec<OpId>,
    parents: Vec<RegionId>,
    owners: Vec<Option<OpId>>,
    /// How many levels of regions lie inside each region.
    heights: Vec<usize>,
    /// The loads from each operation's results; `None` once these have any other use.
    loads: Vec<Option<Ops>>,
    /// What each value in the body of a sweep costs, with its cheap producers inlined.
    costs: Vec<u64>,
    /// How many operations the body of each repeated sweep has, with its own producers inlined.
    sizes: Vec<usize>,
    /// Whether each sweep is a product, or a map that one can be fused into.
    ends_product: Vec<bool>,
    /// The bodies that a product has been fused into.
    claimed: Set<RegionId>,
    fates: Vec<Fate<'f>>,
}

impl<'f> Planner<'f> {
    fn survey(&mut self, region: RegionId) {
        let function = self.function;
        for &id in &function[region].ops {
            let op = &function[id];
            self.parents[id.index()] = region;
            if op.is_sweep() && op.sinks().all(|layout| layout.sink == Sink::Store) {
                self.order.push(id);
                self.ends_product[id.index()] = is_product(function, op);
            }
            op.operands.iter().for_each(|&operand| {
                self.note_use(operand, (op.kind == OpKind::Load).then_some(id))
            });
            for &inner in &op.regions {
                self.owners[inner.index()] = Some(id);
                self.survey(inner);
                self.heights[region.index()] =
                    self.heights[region.index()].max(self.heights[inner.index()] + 1);
            }
        }
        function[region].yields.iter().for_each(|&value| self.note_use(value, None));
    }

    fn note_use(&mut self, value: ValueId, load: Option<OpId>) {
        if let (true, Def::Result(producer)) =
            (self.function.ty(value).is_array(), self.function.def(value))
        {
            match (&mut self.loads[producer.index()], load) {
                (Some(loads), Some(load)) => loads.push(load),
                (loads, _) => *loads = None,
            }
        }
    }

    fn price(&mut self, sweep: OpId) {
        let function = self.function;
        let body = function[sweep].regions[0];
        let yields = &function[body].yields;
        self.ends_product[sweep.index()] |= self.follows_product(sweep);
        // Storing what follows a product costs no more than storing the product would.
        if self.loads[sweep.index()].is_none()
            || self.heights[body.index()] > 1
            || self.ends_product[sweep.index()]
        {
            return;
        }
        // A branch in each turn of a product costs far more than a copy before it.
        if self.heights[body.index()] == 1
            && self.loads[sweep.index()].iter().flatten().any(|&load| self.is_in_turns(load))
        {
            return;
        }
        self.sizes[sweep.index()] = self.inlined_size(body);
        if self.sizes[sweep.index()] > SMALL + 8 * yields.len() {
            return;
        }
        if self.price_region(body, body)
            && yields.iter().all(|&value| self.cost_within(body, value) <= CHEAP)
        {
            self.fates[sweep.index()] = Fate::Repeated;
            for (array, &value) in function[sweep].results().zip(yields) {
                self.costs[array.index()] = self.cost_within(body, value);
            }
        }
    }

    /// Whether `sweep` is all that reads some product, at its own index, and so can take that in.
    fn follows_product(&self, sweep: OpId) -> bool {
        let (function, body) = (self.function, self.function[sweep].regions[0]);
        let is_in_place = |&load: &OpId| {
            self.parents[load.index()] == body
                && function[load].operands[1..] == function[body].params[..]
        };
        function[body].ops.iter().filter(|&&op| function[op].kind == OpKind::Load).any(|&load| {
            matches!(function.def(function[load].operands[0]), Def::Result(producer)
                if self.ends_product[producer.index()]
                    && self.loads[producer.index()].as_ref().is_some_and(|loads| loads.iter().all(is_in_place)))
        })
    }

    /// Whether `load` is in the loop of a product.
    fn is_in_turns(&self, load: OpId) -> bool {
        let mut owners = self.enclosing(self.parents[load.index()]).map(|(_, owner)| owner);
        owners.any(|owner| self.function[owner].kind == OpKind::For)
            && owners.any(|owner| self.ends_product[owner.index()])
    }

    fn inlined_size(&self, body: RegionId) -> usize {
        let (mut size, mut elements) = (0, Set::default());
        self.function.walk(body, &mut |id, op| {
            size += 1;
            if op.kind == OpKind::Load
                && let Def::Result(producer) = self.function.def(op.operands[0])
                && self.fates[producer.index()] == Fate::Repeated
                && elements.insert((producer, self.parents[id.index()], &op.operands[1..]))
            {
                size += self.sizes[producer.index()];
            }
        });
        size
    }

    /// What `value` costs to compute again, where all that is outside `body` is at hand.
    fn cost_within(&self, body: RegionId, value: ValueId) -> u64 {
        match self.function.def(value) {
            Def::Result(op)
                if self.enclosing(self.parents[op.index()]).any(|(inner, _)| inner == body) =>
            {
                self.costs[value.index()]
            }
            _ => 0,
        }
    }

    /// Prices each value of `region`. False if it holds a loop, or anything else that is never cheap.
    fn price_region(&mut self, body: RegionId, region: RegionId) -> bool {
        let function = self.function;
        for op in function[region].ops.iter().map(|&id| &function[id]) {
            let is_plain = matches!(
                op.kind,
                OpKind::Scalar(_)
                    | OpKind::Require(_)
                    | OpKind::Extent(_)
                    | OpKind::Load
                    | OpKind::If
            );
            if !is_plain || !op.regions.iter().all(|&arm| self.price_region(body, arm)) {
                return false;
            }
            for (k, result) in op.results().enumerate() {
                let operands = op.operands.iter().map(|&operand| self.cost_within(body, operand));
                self.costs[result.index()] = match op.kind {
                    // Both arms are copied, so both count.
                    OpKind::If => {
                        let arms = op
                            .regions
                            .iter()
                            .map(|&arm| self.cost_within(body, function[arm].yields[k]));
                        operands.chain(arms).fold(1, u64::saturating_add)
                    }
                    _ if is_index_arithmetic(function, op) => operands.max().unwrap_or(0),
                    _ => operands.fold(self.own_cost(op), u64::saturating_add),
                };
            }
        }
        true
    }

    fn own_cost(&self, op: &Op) -> u64 {
        match (&op.kind, self.function.def(op.operands[0])) {
            (OpKind::Load, Def::Result(producer))
                if self.fates[producer.index()] == Fate::Repeated =>
            {
                self.costs[op.operands[0].index()].max(LOAD_COST)
            }
            _ => op_cost(self.function, op),
        }
    }

    fn place(&mut self, sweep: OpId) {
        let Some(loads) = &self.loads[sweep.index()] else { return };
        let mut places = loads.iter().map(|&load| self.landing(load, self.parents[sweep.index()]));
        let place =
            places.next().flatten().filter(|&first| places.all(|other| other == Some(first)));
        let height = self.heights[self.function[sweep].regions[0].index()];
        if let Some(place) = place
            && place.depth + height <= MAX_DEPTH
            && (!self.ends_product[sweep.index()] || self.keeps_tiles(place))
            && (!is_product(self.function, &self.function[sweep]) || self.claim(place.region))
        {
            self.fates[sweep.index()] = Fate::Once(place);
        }
    }

    /// Whether the sweep with this `body` has no product so far. A GPU would tile only its first.
    fn claim(&mut self, body: RegionId) -> bool {
        let has_own = self.owners[body.index()]
            .is_some_and(|owner| is_product(self.function, &self.function[owner]));
        !has_own && self.claimed.insert(body)
    }

    /// Whether a product that lands at `place` is still one.
    fn keeps_tiles(&self, place: Place) -> bool {
        let stores =
            |sweep: &Op| sweep.is_sweep() && sweep.sinks().all(|layout| layout.sink == Sink::Store);
        self.owners[place.region.index()].is_some_and(|owner| stores(&self.function[owner]))
            && place.at == &self.function[place.region].params[..]
    }

    /// Whether `at` is a place in the segment that has the number `index`, as the loop `body` walks that.
    fn is_in_segment(&self, at: &[ValueId], body: RegionId, index: ValueId) -> bool {
        let function = self.function;
        let ([at], &[along]) = (at, &function[body].params[..]) else { return false };
        let Def::Index { extent } = function.def(along) else { return false };
        match (
            segment_of(function, extent, index),
            function.scalar_producer(unchecked(function, *at)),
        ) {
            (Some(segment), Some((ScalarOp::Add, sides))) => {
                sides.contains(&segment.start) && sides.contains(&along)
            }
            _ => false,
        }
    }

    /// Where `load` will be, if for each run of `home` it reads no element twice.
    fn landing(&self, load: OpId, home: RegionId) -> Option<Place<'f>> {
        let function = self.function;
        let (region, at) = (self.parents[load.index()], &function[load].operands[1..]);
        for (inner, owner) in self.enclosing(region).take_while(|&(inner, _)| inner != home) {
            let op = &function[owner];
            let mut indices = function[inner].params.iter().take(op.extents().len());
            let visits_once = match op.kind {
                OpKind::If => true,
                OpKind::While => false,
                _ if inner != op.regions[0] || self.fates[owner.index()] == Fate::Repeated => false,
                _ => indices.all(|&index| {
                    at.iter().any(|&axis| self.follows(axis, index, inner))
                        || self.is_in_segment(at, region, index)
                }),
            };
            if !visits_once {
                return None;
            }
        }
        let mut depth = 0;
        for (inner, owner) in self.enclosing(region) {
            match self.fates[owner.index()] {
                Fate::Once(place) if inner == region && at == &function[inner].params[..] => {
                    return Some(place);
                }
                Fate::Once(place) => return Some(Place { region, at, depth: depth + place.depth }),
                _ => depth += 1,
            }
        }
        Some(Place { region, at, depth })
    }

    /// `region` and those around it, each with its owner, from the inside out.
    fn enclosing(&self, region: RegionId) -> impl Iterator<Item = (RegionId, OpId)> {
        let owned = |region: RegionId| Some((region, self.owners[region.index()]?));
        std::iter::successors(owned(region), move |&(_, owner)| owned(self.parents[owner.index()]))
    }

    /// Whether `value` is a multiple of `index`, give or take what is fixed during the loop `body`.
    fn follows(&self, mut value: ValueId, index: ValueId, body: RegionId) -> bool {
        let is_fixed = |value: ValueId| match self.function.def(value) {
            Def::Constant(_) => true,
            Def::Result(op) => {
                self.enclosing(self.parents[op.index()]).all(|(inner, _)| inner != body)
            }
            // The parameters of an outer region are made before those of an inner one.
            Def::Index { .. } | Def::Param => value < self.function[body].params[0],
        };
        for _ in 0..8 {
            value = match self.function.scalar_producer(unchecked(self.function, value)) {
                Some((ScalarOp::Add | ScalarOp::Sub, &[a, b])) if is_fixed(b) => a,
                Some((ScalarOp::Add | ScalarOp::Sub, &[a, b])) if is_fixed(a) => b,
                Some((ScalarOp::Mul, &[a, b]))
                    if self.function.as_constant(b).is_some_and(|step| !step.is(0)) =>
                {
                    a
                }
                _ => break,
            };
        }
        unchecked(self.function, value) == index
    }
}

/// Work on indices, which lowering mostly folds into addresses, and which views consist of.
fn is_index_arithmetic(function: &Function, op: &Op) -> bool {
    use ScalarOp::{Add, Mul, Sub, Within};
    let is_loaded =
        |&value: &ValueId| function.producer(value).is_some_and(|op| op.kind == OpKind::Load);
    match op.kind {
        OpKind::Require(_) => true,
        OpKind::Scalar(Add | Sub | Mul | Within) => {
            function.ty(op.operands[0]) == Type::INDEX && !op.operands.iter().any(is_loaded)
        }
        _ => false,
    }
}
