//! Cuts a program into functions: one for each launch, and one for each stretch of a long block,
//! since C compilers take quadratic time on long functions, and then crash.

use super::share::{Twin, twins};
use super::spill::Spiller;
use super::spread::spread;
use super::{Block, Expr, Stmt, Var};
use crate::ir::{Map, Set};

/// About how many statements a function may have.
const STRETCH: usize = 1000;

/// A function, which takes its variables in one struct.
pub struct Routine {
    pub name: String,
    pub inputs: Vec<Var>,
    /// What it changes or declares for the code after it.
    pub outputs: Vec<Var>,
    /// A kernel's task number.
    pub task: Option<Var>,
    pub body: Block,
}

/// The routines that `main` now calls, each after those that it calls.
pub fn outline(main: &mut Block, width: usize) -> Vec<Routine> {
    let mut next_var = 0;
    main.iter().for_each(|stmt| {
        stmt.walk(&mut |stmt| next_var = next_var.max(stmt.declares().map_or(0, |var| var.id + 1)))
    });
    let twins = twins(main, &mut next_var);
    let spiller = Spiller { width, next_var, spilled: Set::default() };
    let mut outliner = Outliner {
        routines: Vec::new(),
        reads: Map::default(),
        spiller,
        twins,
        kernels: Map::default(),
    };
    main.iter().for_each(|stmt| count_reads(stmt, &mut outliner.reads));
    outliner.block(main);
    spread(main, &mut outliner.routines);
    outliner.routines
}

struct Outliner {
    routines: Vec<Routine>,
    /// How often each variable is mentioned in the code that has not moved out of reach.
    reads: Map<Var, usize>,
    spiller: Spiller,
    /// Both by task number: the kernels that need no routine, and the routines of the others.
    twins: Map<Var, Twin>,
    kernels: Map<Var, usize>,
}

fn count_reads(stmt: &Stmt, counts: &mut Map<Var, usize>) {
    stmt.walk(&mut |stmt| {
        let mut count = |var| *counts.entry(var).or_default() += 1;
        stmt.reads(&mut count);
        stmt.writes().iter().copied().for_each(count);
    });
}

/// An array on the stack counts by its bytes. gcc may give each its own place, whatever their
/// scopes, so only cutting the function bounds its frame.
pub(super) fn size(stmt: &Stmt) -> usize {
    match stmt {
        Stmt::Local(var, length) => 1 + length * var.kind.scalar().size() / 16,
        _ => 1 + stmt.blocks().flatten().map(size).sum::<usize>(),
    }
}

/// Whether no `break` in it leaves it.
pub(super) fn can_move(stmt: &Stmt) -> bool {
    let (mut own_loops, mut leaves) = (Set::default(), false);
    stmt.walk(&mut |inner| match inner {
        Stmt::Loop(id, _) => _ = own_loops.insert(*id),
        Stmt::Break(id, _) => leaves |= !own_loops.contains(id),
        _ => {}
    });
    !leaves
}

/// The pieces of a long block, in order, and whether each is to become a routine.
fn cut(block: Block) -> Vec<(Block, bool)> {
    let (locals, rest): (Block, Block) =
        block.into_iter().partition(|stmt| matches!(stmt, Stmt::Local(..)));
    let (mut pieces, mut length) = (vec![(locals, false), (Block::new(), false)], 0);
    for stmt in rest {
        if !can_move(&stmt) {
            pieces.extend([(vec![stmt], false), (Block::new(), false)]);
            length = 0;
            continue;
        }
        if length >= STRETCH {
            pieces.push((Block::new(), false));
            length = 0;
        }
        length += size(&stmt);
        let (piece, moves) = pieces.last_mut().expect("a piece is open");
        piece.push(stmt);
        *moves = length >= STRETCH / 10;
    }
    pieces
}

/// A routine that takes the variables which `body` uses, and gives back those that it changes.
pub(super) fn routine_of(name: String, body: Block, task: Option<Var>) -> Routine {
    let mut used = Map::default();
    let (mut declared, mut changed) = (Set::from_iter(task), Set::<Var>::default());
    for stmt in &body {
        count_reads(stmt, &mut used);
        stmt.walk(&mut |stmt| {
            declared.extend(stmt.declares());
            changed.extend(stmt.writes());
        });
    }
    let mut inputs: Vec<Var> = used.into_keys().filter(|var| !declared.contains(var)).collect();
    inputs.sort_by_key(|var| var.id);
    let outputs = inputs.iter().copied().filter(|var| changed.contains(var)).collect();
    Routine { name, inputs, outputs, task, body }
}

impl Outliner {
    fn block(&mut self, block: &mut Block) {
        for stmt in block.iter_mut() {
            if let Stmt::Launch { task, tasks, .. } = *stmt
                && let Some(twin) = self.twins.remove(&task)
            {
                *stmt = self.call_model(stmt, &twin, tasks);
                continue;
            }
            stmt.blocks_mut().for_each(|inner| self.block(inner));
            if let Stmt::Launch { task, tasks, body } = stmt {
                self.kernels.insert(*task, self.routines.len());
                let body = std::mem::take(body);
                *stmt = self
                    .extract(format!("kernel_{}", self.routines.len()), body, Some((*task, *tasks)))
                    .remove(0);
            }
        }
        if block.iter().map(size).sum::<usize>() <= STRETCH + STRETCH / 2 {
            return;
        }
        let mut pieces = cut(std::mem::take(block));
        // The counts must follow what spilling adds.
        let recount = |reads: &mut Map<Var, usize>,
                       pieces: &[(Block, bool)],
                       change: fn(usize, usize) -> usize| {
            let mut counts = Map::default();
            pieces
                .iter()
                .flat_map(|(piece, _)| piece)
                .for_each(|stmt| count_reads(stmt, &mut counts));
            for (var, count) in counts {
                let total = reads.entry(var).or_default();
                *total = change(*total, count);
            }
        };
        recount(&mut self.reads, &pieces, |total, count| total - count);
        *block = self.spiller.spill(&mut pieces);
        recount(&mut self.reads, &pieces, |total, count| total + count);
        for (piece, moves) in pieces {
            let name = format!("part_{}", self.routines.len());
            block.extend(if moves { self.extract(name, piece, None) } else { piece });
        }
    }

    /// The call that takes the place of `launch`.
    fn call_model(&mut self, launch: &Stmt, twin: &Twin, tasks: Var) -> Stmt {
        let mut inside = Map::default();
        count_reads(launch, &mut inside);
        for (var, count) in inside {
            self.reads.entry(var).and_modify(|total| *total -= count);
        }
        let routine = self.kernels[&twin.model];
        let model = &self.routines[routine];
        let [inputs, outputs] = [&model.inputs, &model.outputs]
            .map(|vars| vars.iter().map(|var| twin.names[var]).collect());
        let call = Stmt::Call { routine, inputs, outputs, tasks: Some(tasks) };
        count_reads(&call, &mut self.reads);
        call
    }

    /// Makes a routine of `body`, and gives the statements that take its place.
    fn extract(&mut self, name: String, body: Block, launch: Option<(Var, Var)>) -> Block {
        let mut inside = Map::default();
        body.iter().for_each(|stmt| count_reads(stmt, &mut inside));
        let (task, tasks) = launch.unzip();
        let mut routine = routine_of(name, body, task);

        // What the code after it reads is declared by the caller, and set by the routine.
        let mut replacement = Block::new();
        for stmt in &routine.body {
            if let Stmt::Declare(var, _) = *stmt
                && self.reads.get(&var) > inside.get(&var)
                && !self.spiller.spilled.contains(&var)
            {
                replacement.push(Stmt::Declare(var, Expr::zero(var.kind)));
                routine.outputs.push(var);
            }
        }
        for (var, count) in inside {
            self.reads.entry(var).and_modify(|total| *total -= count);
        }
        // The call reads the number of tasks in place of the launch.
        tasks.inspect(|&tasks| _ = self.reads.entry(tasks).and_modify(|total| *total -= 1));
        let call = Stmt::Call {
            routine: self.routines.len(),
            inputs: routine.inputs.clone(),
            outputs: routine.outputs.clone(),
            tasks,
        };
        count_reads(&call, &mut self.reads);
        replacement.push(call);
        self.routines.push(routine);
        replacement
    }
}
