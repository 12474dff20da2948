//! Moves branches into functions where a call costs little, so that the C compiles sooner. Rare
//! branches that are alike become one function, and a function that is most of the program gives up
//! branches, which another process can then compile.

use super::alike::renaming;
use super::outline::{can_move, routine_of};
use super::{Block, Expr, Routine, Stmt};
use crate::ir::Map;

/// The fewest statements that are worth a function.
const LEAST: usize = 40;
/// Beside a loop with this many statements in each turn, a call is lost.
const LONG_TURN: usize = 80;
/// A function with fewer statements compiles about as fast as the compiler starts.
const SHORT: usize = 300;
const MAX_MOVES: usize = 4;

pub fn spread(main: &mut Block, routines: &mut Vec<Routine>) {
    share_rare_arms(main, routines);
    for _ in 0..MAX_MOVES {
        let number = routines.len();
        let total: usize = bodies(main, routines).map(|body| length(body)).sum();
        let longest = bodies(main, routines).max_by_key(|body| length(body));
        let longest = longest.filter(|body| length(body) > SHORT.max(total * 11 / 20));
        let Some(arm) = longest.and_then(best_arm) else { break };
        let routine = move_out(arm, number);
        routines.push(routine);
    }
    put_callees_first(main, routines);
}

fn bodies<'b>(
    main: &'b mut Block,
    routines: &'b mut [Routine],
) -> impl Iterator<Item = &'b mut Block> {
    routines.iter_mut().map(|routine| &mut routine.body).chain([main])
}

fn length(block: &Block) -> usize {
    let own = |stmt: &Stmt| match stmt {
        Stmt::Call { inputs, outputs, .. } => 1 + inputs.len() + outputs.len(),
        _ => 1 + stmt.blocks().map(length).sum::<usize>(),
    };
    block.iter().map(own).sum()
}

fn is_rare(condition: &Expr) -> bool {
    matches!(condition, Expr::Call("unlikely", ..))
}

/// Whether `block` has a loop with long turns that is under no further condition.
fn has_long_turns(block: &Block) -> bool {
    block.iter().any(|stmt| match stmt {
        Stmt::Loop(_, body) => body.len() >= LONG_TURN || has_long_turns(body),
        _ => false,
    })
}

/// Gives the outermost arms in `block` that can move and that `is_wanted`, with their conditions.
fn find_arms<'b>(
    block: &'b mut Block,
    is_wanted: &dyn Fn(&Expr, &Block) -> bool,
    found: &mut Vec<&'b mut Block>,
) {
    for stmt in block {
        let is_found = matches!(stmt, Stmt::If(condition, arm, _)
            if is_wanted(condition, arm) && length(arm) >= LEAST && arm.iter().all(can_move));
        let mut blocks = stmt.blocks_mut();
        if is_found {
            found.extend(blocks.next());
        }
        blocks.for_each(|inner| find_arms(inner, is_wanted, found));
    }
}

/// The arm whose move leaves the two functions closest in length.
fn best_arm(body: &mut Block) -> Option<&mut Block> {
    let (whole, mut arms) = (length(body), Vec::new());
    let is_wanted = |condition: &Expr, arm: &Block| {
        (is_rare(condition) || has_long_turns(arm)) && length(arm) + LEAST <= whole
    };
    find_arms(body, &is_wanted, &mut arms);
    arms.into_iter().min_by_key(|arm| length(arm).abs_diff(whole / 2))
}

/// Makes `arm` the routine with this number, and leaves a call in its place.
fn move_out(arm: &mut Block, number: usize) -> Routine {
    let routine = routine_of(format!("branch_{number}"), std::mem::take(arm), None);
    let (inputs, outputs) = (routine.inputs.clone(), routine.outputs.clone());
    arm.push(Stmt::Call { routine: number, inputs, outputs, tasks: None });
    routine
}

fn share_rare_arms(main: &mut Block, routines: &mut Vec<Routine>) {
    /// How many earlier arms each is compared with.
    const MAX_MODELS: usize = 16;
    let (first_number, mut arms) = (routines.len(), Vec::new());
    bodies(main, routines).for_each(|body| find_arms(body, &|test, _| is_rare(test), &mut arms));

    let (mut families, mut by_length) = (Vec::new(), Map::<usize, Vec<usize>>::default());
    for arm in arms {
        let models = by_length.entry(length(arm)).or_default();
        let alike = models.iter().rev().take(MAX_MODELS).find_map(|&family| {
            let (model, _): &(&mut Block, Vec<_>) = &families[family];
            Some((family, renaming(model, arm)?))
        });
        match alike {
            Some((family, names)) => families[family].1.push((arm, names)),
            None => {
                models.push(families.len());
                families.push((arm, Vec::new()));
            }
        }
    }

    let mut shared = Vec::new();
    for (model, copies) in families.into_iter().filter(|(_, copies)| !copies.is_empty()) {
        let number = first_number + shared.len();
        let routine = move_out(model, number);
        for (arm, names) in copies {
            let [inputs, outputs] = [&routine.inputs, &routine.outputs]
                .map(|vars| vars.iter().map(|var| names[var]).collect());
            *arm = vec![Stmt::Call { routine: number, inputs, outputs, tasks: None }];
        }
        shared.push(routine);
    }
    routines.extend(shared);
}

fn put_callees_first(main: &mut Block, routines: &mut Vec<Routine>) {
    let mut unplaced: Vec<_> = routines.drain(..).map(Some).collect();
    place_callees(main, &mut unplaced, &mut Map::default(), routines);
}

fn place_callees(
    block: &mut Block,
    unplaced: &mut [Option<Routine>],
    places: &mut Map<usize, usize>,
    placed: &mut Vec<Routine>,
) {
    for stmt in block {
        stmt.blocks_mut().for_each(|inner| place_callees(inner, unplaced, places, placed));
        let Stmt::Call { routine: number, .. } = stmt else { continue };
        if let Some(mut routine) = unplaced[*number].take() {
            place_callees(&mut routine.body, unplaced, places, placed);
            places.insert(*number, placed.len());
            placed.push(routine);
        }
        *number = places[number];
    }
}
