//! Packs the operands of products. What a column needs at each turn becomes a panel, which is made
//! before its rows; what a row needs becomes a table, which is made before the whole product.

use crate::analysis::{ConstantPanel, Product, as_before, needed, products};
use crate::ir::{
    Constant, Copier, Def, Function, Map, OpId, OpKind, Rewrite, ScalarOp, Sink, ValueId, Values,
};
use std::rc::Rc;

pub fn pack(function: &Function, is_wanted: fn(&Product) -> bool) -> Option<Function> {
    let (mut sweeps, mut loops) = (Map::default(), Map::<OpId, Vec<Rc<Product>>>::default());
    function.walk(Function::BODY, &mut |id, op| {
        let found = if op.is_sweep() { products(function, op) } else { Vec::new() };
        let found: Vec<_> = found.into_iter().filter(is_wanted).map(Rc::new).collect();
        // The rows of one product may be the columns of another, and are then packed only once.
        if !found.is_empty() && !loops.contains_key(&id) {
            for product in &found {
                loops
                    .entry(product.middle.unwrap_or(product.inner))
                    .or_default()
                    .push(product.clone());
            }
            sweeps.insert(id, found);
        }
    });
    let is_needed = !sweeps.is_empty();
    is_needed.then(|| {
        Packer { copier: Copier::new(function), sweeps, loops, packed: Map::default() }.run()
    })
}

struct Packer<'f> {
    copier: Copier<'f>,
    /// The products of each sweep, and those whose panels come just before each loop.
    sweeps: Map<OpId, Vec<Rc<Product>>>,
    loops: Map<OpId, Vec<Rc<Product>>>,
    /// For each value that is packed, its new array and its old indices.
    packed: Map<ValueId, (ValueId, Vec<ValueId>)>,
}

impl<'f> Rewrite<'f> for Packer<'f> {
    fn copier(&mut self) -> &mut Copier<'f> {
        &mut self.copier
    }

    fn op(&mut self, id: OpId) {
        let source = self.copier.source;
        let mut made = Vec::new();
        for product in self.sweeps.remove(&id).unwrap_or_default() {
            for (value, indices) in &product.tables {
                made.extend(self.tabulate(
                    &product,
                    &product.path,
                    &[*value],
                    indices,
                    source[id].extents(),
                ));
            }
        }
        for product in self.loops.remove(&id).unwrap_or_default() {
            let turns = &source[source[product.inner].regions[0]];

            made.extend(self.tabulate(
                &product,
                &turns.ops,
                &product.panels,
                &turns.params[..1],
                &[],
            ));
        }
        self.packed.extend(made);
        self.copy_op(id);
        for result in source[id].results() {
            if let Some((array, indices)) = self.packed.remove(&result) {
                let operands = [&[array], &self.copier.images(&indices)[..]].concat();
                let element = self.copier.out.add(OpKind::Load, &operands, &[], source[id].site);
                self.copier.bind([result], &element);
            }
        }
    }
}

impl Packer<'_> {
    /// Makes an array of each of `values`, over `indices`. It computes them only if the loops
    /// of `product` and those with the `outer` extents all run, since otherwise the program would not.
    fn tabulate(
        &mut self,
        product: &Product,
        path: &[OpId],
        values: &[ValueId],
        indices: &[ValueId],
        outer: &[ValueId],
    ) -> Vec<(ValueId, (ValueId, Vec<ValueId>))> {
        let (source, site) = (self.copier.source, self.copier.source[product.inner].site);
        let before = |count| as_before(source, count, product.first).expect("its count is known");
        let loops = product.middle.iter().chain([&product.inner]).map(|&op| source[op].operands[0]);
        let (counts, checks): (Values, Vec<_>) =
            outer.iter().copied().chain(loops).map(before).unzip();
        let counts = self.copier.images(&counts);
        let mut runs = self.copier.out.all_have_turns(&counts, site);
        for ok in checks.into_iter().flatten() {
            let ok = self.copier.image(ok);
            runs = self.copier.out.scalar(ScalarOp::And, &[runs, ok], site);
        }
        let extent = |&index: &ValueId| {
            let Def::Index { extent } = source.def(index) else { unreachable!("it is an index") };
            let operands = [self.copier.image(before(extent).0), self.constant(Constant::index(0))];
            self.copier.out.scalar(ScalarOp::Max, &operands, site)
        };
        let extents: Values = indices.iter().map(extent).collect();
        let params = self.copier.out.begin(&extents, &[]);
        self.copier.bind(indices.iter().copied(), &params);

        let compute = |this: &mut Self| {
            needed(source, path, values).into_iter().for_each(|op| this.copy_op(op));
            this.copier.images(values)
        };
        let is_constant =
            |&value| ConstantPanel::of(source, value, indices[0], product.column).is_some();
        // Such panels cannot fail, and without a guard a back end can see what they are.
        let elements = if values.iter().all(is_constant) {
            compute(self)
        } else {
            self.copier.out.begin(&[], &[]);
            let computed = compute(self);
            let yes = self.copier.out.end(&computed);
            self.copier.out.begin(&[], &[]);
            let zero =
                |&value: &ValueId| self.constant(Constant::from_int(source.ty(value).scalar, 0));
            let zeros: Values = values.iter().map(zero).collect();
            let no = self.copier.out.end(&zeros);
            self.copier.out.add(OpKind::If, &[runs], &[yes, no], site)
        };
        let body = self.copier.out.end(&elements);
        let kind =
            OpKind::Sweep { rank: indices.len(), sinks: vec![Sink::Store; values.len()].into() };
        let arrays = self.copier.out.add(kind, &extents, &[body], site);
        values
            .iter()
            .zip(arrays)
            .map(|(&value, array)| (value, (array, indices.to_vec())))
            .collect()
    }

    fn constant(&mut self, constant: Constant) -> ValueId {
        self.copier.out.function.constant(constant)
    }
}
