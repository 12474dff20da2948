//! Large constant arrays as parameters, so that they are never printed.

use super::{Copier, Data, Function, Map, OpId, OpKind, Rewrite, Set, Type, ValueId};
use std::sync::Arc;

/// A constant array of more bytes than this is a weight.
const MOST_PRINTED_BYTES: usize = 1024;

pub type Weight = Arc<Data>;

struct Lifter<'f> {
    copier: Copier<'f>,
    /// The parameter that stands for each weight, by the weight's address.
    params: Map<*const Data, ValueId>,
}

impl<'f> Rewrite<'f> for Lifter<'f> {
    fn copier(&mut self) -> &mut Copier<'f> {
        &mut self.copier
    }

    fn op(&mut self, id: OpId) {
        let op = &self.copier.source[id];
        let OpKind::Data(data) = &op.kind else { return self.copy_op(id) };
        match self.params.get(&Arc::as_ptr(data)) {
            Some(&param) => self.copier.bind(op.results(), &[param]),
            None => self.copy_op(id),
        }
    }
}

/// The weights of `function`, each once.
pub fn of(function: &Function) -> Vec<Weight> {
    let (mut weights, mut seen) = (function.inputs().1, Set::default());
    weights.retain(|data| {
        data.as_bytes().len() > MOST_PRINTED_BYTES && seen.insert(Arc::as_ptr(data))
    });
    weights
}

/// The same function, which takes its weights after its own parameters; and those weights.
pub fn lift(function: &Function) -> (Function, Vec<Weight>) {
    let (weights, own) = (of(function), &function.body().params);
    let added = weights.iter().map(|data| Type::new(data.ty(), 1));
    let types: Vec<_> = function.types(own).into_iter().chain(added).collect();
    let mut copier = Copier::new(function);
    let params = copier.out.begin(&[], &types);
    copier.bind(own.iter().copied(), &params);
    let params = weights.iter().map(Arc::as_ptr).zip(params[own.len()..].iter().copied());
    let mut lifter = Lifter { copier, params: params.collect() };
    lifter.ops(Function::BODY);
    lifter.copier.end(Function::BODY);
    (lifter.copier.out.function, weights)
}
