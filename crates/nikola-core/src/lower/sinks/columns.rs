//! Tables whose entries have several fields.

use crate::ir::{ScalarType, SiteId};
use crate::kernel::{Expr, Var, Writer};
use crate::lower::Lowerer;
use crate::lower::arrays::Array;
use crate::lower::lanes::{Group, Lanes};

/// A larger table comes from the worker's pool, so that no element type can exhaust the stack.
const MAX_STACK_BYTES: usize = 8 << 10;

/// One array for each field.
#[derive(Clone, Default)]
pub struct Columns {
    pub fields: Vec<Var>,
    /// How many tables lie interleaved: in a nest, one for each lane.
    pub lanes: usize,
}

impl Columns {
    pub fn of(arrays: &[Array]) -> Self {
        Self { fields: arrays.iter().map(|array| array.data).collect(), lanes: arrays[0].lanes }
    }

    pub fn table(
        code: &mut Lowerer,
        role: &'static str,
        types: &[ScalarType],
        length: usize,
        site: SiteId,
    ) -> Self {
        let lanes = code.group.lanes;
        if types.iter().map(|ty| ty.size() * length * lanes).sum::<usize>() > MAX_STACK_BYTES {
            return Self::scratch(code, types, length.into(), site);
        }
        Self {
            fields: types.iter().map(|&ty| code.local(role, ty, length * lanes)).collect(),
            lanes,
        }
    }

    pub fn scratch(code: &mut Lowerer, types: &[ScalarType], length: Expr, site: SiteId) -> Self {
        let fields = types.iter().map(|&ty| code.scratch(ty, &length, site)).collect();
        Self { fields, lanes: code.group.lanes }
    }

    pub fn types(&self) -> Vec<ScalarType> {
        self.fields.iter().map(|column| column.kind.scalar()).collect()
    }

    /// The entries from `first` on.
    pub fn skip(&self, code: &mut Lowerer, first: &Expr) -> Self {
        let skip = |&column: &Var| code.declare(column.role, column.kind, column + first);
        Self { fields: self.fields.iter().map(skip).collect(), lanes: self.lanes }
    }

    pub fn get(&self, code: &mut Lowerer, index: impl Into<Expr>) -> Vec<Lanes> {
        let position = index.into() * self.lanes;
        code.in_group(Group::full(self.lanes), |code| self.get_run(code, &position))
    }

    pub fn set(&self, code: &mut Lowerer, index: impl Into<Expr>, element: &[Lanes]) {
        let position = index.into() * self.lanes;
        code.in_group(Group::full(self.lanes), |code| self.set_run(code, &position, element));
    }

    /// As many entries as the current group holds, from `position` on.
    pub fn get_run(&self, code: &mut Lowerer, position: &Expr) -> Vec<Lanes> {
        let load = |&column: &Var| code.load_run(column.kind.scalar(), &(column + position));
        self.fields.iter().map(load).collect()
    }

    pub fn set_run(&self, code: &mut Lowerer, position: &Expr, elements: &[Lanes]) {
        for (&column, field) in self.fields.iter().zip(elements) {
            code.store_run(column, position, field);
        }
    }
}
