//! Arrays and their memory. Each is counted, and released after its last use, so a temporary is
//! free for the next one as soon as it is dead, and loop state moves without a copy.

use super::checks::index_list;
use super::{Binding, Lowerer};
use crate::ir::{Check, Function, Map, Op, RegionId, ScalarType, SiteId, ValueId};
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
}

/// When the arrays that `region` owns die: at 0 before its first operation, at `k` after operation
/// number `k - 1`, or later still if it yields them.
pub fn deaths(
    function: &Function,
    region: RegionId,
    owned: &[ValueId],
) -> Map<usize, Vec<ValueId>> {
    let region = &function[region];
    let mut last_uses: Map<ValueId, usize> = owned.iter().map(|&array| (array, 0)).collect();
    for (position, op) in (1..).zip(region.ops.iter().map(|&id| &function[id])) {
        if !last_uses.is_empty() {
            function.walk_uses(op, &mut |used| {
                _ = last_uses.entry(used).and_modify(|last| *last = position)
            });
        }
        last_uses.extend(
            op.results()
                .filter(|&result| function.ty(result).is_array())
                .map(|array| (array, position)),
        );
    }
    region
        .yields
        .iter()
        .for_each(|&used| _ = last_uses.entry(used).and_modify(|last| *last = usize::MAX));
    let mut deaths = Map::<usize, Vec<ValueId>>::default();
    last_uses.into_iter().for_each(|(array, last)| deaths.entry(last).or_default().push(array));
    deaths
}

impl Lowerer<'_> {
    pub(super) fn array(&self, value: ValueId) -> Array {
        match self.binding(value) {
            Binding::Array(array) => array,
            Binding::Lanes(_) => unreachable!("the verifier found an array here"),
        }
    }

    /// The number of elements of `shape`, which fails unless it is valid.
    pub(super) fn count_elements(&mut self, shape: &[Expr], site: SiteId) -> Var {
        let count = self
            .declare_index("count", call("count", &[], [index_list(shape), shape.len().into()]));
        self.fail_if(count.lt(0), &Check::Size, site, shape);
        count
    }

    /// New memory for `count` elements in the shape `extents`.
    pub(super) fn allocate(
        &mut self,
        ty: ScalarType,
        extents: &[Expr],
        count: Var,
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
        Array { data, owner: owner.into(), extents: extents.to_vec() }
    }

    /// Memory for the array `value`, and whether the caller will see it, which must then hold
    /// canonical NaNs.
    pub(super) fn place(
        &mut self,
        value: ValueId,
        extents: &[Expr],
        count: Var,
        site: SiteId,
    ) -> (Array, bool) {
        let ty = self.function.ty(value);
        self.notes.array(ty, self.destinations.get(&value));
        match self.destinations.get(&value) {
            Some(&Destination::Result(number)) => {
                let place =
                    call("place_result", &[], [Expr::Worker, number.into(), index_list(extents)]);
                let data = self.declare("result", Kind::Pointer(ty.scalar), place);
                self.emit(Stmt::Try(!data));
                (Array { data, owner: Expr::Null, extents: extents.to_vec() }, true)
            }
            None => (self.allocate(ty.scalar, extents, count, site), false),
        }
    }

    /// The bindings of `values`, each array with one more reference.
    pub(super) fn retained(&mut self, values: &[ValueId]) -> Vec<Binding> {
        let bindings: Vec<_> = values.iter().map(|&value| self.binding(value)).collect();
        for binding in &bindings {
            if let Binding::Array(Array { owner: owner @ Expr::Var(_), .. }) = binding {
                self.emit(Stmt::Do(call("retain", &[], [owner.clone()])));
            }
        }
        bindings
    }

    pub(super) fn release(&mut self, array: &Array) {
        if array.owner != Expr::Null {
            self.emit(Stmt::Do(call("release", &[], [Expr::Worker, array.owner.clone()])));
        }
    }

    pub(super) fn release_all(&mut self, arrays: &[ValueId]) {
        arrays.iter().for_each(|&array| self.release(&self.array(array)));
    }

    /// Takes the dying arrays that `op` uses, as opposed to makes, for the caller to release.
    pub(super) fn take_dying(&mut self, op: &Op) -> Vec<ValueId> {
        self.dying.extract_if(.., |&mut array| op.results().all(|result| result != array)).collect()
    }

    /// The operands `values` of `op`, retained. Where nothing else will read one, its old reference
    /// goes at once, so that `op` may find itself the only owner.
    pub(super) fn take_operands(&mut self, op: &Op, values: &[ValueId]) -> Vec<Binding> {
        let taken = self.retained(values);
        let mut done: Vec<_> =
            self.dying.iter().copied().filter(|array| values.contains(array)).collect();
        if !done.is_empty() {
            let mut uses = Map::<ValueId, usize>::default();
            self.function.walk_uses(op, &mut |used| *uses.entry(used).or_default() += 1);
            done.retain(|array| {
                uses[array] == values.iter().filter(|&value| value == array).count()
            });
            self.dying.retain(|array| !done.contains(array));
            self.release_all(&done);
        }
        taken
    }
}
