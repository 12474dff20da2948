//! The kernel IR: typed variables, flat buffers, structured control, and named helpers.
//!
//! A program's host plan and its kernels are one tree of it, in which [`Stmt::Launch`] marks the
//! parallel parts. `prune` drops what nothing reads, `outline` cuts the tree into functions, and
//! `print` writes those as C. The printer decides nothing.

mod alike;
mod expr;
mod outline;
mod print;
mod prune;
mod share;
mod spill;
mod spread;
mod writer;

pub use expr::{Expr, Kind, Var, call, instance};
pub use outline::{Routine, outline};
pub use print::{Piece, comment_text, print, print_block};
pub use prune::prune;
pub use writer::{Code, Writer};

nikola_lang::table_id!(LoopId);

pub type Block = Vec<Stmt>;

#[derive(Debug)]
pub enum Stmt {
    Comment(String),
    Declare(Var, Expr),
    /// An array on the stack, and its length.
    Local(Var, usize),
    Assign(Var, Expr),
    Store {
        pointer: Var,
        index: Expr,
        value: Expr,
    },
    /// Calls a helper for its effect.
    Do(Expr),
    /// Calls a helper that may record a failure, and returns at once if it gives true.
    Try(Expr),
    If(Expr, Block, Block),
    /// Ends the life of the arrays on the stack that are declared in it.
    Scope(Block),
    For {
        index: Var,
        from: Expr,
        to: Expr,
        body: Block,
    },
    /// Repeats until a `Break` names it.
    Loop(LoopId, Block),
    Break(LoopId, Expr),
    /// Runs `body` for each `task` below `tasks`, in any order and on any thread.
    Launch {
        task: Var,
        tasks: Var,
        body: Block,
    },
    /// In CUDA, a function that sees the variables around it. `Try` returns true from it.
    Closure {
        name: Var,
        params: Vec<Var>,
        body: Block,
        is_inlined: bool,
    },
    /// In CUDA, whether the next loop must be unrolled, or must not.
    Unroll(bool),
    /// Runs an outlined routine: once, or as a launch of `tasks`.
    Call {
        routine: usize,
        inputs: Vec<Var>,
        outputs: Vec<Var>,
        tasks: Option<Var>,
    },
}
nikola_lang::packed!(enum Stmt {
    Comment(text), Declare(var, value), Local(var, length), Assign(var, value),
    Store { pointer, index, value }, Do(effect), Try(effect), If(condition, yes, no), Scope(body),
    For { index, from, to, body }, Loop(id, body), Break(id, condition),
    Launch { task, tasks, body }, Closure { name, params, body, is_inlined }, Unroll(wanted),
    Call { routine, inputs, outputs, tasks },
});

impl Stmt {
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let blocks = match self {
            Self::If(_, yes, no) => [Some(yes), Some(no)],
            Self::For { body, .. }
            | Self::Loop(_, body)
            | Self::Scope(body)
            | Self::Closure { body, .. }
            | Self::Launch { body, .. } => [Some(body), None],
            _ => [None, None],
        };
        blocks.into_iter().flatten()
    }

    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        let blocks = match self {
            Self::If(_, yes, no) => [Some(yes), Some(no)],
            Self::For { body, .. }
            | Self::Loop(_, body)
            | Self::Scope(body)
            | Self::Closure { body, .. }
            | Self::Launch { body, .. } => [Some(body), None],
            _ => [None, None],
        };
        blocks.into_iter().flatten()
    }

    /// Visits it, and then every statement inside it.
    pub fn walk(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        self.blocks().flatten().for_each(|inner| inner.walk(visit));
    }

    /// Visits the variables that it reads, apart from those in its blocks.
    pub fn reads(&self, visit: &mut impl FnMut(Var)) {
        match self {
            Self::Comment(_) | Self::Local(..) | Self::Loop(..) | Self::Scope(_) => {}
            Self::Closure { .. } | Self::Unroll(_) => {}
            Self::Declare(_, value)
            | Self::Assign(_, value)
            | Self::Do(value)
            | Self::Try(value) => value.reads(visit),
            Self::If(condition, ..) | Self::Break(_, condition) => condition.reads(visit),
            Self::Store { pointer, index, value } => {
                visit(*pointer);
                index.reads(visit);
                value.reads(visit);
            }
            Self::For { from, to, .. } => {
                [from, to].into_iter().for_each(|bound| bound.reads(visit))
            }
            Self::Launch { tasks, .. } => visit(*tasks),
            Self::Call { inputs, tasks, .. } => inputs.iter().chain(tasks).copied().for_each(visit),
        }
    }

    /// Applies [`Expr::rewrite`] to every expression in it, at any depth.
    pub fn rewrite(&mut self, change: &impl Fn(Expr) -> Expr) {
        match self {
            Self::Comment(_) | Self::Local(..) | Self::Loop(..) | Self::Scope(_) => {}
            Self::Closure { .. } | Self::Unroll(_) | Self::Launch { .. } | Self::Call { .. } => {}
            Self::Declare(_, value)
            | Self::Assign(_, value)
            | Self::Do(value)
            | Self::Try(value)
            | Self::If(value, ..)
            | Self::Break(_, value) => value.rewrite(change),
            Self::Store { index: first, value: second, .. }
            | Self::For { from: first, to: second, .. } => {
                first.rewrite(change);
                second.rewrite(change);
            }
        }
        self.blocks_mut().flatten().for_each(|inner| inner.rewrite(change));
    }

    /// The variables that it changes, apart from those that its blocks do.
    pub fn writes(&self) -> &[Var] {
        match self {
            Self::Assign(var, _) => std::slice::from_ref(var),
            Self::Call { outputs, .. } => outputs,
            _ => &[],
        }
    }

    /// The variable that it brings into being.
    pub fn declares(&self) -> Option<Var> {
        match *self {
            Self::Declare(var, _) | Self::Local(var, _) | Self::Closure { name: var, .. } => {
                Some(var)
            }
            Self::For { index, .. } | Self::Launch { task: index, .. } => Some(index),
            _ => None,
        }
    }
}
