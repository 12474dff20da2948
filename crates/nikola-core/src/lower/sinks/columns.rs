//! Tables whose entries have several fields.

use crate::ir::{ScalarType, SiteId};
use crate::kernel::{Expr, Var};
use crate::lower::Lowerer;
use crate::lower::arrays::Array;
use crate::lower::lanes::Lanes;

/// A larger table comes from the worker's pool, so that no element type can exhaust the stack.
const MAX_STACK_BYTES: usize = 8 << 10;

/// One array for each field.
#[derive(Clone, Default)]
pub struct Columns(pub Vec<Var>);

impl Columns {
    pub fn of(arrays: &[Array]) -> Self {
        Self(arrays.iter().map(|array| array.data).collect())
    }

    pub fn table(
        code: &mut Lowerer,
        role: &'static str,
        types: &[ScalarType],
        length: usize,
        site: SiteId,
    ) -> Self {
        if types.iter().map(|ty| ty.size() * length).sum::<usize>() > MAX_STACK_BYTES {
            return Self::scratch(code, types, length.into(), site);
        }
        Self(types.iter().map(|&ty| code.local(role, ty, length)).collect())
    }

    pub fn scratch(code: &mut Lowerer, types: &[ScalarType], length: Expr, site: SiteId) -> Self {
        Self(types.iter().map(|&ty| code.scratch(ty, &length, site)).collect())
    }

    pub fn types(&self) -> Vec<ScalarType> {
        self.0.iter().map(|column| column.kind.scalar()).collect()
    }

    /// The entries from `first` on.
    pub fn skip(&self, code: &mut Lowerer, first: &Expr) -> Self {
        Self(
            self.0
                .iter()
                .map(|&column| code.declare(column.role, column.kind, column + first))
                .collect(),
        )
    }

    pub fn get(&self, code: &mut Lowerer, index: impl Into<Expr>) -> Vec<Lanes> {
        let index = index.into();
        self.0
            .iter()
            .map(|column| code.name_uniform(column.kind.scalar(), column.at(&index)))
            .collect()
    }

    pub fn set(&self, code: &mut Lowerer, index: impl Into<Expr>, element: &[Lanes]) {
        let index = index.into();
        self.0
            .iter()
            .zip(element)
            .for_each(|(&column, field)| code.store(column, &index, field.scalar()));
    }

    /// Writes the current group's elements from `position` on, with canonical NaNs in the columns
    /// that the caller will see.
    pub fn set_run(&self, code: &mut Lowerer, position: &Expr, elements: &[Lanes], seen: &[bool]) {
        for (k, (&column, field)) in self.0.iter().zip(elements).enumerate() {
            let field =
                if seen.get(k) == Some(&true) { code.canonical(field) } else { field.clone() };
            code.store_run(column, position, &field);
        }
    }
}
