//! The meaning of every operation but the sweep.

use super::data::{Datum, Fallible};
use crate::ir::{
    Check, Constant, Failure, Function, Op, OpKind, RegionId, ScalarOp, SiteId, ValueId,
};
use smallvec::SmallVec;
use std::rc::Rc;

pub type Data = SmallVec<[Datum; 4]>;

pub struct Machine<'f> {
    pub function: &'f Function,
    values: Vec<Datum>,
    pub saw_failure: bool,
}

impl<'f> Machine<'f> {
    pub fn new(function: &'f Function) -> Self {
        let start =
            |index| function.as_constant(ValueId::new(index)).unwrap_or(Constant::bool(false));
        let values = (0..function.value_count()).map(start).map(Datum::Scalar).collect();
        Self { function, values, saw_failure: false }
    }

    #[inline]
    pub fn get(&self, value: ValueId) -> &Datum {
        &self.values[value.index()]
    }

    pub fn all(&self, values: &[ValueId]) -> Data {
        values.iter().map(|&value| self.get(value).clone()).collect()
    }

    pub fn fail(&mut self, check: Check, site: SiteId, details: &[i64]) -> Rc<Failure> {
        self.saw_failure = true;
        Rc::new(Failure { check, site, details: details.to_vec() })
    }

    pub fn region(&mut self, region: RegionId, params: impl IntoIterator<Item = Datum>) -> Data {
        let function = self.function;
        let region = &function[region];
        for (param, datum) in region.params.iter().zip(params) {
            self.values[param.index()] = datum;
        }
        for op in region.ops.iter().map(|&id| &function[id]) {
            if op.regions.is_empty() {
                self.values[op.result(0).index()] = self.leaf(op).into();
                continue;
            }
            // Where the course of a branch or loop is unknown, so is every result.
            let results = self
                .nest(op)
                .unwrap_or_else(|why| op.results().map(|_| Datum::Failed(why.clone())).collect());
            op.results()
                .zip(results)
                .for_each(|(result, datum)| self.values[result.index()] = datum);
        }
        self.all(&region.yields)
    }

    #[inline]
    fn leaf(&mut self, op: &Op) -> Fallible<Constant> {
        let first = self.get(op.operands[0]);
        match &op.kind {
            OpKind::Scalar(scalar) => self.scalar(*scalar, op),
            OpKind::Extent(axis) => first.array()?.extents[*axis].clone().map(Constant::index),
            OpKind::Require(_) if first.scalar()?.is(1) => self.get(op.operands[1]).scalar(),
            OpKind::Require(check) => {
                let details = op.operands[2..].iter().map(|&detail| self.get(detail).index());
                let details = details.collect::<Fallible<Vec<_>>>()?;
                Err(self.fail(check.clone(), op.site, &details))
            }
            _ => self.load(op),
        }
    }

    #[inline]
    fn scalar(&mut self, scalar: ScalarOp, op: &Op) -> Fallible<Constant> {
        let mut operands = [Constant::bool(false); 3];
        for (slot, &operand) in operands.iter_mut().zip(&op.operands) {
            *slot = self.get(operand).scalar()?;
        }
        scalar.evaluate(&operands[..op.operands.len()]).ok_or_else(|| {
            assert!(scalar.divides_ints(operands[0].ty()), "`{}` was not expanded", scalar.name());
            self.fail(Check::Divisor, op.site, &[])
        })
    }

    fn load(&mut self, op: &Op) -> Fallible<Constant> {
        let (array, at) = (self.get(op.operands[0]).array()?, &op.operands[1..]);
        let elements = array.elements.as_ref().map_err(Rc::clone)?;
        let mut offset = 0;
        for (axis, (extent, &index)) in array.extents.iter().zip(at).enumerate() {
            let (extent, index) = (extent.clone()?, self.get(index).index()?);
            if !(0..extent).contains(&index) {
                return Err(self.fail(Check::index(axis, at.len()), op.site, &[index, extent]));
            }
            offset = offset * extent + index;
        }
        elements.get(offset as usize)
    }

    fn nest(&mut self, op: &Op) -> Fallible<Data> {
        match op.kind {
            OpKind::If => {
                let is_false = self.get(op.operands[0]).scalar()?.is(0);
                Ok(self.region(op.regions[usize::from(is_false)], []))
            }
            OpKind::For => {
                let mut state = self.all(&op.operands[1..]);
                for turn in 0..self.get(op.operands[0]).index()? {
                    let index = Datum::Scalar(Constant::index(turn));
                    state = self.region(op.regions[0], [index].into_iter().chain(state));
                }
                Ok(state)
            }
            OpKind::While => {
                let mut state = self.all(&op.operands);
                while self.region(op.regions[0], state.iter().cloned())[0].scalar()?.is(1) {
                    state = self.region(op.regions[1], state);
                }
                Ok(state)
            }
            _ => Ok(self.sweep(op)),
        }
    }
}
