//! Constant folding, peephole rules and sharing, in one walk, since each feeds the others.

mod peephole;
mod sharing;

use crate::analysis::{can_fail, may_carry_failure};
use crate::ir::{Copier, Function, Op, OpId, OpKind, RegionId, Rewrite, SiteId, ValueId, Values};
use peephole::Rewritten;
use sharing::Available;

#[derive(Clone, Copy)]
pub struct Rules {
    pub fold: bool,
    pub peephole: bool,
    pub share: bool,
}

impl Rules {
    pub const NONE: Self = Self { fold: false, peephole: false, share: false };
    pub const ALL: Self = Self { fold: true, peephole: true, share: true };
}

pub fn simplify(function: &Function, rules: Rules) -> Function {
    let simplifier = Simplifier {
        copier: Copier::new(function),
        rules,
        source_may_fail: may_carry_failure(function),
        may_fail: Vec::with_capacity(function.value_count()),
        available: Available::default(),
    };
    simplifier.run()
}

struct Simplifier<'f> {
    copier: Copier<'f>,
    rules: Rules,
    source_may_fail: Vec<bool>,
    /// Whether a failure can reach each new value. A rule may not drop the use of such a one.
    may_fail: Vec<bool>,
    available: Available,
}

impl<'f> Rewrite<'f> for Simplifier<'f> {
    fn copier(&mut self) -> &mut Copier<'f> {
        &mut self.copier
    }

    fn op(&mut self, id: OpId) {
        let op = &self.copier.source[id];
        let operands = self.copier.images(&op.operands);
        let results = if op.regions.is_empty() {
            Values::from_slice(&[self.leaf(op.kind.clone(), operands, op.site)])
        } else {
            self.decided(op, &operands).unwrap_or_else(|| self.nest(op, &operands))
        };
        self.copier.bind(op.results(), &results);
    }
}

impl Simplifier<'_> {
    fn mark(&mut self, value: ValueId, may_fail: bool) {
        self.may_fail.resize(self.copier.out.function.value_count(), false);
        self.may_fail[value.index()] = may_fail;
    }

    /// Writes an operation that has no regions, or finds what it comes to.
    fn leaf(&mut self, mut kind: OpKind, mut operands: Values, site: SiteId) -> ValueId {
        let may_fail = |value: ValueId| self.may_fail.get(value.index()) == Some(&true);
        let function = &mut self.copier.out.function;
        loop {
            if let Some(constant) =
                self.rules.fold.then(|| function.fold(&kind, &operands)).flatten()
            {
                return constant;
            }
            match self
                .rules
                .peephole
                .then(|| peephole::rewrite(function, &may_fail, &kind, &operands))
            {
                Some(Some(Rewritten::Value(value))) => return value,
                Some(Some(Rewritten::Op(op, rewritten))) => {
                    (kind, operands) = (OpKind::Scalar(op), rewritten)
                }
                _ => break,
            }
        }
        if self.rules.share
            && let Some(known) = self.available.leaf(&self.copier.out, &kind, &operands)
        {
            return self.copier.out.function[known].result(0);
        }
        let result = self.copier.out.add(kind, &operands, &[], site)[0];
        let function = &self.copier.out.function;
        let fails = operands.iter().any(|&operand| may_fail(operand))
            || function.producer(result).is_some_and(|op| can_fail(function, op));
        self.mark(result, fails);
        result
    }

    /// The results of a branch or loop whose course is known.
    fn decided(&mut self, op: &Op, operands: &[ValueId]) -> Option<Values> {
        let first =
            self.copier.out.function.as_constant(*operands.first()?).filter(|_| self.rules.fold)?;
        match op.kind {
            OpKind::If => {
                let taken = op.regions[usize::from(first.is(0))];
                self.ops(taken);
                Some(self.copier.images(&self.copier.source[taken].yields))
            }
            OpKind::For if first.as_int() <= 0 => Some(operands[1..].into()),
            _ => None,
        }
    }

    /// Writes an operation that has regions, unless an equal one is available.
    fn nest(&mut self, op: &Op, operands: &[ValueId]) -> Values {
        let fixed = self.fixed_state(op);
        let skip = op.kind.index_count(0);
        let mut regions = Vec::new();
        for (number, &region) in op.regions.iter().enumerate() {
            self.begin(region, &operands[..op.kind.index_count(number)]);
            for &k in &fixed {
                self.copier
                    .bind([self.copier.source[region].params[skip + k]], &[operands[skip + k]]);
            }
            self.ops(region);
            regions.push(self.copier.end(region));
        }
        let made = self.copier.out.function.add_op(op.kind.clone(), operands, &regions, op.site);
        let known = self.rules.share.then(|| self.available.nest(&self.copier.out, made)).flatten();
        let mut results: Values = match known {
            Some(known) => self.copier.out.function[known].results().collect(),
            None => self.copier.out.append(made),
        };
        for (k, source) in op.results().enumerate() {
            let may_fail = self.source_may_fail[source.index()];
            self.mark(results[k], may_fail);
            if !may_fail && fixed.contains(&k) {
                results[k] = operands[skip + k];
            }
        }
        results
    }

    fn begin(&mut self, region: RegionId, extents: &[ValueId]) {
        self.copier.begin(region, extents);
        for &param in &self.copier.source[region].params {
            let image = self.copier.image(param);
            self.mark(image, self.source_may_fail[param.index()]);
        }
    }

    /// The positions in a loop's state that its body passes on unchanged.
    fn fixed_state(&self, op: &Op) -> Vec<usize> {
        if !self.rules.peephole || !matches!(op.kind, OpKind::For | OpKind::While) {
            return Vec::new();
        }
        let body = &self.copier.source[op.regions[op.regions.len() - 1]];
        let state = &body.params[op.kind.index_count(0)..];
        (0..state.len()).filter(|&k| state[k] == body.yields[k]).collect()
    }
}
