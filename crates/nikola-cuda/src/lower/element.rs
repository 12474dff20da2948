//! A sweep's body for one element, and where the rows that it yields go.

use super::Lowerer;
use super::arrays::{Array, Destination, Part, product};
use super::sweep::Sweep;
use nikola_core::ir::{Check, Function, OpKind, RegionId, Sink, ValueId};
use nikola_core::kernel::{Expr, Kind, Writer};

impl Lowerer<'_> {
    /// Whether `array` is new, and made in `region` by an operation that can write it anywhere.
    pub(super) fn can_write_anywhere(&self, region: RegionId, array: ValueId) -> bool {
        let function: &Function = self.function;
        let Some(op) = function.producer(array).filter(|_| function.ty(array).is_array()) else {
            return false;
        };
        let is_new = |sink: Sink| {
            !sink.updates() && (region == Function::BODY || !matches!(sink, Sink::Compact { .. }))
        };
        let is_its = op
            .sinks()
            .any(|layout| layout.results.contains(&op.result_number(array)) && is_new(layout.sink));
        (is_its || matches!(op.kind, OpKind::Sort { .. }))
            && function[region].ops.iter().any(|&id| std::ptr::eq(&function[id], op))
    }

    /// The indices of a position.
    pub(super) fn indices_at(&mut self, extents: &[Expr], position: impl Into<Expr>) -> Vec<Expr> {
        let (mut rest, mut indices) = (self.declare_index("index", position), Vec::new());
        for extent in extents[1..].iter().rev() {
            let outer = self.declare_index("index", rest / extent);
            indices.insert(0, self.declare_index("index", rest - outer * extent).into());
            rest = outer;
        }
        indices.insert(0, rest.into());
        indices
    }

    /// Runs the body, and gives what it yields. A row goes to the array that `rows` has for it, and
    /// stands as zero.
    pub(super) fn element(
        &mut self,
        sweep: &Sweep,
        indices: Vec<Expr>,
        rows: &[(usize, Array)],
    ) -> Vec<Expr> {
        let scalar = |this: &mut Self, value: ValueId| {
            if this.function.ty(value).is_array() { 0.into() } else { this.scalar(value) }
        };
        self.element_then(sweep, indices, rows, |this, yields| {
            yields.iter().map(|&value| scalar(this, value)).collect()
        })
    }

    /// The same, where `end` deals with the scalars.
    pub(super) fn element_then<R>(
        &mut self,
        sweep: &Sweep,
        indices: Vec<Expr>,
        rows: &[(usize, Array)],
        end: impl FnOnce(&mut Self, &[ValueId]) -> R,
    ) -> R {
        let (function, body) = (self.function, sweep.op.regions[0]);
        let mut parts = Vec::new();
        for (number, whole) in rows {
            let (value, part) =
                (function[body].yields[*number], self.row_of(sweep, *number, whole, &indices));
            let is_direct =
                self.can_write_anywhere(body, value) && !self.destinations.contains_key(&value);
            match is_direct {
                true => _ = self.destinations.insert(value, Destination::Part(part)),
                false => parts.push((*number, part)),
            }
        }
        self.bind_scalars(&function[body].params, indices);
        let ended = self.region_then(body, |this, yields| {
            this.flush(&[]);
            for (number, part) in parts {
                let row = this.array(yields[number]);
                let target = this.part(&part, row.ty(), &row.extents);
                this.copy_elements(target.data, &row);
            }
            this.release_all(this.handed);
            end(this, yields)
        });
        let made = function[body].yields.iter().filter(|&&value| value > function[body].params[0]);
        made.for_each(|value| _ = self.destinations.remove(value));
        ended
    }

    fn row_of(&mut self, sweep: &Sweep, number: usize, whole: &Array, indices: &[Expr]) -> Part {
        let (op, site) = (sweep.op, sweep.op.site);
        let layout =
            op.sinks().find(|layout| layout.values.start == number).expect("a row has a sink");
        if layout.sink != Sink::Runs {
            let shape = whole.extents[indices.len()..].to_vec();
            let data =
                whole.data + whole.offset(indices.to_vec()).cast(Kind::INDEX) * product(&shape);
            return Part { data, shape, check: Check::Rows, site };
        }
        let (offsets, total) = (self.array(op.operands[layout.operands.start]), &whole.extents[0]);
        let [start, end] =
            [0, 1].map(|side| self.declare_index("offset", offsets.data.at(&indices[0] + side)));
        let details = [indices[0].clone(), start.into(), end.into(), total.clone()];
        self.fail_if(
            !start.ge(0).and(start.le(end)).and(end.le(total)),
            &Check::Offsets,
            site,
            &details,
        );
        Part {
            data: whole.data + start,
            shape: vec![self.declare_index("length", end - start).into()],
            check: Check::Shapes,
            site,
        }
    }
}
