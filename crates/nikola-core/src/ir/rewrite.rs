//! The frame of a pass that reads one function and writes another.

use super::{Builder, Function, Op, OpId, RegionId, SiteId, ValueId, Values};
use smallvec::SmallVec;

/// The two functions, and what each value of the source has become.
pub struct Copier<'f> {
    pub source: &'f Function,
    pub out: Builder,
    images: Vec<ValueId>,
}

const UNBOUND: ValueId = ValueId(u32::MAX);

impl<'f> Copier<'f> {
    pub fn new(source: &'f Function) -> Self {
        Self::onto(source, Builder::new(source.successor()))
    }

    /// Copies into a function that is already being written.
    pub fn onto(source: &'f Function, out: Builder) -> Self {
        Self { source, out, images: vec![UNBOUND; source.value_count()] }
    }

    #[inline]
    pub fn image(&mut self, value: ValueId) -> ValueId {
        if self.images[value.index()] == UNBOUND {
            let constant =
                self.source.as_constant(value).expect("a value is copied before its use");
            self.images[value.index()] = self.out.function.constant(constant);
        }
        self.images[value.index()]
    }

    pub fn images(&mut self, values: &[ValueId]) -> Values {
        values.iter().map(|&value| self.image(value)).collect()
    }

    /// A value may be bound again, when the code that defines it is copied again.
    pub fn bind(&mut self, values: impl IntoIterator<Item = ValueId>, images: &[ValueId]) {
        for (value, &image) in values.into_iter().zip(images) {
            self.images[value.index()] = image;
        }
    }

    /// Opens the image of a region whose indices run up to the new `extents`.
    pub fn begin(&mut self, region: RegionId, extents: &[ValueId]) {
        let params = &self.source[region].params;
        let images = self.out.begin(extents, &self.source.types(&params[extents.len()..]));
        self.bind(params.iter().copied(), &images);
    }

    pub fn end(&mut self, region: RegionId) -> RegionId {
        let yields = self.images(&self.source[region].yields);
        self.out.end(&yields)
    }
}

/// A pass overrides the step that it cares about. The rest is copied.
pub trait Rewrite<'f> {
    fn copier(&mut self) -> &mut Copier<'f>;

    /// Writes what stands for one operation, and binds its results.
    fn op(&mut self, op: OpId) {
        self.copy_op(op);
    }

    /// Writes what stands for the operations of `region`, into the current one.
    fn ops(&mut self, region: RegionId) {
        let source = self.copier().source;
        source[region].ops.iter().for_each(|&op| self.op(op));
    }

    fn region(&mut self, region: RegionId, extents: &[ValueId]) -> RegionId {
        self.copier().begin(region, extents);
        self.ops(region);
        self.copier().end(region)
    }

    /// The images of the regions of `op`, whose new operands are `operands`.
    fn regions(&mut self, op: &Op, operands: &[ValueId]) -> SmallVec<[RegionId; 2]> {
        let numbered = op.regions.iter().enumerate();
        numbered
            .map(|(n, &region)| self.region(region, &operands[..op.kind.index_count(n)]))
            .collect()
    }

    fn copy_op(&mut self, op: OpId) {
        let site = self.copier().source[op].site;
        self.copy_op_at(op, site);
    }

    fn copy_op_at(&mut self, op: OpId, site: SiteId) {
        let op = &self.copier().source[op];
        let operands = self.copier().images(&op.operands);
        let regions = self.regions(op, &operands);
        let copier = self.copier();
        let results = copier.out.add(op.kind.clone(), &operands, &regions, site);
        copier.bind(op.results(), &results);
    }

    fn run(mut self) -> Function
    where
        Self: Sized,
    {
        self.region(Function::BODY, &[]);
        let copier = self.copier();
        std::mem::replace(&mut copier.out.function, Function::new(copier.source.sites.clone()))
    }
}
