//! Drops the variables that nothing reads and the checks that cannot fail again, so lowering may
//! write what it might not need.

use super::{Block, Expr, Stmt, Var};
use crate::ir::{Map, Set};

pub fn prune(block: &mut Block, var_count: usize) {
    let mut changed = Set::default();
    block.iter().for_each(|stmt| stmt.walk(&mut |stmt| changed.extend(stmt.writes())));
    drop_passed_checks(block, &changed, &mut Set::default());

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

/// `holding` has the variables that a check on the way here has found true.
fn drop_passed_checks(block: &mut Block, changed: &Set<Var>, holding: &mut Set<Var>) {
    let mut found = Vec::new();
    block.retain_mut(|stmt| {
        stmt.blocks_mut().for_each(|inner| drop_passed_checks(inner, changed, holding));
        let Stmt::Try(Expr::Infix("&&", test)) = stmt else { return true };
        let Expr::Not(condition) = &test[0] else { return true };
        match **condition {
            Expr::Var(var) if holding.contains(&var) => return false,
            Expr::Var(var) if !changed.contains(&var) => {
                holding.insert(var);
                found.push(var);
            }
            _ => {}
        }
        true
    });
    found.iter().for_each(|var| _ = holding.remove(var));
}
