//! Which values feed which. Read forwards it tells what varies and what a failure can reach;
//! read backwards it tells what is live.

use crate::ir::{Function, Map, Op, OpId, OpKind, RegionId, Set, SinkLayout, ValueId};

pub struct Dependence {
    /// From a value to one that it feeds.
    edges: Vec<(ValueId, ValueId)>,
    value_count: usize,
}

impl Dependence {
    pub fn of(function: &Function) -> Self {
        Self::through(function, |_| true)
    }

    /// As [`of`](Self::of), save that nothing flows out of a sweep.
    pub fn within_sweeps(function: &Function) -> Self {
        Self::through(function, |op| !op.is_sweep())
    }

    fn through(function: &Function, counts: impl Fn(&Op) -> bool) -> Self {
        let edges = Vec::with_capacity(2 * function.op_count());
        let mut graph = Self { edges, value_count: function.value_count() };
        function.walk(Function::BODY, &mut |_, op| {
            if counts(op) {
                graph.add(function, op)
            }
        });
        graph
    }

    fn feed(&mut self, sources: &[ValueId], targets: impl IntoIterator<Item = ValueId>) {
        for target in targets {
            self.edges.extend(sources.iter().map(|&source| (source, target)));
        }
    }

    /// What decides whether and how often an operation's regions run feeds its results alone.
    fn add(&mut self, function: &Function, op: &Op) {
        let region = |number: usize| &function[op.regions[number]];
        match op.kind {
            OpKind::If => {
                for (k, result) in op.results().enumerate() {
                    self.feed(
                        &[op.operands[0], region(0).yields[k], region(1).yields[k]],
                        [result],
                    );
                }
            }
            OpKind::For => {
                for (k, result) in op.results().enumerate() {
                    let param = region(0).params[1 + k];
                    self.feed(&[op.operands[1 + k], region(0).yields[k]], [param]);
                    self.feed(&[op.operands[0], param], [result]);
                }
            }
            OpKind::While => {
                let (test, body) = (region(0), region(1));
                for (k, result) in op.results().enumerate() {
                    self.feed(&[op.operands[k], body.yields[k]], [test.params[k]]);
                    self.feed(&[test.params[k]], [body.params[k], result]);
                    self.feed(&test.yields, [result]);
                }
            }
            OpKind::Sweep { .. } => {
                op.sinks().for_each(|layout| self.add_sink(function, op, layout))
            }
            _ => self.feed(&op.operands, op.results()),
        }
    }

    /// A field's result stands for the field as a whole.
    fn add_sink(&mut self, function: &Function, sweep: &Op, layout: SinkLayout) {
        let (yields, operands) =
            (&function[sweep.regions[0]].yields, &sweep.operands[layout.operands]);
        let fields = layout.results.len();
        for (k, result) in layout.results.map(|number| sweep.result(number)).enumerate() {
            let own = if layout.sink.has_operand_per_field() { &operands[k..=k] } else { operands };
            for sources in [
                sweep.extents(),
                &yields[layout.key.clone()],
                &[yields[layout.values.start + k]],
                own,
            ] {
                self.feed(sources, [result]);
            }
            for operator in
                sweep.regions[layout.regions.clone()].iter().map(|&region| &function[region])
            {
                self.feed(&[operator.yields[k]], [result]);
                self.feed(&[result], [operator.params[k], operator.params[fields + k]]);
            }
        }
    }

    /// For each value, whether it is one of `seeds` or is fed by one.
    pub fn downstream_of(&self, seeds: impl IntoIterator<Item = ValueId>) -> Vec<bool> {
        self.reach(seeds, |edge| edge)
    }

    /// For each value, whether it is one of `roots` or feeds one.
    pub fn upstream_of(&self, roots: impl IntoIterator<Item = ValueId>) -> Vec<bool> {
        self.reach(roots, |(source, target)| (target, source))
    }

    fn reach(
        &self,
        starts: impl IntoIterator<Item = ValueId>,
        orient: impl Fn((ValueId, ValueId)) -> (ValueId, ValueId),
    ) -> Vec<bool> {
        // Each value's edges, as a list that is threaded through their numbers.
        const END: u32 = u32::MAX;
        let mut first = vec![END; self.value_count];
        let link =
            |(number, &edge)| std::mem::replace(&mut first[orient(edge).0.index()], number as u32);
        let next: Vec<u32> = self.edges.iter().enumerate().map(link).collect();

        let mut reached = vec![false; self.value_count];
        let mut pending: Vec<_> = starts.into_iter().collect();
        while let Some(value) = pending.pop() {
            if std::mem::replace(&mut reached[value.index()], true) {
                continue;
            }
            let mut edge = first[value.index()];
            while edge != END {
                pending.push(orient(self.edges[edge as usize]).1);
                edge = next[edge as usize];
            }
        }
        reached
    }
}

/// `seeds`, and the values in `regions` that they feed. An array does not feed its extents.
pub fn fed_within(
    function: &Function,
    regions: &[RegionId],
    seeds: impl IntoIterator<Item = ValueId>,
) -> Set<ValueId> {
    let mut graph = Dependence { edges: Vec::new(), value_count: 0 };
    for &region in regions {
        function.walk(region, &mut |_, op| {
            if !matches!(op.kind, OpKind::Extent(_)) {
                graph.add(function, op)
            }
        });
    }
    let mut targets = Map::<ValueId, Vec<ValueId>>::default();
    graph
        .edges
        .iter()
        .for_each(|&(source, target)| targets.entry(source).or_default().push(target));
    let (mut fed, mut pending) = (Set::default(), Vec::from_iter(seeds));
    while let Some(value) = pending.pop() {
        fed.insert(value);
        pending.extend(targets.remove(&value).unwrap_or_default());
    }
    fed
}

/// `seeds`, and the results of the operations of `path` that use what comes from them.
pub fn fed_along(function: &Function, path: &[OpId], seeds: &[ValueId]) -> Set<ValueId> {
    let mut fed: Set<ValueId> = seeds.iter().copied().collect();
    for op in path.iter().map(|&id| &function[id]) {
        let mut is_fed = false;
        function.walk_uses(op, &mut |used| is_fed |= fed.contains(&used));
        fed.extend(op.results().filter(|_| is_fed));
    }
    fed
}

/// The operations of `region` that use nothing which comes from `seeds`, and then the others.
pub fn ops_fed_by(
    function: &Function,
    region: RegionId,
    seeds: &[ValueId],
) -> (Vec<OpId>, Vec<OpId>) {
    let ops = &function[region].ops;
    let fed = fed_along(function, ops, seeds);
    ops.iter().partition(|&&id| !function[id].results().any(|result| fed.contains(&result)))
}
