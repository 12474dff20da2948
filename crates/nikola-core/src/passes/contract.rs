//! `Math::Fast` only: fuses a multiply into the add that uses it, and divides by a constant through
//! its reciprocal. Both change how results round.

use crate::ir::{
    Constant, Copier, Function, OpId, OpKind, Rewrite, ScalarOp, ScalarOp::*, ValueId,
};

pub fn contract(function: &Function) -> Option<Function> {
    Some(Contractor { copier: Copier::new(function), uses: function.use_counts() }.run())
}

struct Contractor<'f> {
    copier: Copier<'f>,
    uses: Vec<u32>,
}

impl<'f> Rewrite<'f> for Contractor<'f> {
    fn copier(&mut self) -> &mut Copier<'f> {
        &mut self.copier
    }

    fn op(&mut self, id: OpId) {
        match self.contracted(id) {
            Some(result) => self.copier.bind(self.copier.source[id].results(), &[result]),
            None => self.copy_op(id),
        }
    }
}

impl Contractor<'_> {
    /// The new factors of a product that has no other use, so that fusing it saves an operation.
    fn factors(&mut self, product: ValueId) -> Option<[ValueId; 2]> {
        match self.copier.source.scalar_producer(product) {
            Some((Mul, &[a, b])) if self.uses[product.index()] == 1 => {
                Some([a, b].map(|x| self.copier.image(x)))
            }
            _ => None,
        }
    }

    fn contracted(&mut self, id: OpId) -> Option<ValueId> {
        let source = self.copier.source;
        let op = &source[id];
        let (OpKind::Scalar(scalar), &[x, y]) = (&op.kind, &op.operands[..]) else { return None };
        if !source.ty(x).scalar.is_float() {
            return None;
        }
        let (left, right) = (self.factors(x), self.factors(y));
        let (new_x, new_y) = (self.copier.image(x), self.copier.image(y));
        let out = &mut self.copier.out;
        let mut emit =
            |scalar: ScalarOp, operands: &[ValueId]| out.scalar(scalar, operands, op.site);
        Some(match (scalar, left, right) {
            (Add, Some([a, b]), _) => emit(MulAdd, &[a, b, new_y]),
            (Add, _, Some([a, b])) => emit(MulAdd, &[a, b, new_x]),
            (Sub, Some([a, b]), _) => {
                let addend = emit(Neg, &[new_y]);
                emit(MulAdd, &[a, b, addend])
            }
            (Sub, _, Some([a, b])) => {
                let factor = emit(Neg, &[a]);
                emit(MulAdd, &[factor, b, new_x])
            }
            (Div, ..) => {
                let divisor = source.as_constant(y)?;
                let reciprocal = Constant::from_float(divisor.ty(), divisor.as_float().recip());
                // A reciprocal that overflows or loses digits is no stand-in.
                let is_faithful = (reciprocal.as_float() * divisor.as_float() - 1.0).abs() < 1e-7;
                let reciprocal = out.function.constant(is_faithful.then_some(reciprocal)?);
                out.scalar(Mul, &[new_x, reciprocal], op.site)
            }
            _ => return None,
        })
    }
}
