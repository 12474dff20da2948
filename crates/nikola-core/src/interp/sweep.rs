//! The meaning of a sweep.

use super::data::{Array, Datum};
use super::machine::{Data, Machine};
use crate::ir::{Constant, Op, OpId, SinkLayout};
use std::rc::Rc;

impl Machine<'_> {
    pub fn sweep(&mut self, id: OpId) -> Data {
        let function = self.function;
        let op = &function[id];
        let space =
            self.indices(op.extents()).and_then(|shape| Ok((self.count(&shape, op.site)?, shape)));
        let start = |layout: SinkLayout| {
            let partial = space.clone().and_then(|(_, shape)| self.start(id, &layout, &shape));
            (layout, partial)
        };
        let mut sinks: Vec<_> = op.sinks().map(start).collect();

        let (count, shape) = space.unwrap_or_default();
        let mut at = vec![0; shape.len()];
        for position in 0..count {
            if sinks.iter().all(|(_, partial)| partial.is_err()) {
                break;
            }
            let values =
                self.region(op.regions[0], at.iter().map(|&i| Datum::Scalar(Constant::index(i))));
            for (layout, outcome) in &mut sinks {
                if let Ok(partial) = outcome
                    && let Err(why) = self.put(
                        op,
                        partial,
                        position,
                        values.get(layout.key.start),
                        &values[layout.values.clone()],
                    )
                {
                    *outcome = Err(why);
                }
            }
            advance(&mut at, &shape);
        }

        let mut results = Data::new();
        for (layout, partial) in sinks {
            match partial.and_then(|partial| self.finish(op, &layout, partial)) {
                Ok(finished) => results.extend(finished),
                Err(why) => results.extend(layout.results.map(|_| Datum::Failed(why.clone()))),
            }
        }
        results
            .into_iter()
            .enumerate()
            .map(|(number, result)| self.with_own_extents(op, number, result))
            .collect()
    }

    /// Gives an array those of its extents that are operands of its sweep, even if the rest failed.
    fn with_own_extents(&self, op: &Op, number: usize, result: Datum) -> Datum {
        let rank = self.function.ty(op.result(number)).rank();
        if rank == 0 {
            return result;
        }
        let extent = |axis| match op.kind.extent_operand(number, axis) {
            Some(operand) => self.get(op.operands[operand]).index(),
            None => result.array()?.extents[axis].clone(),
        };
        let elements = result.array().and_then(|array| array.elements.clone());
        Datum::Array(Rc::new(Array { extents: (0..rank).map(extent).collect(), elements }))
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
