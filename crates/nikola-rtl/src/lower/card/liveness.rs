//! Which arrays must stay as they are, at each operation between passes.

use nikola_core::ir::{Function, Map, Op, OpId, OpKind, RegionId, ValueId};
use std::collections::BTreeSet;

type Arrays = BTreeSet<ValueId>;

/// For each operation that makes arrays: those that its regions or later operations read, and all
/// that it takes itself.
#[derive(Default)]
pub struct Liveness(Map<OpId, [Arrays; 2]>);

impl Liveness {
    pub fn of(function: &Function) -> Self {
        let mut liveness = Self::default();
        liveness.region(function, Function::BODY, Arrays::new());
        liveness
    }

    /// What `op` must not write over.
    pub fn beside(&self, op: OpId) -> Arrays {
        self.0[&op][0].clone()
    }

    /// What must not be lost before `op` has ended.
    pub fn during(&self, op: OpId) -> Arrays {
        &self.0[&op][0] | &self.0[&op][1]
    }

    fn region(&mut self, function: &Function, region: RegionId, mut live: Arrays) {
        live.extend(arrays(function, &function[region].yields));
        for &id in function[region].ops.iter().rev() {
            let (op, inside) = (&function[id], read_inside(function, &function[id]));
            op.results().for_each(|result| _ = live.remove(&result));
            for (number, &inner) in op.regions.iter().enumerate() {
                // A later turn reads again what this one has read, and a test leaves the state whole.
                let state = arrays(function, &function[inner].params);
                match (&op.kind, number) {
                    (OpKind::If, _) => self.region(function, inner, live.clone()),
                    (OpKind::While, 0) => self.region(function, inner, &(&live | &inside) | &state),
                    (OpKind::For | OpKind::While, _) => {
                        self.region(function, inner, &live | &inside)
                    }
                    _ => {}
                }
            }
            live.extend(inside);
            let operands = taken(function, op);
            if op.results().any(|result| function.ty(result).is_array()) {
                self.0.insert(id, [live.clone(), operands.clone()]);
            }
            live.extend(operands);
        }
    }
}

fn arrays(function: &Function, values: &[ValueId]) -> Arrays {
    values.iter().copied().filter(|&value| function.ty(value).is_array()).collect()
}

/// An array's extents outlive its elements.
fn taken(function: &Function, op: &Op) -> Arrays {
    if matches!(op.kind, OpKind::Extent(_)) {
        Arrays::new()
    } else {
        arrays(function, &op.operands)
    }
}

/// The arrays from outside `op` that its regions read.
fn read_inside(function: &Function, op: &Op) -> Arrays {
    let mut all = Arrays::new();
    for region in op.regions.iter().map(|&region| &function[region]) {
        let mut read = arrays(function, &region.yields);
        for inner in region.ops.iter().rev().map(|&id| &function[id]) {
            inner.results().for_each(|result| _ = read.remove(&result));
            read.extend(taken(function, inner).into_iter().chain(read_inside(function, inner)));
        }
        all.extend(read.into_iter().filter(|array| !region.params.contains(array)));
    }
    all
}
