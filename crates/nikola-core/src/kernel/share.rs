//! Finds kernels that differ only in their variables and in the numbers of their checks, as those
//! of a model's equal layers do. They then share one function, and the C compiles that much sooner.

use super::alike::{Likeness, kernel_likeness};
use super::outline::size;
use super::{Block, Expr, Kind, Stmt, Var};
use crate::ir::{Constant, Map};

/// How many earlier kernels of its size each is compared with.
const MAX_MODELS: usize = 32;

/// A kernel that an earlier one can stand for.
pub struct Twin {
    /// The earlier one's task number, which tells it from all others.
    pub model: Var,
    /// Its own variable for each of the earlier one's.
    pub names: Map<Var, Var>,
}

/// The twins in `main`, by their task numbers. Each kernel that is shared now adds a variable to
/// the numbers of its checks, and `next_var` numbers those.
pub fn twins(main: &mut Block, next_var: &mut u32) -> Map<Var, Twin> {
    let mut launches = Vec::new();
    find_launches(main, &mut launches);
    let mut families = Vec::<(&mut Stmt, Vec<(&mut Stmt, Likeness)>)>::new();
    let mut by_size = Map::<usize, Vec<usize>>::default();
    for launch in launches {
        let models = by_size.entry(size(launch)).or_default();
        let compare =
            |&family: &usize| Some((family, kernel_likeness(families[family].0, launch)?));
        match models.iter().rev().take(MAX_MODELS).find_map(compare) {
            Some((family, likeness)) => families[family].1.push((launch, likeness)),
            None => {
                models.push(families.len());
                families.push((launch, Vec::new()));
            }
        }
    }

    let mut twins = Map::default();
    for (model, copies) in families.into_iter().filter(|(_, copies)| !copies.is_empty()) {
        let task = task_of(model);
        let own_shift = copies[0].1.shift.map(|_| with_shift(model, 0, next_var));
        model.rewrite(&|expr| match (expr, own_shift) {
            (Expr::Call("fail", kinds, mut given), Some(shift)) => {
                given[1] = shift + &given[1];
                Expr::Call("fail", kinds, given)
            }
            (other, _) => other,
        });
        for (copy, Likeness { mut names, shift }) in copies {
            let own_task = task_of(copy);
            names.extend(own_shift.zip(shift.map(|shift| with_shift(copy, shift, next_var))));
            twins.insert(own_task, Twin { model: task, names });
        }
    }
    twins
}

fn find_launches<'b>(block: &'b mut Block, found: &mut Vec<&'b mut Stmt>) {
    for stmt in block {
        match stmt {
            Stmt::Launch { .. } => found.push(stmt),
            _ => stmt.blocks_mut().for_each(|inner| find_launches(inner, found)),
        }
    }
}

fn task_of(launch: &Stmt) -> Var {
    launch.declares().expect("a launch has a task number")
}

/// Declares a new variable for `shift` before `launch`.
fn with_shift(launch: &mut Stmt, shift: i64, next_var: &mut u32) -> Var {
    let var = Var { id: *next_var, role: "check_shift", kind: Kind::INDEX };
    *next_var += 1;
    let inner = std::mem::replace(launch, Stmt::Scope(Block::new()));
    *launch = Stmt::Scope(vec![Stmt::Declare(var, Constant::index(shift).into()), inner]);
    var
}
