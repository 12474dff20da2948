//! Replaces each math function by its definition from the library.

use crate::ir::{
    Builder, Copier, Function, Map, MathFunction, OpId, OpKind, Rewrite, ScalarOp, SiteId, Type,
};
use crate::reify::reify;
use nikola_lang::library::math::define;
use nikola_lang::trace::record;
use std::panic::Location;

pub fn expand(function: &Function) -> Option<Function> {
    let mut has_math = false;
    function.walk(Function::BODY, &mut |_, op| {
        has_math |= matches!(op.kind, OpKind::Scalar(ScalarOp::Math(_)))
    });
    has_math.then(|| Expander { copier: Copier::new(function), definitions: Map::default() }.run())
}

struct Expander<'f> {
    copier: Copier<'f>,
    definitions: Map<(MathFunction, Type), Function>,
}

/// A definition may use other math functions, which are expanded in turn.
fn definition(math: MathFunction, ty: Type) -> Function {
    let params = vec![ty; math.arity()];
    let trace =
        record(Location::caller().into(), &params, |operands| Ok(vec![define(math, operands)?]));
    let function = reify(&trace.expect("the library's definitions trace"));
    expand(&function).unwrap_or(function)
}

impl<'f> Rewrite<'f> for Expander<'f> {
    fn copier(&mut self) -> &mut Copier<'f> {
        &mut self.copier
    }

    fn op(&mut self, id: OpId) {
        let source = self.copier.source;
        let op = &source[id];
        let OpKind::Scalar(ScalarOp::Math(math)) = op.kind else { return self.copy_op(id) };
        let ty = source.ty(op.result(0));
        let definition = self.definitions.entry((math, ty)).or_insert_with(|| definition(math, ty));
        let operands = self.copier.images(&op.operands);

        let placeholder = Builder::new(Function::new(source.sites.clone()));
        let out = std::mem::replace(&mut self.copier.out, placeholder);
        let mut inliner = Inliner { copier: Copier::onto(definition, out), site: op.site };
        inliner.copier.bind(definition.body().params.iter().copied(), &operands);
        inliner.ops(Function::BODY);
        let results = inliner.copier.images(&definition.body().yields);
        self.copier.out = inliner.copier.out;
        self.copier.bind(op.results(), &results);
    }
}

/// Copies a definition, and gives all of it the site of its use.
struct Inliner<'f> {
    copier: Copier<'f>,
    site: SiteId,
}

impl<'f> Rewrite<'f> for Inliner<'f> {
    fn copier(&mut self) -> &mut Copier<'f> {
        &mut self.copier
    }

    fn op(&mut self, id: OpId) {
        self.copy_op_at(id, self.site);
    }
}
