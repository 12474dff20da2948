//! Removes what no result depends on: operations, loop state, branch results, sinks and fields.

use crate::analysis::Dependence;
use crate::ir::{Copier, Function, Op, OpId, OpKind, RegionId, Rewrite, ValueId, Values};

pub fn remove_dead_code(function: &Function) -> Option<Function> {
    let live = Dependence::of(function).upstream_of(function.body().yields.iter().copied());
    let pruner = Pruner { copier: Copier::new(function), live };
    let mut has_dead = false;
    function.walk(Function::BODY, &mut |_, op| {
        has_dead |= pruner.kept(op).len() < op.results().len().max(1)
    });
    has_dead.then(|| pruner.run())
}

struct Pruner<'f> {
    copier: Copier<'f>,
    live: Vec<bool>,
}

type Positions = smallvec::SmallVec<[usize; 4]>;

fn pick(values: &[ValueId], positions: &[usize]) -> Values {
    positions.iter().map(|&position| values[position]).collect()
}

impl<'f> Rewrite<'f> for Pruner<'f> {
    fn copier(&mut self) -> &mut Copier<'f> {
        &mut self.copier
    }

    fn op(&mut self, id: OpId) {
        let source = self.copier.source;
        let op = &source[id];
        let kept = self.kept(op);
        if kept.is_empty() {
            return;
        }
        if kept.len() == op.results().len() {
            return self.copy_op(id);
        }
        let region = |number: usize| &source[op.regions[number]];
        let (kind, operands, regions) = match op.kind {
            OpKind::If => {
                let arms = op
                    .regions
                    .iter()
                    .map(|&arm| self.pruned(arm, &[], &[], &pick(&source[arm].yields, &kept)));
                (OpKind::If, op.operands.clone(), arms.collect())
            }
            OpKind::For => {
                let (state, yields) =
                    (pick(&region(0).params[1..], &kept), pick(&region(0).yields, &kept));
                let body = self.pruned(op.regions[0], op.extents(), &state, &yields);
                (
                    OpKind::For,
                    [op.extents(), &pick(&op.operands[1..], &kept)].concat().into(),
                    vec![body],
                )
            }
            OpKind::While => {
                let test = self.pruned(
                    op.regions[0],
                    &[],
                    &pick(&region(0).params, &kept),
                    &region(0).yields,
                );
                let (state, yields) =
                    (pick(&region(1).params, &kept), pick(&region(1).yields, &kept));
                let body = self.pruned(op.regions[1], &[], &state, &yields);
                (OpKind::While, pick(&op.operands, &kept), vec![test, body])
            }
            _ => self.sweep(op),
        };
        let operands = self.copier.images(&operands);
        let results = self.copier.out.add(kind, &operands, &regions, op.site);
        self.copier.bind(kept.iter().map(|&k| op.result(k)), &results);
    }
}

impl Pruner<'_> {
    /// The results that stay: the live ones, and the loop state that those need.
    fn kept(&self, op: &Op) -> Positions {
        let is_live = |value: ValueId| self.live[value.index()];
        if !op.results().any(is_live) {
            return Positions::new();
        }
        let carrier = |k: usize| match op.kind {
            OpKind::For | OpKind::While => {
                self.copier.source[op.regions[0]].params[op.extents().len() + k]
            }
            _ => op.result(k),
        };
        (0..op.results().len()).filter(|&k| is_live(carrier(k))).collect()
    }

    /// Copies a region with its indices, and only these other parameters and these yields.
    fn pruned(
        &mut self,
        region: RegionId,
        extents: &[ValueId],
        others: &[ValueId],
        yields: &[ValueId],
    ) -> RegionId {
        let source = self.copier.source;
        let extents = self.copier.images(extents);
        let params = self.copier.out.begin(&extents, &source.types(others));
        self.copier
            .bind(source[region].params[..extents.len()].iter().chain(others).copied(), &params);
        self.ops(region);
        let yields = self.copier.images(yields);
        self.copier.out.end(&yields)
    }

    fn sweep(&mut self, op: &Op) -> (OpKind, Values, Vec<RegionId>) {
        let source = self.copier.source;
        let (mut sinks, mut values, mut regions) = (Vec::new(), Values::new(), Vec::new());
        let mut operands = Values::from_slice(op.extents());
        for layout in op.sinks() {
            let is_live = |&k: &usize| self.live[op.result(layout.results.start + k).index()];
            let kept: Positions = (0..layout.results.len()).filter(is_live).collect();
            if kept.is_empty() {
                continue;
            }
            let (yields, own) = (&source[op.regions[0]].yields, &op.operands[layout.operands]);
            values.extend_from_slice(&yields[layout.key]);
            values.extend(pick(&yields[layout.values], &kept));
            operands.extend(if layout.sink.has_operand_per_field() {
                pick(own, &kept)
            } else {
                own.into()
            });
            for &operator in &op.regions[layout.regions] {
                let sides = source[operator].params.chunks(layout.results.len());
                let params: Values = sides.flat_map(|side| pick(side, &kept)).collect();
                regions.push(self.pruned(
                    operator,
                    &[],
                    &params,
                    &pick(&source[operator].yields, &kept),
                ));
            }
            sinks.push(layout.sink.with_fields(kept.len()));
        }
        regions.insert(0, self.pruned(op.regions[0], op.extents(), &[], &values));
        (OpKind::Sweep { rank: op.extents().len(), sinks: sinks.into() }, operands, regions)
    }
}
