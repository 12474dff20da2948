//! The canonical order of a reduction. With `T` the perfect tree over an aligned block:
//!
//! ```text
//! P(0) = init        P(m) = P(m - lowbit(m)) ⊕ T[m - lowbit(m), m)
//! ```

use super::data::Datum;
use super::machine::{Data, Machine};
use crate::ir::{BIN_BLOCK_LEVEL, RegionId};
use std::collections::BTreeMap;

impl Machine<'_> {
    pub fn combine(&mut self, operator: RegionId, left: &[Datum], right: &[Datum]) -> Data {
        self.region(operator, left.iter().chain(right).cloned())
    }
}

/// Adds leaf number `position` to `blocks`, which has `T` of one block for each set bit of the
/// count so far, the largest first.
fn carry<T>(blocks: &mut Vec<T>, position: usize, mut block: T, mut merge: impl FnMut(T, T) -> T) {
    for _ in 0..position.trailing_ones() {
        block = merge(blocks.pop().expect("there is a block for each set bit"), block);
    }
    blocks.push(block);
}

pub struct Tree {
    pub operator: RegionId,
    pub blocks: Vec<Data>,
}

impl Tree {
    pub fn new(operator: RegionId) -> Self {
        Self { operator, blocks: Vec::new() }
    }

    pub fn push(&mut self, machine: &mut Machine, position: usize, element: Data) {
        carry(&mut self.blocks, position, element, |left, right| {
            machine.combine(self.operator, &left, &right)
        });
    }

    pub fn total(&self, machine: &mut Machine, init: Data) -> Data {
        self.blocks.iter().fold(init, |total, block| machine.combine(self.operator, &total, block))
    }
}

/// What some inputs have for each bin.
type Table = BTreeMap<usize, Data>;

/// The same tree for each bin. Its leaves are blocks of inputs, folded left to right, and a
/// subtree that has nothing for a bin is skipped.
pub struct Bins {
    pub operator: RegionId,
    blocks: Vec<Table>,
    leaf: Table,
    leaf_number: usize,
}

fn absorb(machine: &mut Machine, operator: RegionId, table: &mut Table, bin: usize, later: Data) {
    let combined = table.get(&bin).map(|earlier| machine.combine(operator, earlier, &later));
    table.insert(bin, combined.unwrap_or(later));
}

impl Bins {
    pub fn new(operator: RegionId) -> Self {
        Self { operator, blocks: Vec::new(), leaf: Table::new(), leaf_number: 0 }
    }

    pub fn add(&mut self, machine: &mut Machine, position: usize, bin: usize, element: Data) {
        if position >> BIN_BLOCK_LEVEL > self.leaf_number {
            self.end_leaf(machine);
        }
        absorb(machine, self.operator, &mut self.leaf, bin, element);
    }

    fn end_leaf(&mut self, machine: &mut Machine) {
        carry(
            &mut self.blocks,
            self.leaf_number,
            std::mem::take(&mut self.leaf),
            |mut left, right| {
                right
                    .into_iter()
                    .for_each(|(bin, later)| absorb(machine, self.operator, &mut left, bin, later));
                left
            },
        );
        self.leaf_number += 1;
    }

    /// What to combine into each bin, in order.
    pub fn finish(mut self, machine: &mut Machine) -> Vec<(usize, Data)> {
        self.end_leaf(machine);
        self.blocks.into_iter().flatten().collect()
    }
}
