//! Passes values from one stretch of a long block to later ones through tables. Handed over one by
//! one, many values would make the function that calls the stretches as long as the block was.

use super::{Block, Kind, Stmt, Var, call};
use crate::ir::{Map, ScalarType, Set};
use std::collections::BTreeMap;

/// Up to this many values are better off in variables.
const FEW: usize = 32;

pub struct Spiller {
    /// Bytes in a vector.
    pub width: usize,
    pub next_var: u32,
    /// The variables that each stretch which reads them now declares for itself.
    pub spilled: Set<Var>,
}

fn mentions(block: &Block, visit: &mut impl FnMut(Var)) {
    block.iter().for_each(|stmt| stmt.walk(&mut |stmt| stmt.reads(visit)));
}

impl Spiller {
    /// Rewrites the pieces that will move to routines of their own, and gives the tables.
    pub fn spill(&mut self, pieces: &mut [(Block, bool)]) -> Block {
        let crossing = crossing_values(pieces);
        if crossing.len() <= FEW {
            return Block::new();
        }
        let mut tables = BTreeMap::<ScalarType, (Var, usize)>::new();
        for (var, home, readers) in crossing {
            let ty = var.kind.scalar();
            let (table, length) = tables.entry(ty).or_insert_with(|| {
                self.next_var += 1;
                (Var { id: self.next_var - 1, kind: Kind::Pointer(ty), role: "spills" }, 0)
            });
            let (table, place) = (*table, *length);
            let (store, load, size) = match var.kind {
                Kind::Vector(_) => {
                    let store = Stmt::Do(call("store", &[var.kind], [table + place, var.into()]));
                    (store, call("load", &[var.kind], [table + place]), self.width / ty.size())
                }
                _ => (
                    Stmt::Store { pointer: table, index: place.into(), value: var.into() },
                    table.at(place),
                    1,
                ),
            };
            *length += size;
            pieces[home].0.push(store);
            readers
                .into_iter()
                .for_each(|reader| pieces[reader].0.insert(0, Stmt::Declare(var, load.clone())));
            self.spilled.insert(var);
        }
        tables.into_values().map(|(table, length)| Stmt::Local(table, length)).collect()
    }
}

/// The numbers that one moving piece declares, that never change, and that only other moving pieces
/// read: each with its own piece and with theirs.
fn crossing_values(pieces: &[(Block, bool)]) -> Vec<(Var, usize, Vec<usize>)> {
    let (mut readers, mut unfit) = (Map::<Var, Vec<usize>>::default(), Set::<Var>::default());
    for (number, (block, moves)) in pieces.iter().enumerate() {
        block.iter().for_each(|stmt| stmt.walk(&mut |stmt| unfit.extend(stmt.writes())));
        mentions(block, &mut |var| match (moves, readers.entry(var).or_default()) {
            (false, _) => _ = unfit.insert(var),
            (true, list) if list.last() != Some(&number) => list.push(number),
            _ => {}
        });
    }
    let mut crossing = Vec::new();
    for (home, (block, _)) in pieces.iter().enumerate().filter(|(_, (_, moves))| *moves) {
        for stmt in block {
            if let Stmt::Declare(var @ Var { kind: Kind::Scalar(_) | Kind::Vector(_), .. }, _) =
                stmt
                && !unfit.contains(var)
            {
                let others: Vec<_> = readers
                    .remove(var)
                    .into_iter()
                    .flatten()
                    .filter(|&reader| reader != home)
                    .collect();
                crossing.extend((!others.is_empty()).then_some((*var, home, others)));
            }
        }
    }
    crossing
}
