//! The meaning of every operation but the sweep.

use super::data::{Array, Datum, Elements, Fallible};
use crate::analysis::Lifetimes;
use crate::backend::Log;
use crate::ir::{
    Check, Constant, Failure, Function, Op, OpId, OpKind, RegionId, ScalarOp, ScalarType, Set,
    SiteId, ValueId, element_count,
};
use crate::profile::Stopwatch;
use nikola_lang::host::Argument;
use smallvec::SmallVec;
use std::rc::Rc;

pub type Data = SmallVec<[Datum; 4]>;

pub struct Machine<'f> {
    pub function: &'f Function,
    lifetimes: &'f Lifetimes,
    values: Vec<Datum>,
    pub saw_failure: bool,
    pub log: Option<&'f Log>,
    /// The operators that have been reported as not associative.
    pub reported: Set<SiteId>,
    pub stopwatch: Option<&'f mut Stopwatch>,
}

fn nothing() -> Datum {
    Datum::Scalar(Constant::bool(false))
}

impl<'f> Machine<'f> {
    pub fn new(function: &'f Function, lifetimes: &'f Lifetimes) -> Self {
        let start =
            |index| function.as_constant(ValueId::new(index)).map_or(nothing(), Datum::Scalar);
        let values = (0..function.value_count()).map(start).collect();
        Self {
            function,
            lifetimes,
            values,
            saw_failure: false,
            log: None,
            reported: Set::default(),
            stopwatch: None,
        }
    }

    #[inline]
    pub fn get(&self, value: ValueId) -> &Datum {
        &self.values[value.index()]
    }

    pub fn all(&self, values: &[ValueId]) -> Data {
        values.iter().map(|&value| self.get(value).clone()).collect()
    }

    pub fn indices(&self, values: &[ValueId]) -> Fallible<Vec<i64>> {
        values.iter().map(|&value| self.get(value).index()).collect()
    }

    fn forget(&mut self, arrays: &[ValueId]) {
        arrays.iter().for_each(|array| self.values[array.index()] = nothing());
    }

    /// These operands of `op`, which may now be their only holder.
    pub fn take(&mut self, op: OpId, operands: &[ValueId]) -> Data {
        let taken = self.all(operands);
        let handed = self.lifetimes.handed_to(op).iter().filter(|array| operands.contains(array));
        handed.for_each(|&array| self.forget(&[array]));
        taken
    }

    pub fn fail(&mut self, check: Check, site: SiteId, details: &[i64]) -> Rc<Failure> {
        self.saw_failure = true;
        Rc::new(Failure { check, site, details: details.to_vec() })
    }

    pub fn count(&mut self, shape: &[i64], site: SiteId) -> Fallible<usize> {
        element_count(shape).ok_or_else(|| self.fail(Check::Size, site, shape))
    }

    pub fn allocate(&mut self, ty: ScalarType, len: usize, site: SiteId) -> Fallible<Elements> {
        Elements::new(ty, len)
            .ok_or_else(|| self.fail(Check::Memory, site, &[len as i64, ty.size() as i64]))
    }

    pub fn tell(&self, site: SiteId, message: std::fmt::Arguments) {
        self.log.inspect(|log| log.write(&format!("{}: {message}", self.function.sites.get(site))));
    }

    pub fn region(&mut self, id: RegionId, params: impl IntoIterator<Item = Datum>) -> Data {
        let (function, lifetimes) = (self.function, self.lifetimes);
        let region = &function[id];
        for (param, datum) in region.params.iter().zip(params) {
            self.values[param.index()] = datum;
        }
        self.forget(lifetimes.unused(id));
        for &op_id in &region.ops {
            let op = &function[op_id];
            match &op.kind {
                OpKind::Scalar(scalar) => {
                    self.values[op.result(0).index()] = self.scalar(*scalar, op).into();
                    continue;
                }
                OpKind::Require(check) => {
                    self.values[op.result(0).index()] = self.require(check, op).into()
                }
                OpKind::Load => self.values[op.result(0).index()] = self.load(op).into(),
                _ => {
                    // Where the course of a branch or loop is unknown, so is every result.
                    let failed = |why: Rc<Failure>| {
                        op.results().map(|_| Datum::Failed(why.clone())).collect()
                    };
                    let results = self.compound(op_id).unwrap_or_else(failed);
                    op.results()
                        .zip(results)
                        .for_each(|(result, datum)| self.values[result.index()] = datum);
                }
            }
            self.forget(lifetimes.dead_after(op_id));
        }
        let yields = self.all(&region.yields);
        self.forget(lifetimes.handed_out(id));
        yields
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

    fn require(&mut self, check: &Check, op: &Op) -> Fallible<Constant> {
        if self.get(op.operands[0]).scalar()?.is(1) {
            return self.get(op.operands[1]).scalar();
        }
        let details = self.indices(&op.operands[2..])?;
        Err(self.fail(check.clone(), op.site, &details))
    }

    fn load(&mut self, op: &Op) -> Fallible<Constant> {
        let (array, at) = (self.get(op.operands[0]).array()?, &op.operands[1..]);
        let elements = array.elements()?;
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

    fn compound(&mut self, id: OpId) -> Fallible<Data> {
        let function = self.function;
        let op = &function[id];
        let result = match &op.kind {
            OpKind::If => {
                let is_false = self.get(op.operands[0]).scalar()?.is(0);
                return Ok(self.region(op.regions[usize::from(is_false)], []));
            }
            OpKind::For => {
                let mut state = self.take(id, &op.operands[1..]);
                for turn in 0..self.get(op.operands[0]).index()? {
                    state = self.region(
                        op.regions[0],
                        [Datum::Scalar(Constant::index(turn))].into_iter().chain(state),
                    );
                }
                return Ok(state);
            }
            OpKind::While => {
                let mut state = self.take(id, &op.operands);
                while self.region(op.regions[0], state.iter().cloned())[0].scalar()?.is(1) {
                    self.forget(&function[op.regions[0]].params);
                    state = self.region(op.regions[1], state);
                }
                return Ok(state);
            }
            OpKind::Sweep { .. } => return Ok(self.timed(op, |machine| machine.sweep(id))),
            OpKind::Sort { order } => self.timed(op, |machine| machine.sort(op, *order))?,
            OpKind::Extent(axis) => {
                self.get(op.operands[0]).array()?.extents[*axis].clone().map(Constant::index).into()
            }
            OpKind::Reshape => {
                let extents =
                    op.operands[1..].iter().map(|&extent| self.get(extent).index()).collect();
                Datum::Array(Rc::new(Array { extents, elements: self.reshaped(id) }))
            }
            // SAFETY: the function holds the data, and outlives the machine.
            OpKind::Data(data) => unsafe {
                Datum::borrow(function.ty(op.result(0)), &Argument::of_data(data))
            },
            OpKind::Print(label) => {
                self.tell(op.site, format_args!("{label} = {}", self.get(op.operands[0])));
                self.get(op.operands[0]).clone()
            }
            OpKind::Scalar(_) | OpKind::Require(_) | OpKind::Load => {
                unreachable!("`region` does these")
            }
        };
        Ok(smallvec::smallvec![result])
    }

    fn timed<R>(&mut self, op: &Op, run: impl FnOnce(&mut Self) -> R) -> R {
        self.stopwatch.iter_mut().for_each(|stopwatch| stopwatch.begin_kernel());
        let result = run(self);
        self.stopwatch.iter_mut().for_each(|stopwatch| stopwatch.end_kernel(op.site));
        result
    }

    fn reshaped(&mut self, id: OpId) -> Fallible<Rc<Elements>> {
        let op = &self.function[id];
        let (source, shape) = (self.take(id, &op.operands[..1]), self.indices(&op.operands[1..])?);
        let elements = source[0].array()?.elements.clone()?;
        if self.count(&shape, op.site)? != elements.len {
            return Err(self.fail(
                Check::Reshape,
                op.site,
                &[&[elements.len as i64], &shape[..]].concat(),
            ));
        }
        Ok(elements)
    }

    fn sort(&mut self, op: &Op, order: bool) -> Fallible<Datum> {
        let keys = self.get(op.operands[0]).array()?.elements()?;
        let mut keys = (0..keys.len)
            .map(|index| Ok((keys.get(index)?, index)))
            .collect::<Fallible<Vec<_>>>()?;
        keys.sort_by_key(|(key, _)| key.bits());
        let mut sorted =
            self.allocate(self.function.ty(op.result(0)).scalar, keys.len(), op.site)?;
        for (place, (key, index)) in keys.into_iter().enumerate() {
            sorted.set(place, Ok(if order { Constant::index(index as i64) } else { key }));
        }
        Ok(sorted.into())
    }
}
