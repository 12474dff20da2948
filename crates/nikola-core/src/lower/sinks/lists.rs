//! The canonical tree for many bins at once.
//!
//! Each subtree is a list with one entry for each bin that it has something for, so the work does
//! not depend on how many bins there are. The lists lie end to end, the largest subtree first, and
//! each entry links to the one before it for the same bin.

use super::columns::Columns;
use super::tree::combine;
use crate::ir::{Constant, RegionId, ScalarType, SiteId};
use crate::kernel::{Expr, Var};
use crate::lower::Lowerer;
use crate::lower::lanes::Lanes;

/// The memory of some lists.
#[derive(Clone)]
pub struct Entries {
    pub bins: Var,
    earlier: Var,
    pub fields: Columns,
}

impl Entries {
    pub fn new(code: &mut Lowerer, types: &[ScalarType], capacity: Expr, site: SiteId) -> Self {
        let [bins, earlier] = [(); 2].map(|()| code.scratch(ScalarType::I64, &capacity, site));
        Self { bins, earlier, fields: Columns::scratch(code, types, capacity, site) }
    }

    pub fn skip(&self, code: &mut Lowerer, first: &Expr) -> Self {
        let links = Columns(vec![self.bins, self.earlier]).skip(code, first).0;
        Self { bins: links[0], earlier: links[1], fields: self.fields.skip(code, first) }
    }
}

#[derive(Clone)]
pub struct Lists {
    operator: RegionId,
    entries: Entries,
    /// The latest entry of each bin, or -1.
    latest: Var,
    /// Where the list of each level starts.
    starts: Var,
    /// Where the open leaf's list starts, and where it ends.
    leaf: Var,
    pub end: Var,
    /// How many leaves have ended.
    pub leaves: Var,
}

impl Lists {
    pub fn new(
        code: &mut Lowerer,
        operator: RegionId,
        entries: Entries,
        bin_count: Var,
        site: SiteId,
    ) -> Self {
        let latest = code.scratch(ScalarType::I64, bin_count, site);
        code.for_range(0, bin_count, |code, bin| code.store(latest, bin, Constant::index(-1)));
        let [leaf, end, leaves] = ["leaf", "end", "leaves"].map(|role| code.declare_index(role, 0));
        Self {
            operator,
            entries,
            latest,
            starts: code.local("starts", ScalarType::I64, 64),
            leaf,
            end,
            leaves,
        }
    }

    /// Combines `element` into the entry `earlier` if that is in the list from `start` on, and
    /// otherwise appends it.
    fn absorb(&self, code: &mut Lowerer, bin: &Expr, element: &[Lanes], earlier: Var, start: Var) {
        let fields = &self.entries.fields;
        let merge = |code: &mut Lowerer| {
            let left = fields.get(code, earlier);
            let merged = combine(code, self.operator, &left, element);
            fields.set(code, earlier, &merged);
            code.store(self.latest, bin, earlier);
        };
        code.either(earlier.ge(start), merge, |code| {
            fields.set(code, self.end, element);
            code.store(self.entries.bins, self.end, bin);
            code.store(self.entries.earlier, self.end, earlier);
            code.store(self.latest, bin, self.end);
            code.assign(self.end, self.end + 1);
        });
    }

    pub fn add(&self, code: &mut Lowerer, bin: Expr, element: &[Lanes]) {
        let earlier = code.declare_index("earlier", self.latest.at(&bin));
        self.absorb(code, &bin, element, earlier, self.leaf);
    }

    /// Merges the open leaf with its left neighbours, as a binary counter carries.
    pub fn end_leaf(&self, code: &mut Lowerer) {
        let level = code.declare_index("level", 0);
        code.while_true((self.leaves >> level) & 1, |code| {
            let (right, right_end) =
                (code.declare_index("right", self.leaf), code.declare_index("end", self.end));
            code.assign(self.leaf, self.starts.at(level));
            code.assign(self.end, right);
            code.for_range(right, right_end, |code, entry| {
                let bin = code.declare_index("bin", self.entries.bins.at(entry)).into();
                let (element, earlier) =
                    (self.entries.fields.get(code, entry), self.entries.earlier.at(entry));
                let earlier = code.declare_index("earlier", earlier);
                self.absorb(code, &bin, &element, earlier, self.leaf);
            });
            code.assign(level, level + 1);
        });
        code.store(self.starts, level, self.leaf);
        code.assign(self.leaf, self.end);
        code.assign(self.leaves, self.leaves + 1);
    }
}
