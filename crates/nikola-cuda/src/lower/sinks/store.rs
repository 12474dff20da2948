//! The sinks that give each value, or each row, a place of its own.

use super::SinkCode;
use crate::lower::arrays::Array;
use crate::lower::sweep::Sweep;
use crate::lower::tiles::Pass;
use crate::lower::{Binding, Level, Lowerer};
use nikola_core::ir::{Check, Sink, SinkLayout};
use nikola_core::kernel::{Expr, Var, Writer, call};

pub struct Store {
    number: usize,
    array: Array,
    takes_rows: bool,
    /// Whether a caller may see its memory.
    is_seen: bool,
}

impl Store {
    pub fn new(code: &mut Lowerer, sweep: &Sweep, layout: &SinkLayout) -> Self {
        let (op, result) = (sweep.op, sweep.op.result(layout.results.start));
        let operands = &op.operands[layout.operands.clone()];
        let (shape, count) = match layout.sink {
            Sink::Store => (sweep.extents.clone(), sweep.count.clone()),
            Sink::Runs => {
                let offsets = code.array(operands[0]);
                let total = total_length(code, sweep, &offsets);
                (vec![total.clone()], total)
            }
            _ => {
                code.guess_length(&[op.extents(), operands].concat());
                let shape = [sweep.extents.clone(), code.scalars(operands)].concat();
                (shape.clone(), code.count_elements(&shape, op.site))
            }
        };
        let is_seen = code.level == Level::Host || code.destinations.contains_key(&result);
        let array = code.place(result, &shape, &count, op.site);
        Self { number: layout.values.start, array, takes_rows: layout.sink != Sink::Store, is_seen }
    }
}

/// Checks the ends of `offsets`. Each run checks its own.
fn total_length(code: &mut Lowerer, sweep: &Sweep, offsets: &Array) -> Expr {
    let (site, lengths) = (sweep.op.site, [&sweep.count + 1, offsets.extents[0].clone()]);
    code.fail_if(lengths[0].differs(&lengths[1]), &Check::Shapes, site, &lengths);
    let [first, total] = [0.into(), sweep.count.clone()].map(|at: Expr| {
        let offset = if code.level == Level::Host {
            call("peek", &[], [offsets.data.into(), at])
        } else {
            offsets.data.at(at)
        };
        code.declare_index("offset", offset)
    });
    code.fail_if(
        first.differs(0),
        &Check::Cover,
        site,
        &[first.into(), total.into(), total.into()],
    );
    code.count_elements(&[total.max(0)], site)
}

impl SinkCode for Store {
    fn stored(&self) -> Option<(usize, Array)> {
        Some((self.number, self.array.clone()))
    }

    fn put(&self, code: &mut Lowerer, _: &Sweep, pass: &Pass, tile: Var, values: &[Var]) {
        if self.takes_rows {
            return;
        }
        if self.is_seen {
            code.make_canonical(values[self.number], pass.shape);
        }
        code.run(
            "store_tile",
            [tile.into(), self.array.data.into(), values[self.number].into(), 0.into()],
        );
    }

    fn finish(self: Box<Self>, _: &mut Lowerer, _: &Sweep) -> Vec<Binding> {
        vec![Binding::Array(self.array)]
    }
}
