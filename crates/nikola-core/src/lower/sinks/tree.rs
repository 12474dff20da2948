//! The canonical tree of a reduction: across the lanes of vectors, and over a stack of blocks.

use super::columns::Columns;
use crate::ir::{RegionId, ScalarType, SiteId};
use crate::kernel::{Expr, Var, call};
use crate::lower::Lowerer;
use crate::lower::lanes::{Group, Lanes};

/// `left ⊕ right`, in the current group.
pub fn combine(
    code: &mut Lowerer,
    operator: RegionId,
    left: &[Lanes],
    right: &[Lanes],
) -> Vec<Lanes> {
    code.apply_region(operator, left.iter().chain(right).cloned())
}

/// The perfect tree over `nodes`, of which there are a power of two.
pub fn perfect_tree(
    code: &mut Lowerer,
    operator: RegionId,
    mut nodes: Vec<Vec<Lanes>>,
) -> Vec<Lanes> {
    while nodes.len() > 1 {
        nodes = nodes.chunks(2).map(|pair| combine(code, operator, &pair[0], &pair[1])).collect();
    }
    nodes.remove(0)
}

/// The perfect tree over all lanes of the group, as scalars.
pub fn across_lanes(
    code: &mut Lowerer,
    fields: &[Lanes],
    operator: impl Fn(&mut Lowerer, &[Lanes], &[Lanes]) -> Vec<Lanes>,
) -> Vec<Lanes> {
    let mut fields = fields.to_vec();
    // Which node of the current level each lane holds. Letting them get out of order keeps most
    // shuffles within 16 bytes, where they are cheap.
    let mut nodes: Vec<usize> = (0..code.group.lanes).collect();
    let mut may_reorder = true;
    while nodes.len() > 1 {
        let size = fields[0].natural_type().size();
        may_reorder &= fields
            .iter()
            .all(|field| field.natural_type().size() == size && field.ty != ScalarType::Bool);
        let (per_vector, per_chunk) = (code.width / size, 16 / size);
        let mut lefts: Vec<usize> =
            (0..nodes.len()).filter(|&lane| nodes[lane].is_multiple_of(2)).collect();
        if may_reorder {
            lefts.sort_by_key(|lane| (lane / (2 * per_vector), lane % per_vector / per_chunk));
        }
        let sibling = |&left: &usize| {
            nodes.iter().position(|&node| node == nodes[left] + 1).expect("nodes come in pairs")
        };
        let rights: Vec<usize> = lefts.iter().map(sibling).collect();
        let [left, right] = code.in_group(Group::full(nodes.len()), |code| {
            [&lefts, &rights].map(|picks| {
                fields.iter().map(|field| code.pick_lanes(field, picks)).collect::<Vec<_>>()
            })
        });
        nodes = lefts.iter().map(|&lane| nodes[lane] / 2).collect();
        fields = code.in_group(Group::full(nodes.len()), |code| operator(code, &left, &right));
    }
    fields
}

/// At level `k`, the tree over an aligned block of `2^k`, for each set bit of the count so far.
#[derive(Clone)]
pub struct Stack {
    pub operator: RegionId,
    pub blocks: Columns,
}

impl Stack {
    pub fn new(code: &mut Lowerer, operator: RegionId, types: &[ScalarType], site: SiteId) -> Self {
        Self { operator, blocks: Columns::table(code, "blocks", types, 64, site) }
    }

    /// A nest has a stack in each lane.
    fn group(&self, code: &Lowerer) -> Group {
        if self.blocks.lanes == 1 { Group::SCALAR } else { code.group.clone() }
    }

    /// Adds the block of `2^level` elements that comes after `done` others. It merges with its left
    /// neighbours as a binary counter carries. Gives the merged block, and its level.
    pub fn push(
        &self,
        code: &mut Lowerer,
        block: &[Lanes],
        done: Expr,
        level: impl Into<Expr>,
    ) -> (Vec<Lanes>, Var) {
        code.in_group(self.group(code), |code| {
            let (block, level) = (code.variables(block), code.declare_index("level", level));
            code.while_true((done >> level) & 1, |code| {
                let left = self.blocks.get(code, level);
                let merged = combine(code, self.operator, &left, &block);
                code.set_all_lanes(&block, &merged);
                code.assign(level, level + 1);
            });
            self.blocks.set(code, level, &block);
            (block, level)
        })
    }

    /// Takes the last `count` elements, which start a group and do not fill it. It makes every block
    /// that such a count can have, since a branch for each would often be mispredicted.
    pub fn set_tail(&self, code: &mut Lowerer, elements: &[Lanes], count: Var) {
        let lanes = code.group.lanes;
        let local = |field: &Lanes| code.local("tail", field.ty, lanes);
        let tail = Columns { fields: elements.iter().map(local).collect(), lanes: 1 };
        code.in_group(Group::full(lanes), |code| tail.set_run(code, &0.into(), elements));
        code.in_group(Group::SCALAR, |code| {
            for level in 0..lanes.ilog2() as usize {
                let first = code.declare_index("first", count & (lanes - (2 << level)));
                let nodes: Vec<_> =
                    (0..1usize << level).map(|leaf| tail.get(code, first + leaf)).collect();
                let block = perfect_tree(code, self.operator, nodes);
                self.blocks.set(code, level, &block);
            }
        });
    }

    /// `seed`, and then the blocks of `count` elements, the largest first.
    pub fn total(&self, code: &mut Lowerer, seed: &[Lanes], count: Var) -> Vec<Lanes> {
        let (total, rest) = (code.variables(seed), code.declare_index("rest", count));
        code.while_true(rest.into(), |code| {
            let level = code.declare_index("level", call("top_bit", &[], [rest.into()]));
            let block = self.blocks.get(code, level);
            let longer = combine(code, self.operator, &total, &block);
            code.set_all_lanes(&total, &longer);
            code.assign(rest, rest - call("power_of_two", &[], [level.into()]));
        });
        total
    }
}
