//! `reduce` and `scan`, which share the canonical tree.

use super::SinkCode;
use crate::lower::arrays::Array;
use crate::lower::items::Fields;
use crate::lower::scalars::canonical;
use crate::lower::sweep::Sweep;
use crate::lower::tiles::{Pass, Walk};
use crate::lower::{Binding, Level, Lowerer};
use nikola_core::ir::{RegionId, Sink, SinkLayout, ValueId};
use nikola_core::kernel::{Expr, Kind, Stmt, Var, Writer, call, instance};

pub struct Ordered {
    layout: SinkLayout,
    fields: Fields,
    operator: RegionId,
    seeds: Vec<ValueId>,
    /// Where a scan goes, and where a reduction on the grid does.
    arrays: Vec<Array>,
    cells: Vec<usize>,
    /// The words that the sinks before it post.
    earlier_posts: usize,
    open: Option<Open>,
}

#[derive(Clone, Copy)]
struct Open {
    op: Var,
    /// The seed, which becomes a reduction's total.
    total: Var,
    tree: Var,
}

impl Ordered {
    pub fn new(code: &mut Lowerer, sweep: &Sweep, layout: SinkLayout) -> Self {
        let (operator, seeds) = (
            sweep.op.regions[layout.regions.start],
            sweep.op.operands[layout.operands.clone()].to_vec(),
        );
        let is_scan = matches!(layout.sink, Sink::Scan { .. });
        let order =
            if code.regroups(operator) { "in any grouping" } else { "in the canonical order" };
        code.notes.line(&format!(
            "{} {order}, by shuffles, in one pass",
            if is_scan { "scans" } else { "reduces" }
        ));
        let arrays = if is_scan { code.place_results(sweep, &layout) } else { Vec::new() };
        let has_cells = !is_scan && code.level == Level::Host;
        let cells = seeds.iter().filter(|_| has_cells).map(|_| code.cells.fresh()).collect();
        Self {
            layout,
            fields: code.fields(&seeds),
            operator,
            seeds,
            arrays,
            cells,
            earlier_posts: 0,
            open: None,
        }
    }

    fn reduce(&self, code: &mut Lowerer, pass: &Pass, arguments: [Var; 5]) {
        let Some(shares) = pass.shares else {
            return code.run("reduce", arguments.map(Expr::from));
        };
        let rest = [shares.board(self.earlier_posts), shares.level.into()];
        let has_total =
            call("reduce_share", &[], arguments.map(Expr::from).into_iter().chain(rest));
        code.when(has_total.and(call("leads", &[], [pass.team.into()])), |code| {
            for ((&cell, ty), value) in
                self.cells.iter().zip(self.fields.types()).zip(self.fields.get(arguments[3]))
            {
                code.set_cell(cell, Kind::Scalar(ty), value);
            }
        });
    }

    fn scan(
        &self,
        code: &mut Lowerer,
        pass: &Pass,
        tile: Var,
        items: Var,
        inclusive: bool,
        values: &[Var],
    ) {
        let Open { op, total, tree } = self.open.expect("it is open");
        let start = match pass.shares {
            None => {
                instance("scan", &[], &[inclusive.into()], [tile, items, tree, op].map(Expr::from))
            }
            Some(shares) => {
                let rest = [shares.board(self.earlier_posts), shares.tiles.into()];
                instance(
                    "scan_share",
                    &[],
                    &[inclusive.into()],
                    [tile, items, total, op].map(Expr::from).into_iter().chain(rest),
                )
            }
        };
        // A declaration that nothing reads would be pruned, and the scan with it.
        let start = match inclusive {
            true => Some(code.declare("start", Kind::Inferred, start)),
            false => {
                code.emit(Stmt::Do(start));
                None
            }
        };
        code.unrolled(pass.shape.size(), |code, k| {
            for (&values, value) in values.iter().zip(self.fields.get(items.at(k))) {
                code.store(values, k, canonical(value, values.kind.scalar()));
            }
        });
        for (array, &values) in self.arrays.iter().zip(values) {
            code.run(
                "store_tile",
                [tile.into(), array.data.into(), values.into(), usize::from(inclusive).into()],
            );
        }
        if let Some(start) = start {
            let first = code.declare_index("position", call("first", &[], [tile.into()]));
            code.when(call("leads", &[], [pass.team.into()]).and(first.differs(0)), |code| {
                for (array, value) in self.arrays.iter().zip(self.fields.get(start)) {
                    code.store(array.data, first - 1, canonical(value, array.ty()));
                }
            });
        }
    }
}

impl SinkCode for Ordered {
    fn plan(&mut self, walk: &mut Walk) {
        self.earlier_posts = walk.posts;
        walk.posts += self.fields.words;
        (walk.has_order, walk.has_totals) = (true, true);
        walk.is_chained |= !self.arrays.is_empty();
        walk.writes |= !self.arrays.is_empty();
    }

    fn open(&mut self, code: &mut Lowerer, pass: &Pass) {
        let (op, seeds) = (code.operator(self.operator, pass.failed), code.scalars(&self.seeds));
        let (total, sizes) = (
            code.item(&self.fields, seeds),
            [self.fields.words, code.regroups(self.operator).into()],
        );
        let tree = code.fresh("tree", Kind::Inferred);
        code.emit(Stmt::Declare(
            tree,
            match self.arrays.is_empty() {
                true => instance("tree", &[], &sizes, []),
                false => instance("scanner", &[], &sizes, [total.into()]),
            },
        ));
        self.open = Some(Open { op, total, tree });
    }

    fn put(&self, code: &mut Lowerer, _: &Sweep, pass: &Pass, tile: Var, values: &[Var]) {
        let (Open { op, total, tree }, values) =
            (self.open.expect("it is open"), &values[self.layout.values.clone()]);
        let items = code.declare(
            "items",
            Kind::Inferred,
            instance("items", &[], &[self.fields.words, pass.shape.size()], []),
        );
        code.unrolled(pass.shape.size(), |code, k| {
            code.put(&self.fields, items.at(k), values.iter().map(|values| values.at(k)))
        });
        match self.layout.sink {
            Sink::Scan { inclusive, .. } => self.scan(code, pass, tile, items, inclusive, values),
            _ => self.reduce(code, pass, [tile, items, tree, total, op]),
        }
    }

    fn finish(self: Box<Self>, code: &mut Lowerer, _: &Sweep) -> Vec<Binding> {
        if self.arrays.is_empty() && self.cells.is_empty() {
            let totals = code.unpack(&self.fields, self.open.expect("it was open").total);
            return totals.into_iter().map(Binding::Scalar).collect();
        }
        self.arrays
            .into_iter()
            .map(Binding::Array)
            .chain(self.cells.into_iter().map(Binding::Cell))
            .collect()
    }
}
