//! Joins a sweep whose body only makes a row with the sweep that makes it.

use crate::analysis::{is_product, needed, ops_fed_by};
use crate::ir::{Check, Copier, Function, Op, OpId, OpKind, Rewrite, ScalarOp, Set, Sink, ValueId};

fn nests(function: &Function) -> Set<OpId> {
    let mut nests = Set::default();
    function
        .walk(Function::BODY, &mut |id, op| nests.extend(inner_sweep(function, op).map(|_| id)));
    nests
}

fn join(function: &Function, nests: Set<OpId>) -> Option<Function> {
    (!nests.is_empty())
        .then(|| Flattener { copier: Copier::new(function), nests, products: Set::default() }.run())
}

/// Joins every such nest, which leaves more for threads to share.
pub fn flatten_all(function: &Function) -> Option<Function> {
    join(function, nests(function))
}

/// Joins the nests that are products. `rows().map(|row| generate(n, …))` is then tiled as `matmul` is.
pub fn flatten_products(function: &Function) -> Option<Function> {
    let has_loop = |&id: &OpId| {
        let inner = inner_sweep(function, &function[id]).expect("it is a nest");
        function[inner.regions[0]].ops.iter().any(|&op| !function[op].extents().is_empty())
    };
    let nests: Set<_> = nests(function).into_iter().filter(has_loop).collect();
    (!nests.is_empty()).then_some(())?;
    // Whether a nest is a product shows only once it is joined.
    let mut trial = Flattener { copier: Copier::new(function), nests, products: Set::default() };
    trial.region(Function::BODY, &[]);
    join(function, trial.products)
}

/// The sweep that ends the body of `outer`, if it stores the rows of `outer` and all before it is
/// light work on scalars.
fn inner_sweep<'f>(function: &'f Function, outer: &Op) -> Option<&'f Op> {
    let body = &function[*outer.regions.first().filter(|_| outer.is_sweep())?];
    let (&last, before) = body.ops.split_last()?;
    let inner = &function[last];
    let is_light = |&op: &OpId| {
        function[op].regions.is_empty() && !function.ty(function[op].result(0)).is_array()
    };
    let has_one_length = || {
        let (fixed, _) = ops_fed_by(function, outer.regions[0], &body.params);
        needed(function, before, inner.extents()).iter().all(|op| fixed.contains(op))
            && !body.params.contains(&inner.extents()[0])
    };
    (inner.is_sweep()
        && inner.results().len() == 1
        && body.yields[..] == [inner.result(0)]
        && inner.sinks().all(|layout| layout.sink == Sink::Store)
        && outer.sinks().all(|layout| layout.sink == Sink::Rows { rank: 1 })
        && before.iter().all(is_light)
        && has_one_length())
    .then_some(inner)
}

struct Flattener<'f> {
    copier: Copier<'f>,
    nests: Set<OpId>,
    /// Those of them that have turned out to be products.
    products: Set<OpId>,
}

impl<'f> Rewrite<'f> for Flattener<'f> {
    fn copier(&mut self) -> &mut Copier<'f> {
        &mut self.copier
    }

    fn op(&mut self, id: OpId) {
        let (source, outer) = (self.copier.source, &self.copier.source[id]);
        let Some(inner) = inner_sweep(source, outer).filter(|_| self.nests.contains(&id)) else {
            return self.copy_op(id);
        };
        let [rows, columns] = [outer, inner].map(|sweep| &source[sweep.regions[0]]);
        let mut extents = self.copier.images(outer.extents());
        extents.push(self.row_length(outer, inner));
        let indices = self.copier.out.begin(&extents, &[]);
        self.copier.bind(rows.params.iter().chain(&columns.params).copied(), &indices);
        rows.ops[..rows.ops.len() - 1].iter().for_each(|&op| self.op(op));
        self.ops(inner.regions[0]);
        let body = self.copier.end(inner.regions[0]);
        let kind = OpKind::Sweep { rank: extents.len(), sinks: [Sink::Store].into() };
        let results = self.copier.out.add(kind, &extents, &[body], outer.site);
        let function = &self.copier.out.function;
        if is_product(function, function.producer(results[0]).expect("it was just added")) {
            self.products.insert(id);
        }
        self.copier.bind(outer.results(), &results);
    }
}

impl Flattener<'_> {
    /// The length of a row, under the checks that the first row would have made.
    fn row_length(&mut self, outer: &Op, inner: &Op) -> ValueId {
        let (source, site) = (self.copier.source, outer.site);
        let (extents, stated) = outer.operands.split_at(outer.extents().len());
        let (extents, stated) = (self.copier.images(extents), self.copier.images(stated));
        let has_rows = self.copier.out.all_have_turns(&extents, site);
        self.copier.out.begin(&[], &[]);
        needed(source, &source[outer.regions[0]].ops, inner.extents())
            .into_iter()
            .for_each(|op| self.copy_op(op));
        let found = self.copier.image(inner.extents()[0]);
        let out = &mut self.copier.out;
        let both = [stated[0], found];
        let same = out.scalar(ScalarOp::Eq, &both, site);
        let agreed = out.require(same, found, Check::Rows, &both, site);
        let yes = out.end(&[agreed]);
        out.begin(&[], &[]);
        let no = out.end(&stated[..1]);
        out.add(OpKind::If, &[has_rows], &[yes, no], site)[0]
    }
}
