//! Groups of a reduction that are reduced only as far as one vector, and wait for their neighbours.
//! The levels above that leave most lanes idle, so they are done for many groups at once.

use super::columns::Columns;
use super::tree::{Level, Stack};
use crate::ir::{ScalarType, SiteId};
use crate::kernel::{Expr, Var, Writer};
use crate::lower::Lowerer;
use crate::lower::lanes::{Group, Lanes};
use std::cell::OnceCell;

/// How many groups wait together.
const GROUPS: usize = 8;

pub struct Waiting {
    vectors: Columns,
    count: Var,
    /// How many elements come before the first group that waits.
    before: Var,
    /// The elements in a group, and the lanes in a vector.
    size: usize,
    each: usize,
    /// Which node of its group each lane holds.
    order: OnceCell<Vec<usize>>,
}

impl Waiting {
    /// `None` unless groups of `size` such elements take several vectors, all alike.
    pub fn new(
        code: &mut Lowerer,
        types: &[ScalarType],
        size: usize,
        site: SiteId,
    ) -> Option<Self> {
        let each = code.per_vector(types[0]);
        let are_alike =
            types.iter().all(|&ty| ty.size() == types[0].size() && ty != ScalarType::Bool);
        (are_alike && size > each && each * GROUPS <= 128).then(|| Self {
            vectors: Columns::table(code, "waiting", types, each * GROUPS, site),
            count: code.declare_index("waiting", 0),
            before: code.declare_index("before", 0),
            size,
            each,
            order: OnceCell::new(),
        })
    }

    /// Takes a full group, which comes after `done` elements.
    pub fn add(&self, code: &mut Lowerer, stack: &Stack, fields: &[Lanes], done: &Expr) {
        let level = Level::of(fields, self.size).climb(code, stack.operator, self.each);
        code.in_group(Group::full(self.each), |code| {
            self.vectors.set_run(code, &(self.count * self.each), &level.fields)
        });
        let order = self.order.get_or_init(|| level.nodes);
        code.assign(self.before, done - self.count * self.size);
        code.assign(self.count, self.count + 1);
        code.when(((done + self.size) & (GROUPS * self.size - 1)).equals(0), |code| {
            code.when(self.count.equals(GROUPS), |code| {
                let nodes = (0..GROUPS)
                    .flat_map(|group| order.iter().map(move |node| group * self.each + node));
                self.push(code, stack, &0.into(), nodes.collect());
                code.assign(self.count, 0);
            });
            // The careful copy may have taken a part of this block.
            if !code.is_unbroken {
                self.flush(code, stack);
            }
        });
    }

    /// Hands the groups that wait to the stack.
    pub fn flush(&self, code: &mut Lowerer, stack: &Stack) {
        let Some(order) = self.order.get() else { return };
        code.for_range(0, self.count, |code, group| {
            self.push(code, stack, &group.into(), order.clone())
        });
        code.assign(self.count, 0);
    }

    fn push(&self, code: &mut Lowerer, stack: &Stack, first: &Expr, nodes: Vec<usize>) {
        let elements = nodes.len() / self.each * self.size;
        code.in_group(Group::full(nodes.len()), |code| {
            let fields = self.vectors.get_run(code, &(first * self.each));
            let block = Level { fields, nodes }.climb(code, stack.operator, 1);
            stack.push(
                code,
                &block.fields,
                self.before + first * self.size,
                elements.ilog2() as usize,
            );
        });
    }
}
