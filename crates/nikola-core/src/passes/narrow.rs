//! Does wide integer arithmetic on bytes in `i16` for as long as its values must fit, since a vector
//! then holds more of them. Image filters widen each pixel first, and seldom need the room.

use crate::ir::{
    Constant, Copier, Function, Map, OpId, OpKind, Rewrite, ScalarOp, ScalarOp::*, ScalarType,
    ValueId,
};

const NARROW: ScalarType = ScalarType::I16;

pub fn narrow(function: &Function) -> Option<Function> {
    let mut ranges = Map::default();
    let mut is_worthwhile = false;
    function.walk(Function::BODY, &mut |_, op| {
        let OpKind::Scalar(scalar) = op.kind else { return };
        let ty = function.ty(op.result(0)).scalar;
        if !ty.is_int() || ty.size() <= NARROW.size() {
            return;
        }
        let fits = |&(low, high): &Range| {
            [ty, NARROW].iter().all(|ty| ty.range().0 <= low && high <= ty.range().1)
        };
        if let Some(range) = range_of(function, &ranges, scalar, &op.operands).filter(fits) {
            ranges.insert(op.result(0), range);
            is_worthwhile |= !matches!(scalar, Cast(_));
        }
    });
    let copier = is_worthwhile.then(|| Copier::new(function))?;
    Some(Narrower { copier, ranges, twins: Map::default() }.run())
}

/// The least and the greatest that a value can be.
type Range = (i128, i128);

fn range_of(
    function: &Function,
    ranges: &Map<ValueId, Range>,
    scalar: ScalarOp,
    operands: &[ValueId],
) -> Option<Range> {
    let known = |value| match function.as_constant(value).map(Constant::as_int) {
        Some(number) => i16::try_from(number).is_ok().then_some((number, number)),
        None => ranges.get(&value).copied(),
    };
    match (scalar, operands) {
        (Cast(_), &[byte]) => {
            let ty = function.ty(byte).scalar;
            (ty.is_int() && ty.size() == 1).then(|| ty.range())
        }
        (Add | Sub | Mul | Min | Max, &[a, b]) => {
            let (a, b) = (known(a)?, known(b)?);
            let corners = [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)];
            let values = corners.map(|(a, b)| match scalar {
                Add => a + b,
                Sub => a - b,
                Mul => a * b,
                Min => a.min(b),
                _ => a.max(b),
            });
            values.into_iter().min().zip(values.into_iter().max())
        }
        (Neg, &[a]) => known(a).map(|(low, high)| (-high, -low)),
        (Abs, &[a]) => known(a).map(|(low, high)| (0, high.max(-low))),
        _ => None,
    }
}

struct Narrower<'f> {
    copier: Copier<'f>,
    /// The wide values that would fit.
    ranges: Map<ValueId, Range>,
    /// Each of those, as it is computed narrow.
    twins: Map<ValueId, ValueId>,
}

impl<'f> Rewrite<'f> for Narrower<'f> {
    fn copier(&mut self) -> &mut Copier<'f> {
        &mut self.copier
    }

    fn op(&mut self, id: OpId) {
        let source = self.copier.source;
        let op = &source[id];
        match op.kind {
            OpKind::Scalar(Cast(_)) if self.ranges.contains_key(&op.result(0)) => {
                let byte = self.copier.image(op.operands[0]);
                let twin = self.copier.out.scalar(Cast(NARROW), &[byte], op.site);
                self.twins.insert(op.result(0), twin);
                self.copy_op(id);
            }
            OpKind::Scalar(scalar) if self.ranges.contains_key(&op.result(0)) => {
                let out = &mut self.copier.out;
                let twin_of = |&value| match source.as_constant(value) {
                    Some(wide) => out.function.constant(Constant::from_int(NARROW, wide.as_int())),
                    None => self.twins[&value],
                };
                let operands: Vec<_> = op.operands.iter().map(twin_of).collect();
                let twin = out.scalar(scalar, &operands, op.site);
                let wide = out.scalar(Cast(source.ty(op.result(0)).scalar), &[twin], op.site);
                self.twins.insert(op.result(0), twin);
                self.copier.bind(op.results(), &[wide]);
            }
            _ => self.copy_op(id),
        }
    }
}
