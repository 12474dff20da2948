//! Writes a function from top to bottom.

use super::{
    Check, Constant, Function, OpId, OpKind, RegionId, ScalarOp, SiteId, Type, ValueId, Values,
};

pub struct Builder {
    pub function: Function,
    /// The regions being written, outermost first.
    open: Vec<RegionId>,
}

impl Builder {
    pub fn new(function: Function) -> Self {
        Self { function, open: Vec::new() }
    }

    pub fn current(&self) -> RegionId {
        *self.open.last().expect("a region is open")
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// Whether what `region` defines may be used here.
    pub fn is_open(&self, region: RegionId) -> bool {
        // An inner region is made after those around it.
        self.open.binary_search(&region).is_ok()
    }

    /// Opens a region, and gives its parameters: see [`Function::add_region`].
    pub fn begin(&mut self, extents: &[ValueId], others: &[Type]) -> Values {
        let region = self.function.add_region(extents, others);
        self.open.push(region);
        self.function[region].params.clone()
    }

    pub fn end(&mut self, yields: &[ValueId]) -> RegionId {
        let region = self.open.pop().expect("a region is open");
        self.function[region].yields = yields.into();
        region
    }

    /// Puts an operation at the end of the current region.
    pub fn append(&mut self, op: OpId) -> Values {
        let region = self.current();
        self.function[region].ops.push(op);
        self.function[op].results().collect()
    }

    pub fn add(
        &mut self,
        kind: OpKind,
        operands: &[ValueId],
        regions: &[RegionId],
        site: SiteId,
    ) -> Values {
        let op = self.function.add_op(kind, operands, regions, site);
        self.append(op)
    }

    pub fn scalar(&mut self, op: ScalarOp, operands: &[ValueId], site: SiteId) -> ValueId {
        self.add(OpKind::Scalar(op), operands, &[], site)[0]
    }

    /// Whether loops with these `extents` run at all.
    pub fn all_have_turns(&mut self, extents: &[ValueId], site: SiteId) -> ValueId {
        let [zero, always] = [Constant::index(0), Constant::bool(true)]
            .map(|constant| self.function.constant(constant));
        extents.iter().fold(always, |runs, &extent| {
            let has_turns = self.scalar(ScalarOp::Lt, &[zero, extent], site);
            self.scalar(ScalarOp::And, &[runs, has_turns], site)
        })
    }

    pub fn require(
        &mut self,
        ok: ValueId,
        value: ValueId,
        check: Check,
        details: &[ValueId],
        site: SiteId,
    ) -> ValueId {
        self.add(OpKind::Require(check), &[&[ok, value], details].concat(), &[], site)[0]
    }
}
