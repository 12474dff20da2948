//! Kernels, and their launches.

use super::heap::{GUESSED_LENGTH, Heap};
use super::{BLOCK, Level, Lowerer};
use nikola_core::ir::{Map, Set, SiteId, ValueId};
use nikola_core::kernel::{Block, Expr, Kind, Stmt, Var, Writer, call, instance, prune};

pub struct Kernel {
    pub heading: String,
    /// The variables of the host that it reads.
    pub inputs: Vec<Var>,
    pub body: Block,
    pub threads: usize,
    /// How many blocks must fit a multiprocessor at once, if that is to limit its registers.
    pub resident: Option<usize>,
    pub can_fail: bool,
    is_repeated: bool,
}

/// What a kernel needs, while it is being written.
pub struct Draft {
    /// The values before this one are the host's.
    pub first: ValueId,
    /// Of the teams, and of the threads.
    pub heaps: [Option<Heap>; 2],
    /// A guess by the host at the length of the next array.
    pub length: Expr,
    /// The variables that it reads its cells into.
    pub cells: Map<usize, Var>,
}

pub struct Grid {
    pub blocks: Expr,
    pub threads: usize,
    /// The threads in a team.
    pub width: Expr,
    /// Bytes of dynamic shared memory.
    pub shared: Expr,
    pub resident: Option<usize>,
}

impl Grid {
    pub fn new(blocks: impl Into<Expr>) -> Self {
        Self {
            blocks: blocks.into(),
            threads: BLOCK,
            width: 1.into(),
            shared: 0.into(),
            resident: None,
        }
    }

    pub fn one_thread() -> Self {
        Self { threads: 1, ..Self::new(1) }
    }
}

/// The operation that kernels are being written for.
#[derive(Clone, Default)]
pub struct Subject {
    pub heading: String,
    pub site: Option<SiteId>,
    /// Its first value.
    pub first: Option<ValueId>,
}

/// A kernel does nothing after a failure, since it may trust what that check would have shown.
pub fn add_guards(kernels: &mut [Kernel]) {
    let (any_can_fail, mut may_have_failed) = (kernels.iter().any(|kernel| kernel.can_fail), false);
    for kernel in kernels {
        if may_have_failed || kernel.is_repeated && any_can_fail {
            kernel.body.insert(0, Stmt::Try(call("failed_earlier", &[], [Expr::Worker])));
        }
        may_have_failed |= kernel.can_fail;
    }
}

fn free_variables(body: &Block) -> Vec<Var> {
    let (mut read, mut declared) = (Set::default(), Set::default());
    for stmt in body {
        stmt.walk(&mut |stmt| {
            stmt.reads(&mut |var| _ = read.insert(var));
            declared.extend(stmt.declares());
            if let Stmt::Closure { params, .. } = stmt {
                declared.extend(params);
            }
        });
    }
    let mut free: Vec<_> = read.difference(&declared).copied().collect();
    free.sort_by_key(|var| var.id);
    free
}

impl Lowerer<'_> {
    pub(super) fn draft(&mut self) -> &mut Draft {
        self.draft.as_mut().expect("a kernel is being written")
    }

    /// This thread's team of at most `most`.
    pub(super) fn join(&mut self, most: usize, width: impl Into<Expr>) -> Var {
        self.declare("team", Kind::Inferred, instance("join", &[], &[most], [width.into()]))
    }

    /// Writes a kernel, at the level of a thread, and launches it unless the grid is empty.
    pub(super) fn launch(&mut self, what: &str, mut grid: Grid, write: impl FnOnce(&mut Self)) {
        let (Subject { heading, site, first }, checks) =
            (self.notes.subject.clone(), self.check_count);
        let (first, length) = (first.unwrap_or(ValueId(0)), GUESSED_LENGTH.into());
        self.draft = Some(Draft { first, heaps: [None, None], length, cells: Map::default() });
        let code = self.nested(|this| {
            this.at_level(Level::Thread, |this| {
                let alone = this.join(1, 1);
                this.with_heap(alone, write)
            })
        });
        let draft = self.draft.take().expect("it was just begun");
        let mut cells: Vec<_> = draft.cells.into_iter().collect();
        cells.sort_by_key(|&(cell, _)| cell);
        let read = |(cell, var): (usize, Var)| {
            Stmt::Declare(var, instance("cell", &[var.kind], &[], [Expr::Worker, cell.into()]))
        };
        let mut body: Block = cells.into_iter().map(read).chain(code).collect();
        prune(&mut body, self.code.var_count);

        let heaps = self.allocate_heaps(draft.heaps, &mut grid, site.unwrap_or(SiteId(0)));
        let inputs = free_variables(&body);
        let head = [self.kernels.len().into(), grid.blocks, grid.shared];
        self.run("launch", head.into_iter().chain(inputs.iter().map(|&var| var.into())));
        heaps.iter().for_each(|heap| self.release(heap));
        self.kernels.push(Kernel {
            heading: [&*heading, what]
                .into_iter()
                .filter(|part| !part.is_empty())
                .collect::<Vec<_>>()
                .join(": "),
            inputs,
            body,
            threads: grid.threads,
            resident: grid.resident,
            can_fail: self.check_count > checks,
            is_repeated: self.loop_depth > 0,
        });
    }
}
