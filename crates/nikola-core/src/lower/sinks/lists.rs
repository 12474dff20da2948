//! The canonical tree for many bins at once.
//!
//! Each subtree is a list with one entry for each bin that it has something for, so the work does
//! not depend on how many bins there are. The lists lie end to end, the largest subtree first, and
//! each entry links to the one before it for the same bin.

use super::columns::Columns;
use super::scatter::Width;
use super::tree::combine;
use crate::ir::{Constant, RegionId, ScalarType, SiteId};
use crate::kernel::{Expr, Kind, Var, Writer};
use crate::lower::Lowerer;
use crate::lower::lanes::Lanes;

/// The memory of some lists.
#[derive(Clone)]
pub struct Entries {
    pub bins: Var,
    earlier: Var,
    pub fields: Columns,
    pub width: Width,
}

impl Entries {
    pub fn new(
        code: &mut Lowerer,
        types: &[ScalarType],
        width: &Width,
        capacity: Expr,
        site: SiteId,
    ) -> Self {
        let [bins, earlier] = [(); 2].map(|()| code.scratch(ScalarType::I64, &capacity, site));
        Self {
            bins,
            earlier,
            fields: Columns::scratch(code, types, capacity * &width.elements, site),
            width: width.clone(),
        }
    }

    pub fn skip(&self, code: &mut Lowerer, first: &Expr) -> Self {
        let [bins, earlier] = [self.bins, self.earlier]
            .map(|links| code.declare(links.role, links.kind, links + first));
        let fields = self.fields.skip(code, &(first * &self.width.elements));
        Self { bins, earlier, fields, width: self.width.clone() }
    }

    /// Runs `body` on each group of the fields of `entry`, with their place in its row.
    pub fn read(
        &self,
        code: &mut Lowerer,
        entry: Var,
        body: &dyn Fn(&mut Lowerer, &[Lanes], Expr),
    ) {
        self.width.across(code, &|code, column| {
            let fields = self.fields.get_run(code, &(entry * &self.width.elements + &column));
            body(code, &fields, column);
        });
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
    /// The entry that was found last, and whether it has nothing yet.
    found: Var,
    is_new: Var,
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
        let [leaf, end, leaves, found] =
            ["leaf", "end", "leaves", "found"].map(|role| code.declare_index(role, 0));
        Self {
            operator,
            entries,
            latest,
            starts: code.local("starts", ScalarType::I64, 64),
            leaf,
            end,
            leaves,
            found,
            is_new: code.declare("is_new", Kind::BOOL, Constant::bool(false)),
        }
    }

    /// Finds the entry `earlier` if that is in the open leaf's list, and otherwise appends one.
    fn find_after(&self, code: &mut Lowerer, bin: &Expr, earlier: Expr) {
        code.assign(self.found, earlier);
        code.assign(self.is_new, self.found.lt(self.leaf));
        code.when(self.is_new, |code| {
            code.store(self.entries.bins, self.end, bin);
            code.store(self.entries.earlier, self.end, self.found);
            code.assign(self.found, self.end);
            code.assign(self.end, self.end + 1);
            code.store(self.latest, bin, self.found);
        });
    }

    /// Finds the open leaf's entry for `bin`.
    pub fn find(&self, code: &mut Lowerer, bin: Expr) {
        self.find_after(code, &bin, self.latest.at(&bin));
    }

    /// Combines the group's `elements` into the entry that was found, from `column` on.
    pub fn write(&self, code: &mut Lowerer, elements: &[Lanes], column: Expr) {
        let Entries { fields, width, .. } = &self.entries;
        let position = self.found * &width.elements + column;
        code.either(
            self.is_new,
            |code| fields.set_run(code, &position, elements),
            |code| {
                let left = fields.get_run(code, &position);
                let merged = combine(code, self.operator, &left, elements);
                fields.set_run(code, &position, &merged);
            },
        );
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
                self.find_after(code, &bin, self.entries.earlier.at(entry));
                code.store(self.latest, &bin, self.found);
                self.entries
                    .read(code, entry, &|code, fields, column| self.write(code, fields, column));
            });
            code.assign(level, level + 1);
        });
        code.store(self.starts, level, self.leaf);
        code.assign(self.leaf, self.end);
        code.assign(self.leaves, self.leaves + 1);
    }
}
