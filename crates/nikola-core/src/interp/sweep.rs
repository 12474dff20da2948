//! The meaning of a sweep and of its sinks.

use super::data::{Array, Datum, Elements, Fallible};
use super::machine::{Data, Machine};
use crate::ir::{Check, Constant, Op, RegionId, Sink, SinkLayout, element_count};
use std::rc::Rc;

/// A sink, part of the way through.
enum Partial {
    Store(Elements),
    Reduce(Tree),
}

/// The canonical order of a reduction. With `T` the perfect tree over an aligned block:
///
/// ```text
/// P(0) = init        P(m) = P(m - lowbit(m)) ⊕ T[m - lowbit(m), m)
/// ```
struct Tree {
    operator: RegionId,
    /// `T` of one block for each set bit of the count so far, the largest first.
    blocks: Vec<Data>,
}

impl Tree {
    fn push(&mut self, machine: &mut Machine, position: usize, mut block: Data) {
        for _ in 0..position.trailing_ones() {
            let left = self.blocks.pop().expect("there is a block for each set bit");
            block = machine.region(self.operator, left.into_iter().chain(block));
        }
        self.blocks.push(block);
    }

    fn total(&self, machine: &mut Machine, init: Data) -> Data {
        let combine = |total: Data, block: &Data| {
            machine.region(self.operator, total.into_iter().chain(block.clone()))
        };
        self.blocks.iter().fold(init, combine)
    }
}

impl Machine<'_> {
    pub fn sweep(&mut self, op: &Op) -> Data {
        let extents: Vec<_> = op.extents().iter().map(|&extent| self.get(extent).index()).collect();
        let array = |elements| Datum::Array(Rc::new(Array { extents: extents.clone(), elements }));
        let mut results = Data::new();
        match self.fill_sinks(op, &extents) {
            Ok(partials) => {
                for (layout, partial) in partials {
                    match partial {
                        Partial::Store(elements) => results.push(array(Ok(elements))),
                        Partial::Reduce(tree) => {
                            let init = self.all(&op.operands[layout.operands]);
                            results.extend(tree.total(self, init));
                        }
                    }
                }
            }
            Err(why) => {
                results.extend(op.results().map(
                    |result| match self.function.ty(result).is_array() {
                        true => array(Err(why.clone())),
                        false => Datum::Failed(why.clone()),
                    },
                ))
            }
        }
        results
    }

    fn fill_sinks(
        &mut self,
        op: &Op,
        extents: &[Fallible<i64>],
    ) -> Fallible<Vec<(SinkLayout, Partial)>> {
        let shape = extents.iter().cloned().collect::<Fallible<Vec<_>>>()?;
        let count = element_count(&shape).ok_or_else(|| self.fail(Check::Size, op.site, &shape))?;
        let start = |layout: SinkLayout| Ok((layout.clone(), self.start(op, &layout, count)?));
        let mut partials = op.sinks().map(start).collect::<Fallible<Vec<_>>>()?;

        let mut at = vec![0; shape.len()];
        for position in 0..count {
            let values =
                self.region(op.regions[0], at.iter().map(|&i| Datum::Scalar(Constant::index(i))));
            for (layout, partial) in &mut partials {
                let values = &values[layout.values.clone()];
                match partial {
                    Partial::Store(elements) => elements.set(position, values[0].scalar()),
                    Partial::Reduce(tree) => tree.push(self, position, values.into()),
                }
            }
            advance(&mut at, &shape);
        }
        Ok(partials)
    }

    fn start(&mut self, op: &Op, layout: &SinkLayout, count: usize) -> Fallible<Partial> {
        Ok(match layout.sink {
            Sink::Store => {
                let ty = self.function.ty(op.result(layout.results.start)).scalar;
                let no_memory =
                    || self.fail(Check::Memory, op.site, &[count as i64, ty.size() as i64]);
                Partial::Store(Elements::new(ty, count).ok_or_else(no_memory)?)
            }
            Sink::Reduce { .. } => Partial::Reduce(Tree {
                operator: op.regions[layout.regions.start],
                blocks: Vec::new(),
            }),
        })
    }
}

/// Steps an index in row-major order.
fn advance(at: &mut [i64], shape: &[i64]) {
    for (index, &extent) in at.iter_mut().zip(shape).rev() {
        *index += 1;
        if *index < extent {
            return;
        }
        *index = 0;
    }
}
