//! Casts across lanes. Vectors keep their size, so a change of width changes how many there are.

use super::Lowerer;
use super::lanes::{Form, Lanes};
use crate::ir::{Constant, ScalarOp, ScalarType, ScalarType::*};
use crate::kernel::{Expr, Kind, Var, Writer, call};

fn convert_scalar(value: Expr, from: ScalarType, to: ScalarType) -> Expr {
    if from.is_float() && to.is_int() {
        call("saturate", &[Kind::Scalar(from), Kind::Scalar(to)], [value])
    } else {
        value.cast(Kind::Scalar(to))
    }
}

impl Lowerer<'_> {
    /// Rust's `as`.
    pub(super) fn convert(&mut self, value: &Lanes, to: ScalarType) -> Lanes {
        let from = value.ty;
        let parts = match (&value.form, from, to) {
            _ if from == to => return value.clone(),
            (Form::Uniform(scalar), ..) => {
                return self.name_uniform(to, convert_scalar(scalar.clone(), from, to));
            }
            (Form::Affine { base, stride }, ..) if to.is_int() => {
                self.ramp(to, base.clone().cast(Kind::Scalar(to)), *stride)
            }
            (_, Bool, _) => {
                let one = self.parts(&Lanes::constant(Constant::from_int(to, 1)), to);
                let ones = self.parts(value, to.signed()).into_iter().zip(one);
                ones.map(|(mask, one)| {
                    (mask & one.cast(Kind::Vector(to.signed()))).cast(Kind::Vector(to))
                })
                .collect()
            }
            (Form::Varying(parts), ..) if from.is_int() && to.is_int() => {
                return Lanes { ty: to, form: Form::Varying(self.resize_ints(parts, to)) };
            }
            (_, I8 | I16 | U8 | U16, _) => {
                let wide = self.convert(value, I32);
                return self.convert(&wide, to);
            }
            (Form::Varying(parts), I32 | U32, F32)
            | (Form::Varying(parts), I32 | F32, F64)
            | (Form::Varying(parts), F64, F32) => self.change_lanes(parts, to),
            (_, F32 | F64, I8 | I16 | I32 | U8 | U16) => return self.saturate(value, to),
            // Most machines have no vector instruction for the rest.
            _ => self.lane_by_lane(to, |lane| convert_scalar(self.lane(value, lane), from, to)),
        };
        self.name_parts(to, to, parts)
    }

    /// A float as an integer type that `i32` holds.
    fn saturate(&mut self, value: &Lanes, to: ScalarType) -> Lanes {
        let float = |number: i128| Lanes::constant(Constant::from_int(value.ty, number));
        let (least, greatest) = to.range();
        // `i32::MAX` is no `f32`; this is the nearest below it.
        let top = if (value.ty, to) == (F32, I32) { greatest - 127 } else { greatest };
        let is_number = self.apply(ScalarOp::Eq, &[value.clone(), value.clone()]);
        let number = self.select(&is_number, value, &float(0));
        let (ty, kinds) = (value.ty, [Kind::Vector(value.ty)]);
        let (low, high) =
            (self.parts(&float(least), ty).remove(0), self.parts(&float(top), ty).remove(0));
        let clamp = |part| {
            call("lesser", &kinds, [call("greater", &kinds, [part, low.clone()]), high.clone()])
        };
        let clamped = self.parts(&number, ty).into_iter().map(clamp).collect();
        let Form::Varying(clamped) = self.name_parts(ty, ty, clamped).form else {
            unreachable!("parts vary")
        };
        let whole = self.change_lanes(&clamped, I32);
        let whole = self.name_parts(I32, I32, whole);
        if top == greatest {
            return self.convert(&whole, to);
        }
        let is_past = self.apply(ScalarOp::Lt, &[float(top), value.clone()]);
        self.select(&is_past, &Lanes::constant(Constant::from_int(I32, greatest)), &whole)
    }

    /// One conversion that the header has, to lanes of the same size, or twice or half that.
    fn change_lanes(&self, parts: &[Var], to: ScalarType) -> Vec<Expr> {
        let (from, kinds) = (parts[0].kind.scalar(), [parts[0].kind, Kind::Vector(to)]);
        let part = |k: usize| match from.size().cmp(&to.size()) {
            std::cmp::Ordering::Equal => call("convert", &kinds, [parts[k].into()]),
            std::cmp::Ordering::Less => {
                call("widen", &kinds, [parts[k / 2].into(), (k % 2).into()])
            }
            std::cmp::Ordering::Greater => {
                let pair = [parts[2 * k], parts[(2 * k + 1).min(parts.len() - 1)]].map(Expr::from);
                if from.is_float() {
                    return call("narrow", &kinds, pair);
                }
                // The low half of each lane comes first in memory.
                let low_halves = (0..self.per_vector(to)).map(|lane| 2 * lane).collect();
                Expr::Shuffle(
                    to,
                    Box::new(pair.map(|wide| wide.cast(Kind::Vector(to)))),
                    low_halves,
                )
            }
        };
        (0..self.part_count(to)).map(part).collect()
    }

    /// Integers or masks, extended by their own sign or cut short.
    pub(super) fn resize_ints(&mut self, parts: &[Var], to: ScalarType) -> Vec<Var> {
        let from = parts[0].kind.scalar();
        let (next, resized) = match from.size().cmp(&to.size()) {
            _ if from == to => return parts.to_vec(),
            std::cmp::Ordering::Equal => {
                (to, parts.iter().map(|&part| Expr::from(part).cast(Kind::Vector(to))).collect())
            }
            order => {
                let size = if order.is_lt() { from.size() * 2 } else { from.size() / 2 };
                let next = ScalarType::int(size, from.is_signed());
                (next, self.change_lanes(parts, next))
            }
        };
        let resized: Vec<_> =
            resized.into_iter().map(|part| self.declare("v", Kind::Vector(next), part)).collect();
        self.resize_ints(&resized, to)
    }

    /// The same bits as another type of that size.
    pub(super) fn reinterpret(&mut self, value: &Lanes, to: ScalarType) -> Lanes {
        let Some(mut scalar) = value.as_uniform().cloned() else {
            let parts =
                self.parts(value, value.ty).into_iter().map(|part| part.cast(Kind::Vector(to)));
            return self.name_parts(to, to, parts.collect());
        };
        if value.ty.is_float() {
            scalar = call("bits", &[Kind::Scalar(value.ty)], [scalar]);
        }
        let bits = scalar.cast(Kind::Scalar(if to.is_float() { to.unsigned() } else { to }));
        self.name_uniform(
            to,
            if to.is_float() { call("from_bits", &[Kind::Scalar(to)], [bits]) } else { bits },
        )
    }
}
