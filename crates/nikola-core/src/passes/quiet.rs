//! Removes `print`s, which only the interpreter obeys and which would keep others from fusing.

use crate::ir::{Copier, Function, OpId, OpKind, Rewrite};

pub fn remove_prints(function: &Function) -> Option<Function> {
    let mut has_print = false;
    function.walk(Function::BODY, &mut |_, op| has_print |= matches!(op.kind, OpKind::Print(_)));
    has_print.then(|| Silencer(Copier::new(function)).run())
}

struct Silencer<'f>(Copier<'f>);

impl<'f> Rewrite<'f> for Silencer<'f> {
    fn copier(&mut self) -> &mut Copier<'f> {
        &mut self.0
    }

    fn op(&mut self, id: OpId) {
        let op = &self.0.source[id];
        let OpKind::Print(_) = op.kind else { return self.copy_op(id) };
        let value = self.0.images(&op.operands);
        self.0.bind(op.results(), &value);
    }
}
