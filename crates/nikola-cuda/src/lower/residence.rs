//! Which scalars of the host plan stay on the device, and which loops run there.
//!
//! A scalar that comes from an array's elements stays in a cell, so the host waits only where it
//! needs one: for a size, or to choose between kernels.

use nikola_core::analysis::{has_long_inner_sweep, only_stores};
use nikola_core::ir::{Function, Op, OpId, OpKind, RegionId, Set, ValueId};

pub struct Residence {
    on_device: Vec<bool>,
    /// The scalar operations of the host plan that run on the device.
    deferred: Set<OpId>,
    /// The loops over arrays that have no parallel work.
    sequences: Set<OpId>,
}

/// Whether `op` and all that is in it make only scalars.
pub fn makes_scalars(function: &Function, op: &Op) -> bool {
    let is_scalar =
        |op: &Op| !op.is_sweep() && op.results().all(|result| !function.ty(result).is_array());
    let mut holds = is_scalar(op);
    if holds {
        op.regions
            .iter()
            .for_each(|&region| function.walk(region, &mut |_, op| holds &= is_scalar(op)));
    }
    holds
}

/// Whether the array `value` has as many elements as `param`, because it is that array, changed.
fn is_changed(function: &Function, mut value: ValueId, param: ValueId) -> bool {
    while value > param {
        let Some(op) = function.producer(value) else { return false };
        let number = op.result_number(value);
        value = match op.kind {
            OpKind::Reshape => op.operands[0],
            OpKind::If => {
                return op
                    .regions
                    .iter()
                    .all(|&arm| is_changed(function, function[arm].yields[number], param));
            }
            OpKind::For | OpKind::While if keeps_lengths(function, op) => {
                op.operands[op.extents().len() + number]
            }
            _ => match op
                .sinks()
                .find(|layout| layout.sink.updates() && layout.results.contains(&number))
            {
                Some(layout) => op.operands[layout.operands.start + number - layout.results.start],
                None => return false,
            },
        };
    }
    value == param
}

fn keeps_lengths(function: &Function, op: &Op) -> bool {
    let body = &function[op.regions[op.regions.len() - 1]];
    let mut state = body.params[op.extents().len()..].iter().zip(&body.yields);
    state.all(|(&param, &next)| !function.ty(param).is_array() || is_changed(function, next, param))
}

impl Residence {
    pub fn of(function: &Function) -> Self {
        let on_device = vec![false; function.value_count()];
        let mut found = Self { on_device, deferred: Set::default(), sequences: Set::default() };
        while found.spread(function, Function::BODY) {}
        found
    }

    pub fn is_on_device(&self, value: ValueId) -> bool {
        self.on_device[value.index()]
    }

    pub fn is_deferred(&self, op: OpId) -> bool {
        self.deferred.contains(&op)
    }

    pub fn is_sequence(&self, op: OpId) -> bool {
        self.sequences.contains(&op)
    }

    /// Gives whether anything moved to the device.
    fn mark(&mut self, function: &Function, values: impl IntoIterator<Item = ValueId>) -> bool {
        let scalars = values.into_iter().filter(|&value| !function.ty(value).is_array());
        scalars.filter(|value| !std::mem::replace(&mut self.on_device[value.index()], true)).count()
            > 0
    }

    fn needs_device(&self, function: &Function, op: &Op) -> bool {
        let is_for_device = |op: &Op| matches!(op.kind, OpKind::Load | OpKind::For | OpKind::While);
        let mut needs = is_for_device(op);
        op.regions
            .iter()
            .for_each(|&region| function.walk(region, &mut |_, op| needs |= is_for_device(op)));
        function.walk_uses(op, &mut |used| needs |= self.is_on_device(used));
        needs
    }

    fn spread(&mut self, function: &Function, region: RegionId) -> bool {
        let mut moved = false;
        for &id in &function[region].ops {
            let op = &function[id];
            let is_loop = matches!(op.kind, OpKind::For | OpKind::While);
            if makes_scalars(function, op) {
                if self.needs_device(function, op) {
                    self.deferred.insert(id);
                    moved |= self.mark(function, op.results());
                }
            } else if op.is_sweep() {
                // The plan may also run the body of a nest.
                if only_stores(op) && has_long_inner_sweep(function, op) {
                    moved |= self.spread(function, op.regions[0]);
                }
                moved |= self.mark(function, op.results());
            } else if is_loop && !has_long_inner_sweep(function, op) && keeps_lengths(function, op)
            {
                self.sequences.insert(id);
                moved |= self.mark(function, op.results());
            } else if !op.regions.is_empty() {
                op.regions.iter().for_each(|&inner| moved |= self.spread(function, inner));
                moved |= self.join_ends(function, op, is_loop);
            }
        }
        moved
    }

    /// A result, with the state that it is, stays on the device if anything that becomes it does.
    fn join_ends(&mut self, function: &Function, op: &Op, is_loop: bool) -> bool {
        let (skip, mut moved) = (op.extents().len(), false);
        let (first, last) = (&function[op.regions[0]], &function[op.regions[op.regions.len() - 1]]);
        for (k, result) in op.results().enumerate() {
            let other = if is_loop { op.operands[skip + k] } else { first.yields[k] };
            if self.is_on_device(other) || self.is_on_device(last.yields[k]) {
                let params =
                    [first, last].into_iter().filter_map(|region| region.params.get(skip + k));
                moved |= self.mark(function, params.copied().chain([result]));
            }
        }
        moved
    }
}
