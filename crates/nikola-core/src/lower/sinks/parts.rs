//! The `rows` and `runs` sinks. The body writes each array straight to its part of the result. In a
//! nest it makes the rows of all lanes side by side, and they are then copied apart.

use super::SinkCode;
use crate::ir::{Check, Sink, SinkLayout, ValueId};
use crate::kernel::{Expr, Stmt, Var, Writer, call};
use crate::lower::arrays::{Array, Destination};
use crate::lower::lanes::Group;
use crate::lower::sweep::Sweep;
use crate::lower::tasks::Task;
use crate::lower::{Binding, Lowerer};

pub struct Parts {
    whole: Array,
    is_seen: bool,
    is_large: Option<Var>,
    /// The array that the body yields.
    part: ValueId,
    /// Where each run starts; rows have none.
    offsets: Option<Var>,
}

impl Parts {
    pub fn new(code: &mut Lowerer, sweep: &Sweep, layout: &SinkLayout) -> Self {
        let (op, result) = (sweep.op, sweep.op.result(layout.results.start));
        let operands = &op.operands[layout.operands.clone()];
        let (shape, offsets) = if layout.sink == Sink::Runs {
            let Array { data: offsets, extents, .. } = code.array(operands[0]);
            code.fail_if(
                extents[0].differs(sweep.count + 1),
                &Check::Shapes,
                op.site,
                &[sweep.count + 1, extents[0].clone()],
            );
            let total = Expr::from(code.declare_index("total", offsets.at(sweep.count)));
            code.fail_if(
                offsets.at(0).differs(0),
                &Check::Cover,
                op.site,
                &[offsets.at(0), total.clone(), total.clone()],
            );
            // All are checked before any task starts, so that no two can write to one place.
            code.for_range(0, sweep.count, |code, run| {
                let (start, end) = (offsets.at(run), offsets.at(run + 1));
                let is_wrong = end.lt(&start).or(total.lt(&end));
                code.fail_if(
                    is_wrong,
                    &Check::Offsets,
                    op.site,
                    &[run.into(), start, end, total.clone()],
                );
            });
            (vec![total], Some(offsets))
        } else {
            ([sweep.extents.clone(), code.scalars(operands)].concat(), None)
        };
        let count = code.count_elements(&shape, op.site);
        let part = code.function[op.regions[0]].yields[layout.values.start];
        Self {
            whole: code.place(result, &shape, count, op.site),
            is_seen: code.is_seen(result),
            is_large: match sweep.tasks {
                Some(_) => Some(code.is_for_streaming(result, count)),
                None => code.is_part_for_streaming(result),
            },
            part,
            offsets,
        }
    }
}

impl SinkCode for Parts {
    fn make_room(&self, code: &mut Lowerer, sweep: &Sweep, position: Var) {
        if code.nest.is_some() {
            code.destinations.remove(&self.part);
            return;
        }
        let site = sweep.op.site;
        let (start, shape, check) = match self.offsets {
            Some(offsets) => {
                let [start, end] = [position.into(), position + 1]
                    .map(|at: Expr| code.declare_index("offset", offsets.at(at)));
                (start.into(), vec![end - start], Check::Shapes)
            }
            None => {
                let shape = self.whole.extents[sweep.extents.len()..].to_vec();
                (
                    shape.iter().fold(position.into(), |start: Expr, extent| start * extent),
                    shape,
                    Check::Rows,
                )
            }
        };
        let part = Destination::Part {
            data: self.whole.data + start,
            shape,
            check,
            site,
            is_seen: self.is_seen,
            is_large: self.is_large,
        };
        code.destinations.insert(self.part, part);
    }

    fn put_part(&self, code: &mut Lowerer, sweep: &Sweep, part: &Array, position: Var) {
        if code.nest.is_none() {
            return;
        }
        code.notes.line("copies the rows of its lanes apart");
        let shape = &self.whole.extents[sweep.extents.len()..];
        code.check_shape(shape, &part.extents, &Check::Rows, sweep.op.site);
        let length = code.declare_index("length", part.len());
        code.for_range(0, code.element_count(), |code, lane| {
            let start = code.declare_index("start", (position + lane) * length);
            code.in_group(Group::SCALAR, |code| {
                code.for_range(0, length, |code, at| {
                    let element = code.load_run(part.ty(), &(part.data + (at * part.lanes + lane)));
                    let element = if self.is_seen { code.canonical(&element) } else { element };
                    code.store_run(self.whole.data, &(start + at), &element);
                })
            });
        });
        code.release(part);
    }

    fn close(&self, code: &mut Lowerer, sweep: &Sweep, _: &Task) {
        if let (Some(is_large), Some(_)) = (self.is_large, sweep.tasks) {
            code.emit(Stmt::Do(call("end_stream", &[], [is_large.into()])));
        }
    }

    fn finish(&self, _: &mut Lowerer, _: &Sweep) -> Vec<Binding> {
        vec![Binding::Array(self.whole.clone())]
    }
}
