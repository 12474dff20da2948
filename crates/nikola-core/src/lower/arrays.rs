//! Arrays and their memory. Each is counted, and released after its last use, so a temporary is
//! free for the next one as soon as it is dead, and loop state moves without a copy.

use super::checks::index_list;
use super::{Binding, Lowerer};
use crate::ir::{Check, Op, ScalarType, SiteId, ValueId};
use crate::kernel::{Expr, Kind, Stmt, Var, call};

#[derive(Clone)]
pub struct Array {
    pub data: Var,
    /// `Expr::Null` where the memory is known to be someone else's.
    pub owner: Expr,
    pub extents: Vec<Expr>,
}

impl Array {
    pub fn ty(&self) -> ScalarType {
        self.data.kind.scalar()
    }

    pub fn borrowed(&self) -> Self {
        Self { owner: Expr::Null, ..self.clone() }
    }
}

/// A place that an array is written to, in place of new memory.
#[derive(Clone)]
pub enum Destination {
    /// The caller's storage for the result with this number.
    Result(usize),
    /// A part of a larger array. The array fails `check` unless it has this shape.
    Part { data: Expr, shape: Vec<Expr>, check: Check, site: SiteId, is_seen: bool },
}

impl Lowerer<'_> {
    pub(super) fn array(&self, value: ValueId) -> Array {
        self.binding(value).into_array()
    }

    /// The number of elements of `shape`, which fails unless it is valid.
    pub(super) fn count_elements(&mut self, shape: &[Expr], site: SiteId) -> Var {
        let count = self
            .declare_index("count", call("count", &[], [index_list(shape), shape.len().into()]));
        self.fail_if(count.lt(0), &Check::Size, site, shape);
        count
    }

    /// New memory for `count` elements, as an array of rank 1.
    pub(super) fn allocate(
        &mut self,
        ty: ScalarType,
        count: impl Into<Expr>,
        site: SiteId,
    ) -> Array {
        let sizes = [count.into(), ty.size().into()];
        let owner = self.declare(
            "owner",
            Kind::Owner,
            call("allocate", &[], [Expr::Worker].into_iter().chain(sizes.clone())),
        );
        self.fail_if(!owner, &Check::Memory, site, &sizes);
        let data = self.declare("array", Kind::Pointer(ty), call("data", &[], [owner.into()]));
        Array { data, owner: owner.into(), extents: sizes[..1].to_vec() }
    }

    /// Memory that lasts until the innermost [`with_scratch`](Self::with_scratch) ends.
    pub(super) fn scratch(&mut self, ty: ScalarType, count: impl Into<Expr>, site: SiteId) -> Var {
        let array = self.allocate(ty, count, site);
        self.scratch.push(array.clone());
        array.data
    }

    pub(super) fn with_scratch<R>(&mut self, write: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::take(&mut self.scratch);
        let written = write(self);
        std::mem::replace(&mut self.scratch, outer).iter().for_each(|array| self.release(array));
        written
    }

    /// Whether the caller will see the memory of the array `value`, which must then hold canonical
    /// NaNs.
    pub(super) fn is_seen(&self, value: ValueId) -> bool {
        matches!(
            self.destinations.get(&value),
            Some(Destination::Result(_) | Destination::Part { is_seen: true, .. })
        )
    }

    /// Memory for the array `value`, whose shape has `count` elements.
    pub(super) fn place(
        &mut self,
        value: ValueId,
        extents: &[Expr],
        count: Var,
        site: SiteId,
    ) -> Array {
        let ty = self.function.ty(value);
        self.notes.array(ty, self.destinations.get(&value));
        let data = match self.destinations.get(&value).cloned() {
            Some(Destination::Result(number)) => {
                let place =
                    call("place_result", &[], [Expr::Worker, number.into(), index_list(extents)]);
                let data = self.declare("result", Kind::Pointer(ty.scalar), place);
                self.emit(Stmt::Try(!data));
                data
            }
            Some(Destination::Part { data, shape, check, site, .. }) => {
                let differences =
                    shape.iter().zip(extents).filter(|(a, b)| a != b).map(|(a, b)| a.differs(b));
                if let Some(differs) = differences.reduce(|a, b| a.or(b)) {
                    self.fail_if(differs, &check, site, &[&shape[..], extents].concat());
                }
                self.declare("part", Kind::Pointer(ty.scalar), data)
            }
            None => {
                return Array {
                    extents: extents.to_vec(),
                    ..self.allocate(ty.scalar, count, site)
                };
            }
        };
        Array { data, owner: Expr::Null, extents: extents.to_vec() }
    }

    pub(super) fn copy_elements(
        &mut self,
        to: impl Into<Expr>,
        from: Var,
        first: Expr,
        count: impl Into<Expr>,
    ) {
        let bytes = count.into() * from.kind.scalar().size();
        self.emit(Stmt::Do(call("copy", &[], [to.into(), from + first, bytes])));
    }

    /// The bindings of `values`, each array with a reference of its own: a new one, or for those that
    /// are being handed over, the one that their region had.
    pub(super) fn take(&mut self, values: &[ValueId]) -> Vec<Binding> {
        let bindings: Vec<_> = values.iter().map(|&value| self.binding(value)).collect();
        for (k, binding) in bindings.iter().enumerate() {
            if let Binding::Array(Array { owner: owner @ Expr::Var(_), .. }) = binding
                && (!self.handed.contains(&values[k]) || values[..k].contains(&values[k]))
            {
                self.emit(Stmt::Do(call("retain", &[], [owner.clone()])));
            }
        }
        bindings
    }

    /// An operand of `op` that may be changed: itself if nothing else holds it, or else a copy.
    pub(super) fn own_copy(&mut self, op: &Op, operand: ValueId) -> Array {
        let old = self.take(&[operand]).remove(0).into_array();
        let (data, owner) = (
            self.declare("array", old.data.kind, old.data),
            self.declare("owner", Kind::Owner, &old.owner),
        );
        self.when(call("is_shared", &[], [owner.into()]), |this| {
            let copy = this.allocate(old.ty(), &old.extents[0], op.site);
            this.copy_elements(copy.data, old.data, 0.into(), &old.extents[0]);
            this.release(&old);
            this.assign(data, copy.data);
            this.assign(owner, copy.owner);
        });
        Array { data, owner: owner.into(), extents: old.extents }
    }

    pub(super) fn release(&mut self, array: &Array) {
        if array.owner != Expr::Null {
            self.emit(Stmt::Do(call("release", &[], [Expr::Worker, array.owner.clone()])));
        }
    }

    pub(super) fn release_all(&mut self, arrays: &[ValueId]) {
        arrays.iter().for_each(|&array| self.release(&self.array(array)));
    }

    pub(super) fn reshape(&mut self, op: &Op) -> Array {
        let source = self.take(&op.operands[..1]).remove(0).into_array();
        let extents = self.scalars(&op.operands[1..]);
        let had = self.declare_index(
            "count",
            source.extents.iter().fold(1.into(), |count: Expr, extent| count * extent),
        );
        let count = self.count_elements(&extents, op.site);
        self.fail_if(
            count.differs(had),
            &Check::Reshape,
            op.site,
            &[&[had.into()], &extents[..]].concat(),
        );
        Array { extents, ..source }
    }

    pub(super) fn sort(&mut self, op: &Op, order: bool) -> Array {
        let keys = self.array(op.operands[0]);
        let (count, is_kernel) =
            (self.declare_index("count", &keys.extents[0]), self.kernel_start.is_none());
        self.notes.sort(self.function, op, is_kernel);
        let sorted = self.place(op.result(0), &keys.extents, count, op.site);
        self.timed(op, |this| {
            this.with_scratch(|this| {
                let mut spare = |ty| Expr::from(this.scratch(ty, count, op.site));
                let buffers = match order {
                    true => [
                        spare(keys.ty()),
                        spare(keys.ty()),
                        sorted.data.into(),
                        spare(ScalarType::I64),
                    ],
                    false => [sorted.data.into(), spare(keys.ty()), Expr::Null, Expr::Null],
                };
                let head =
                    [Expr::Worker, usize::from(is_kernel).into(), count.into(), keys.data.into()];
                this.emit(Stmt::Do(call(
                    "sort",
                    &[Kind::Scalar(keys.ty())],
                    head.into_iter().chain(buffers),
                )));
            });
        });
        self.notes.end();
        sorted
    }
}
