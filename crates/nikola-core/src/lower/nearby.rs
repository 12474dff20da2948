//! Loads whose lanes are worked out from the loop's index, by `%`, `/`, `^` and their kin. They mostly
//! lie close together, and two whole vectors and a permutation then take the place of a gather.

use super::Lowerer;
use super::arrays::Array;
use super::lanes::{Lanes, splat};
use crate::ir::{Constant, Op, OpKind, ScalarOp, ScalarType, ValueId};
use crate::kernel::{Expr, Kind, Writer, call};

/// How many operations deep an index is looked at.
const MAX_DEPTH: usize = 8;

impl Lowerer<'_> {
    /// `None` unless there is reason to try.
    pub(super) fn load_nearby(&mut self, op: &Op, array: &Array) -> Option<Lanes> {
        let (&last, outer) = op.operands[1..].split_last()?;
        let row = outer.iter().map(|&at| self.lanes(at).as_uniform().cloned());
        let (row, ty) = (row.collect::<Option<Vec<_>>>()?, array.ty());
        // Narrower vectors have no such instruction, and so few lanes that a gather is cheap.
        let can_permute = self.width >= 32 && ty.size() >= 4 && self.group.count.is_none();
        (can_permute && self.is_worked_out(last, MAX_DEPTH)).then_some(())?;

        let (index, each) = (self.lanes(last), self.per_vector(ty));
        let starts: Vec<_> = (0..self.part_count(ty))
            .map(|part| self.lane(&index, part * each) & Constant::index(-(each as i64)))
            .collect();
        let starts: Vec<_> = starts.into_iter().map(|at| self.declare_index("start", at)).collect();
        let indices_each = self.per_vector(ScalarType::I64);
        let bases = (0..self.part_count(ScalarType::I64))
            .map(|part| splat(ScalarType::I64, starts[part * indices_each / each]));
        let bases = self.name_parts(ScalarType::I64, ScalarType::I64, bases.collect());
        let picks = self.apply(ScalarOp::Sub, &[index, bases]);

        // Whatever passes these tests is in range, so only the gather needs checks.
        let within = |at, extent| call("is_index", &[], [at, extent]);
        let room = (&array.extents[row.len()] - (2 * each - 1)).max(0);
        let is_near = (row.iter().zip(&array.extents))
            .map(|(at, extent)| within(at.clone(), extent.clone()))
            .chain(starts.iter().map(|&start| within(start.into(), room.clone())))
            .fold(!self.may_be_outside_in_any_lane(&picks, 2 * each), |all, test| all.and(test));

        let result = self.varying_variable(ty);
        let permute = |this: &mut Self| {
            let bits = ScalarType::int(ty.size(), true);
            let picks = this.convert(&picks, bits);
            let part = |(&start, picks): (&_, Expr)| {
                let place = array.address([&row[..], &[Expr::from(start)]].concat());
                let [low, high] = [0, each].map(|first| {
                    call("load", &[Kind::Vector(ty)], [&place + first]).cast(Kind::Vector(bits))
                });
                call("permute", &[Kind::Vector(bits)], [low, high, picks]).cast(Kind::Vector(ty))
            };
            let parts = starts.iter().zip(this.parts(&picks, bits)).map(part).collect();
            let permuted = this.name_parts(ty, ty, parts);
            this.set_lanes(&result, &permuted);
        };
        self.notes.line("permutes whole vectors where a gather's lanes lie close together");
        self.either(is_near, permute, |this| {
            let gathered = this.gather(op, array);
            this.set_lanes(&result, &gathered);
        });
        Some(result)
    }

    /// Lanes that are not active count too, which spares the mask.
    fn may_be_outside_in_any_lane(&mut self, picks: &Lanes, count: usize) -> Expr {
        let limit = Lanes::constant(Constant::from_int(ScalarType::U64, count as i128));
        let picks = self.convert(picks, ScalarType::U64);
        let outside = self.apply(ScalarOp::Le, &[limit, picks]);
        self.any(&outside)
    }

    /// Whether `value` varies only with the lanes' index, through integer arithmetic.
    fn is_worked_out(&self, value: ValueId, depth: usize) -> bool {
        let from = |operands: &[ValueId]| {
            depth > 0 && operands.iter().all(|&operand| self.is_worked_out(operand, depth - 1))
        };
        match self.function.producer(value) {
            _ if self.lanes(value).as_affine().is_some() => true,
            _ if self.function.ty(value).scalar.is_float() => false,
            Some(Op { kind: OpKind::Require(_), operands, .. }) => from(&operands[1..2]),
            Some(Op { kind: OpKind::Scalar(_), operands, .. }) => from(operands),
            _ => false,
        }
    }
}
