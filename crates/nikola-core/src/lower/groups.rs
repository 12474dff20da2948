//! The loops that cover a stretch of positions with the fast and the careful copy of a body.

use super::Lowerer;
use super::interior::Turns;
use super::lanes::Group;
use super::schedule::Schedule;
use crate::analysis::Interior;
use crate::kernel::{Expr, Var, Writer, call};

/// Positions that lie side by side, from `position`, which moves, up to `stop`.
pub struct Span<'a> {
    pub position: Var,
    pub stop: Expr,
    /// Whether each group must lie within an aligned block of its own size.
    pub is_aligned: bool,
    /// What the fast copy may take for granted, and between which positions.
    pub interior: &'a Interior,
    pub inside: Turns,
    /// The positions in between that it must leave out.
    pub cuts: Vec<Expr>,
    /// The array whose addresses the fast copy should keep to the start of a vector.
    pub output: Option<Var>,
    /// Runs each time that the fast copy stops.
    pub pause: &'a dyn Fn(&mut Lowerer),
}

/// Writes the body for the group that starts at this position.
pub type Step<'a> = &'a dyn Fn(&mut Lowerer, Var);

impl Lowerer<'_> {
    /// Covers the positions from `begin` up to `stop` with aligned groups, whose code cannot give up.
    pub(super) fn for_each_aligned_group(
        &mut self,
        schedule: Schedule,
        begin: &Expr,
        stop: &Expr,
        step: Step,
    ) {
        let [position, first, past] =
            [begin, begin, stop].map(|at| self.declare_index("position", at));
        let (interior, inside) = (&Interior::default(), Turns { first, past });
        let span = Span {
            position,
            stop: stop.clone(),
            is_aligned: true,
            interior,
            inside,
            cuts: Vec::new(),
            output: None,
            pause: &|_| {},
        };
        self.for_each_group(schedule, &span, &|this, at| {
            this.group.give_up = None;
            step(this, at)
        });
    }

    pub(super) fn for_each_group(&mut self, schedule: Schedule, span: &Span, step: Step) {
        let (position, size) = (span.position, schedule.fast);
        self.vector_lanes = schedule.lanes;
        self.forever(|this, span_loop| {
            if size > 0 {
                let inside @ Turns { first, past } = this.piece_at(span);
                let mut may_start = position.ge(first);
                if schedule.overlaps {
                    may_start = may_start.and(position.lt(past)).and((first + size).le(past));
                } else {
                    may_start = may_start.and((position + size).le(past));
                    if span.is_aligned {
                        may_start = may_start.and((position & (size - 1)).equals(0));
                    }
                }
                this.when(may_start, |this| {
                    this.knowing(span.interior, |this| match schedule.overlaps {
                        true => this.overlapping_groups(size, span, inside.past, step),
                        false => this.whole_groups(size, span, inside.past, step),
                    });
                    (span.pause)(this);
                });
            }
            if schedule.unroll > 1 {
                this.while_true((position + schedule.unroll).le(&span.stop), |this| {
                    (0..schedule.unroll).for_each(|_| this.careful_group(1, span, step))
                });
            }
            this.break_if(span_loop, position.ge(&span.stop));
            this.careful_group(schedule.careful, span, step);
        });
    }

    /// The part of the span's interior that lies between the cuts on either side of its position.
    fn piece_at(&mut self, span: &Span) -> Turns {
        let [first, past] =
            [span.inside.first, span.inside.past].map(|end| self.declare_index(end.role, end));
        for cut in &span.cuts {
            self.either(
                cut.lt(span.position),
                |this| this.assign(first, first.max(cut + 1)),
                |this| this.assign(past, past.min(cut)),
            );
        }
        Turns { first, past }
    }

    fn whole_groups(&mut self, size: usize, span: &Span, past: Var, step: Step) {
        self.forever(|this, fast_loop| {
            let group = Group { give_up: Some(fast_loop), ..Group::full(size) };
            this.in_group(group, |this| step(this, span.position));
            this.assign(span.position, span.position + size);
            this.break_if(fast_loop, past.lt(span.position + size));
        });
    }

    /// One group where the span starts, then aligned ones, and one that ends where it ends.
    fn overlapping_groups(&mut self, size: usize, span: &Span, past: Var, step: Step) {
        let position = span.position;
        let last = self.declare_index("last", past - size);
        let (from, until) = (self.declare_index("from", position), self.declare_index("until", 0));
        self.forever(|this, fast_loop| {
            let (at, limit) = (
                this.declare_index("at", from.min(last)),
                this.declare_index("limit", until.min(last)),
            );
            this.forever(|this, run| {
                let group = Group { give_up: Some(fast_loop), ..Group::full(size) };
                this.in_group(group, |this| step(this, at));
                this.assign(at, at + size);
                this.assign(position, at);
                this.break_if(run, limit.lt(at));
            });
            this.break_if(fast_loop, position.ge(past));
            let excess = span.output.map_or(0.into(), |data| {
                let (ty, place) = (data.kind.scalar(), data + position);
                call(
                    "misalignment",
                    &[],
                    [place, ty.size().into(), size.min(this.per_vector(ty)).into()],
                )
            });
            this.assign(from, position - excess);
            this.assign(until, last);
        });
    }

    fn careful_group(&mut self, size: usize, span: &Span, step: Step) {
        let (position, mut group) = (span.position, Group::SCALAR);
        if size > 1 {
            let room = match span.is_aligned {
                true => Expr::from(size) - (position & (size - 1)),
                false => size.into(),
            };
            let count = self.declare_index("count", room.min(&span.stop - position));
            group = self.partial_group(size, count);
        }
        self.in_group(group, |this| {
            step(this, position);
            this.assign(position, position + this.element_count());
        });
    }
}
