//! The `compact` sink. It has room for every element, unless that is more than the device could
//! spare: then the room is a guess, and a call that keeps more runs again.

use super::SinkCode;
use crate::lower::arrays::Array;
use crate::lower::sweep::Sweep;
use crate::lower::tiles::{Pass, Walk};
use crate::lower::{BLOCK, Binding, Level, Lowerer};
use nikola_core::ir::{ScalarType, SinkLayout};
use nikola_core::kernel::{Expr, Kind, Var, Writer, call};

pub struct Compact {
    layout: SinkLayout,
    arrays: Vec<Array>,
    room: Expr,
    tally: Tally,
    earlier_posts: usize,
}

/// Where the number kept is.
enum Tally {
    Cell { cell: usize, demand: usize },
    Variable(Var),
}

impl Compact {
    pub fn new(code: &mut Lowerer, sweep: &Sweep, layout: SinkLayout) -> Self {
        code.notes.line("compacts in one pass");
        let results: Vec<_> =
            layout.results.clone().map(|number| sweep.op.result(number)).collect();
        let (room, tally) = match code.level {
            Level::Host => {
                let (demand, bytes) = (code.new_demand(), 4 * code.fields(&results).words);
                let room = code.declare_index(
                    "room",
                    call("room", &[], [demand.into(), sweep.count.clone(), bytes.into()]),
                );
                (room.into(), Tally::Cell { cell: code.cells.fresh(), demand })
            }
            _ => (sweep.count.clone(), Tally::Variable(code.declare_index("kept", 0))),
        };
        let arrays = results
            .into_iter()
            .map(|result| code.place(result, std::slice::from_ref(&room), &room, sweep.op.site))
            .collect();
        Self { layout, arrays, room, tally, earlier_posts: 0 }
    }
}

impl SinkCode for Compact {
    fn plan(&mut self, walk: &mut Walk) {
        self.earlier_posts = walk.posts;
        walk.posts += 2;
        (walk.has_order, walk.is_chained, walk.writes) = (true, true, true);
    }

    fn put(&self, code: &mut Lowerer, sweep: &Sweep, pass: &Pass, tile: Var, values: &[Var]) {
        let places = code.local("places", ScalarType::I32, pass.shape.size());
        let kept = code.declare_index(
            "kept",
            call("rank_kept", &[], [tile, values[self.layout.key.start], places].map(Expr::from)),
        );
        let before = match (&self.tally, pass.shares) {
            (Tally::Variable(before), _) => (*before).into(),
            (_, shares) => {
                let shares = shares.expect("it is on the grid");
                call(
                    "kept_before",
                    &[],
                    [
                        tile.into(),
                        kept.into(),
                        shares.board(self.earlier_posts),
                        shares.tiles.into(),
                    ],
                )
            }
        };
        let before = code.declare_index("before", before);
        code.when((before + kept).le(&self.room), |code| {
            for (array, &values) in self.arrays.iter().zip(&values[self.layout.values.clone()]) {
                code.make_canonical(values, pass.shape);
                code.run("keep", [array.data + before, places.into(), values.into()]);
            }
        });
        match self.tally {
            Tally::Variable(total) => code.assign(total, before + kept),
            Tally::Cell { cell, .. } => {
                let is_last =
                    sweep.count.lt(call("first", &[], [tile.into()]) + BLOCK * pass.shape.size());
                code.when(call("leads", &[], [pass.team.into()]).and(is_last), |code| {
                    code.set_cell(cell, Kind::INDEX, before + kept)
                });
            }
        }
    }

    fn finish(self: Box<Self>, code: &mut Lowerer, sweep: &Sweep) -> Vec<Binding> {
        let kept = match self.tally {
            Tally::Variable(kept) => kept.into(),
            Tally::Cell { cell, demand } => {
                let kept = code.read_cell(cell, Kind::INDEX);
                code.when(self.room.lt(&kept), |code| {
                    code.run("outgrow", [demand.into(), kept.min(&sweep.count)])
                });
                kept
            }
        };
        self.arrays
            .into_iter()
            .map(|array| Binding::Array(array.shaped(vec![kept.clone()])))
            .collect()
    }
}
