//! Loads whose lanes may be anywhere in the array.

use super::Lowerer;
use super::arrays::Array;
use super::lanes::{Form, Lanes, affine_at};
use crate::ir::{Constant, Op, ScalarOp, ScalarType, ValueId};
use crate::kernel::{Expr, Kind, call};

impl Lowerer<'_> {
    pub(super) fn gather(&mut self, op: &Op, array: &Array) -> Lanes {
        let at: Vec<_> = op.operands[1..].iter().map(|&index| self.narrowest(index)).collect();
        for (axis, (index, extent)) in at.iter().zip(&array.extents).enumerate() {
            if !self.is_in_range(op, axis) {
                let outside = self.may_be_outside(index, extent);
                self.check_load_if(&outside, op, array);
            }
        }
        if let Some(gathered) = self.gather_words(array, &at) {
            return gathered;
        }
        let axes: Vec<_> = at.iter().map(|index| self.safe_lanes(index)).collect();
        self.load_lanes(array.ty(), |lane| {
            array.address(axes.iter().map(|lanes| lanes[lane].clone()).collect()).at(0)
        })
    }

    /// The form that AVX-512 has an instruction for, which the processor may or may not prefer.
    fn gather_words(&mut self, array: &Array, at: &[Lanes]) -> Option<Lanes> {
        let ([index @ Lanes { ty: ScalarType::I32, form: Form::Varying(_) }], ty) =
            (at, array.ty())
        else {
            return None;
        };
        let is_plain = array.lanes == 1 && array.ring.is_none() && ty.size() == 4;
        (is_plain && self.width == 64 && self.group.lanes >= self.per_vector(ty)).then_some(())?;
        let index = self.zero_if_inactive(index);
        let gather =
            |part| call("gather", &[Kind::Vector(ty)], [Expr::Worker, array.data.into(), part]);
        let parts = self.parts(&index, index.ty).into_iter().map(gather).collect();
        Some(self.name_parts(ty, ty, parts))
    }

    fn zero_if_inactive(&mut self, index: &Lanes) -> Lanes {
        let Some(mask) = self.group.mask.clone() else { return index.clone() };
        self.select(&mask, index, &Lanes::constant(Constant::from_int(index.ty, 0)))
    }

    /// The integer that an index was widened from, whose lanes are cheaper to test and take out.
    pub(super) fn narrowest(&mut self, index: ValueId) -> Lanes {
        match (self.function.scalar_producer(index), self.lanes(index).form) {
            (Some((ScalarOp::Cast(_), &[source])), Form::Varying(_))
                if self.function.ty(source).scalar.is_int() =>
            {
                let source = self.lanes(source);
                if source.ty.size() < 4 { self.convert(&source, ScalarType::I32) } else { source }
            }
            _ => self.lanes(index),
        }
    }

    /// True if `index` is not below `extent` in some active lane, and very rarely otherwise.
    pub(super) fn may_be_outside(&mut self, index: &Lanes, extent: &Expr) -> Expr {
        if let Some((base, stride)) = index.as_affine()
            && (stride == 0 || !self.group.has_diverged)
            && let Some(is_inside) = self.span_is_within(base, stride, extent)
        {
            return !is_inside;
        }
        let unsigned = index.ty.unsigned();
        let limit = match index.ty.size() {
            8 => extent.clone(),
            _ => extent.min(Constant::index(index.ty.range().1 as i64)),
        };
        let limit = Lanes::uniform(unsigned, limit.cast(Kind::Scalar(unsigned)));
        let index = self.convert(index, unsigned);
        let outside = self.apply(ScalarOp::Le, &[limit, index]);
        let outside = self.active_where(&outside);
        self.any(&outside)
    }

    /// Each lane of an index that is valid in the active lanes, with a valid one for the others.
    fn safe_lanes(&mut self, index: &Lanes) -> Vec<Expr> {
        let lanes = 0..self.group.lanes;
        let index = match (&index.form, self.group.count, &self.group.mask) {
            (Form::Uniform(_), ..) => index.clone(),
            (Form::Affine { base, stride }, Some(_), Some(_)) if !self.group.has_diverged => {
                return lanes
                    .map(|lane| affine_at(base, *stride, self.group.nearest[lane].into()))
                    .collect();
            }
            _ => self.zero_if_inactive(index),
        };
        if index.lane_type().is_none_or(|ty| ty.size() != 4) {
            return lanes.map(|lane| self.lane(&index, lane).cast(Kind::INDEX)).collect();
        }
        // Taking lanes out is what costs, so they come in pairs. None is negative.
        let pairs = self
            .parts(&index, index.ty)
            .into_iter()
            .map(|part| part.cast(Kind::Vector(ScalarType::U64)));
        let pairs = self.name_parts(ScalarType::U64, ScalarType::U64, pairs.collect());
        let half = |lane: usize| {
            let pair = self.lane(&pairs, lane / 2);
            (if lane.is_multiple_of(2) { pair & u32::MAX as usize } else { pair >> 32 })
                .cast(Kind::INDEX)
        };
        lanes.map(half).collect()
    }
}
