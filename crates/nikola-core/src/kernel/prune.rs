//! Drops the variables that nothing reads, so lowering may write what it might not need.

use super::{Block, Stmt, Var};
use crate::ir::Map;

pub fn prune(block: &mut Block, var_count: usize) {
    let mut sources = Map::<u32, Vec<Var>>::default();
    let mut pending = Vec::new();
    let mut note = |stmt: &Stmt| match stmt {
        Stmt::Declare(var, _) | Stmt::Assign(var, _) => {
            let sources = sources.entry(var.id).or_default();
            stmt.reads(&mut |read| sources.push(read));
        }
        _ => stmt.reads(&mut |read| pending.push(read)),
    };
    block.iter().for_each(|stmt| stmt.walk(&mut note));

    let mut is_read = vec![false; var_count];
    while let Some(var) = pending.pop() {
        is_read[var.id as usize] = true;
        pending.extend(sources.remove(&var.id).unwrap_or_default());
    }
    sweep(block, &is_read);
}

fn sweep(block: &mut Block, is_read: &[bool]) {
    block.retain_mut(|stmt| {
        stmt.blocks_mut().for_each(|inner| sweep(inner, is_read));
        match stmt {
            Stmt::Declare(var, _) | Stmt::Assign(var, _) | Stmt::Local(var, _) => {
                is_read[var.id as usize]
            }
            _ => true,
        }
    });
}
