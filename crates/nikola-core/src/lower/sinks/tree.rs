//! The canonical tree of a reduction: across the lanes of vectors, and over a stack of blocks.

use super::columns::Columns;
use crate::ir::{RegionId, ScalarType, SiteId};
use crate::kernel::{Expr, Var, Writer, call};
use crate::lower::Lowerer;
use crate::lower::lanes::{Group, Lanes};
use nikola_lang::library::array::identity;

/// Short rows differ in these levels of a stack. An identity, which is kept at a level that no count
/// reaches, stands in for those that are empty, since a branch for each would often be mispredicted.
const LOW_LEVELS: usize = 3;
const NO_BLOCK: usize = 63;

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

/// One level of the perfect tree over a group.
pub struct Level {
    pub fields: Vec<Lanes>,
    /// Which node each lane holds. Letting them get out of order keeps most shuffles within 16
    /// bytes, where they are cheap.
    pub nodes: Vec<usize>,
}

impl Level {
    pub fn of(elements: &[Lanes], count: usize) -> Self {
        Self { fields: elements.to_vec(), nodes: (0..count).collect() }
    }

    /// The top of a level that is in one vector. Each left node stays in its lane, so a step costs one
    /// shuffle, and the other lanes fill with junk.
    fn root(self, code: &mut Lowerer, operator: RegionId) -> Self {
        let Self { mut fields, nodes } = self;
        code.in_group(Group::full(nodes.len()), |code| {
            for bit in (0..nodes.len().ilog2()).map(|level| 1 << level) {
                let sibling = |node: &usize| {
                    nodes
                        .iter()
                        .position(|other| *other == node ^ bit)
                        .expect("nodes come in pairs")
                };
                let siblings: Vec<_> = nodes.iter().map(sibling).collect();
                let right: Vec<_> =
                    fields.iter().map(|field| code.pick_lanes(field, &siblings)).collect();
                fields = combine(code, operator, &fields, &right);
            }
            let first = nodes.iter().position(|&node| node == 0).expect("there is a node");
            Self {
                fields: fields.iter().map(|field| code.pick_lanes(field, &[first])).collect(),
                nodes: vec![0],
            }
        })
    }

    /// The level that has `count` nodes.
    pub fn climb(self, code: &mut Lowerer, operator: RegionId, count: usize) -> Self {
        let Self { mut fields, mut nodes } = self;
        let mut may_reorder = true;
        while nodes.len() > count {
            let is_one_vector =
                |field: &Lanes| nodes.len() <= code.per_vector(field.natural_type());
            if count == 1 && fields.iter().all(is_one_vector) {
                return Self { fields, nodes }.root(code, operator);
            }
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
            fields = code
                .in_group(Group::full(nodes.len()), |code| combine(code, operator, &left, &right));
        }
        Self { fields, nodes }
    }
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
        // Each block of a level is in the lane of its first element.
        let mut blocks = elements.to_vec();
        for level in 0..lanes.ilog2() as usize {
            let local = |field: &Lanes| code.local("tail", field.ty, lanes);
            let tail = Columns { fields: elements.iter().map(local).collect(), lanes: 1 };
            code.in_group(Group::full(lanes), |code| {
                if level > 0 {
                    let siblings: Vec<_> =
                        (0..lanes).map(|lane| lane ^ (1 << (level - 1))).collect();
                    let right: Vec<_> =
                        blocks.iter().map(|field| code.pick_lanes(field, &siblings)).collect();
                    blocks = combine(code, self.operator, &blocks, &right);
                }
                tail.set_run(code, &0.into(), &blocks);
            });
            code.in_group(Group::SCALAR, |code| {
                let block = tail.get(code, count & (lanes - (2 << level)));
                self.blocks.set(code, level, &block);
            });
        }
    }

    /// `seed`, and then the blocks of `count` elements, the largest first.
    pub fn total(&self, code: &mut Lowerer, seed: &[Lanes], count: Var) -> Vec<Lanes> {
        let ty = seed[0].ty;
        let identity = code.function.plain_operator(self.operator).and_then(|op| identity(op, ty));
        let unrolled = if identity.is_some() && self.blocks.lanes == 1 { LOW_LEVELS } else { 0 };
        let (total, rest) =
            (code.variables(seed), code.declare_index("rest", count >> unrolled << unrolled));
        code.while_true(rest.into(), |code| {
            let level = code.declare_index("level", call("top_bit", &[], [rest.into()]));
            let block = self.blocks.get(code, level);
            let longer = combine(code, self.operator, &total, &block);
            code.set_all_lanes(&total, &longer);
            code.assign(rest, rest - call("power_of_two", &[], [level.into()]));
        });
        let Some(identity) = identity.filter(|_| unrolled > 0) else { return total };
        self.blocks.set(code, NO_BLOCK, &[Lanes::constant(identity)]);
        (0..unrolled).rev().fold(total, |total, level| {
            let block = self
                .blocks
                .get(code, Expr::from(NO_BLOCK) - ((count >> level) & 1) * (NO_BLOCK - level));
            combine(code, self.operator, &total, &block)
        })
    }
}
