//! Arrays and their memory. Each is counted, and released after its last use, so a temporary is
//! free for the next one as soon as it is dead, and loop state moves without a copy.

use super::checks::index_list;
use super::sinks::Columns;
use super::{Binding, Lowerer};
use crate::ir::{Check, Op, ScalarType, SiteId, ValueId};
use crate::kernel::{Expr, Kind, Stmt, Var, Writer, call};

#[derive(Clone)]
pub struct Array {
    pub data: Var,
    /// `Expr::Null` where the memory is known to be someone else's.
    pub owner: Expr,
    pub extents: Vec<Expr>,
    /// How many arrays of this shape lie interleaved: in a nest, one for each lane.
    pub lanes: usize,
    pub ring: Option<Ring>,
}

/// Memory for only the latest rows of an array. Row `r` starts at `(r & mask) * pitch`.
#[derive(Clone, Copy)]
pub struct Ring {
    pub mask: Var,
    pub pitch: Var,
}

impl Array {
    pub fn new(data: Var, owner: Expr, extents: Vec<Expr>) -> Self {
        Self { data, owner, extents, lanes: 1, ring: None }
    }

    /// The position of the element `at`.
    pub fn offset(&self, at: impl IntoIterator<Item = Expr>) -> Expr {
        let mut axes = self.extents.iter().zip(at);
        let row = self.ring.map(|Ring { mask, pitch }| {
            (axes.next().expect("an array has an axis").1 & mask) * pitch
        });
        let rest = axes.fold(0.into(), |offset: Expr, (extent, index)| offset * extent + index);
        row.map_or(rest.clone(), |row| row + rest)
    }

    pub fn ty(&self) -> ScalarType {
        self.data.kind.scalar()
    }

    /// The address of the element `at`. Its row's comes first, so that a C compiler finds that invariant.
    pub fn address(&self, mut at: Vec<Expr>) -> Expr {
        let last = std::mem::replace(at.last_mut().expect("an array has an axis"), 0.into());
        self.data + self.offset(at) * self.lanes + last * self.lanes
    }

    pub fn row_length(&self) -> Expr {
        Expr::product(&self.extents[1..])
    }

    /// The address of a row.
    pub fn row(&self, row: Expr) -> Expr {
        self.data
            + match self.ring {
                Some(Ring { mask, pitch }) => (row & mask) * pitch,
                None => row * self.row_length(),
            }
    }

    pub fn len(&self) -> Expr {
        Expr::product(&self.extents)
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
    /// The memory of an array that is dying, if it has the same shape.
    Over(Array),
    /// A part of a larger array. The array fails `check` unless it has this shape.
    Part {
        data: Expr,
        shape: Vec<Expr>,
        check: Check,
        site: SiteId,
        is_seen: bool,
        is_large: Option<Var>,
    },
}

/// Whether two shapes differ, or `None` if they are plainly the same.
fn difference(one: &[Expr], other: &[Expr]) -> Option<Expr> {
    one.iter().zip(other).filter(|(a, b)| a != b).map(|(a, b)| a.differs(b)).reduce(|a, b| a.or(b))
}

impl Lowerer<'_> {
    pub(super) fn array(&self, value: ValueId) -> Array {
        self.binding(value).into_array()
    }

    /// The number of elements of `shape`, which fails unless it is valid.
    pub(super) fn count_elements(&mut self, shape: &[Expr], site: SiteId) -> Var {
        let known = shape.iter().try_fold(1u32, |count, extent| {
            count.checked_mul(
                u32::try_from(extent.as_constant()?.as_int()).ok().filter(|&extent| extent > 0)?,
            )
        });
        if let Some(count) = known {
            return self.declare_index("count", count as usize);
        }
        let count = self
            .declare_index("count", call("count", &[], [index_list(shape), shape.len().into()]));
        self.fail_if(count.lt(0), &Check::Size, site, shape);
        count
    }

    /// New memory for `count` elements in each lane of the group, as an array of rank 1.
    pub(super) fn allocate(
        &mut self,
        ty: ScalarType,
        count: impl Into<Expr>,
        site: SiteId,
    ) -> Array {
        let (lanes, count) = (self.group.lanes, count.into());
        let sizes = [count.clone(), (ty.size() * lanes).into()];
        let owner = self.declare(
            "owner",
            Kind::Owner,
            call("allocate", &[], [Expr::Worker].into_iter().chain(sizes.clone())),
        );
        self.fail_if(!owner, &Check::Memory, site, &sizes);
        let data = self.declare("array", Kind::Pointer(ty), call("data", &[], [owner.into()]));
        Array { lanes, ..Array::new(data, owner.into(), vec![count]) }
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
                self.check_shape(&shape, extents, &check, site);
                self.declare("part", Kind::Pointer(ty.scalar), data)
            }
            Some(Destination::Over(old)) => {
                let differs = difference(&old.extents, extents);
                return self.reuse(old, differs, extents, count, site);
            }
            None => {
                return Array {
                    extents: extents.to_vec(),
                    ..self.allocate(ty.scalar, count, site)
                };
            }
        };
        Array::new(data, Expr::Null, extents.to_vec())
    }

    pub(super) fn check_shape(
        &mut self,
        wanted: &[Expr],
        found: &[Expr],
        check: &Check,
        site: SiteId,
    ) {
        if let Some(differs) = difference(wanted, found) {
            self.fail_if(differs, check, site, &[wanted, found].concat());
        }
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
        let mut bindings: Vec<_> = values.iter().map(|&value| self.binding(value)).collect();
        for (k, binding) in bindings.iter_mut().enumerate() {
            match binding {
                Binding::Array(array) if array.lanes < self.group.lanes => {
                    *array = self.for_each_lane_a_copy(array, values[k])
                }
                Binding::Array(Array { owner: owner @ Expr::Var(_), .. })
                    if !self.handed.contains(&values[k]) || values[..k].contains(&values[k]) =>
                {
                    self.emit(Stmt::Do(call("retain", &[], [owner.clone()])))
                }
                _ => {}
            }
        }
        bindings
    }

    /// An array from outside a nest, as one of the nest's own.
    fn for_each_lane_a_copy(&mut self, array: &Array, value: ValueId) -> Array {
        let (count, site) = (
            self.declare_index("count", array.len()),
            self.function.producer(value).map_or(SiteId(0), |op| op.site),
        );
        let copies =
            Array { extents: array.extents.clone(), ..self.allocate(array.ty(), count, site) };
        self.for_range(0, count, |this, position| {
            let element = this.load_element(array, &(array.data + position));
            Columns::of(std::slice::from_ref(&copies)).set(this, position, &[element]);
        });
        copies
    }

    /// An operand of `op` that may be changed: itself if nothing else holds it, or else a copy.
    pub(super) fn own_copy(&mut self, op: &Op, operand: ValueId) -> Array {
        let old = self.take(&[operand]).remove(0).into_array();
        let (data, owner) = (
            self.declare("array", old.data.kind, old.data),
            self.declare("owner", Kind::Owner, &old.owner),
        );
        self.when(call("is_shared", &[], [owner.into()]), |this| {
            let copy = this.allocate(old.ty(), old.len(), op.site);
            this.copy_elements(copy.data, old.data, 0.into(), old.len() * old.lanes);
            this.release(&old);
            this.assign(data, copy.data);
            this.assign(owner, copy.owner);
        });
        Array { data, owner: owner.into(), ..old }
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
        let had = self.declare_index("count", source.len());
        let count = self.count_elements(&extents, op.site);
        self.fail_if(
            count.differs(had),
            &Check::Reshape,
            op.site,
            &[&[had.into()], &extents[..]].concat(),
        );
        Array { extents, ..source }
    }
}
