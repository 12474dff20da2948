//! Arrays and their memory. Each is counted, and released after its last use.

use super::scalars::canonical;
use super::{Binding, Level, Lowerer};
use nikola_core::analysis::unchecked;
use nikola_core::ir::{Check, Op, OpKind, ScalarType, SiteId, ValueId, element_count};
use nikola_core::kernel::{Expr, Kind, Stmt, Var, Writer, call, instance};

/// The number of an allocation at its level, or 0 for memory that belongs to someone else.
pub const OWNER: Kind = Kind::Scalar(ScalarType::I32);

#[derive(Clone)]
pub struct Array {
    pub data: Var,
    pub owner: Expr,
    pub extents: Vec<Expr>,
    /// Where its owner is counted.
    pub level: Level,
}

pub fn product(extents: &[Expr]) -> Expr {
    extents.iter().cloned().reduce(|count, extent| wide(count) * extent).unwrap_or(1.into())
}

impl Array {
    pub fn ty(&self) -> ScalarType {
        self.data.kind.scalar()
    }

    pub fn len(&self) -> Expr {
        product(&self.extents)
    }

    /// The position of the element `at`.
    pub fn offset(&self, at: impl IntoIterator<Item = Expr>) -> Expr {
        self.extents
            .iter()
            .zip(at)
            .fold(0.into(), |offset: Expr, (extent, index)| wide(offset) * extent + index)
    }

    pub fn borrowed(&self) -> Self {
        Self { owner: Expr::zero(OWNER), ..self.clone() }
    }

    pub fn shaped(self, extents: Vec<Expr>) -> Self {
        Self { extents, ..self }
    }

    fn is_counted(&self) -> bool {
        self.owner.as_constant().is_none()
    }
}

/// C takes a small constant for an `int`, and a product of two may overflow that.
fn wide(index: Expr) -> Expr {
    match index.as_constant() {
        Some(constant) if !constant.is(0) => index.cast(Kind::INDEX),
        _ => index,
    }
}

/// A place that an array is written to, in place of new memory.
#[derive(Clone)]
pub enum Destination {
    /// The caller's storage for the result with this number, if that is on the device.
    Result(usize),
    Part(Part),
}

/// A part of a larger array. What goes there fails `check` unless it has this shape.
#[derive(Clone)]
pub struct Part {
    pub data: Expr,
    pub shape: Vec<Expr>,
    pub check: Check,
    pub site: SiteId,
}

impl Lowerer<'_> {
    /// The number of elements of `shape`, which fails unless it is valid.
    pub(super) fn count_elements(&mut self, shape: &[Expr], site: SiteId) -> Expr {
        let known: Option<Vec<_>> =
            shape.iter().map(|extent| Some(extent.as_constant()?.as_int() as i64)).collect();
        if let Some(count) = known.and_then(|shape| element_count(&shape)) {
            return count.into();
        }
        let count = self.declare_index("count", call("count", &[], shape.to_vec()));
        self.fail_if(count.lt(0), &Check::Size, site, shape);
        count.into()
    }

    /// The same for the extents of a sweep.
    pub(super) fn count_turns(&mut self, op: &Op, extents: &[Expr]) -> Expr {
        let producer = self.function.producer(unchecked(self.function, op.operands[0]));
        match (extents, producer.map(|op| &op.kind)) {
            ([length], Some(OpKind::Extent(_))) => length.clone(),
            _ => self.count_elements(extents, op.site),
        }
    }

    /// New memory for `count` elements, as an array of rank 1.
    pub(super) fn allocate(
        &mut self,
        ty: ScalarType,
        count: impl Into<Expr>,
        site: SiteId,
    ) -> Array {
        self.allocate_for(None, ty, count.into(), site)
    }

    pub(super) fn allocate_for(
        &mut self,
        result: Option<usize>,
        ty: ScalarType,
        count: Expr,
        site: SiteId,
    ) -> Array {
        let request = [self.check_number(&Check::Memory, site, 4), count.clone(), ty.size().into()];
        let (memory, kind) = (self.memory(), Kind::Scalar(ty));
        let owner = match self.level {
            Level::Host => call("allocate", &[], request.into_iter().chain(result.map(Expr::from))),
            _ => {
                let demand = self.make_room(ty);
                call(
                    "allocate",
                    &[],
                    [Expr::Worker, memory.clone()].into_iter().chain(request).chain([demand]),
                )
            }
        };
        let owner = self.declare("owner", OWNER, owner);
        self.emit(Stmt::Try(!owner));
        let data = self.declare(
            "array",
            Kind::Pointer(ty),
            instance("data", &[kind], &[], [memory, owner.into()]),
        );
        Array { data, owner: owner.into(), extents: vec![count], level: self.level }
    }

    /// Memory for the array `value`, whose shape has `count` elements.
    pub(super) fn place(
        &mut self,
        value: ValueId,
        extents: &[Expr],
        count: &Expr,
        site: SiteId,
    ) -> Array {
        let (ty, destination) = (self.function.ty(value), self.destinations.get(&value).cloned());
        self.notes.array(ty, destination.as_ref());
        let result = match destination {
            Some(Destination::Part(part)) => return self.part(&part, ty.scalar, extents),
            Some(Destination::Result(number)) => Some(number),
            None => None,
        };
        self.allocate_for(result, ty.scalar, count.clone(), site).shaped(extents.to_vec())
    }

    pub(super) fn part(
        &mut self,
        Part { data, shape, check, site }: &Part,
        ty: ScalarType,
        extents: &[Expr],
    ) -> Array {
        let differences =
            shape.iter().zip(extents).filter(|(a, b)| a != b).map(|(a, b)| a.differs(b));
        if let Some(differs) = differences.reduce(|a, b| a.or(b)) {
            self.fail_if(differs, check, *site, &[&shape[..], extents].concat());
        }
        let data = self.declare("part", Kind::Pointer(ty), data);
        Array { data, owner: Expr::zero(OWNER), extents: extents.to_vec(), level: self.level }
    }

    /// Copies an array's elements, and makes its NaNs canonical.
    pub(super) fn copy_elements(&mut self, to: Var, from: &Array) {
        let count = self.declare_index("count", from.len());
        self.for_each("copy", &count.into(), |this, at| {
            this.store(to, at, canonical(from.data.at(at), from.ty()))
        });
    }

    /// The bindings of `values`, each array with a reference of its own: a new one, or for those that
    /// are being handed over, the one that their region had.
    pub(super) fn take(&mut self, values: &[ValueId]) -> Vec<Binding> {
        let bindings: Vec<_> = values.iter().map(|&value| self.binding(value)).collect();
        for (k, binding) in bindings.iter().enumerate() {
            if let Binding::Array(array) = binding
                && (!self.handed.contains(&values[k]) || values[..k].contains(&values[k]))
            {
                self.count_holder("retain", array);
            }
        }
        bindings
    }

    /// An operand of `op` that may be changed: itself if nothing else holds it, or else a copy.
    pub(super) fn own_copy(&mut self, op: &Op, operand: ValueId) -> Array {
        let old = self.take(&[operand]).remove(0).into_array();
        let (data, owner) = (
            self.declare("array", old.data.kind, old.data),
            self.declare("owner", OWNER, &old.owner),
        );
        let is_shared = call("is_shared", &[], [self.memory(), owner.into()]);
        self.when(is_shared, |this| {
            let copy = this.allocate(old.ty(), old.len(), op.site);
            match this.level {
                Level::Host => {
                    this.run("copy", [copy.owner.clone(), old.owner.clone(), old.data.into()])
                }
                _ => this.copy_elements(copy.data, &old),
            }
            this.release(&old);
            this.assign(data, copy.data);
            this.assign(owner, copy.owner);
        });
        Array { data, owner: owner.into(), level: self.level, ..old }
    }

    fn count_holder(&mut self, helper: &'static str, array: &Array) {
        if array.is_counted() {
            let memory = self.memory();
            self.run(helper, [memory, array.owner.clone()]);
        }
    }

    pub(super) fn release(&mut self, array: &Array) {
        self.count_holder("release", array);
    }

    pub(super) fn release_all(&mut self, arrays: &[ValueId]) {
        for &array in arrays {
            self.flush(&[]);
            let array = self.array(array);
            self.release(&array);
        }
    }

    pub(super) fn reshape(&mut self, op: &Op) -> Array {
        let source = self.take(&op.operands[..1]).remove(0).into_array();
        let extents = self.scalars(&op.operands[1..]);
        let had = self.declare_index("count", source.len());
        let count = self.count_elements(&extents, op.site);
        self.fail_if(
            count.differs(had),
            &Check::Reshape,
            op.site,
            &[&[had.into()], &extents[..]].concat(),
        );
        source.shaped(extents)
    }
}
