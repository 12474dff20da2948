//! Covering a range of positions with tiles: on the grid, in a team, or on one thread.

use super::launch::Grid;
use super::{BLOCK, Level, Lowerer};
use nikola_core::ir::{ScalarType, SiteId};
use nikola_core::kernel::{Expr, Kind, Stmt, Var, Writer, call, instance};

/// What a thread has of a tile: `runs` of `lanes` neighbouring elements.
#[derive(Clone, Copy, PartialEq)]
pub struct Shape {
    pub runs: usize,
    pub lanes: usize,
}

impl Shape {
    pub const SINGLE: Self = Self { runs: 1, lanes: 1 };

    pub fn size(self) -> usize {
        self.runs * self.lanes
    }
}

pub struct Walk {
    pub what: &'static str,
    pub count: Expr,
    pub shape: Shape,
    /// Whether it needs a last tile that is not full.
    pub has_order: bool,
    /// Whether each tile waits for those before it.
    pub is_chained: bool,
    /// Whether a block has something to hand in at the end of its share, so that shares had better be few.
    pub has_totals: bool,
    /// The words that each share posts.
    pub posts: usize,
    /// Bytes of dynamic shared memory, on the grid.
    pub shared: Expr,
    pub writes: bool,
}

impl Walk {
    pub fn new(what: &'static str, count: &Expr, shape: Shape) -> Self {
        let (count, shared) = (count.clone(), 0.into());
        Self {
            what,
            count,
            shape,
            has_order: false,
            is_chained: false,
            has_totals: false,
            posts: 0,
            shared,
            writes: true,
        }
    }
}

/// A walk, as its threads see it.
pub struct Pass {
    pub team: Var,
    pub failed: Var,
    pub shape: Shape,
    pub shares: Option<Shares>,
}

/// On the grid, a block takes a share of `2^level` tiles at a time.
#[derive(Clone, Copy)]
pub struct Shares {
    pub tiles: Var,
    pub level: Var,
    count: Var,
    board: Option<Var>,
}

impl Shares {
    /// The part of the board that comes after sinks which post `words` words.
    pub fn board(&self, words: usize) -> Expr {
        self.board.expect("the walk has posts") + (self.count * (2 * words) + 1)
    }
}

impl Lowerer<'_> {
    /// The most threads that would share a sweep here.
    pub(super) fn most_threads(&self) -> usize {
        match self.level {
            Level::Host => BLOCK,
            Level::Team => self.team.expect("a team is at work").1,
            Level::Thread => 1,
        }
    }

    pub(super) fn unrolled(&mut self, count: usize, body: impl FnOnce(&mut Self, Var)) {
        if count > 1 {
            self.emit(Stmt::Unroll(true));
        }
        self.for_range(0, count, body);
    }

    /// Runs `body` for each number below `count`, on as many threads as there are.
    pub(super) fn for_each(
        &mut self,
        what: &'static str,
        count: &Expr,
        body: impl FnOnce(&mut Self, Var),
    ) {
        if self.level == Level::Thread {
            return self.for_range(0, count, body);
        }
        self.walk(&Walk::new(what, count, Shape::SINGLE), |this, pass| {
            this.for_each_tile(pass, count, |this, tile| {
                let at = this.declare_index("position", call("first", &[], [tile.into()]));
                this.when(at.lt(count), |this| {
                    this.attempt(pass.pass.failed, |this| body(this, at))
                });
            })
        });
    }

    /// Writes a walk. `write` opens its sinks, calls `for_each_tile` and closes them: on the grid,
    /// for each share.
    pub(super) fn walk<R>(
        &mut self,
        walk: &Walk,
        write: impl FnOnce(&mut Self, &Stretch) -> R,
    ) -> R {
        if self.level == Level::Host {
            return self.walk_grid(walk, write);
        }
        let (checks, Shape { runs, lanes }) = (self.check_count, walk.shape);
        let team = match self.team.filter(|_| self.level == Level::Team) {
            Some((team, _)) => team,
            None => self.join(1, 1),
        };
        let meets = walk.writes && self.level == Level::Team;
        let meet = |this: &mut Self| meets.then(|| this.run("meet", [team.into()]));
        // The memory that it writes may be what others still read.
        meet(self);
        let last = &walk.count - usize::from(!walk.has_order);
        let tiles = self
            .declare_index("tiles", instance("tiles_to", &[], &[runs, lanes], [team.into(), last]));
        let pass = Pass {
            team,
            failed: self.zeroed("failed", Kind::BOOL),
            shape: walk.shape,
            shares: None,
        };
        let stretch = Stretch {
            stops_early: self.level == Level::Thread,
            pass,
            first: 0.into(),
            past: tiles.into(),
        };
        let written = self.at_level(Level::Thread, |this| write(this, &stretch));
        meet(self);
        if self.check_count > checks && !stretch.stops_early {
            self.emit(Stmt::Try(call("any", &[], [team.into(), stretch.pass.failed.into()])));
        }
        written
    }

    fn walk_grid<R>(&mut self, walk: &Walk, write: impl FnOnce(&mut Self, &Stretch) -> R) -> R {
        let size = BLOCK * walk.shape.size();
        let tiles = self
            .declare_index("tiles", (&walk.count + (size - usize::from(!walk.has_order))) / size);
        let level = match walk.is_chained {
            true => 0.into(),
            false => call("share_level", &[], [tiles.into(), usize::from(walk.has_totals).into()]),
        };
        let level = self.declare_index("level", level);
        let count = self.declare_index("shares", ((tiles - 1) >> level) + 1);
        let board = (walk.posts > 0).then(|| {
            let words = (count * (2 * walk.posts) + 1) * (count - 1).min(1);
            self.allocate_zeros(words, self.notes.subject.site.unwrap_or(SiteId(0)))
        });
        let shares = Shares { tiles, level, count, board: board.as_ref().map(|board| board.data) };
        // Left to itself, the assembler spills a short reduction to fit one more block.
        let (resident, mut written) =
            (((1..=4).contains(&walk.posts) && !walk.is_chained).then_some(3), None);
        self.launch(
            walk.what,
            Grid { shared: walk.shared.clone(), resident, ..Grid::new(count) },
            |this| {
                let (team, turn) = (this.join(BLOCK, BLOCK), this.declare_index("turn", 0));
                let pass = Pass {
                    team,
                    failed: this.zeroed("failed", Kind::BOOL),
                    shape: walk.shape,
                    shares: Some(shares),
                };
                this.forever(|this, id| {
                    let share = match shares.board {
                        Some(board) => {
                            call("take_ticket", &[], [board.into(), turn.into(), count.into()])
                        }
                        None => call("next_share", &[], [turn.into()]),
                    };
                    let share = this.declare_index("share", share);
                    this.break_if(id, share.ge(count));
                    let past =
                        if walk.is_chained { share + 1 } else { tiles.min((share + 1) << level) };
                    let first = if walk.is_chained { share.into() } else { share << level };
                    written = Some(write(this, &Stretch { pass, first, past, stops_early: false }));
                    this.assign(turn, turn + 1);
                });
            },
        );
        board.inspect(|board| self.release(board));
        written.expect("the kernel was written")
    }

    pub(super) fn allocate_zeros(&mut self, words: Expr, site: SiteId) -> super::arrays::Array {
        let words = self.declare_index("words", words);
        let zeros = self.allocate(ScalarType::U64, words, site);
        self.run("zero", [zeros.owner.clone()]);
        zeros
    }

    pub(super) fn for_each_tile(
        &mut self,
        stretch: &Stretch,
        count: &Expr,
        body: impl FnOnce(&mut Self, Var),
    ) {
        let Pass { team, failed, shape, .. } = stretch.pass;
        if shape.size() > 1 || count.as_constant().is_none() {
            self.emit(Stmt::Unroll(false));
        }
        self.for_range(&stretch.first, &stretch.past, |this, number| {
            let tile = instance(
                "take_tile",
                &[],
                &[shape.runs, shape.lanes],
                [team.into(), number.into(), count.clone()],
            );
            let tile = this.declare("tile", Kind::Inferred, tile);
            body(this, tile);
            if stretch.stops_early {
                this.emit(Stmt::Try(failed.into()));
            }
        });
    }
}

/// The tiles that a team takes in order.
pub struct Stretch {
    pub pass: Pass,
    first: Expr,
    past: Expr,
    /// Whether nothing waits for this thread, so that it may leave as soon as it fails.
    stops_early: bool,
}
