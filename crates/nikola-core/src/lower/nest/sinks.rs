//! The sinks of a sweep that runs in order, with one of its own in each lane.

use crate::analysis::{keeps_first_best, unchecked};
use crate::ir::{Check, Op, OpKind, RegionId, ScalarOp, ScalarType, Sink, SinkLayout, ValueId};
use crate::kernel::{Expr, Var, call};
use crate::lower::arrays::Array;
use crate::lower::lanes::Lanes;
use crate::lower::schedule::Nest;
use crate::lower::sinks::{Columns, Stack, combine, perfect_tree, regroupable};
use crate::lower::{Binding, Lowerer};
use std::rc::Rc;

pub struct LaneSink {
    pub layout: SinkLayout,
    way: Way,
}

enum Way {
    Store(Array),
    Scatter {
        arrays: Vec<Array>,
        len: Expr,
    },
    /// A reduction whose grouping cannot show.
    Fold {
        operator: RegionId,
        total: Vec<Lanes>,
        may_repeat: bool,
    },
    Tree {
        stack: Stack,
        seed: Vec<Lanes>,
    },
}

impl LaneSink {
    pub fn new(
        code: &mut Lowerer,
        op: &Op,
        layout: SinkLayout,
        extents: &[Expr],
        count: Var,
    ) -> Self {
        let operands = &op.operands[layout.operands.clone()];
        let way = match layout.sink {
            Sink::Store => {
                Way::Store(place(code, op, op.result(layout.results.start), extents, count))
            }
            Sink::Scatter { .. } => {
                let arrays: Vec<_> =
                    operands.iter().map(|&array| code.own_copy(op, array)).collect();
                let len =
                    arrays.iter().map(|array| array.extents[0].clone()).reduce(|a, b| a.min(b));
                Way::Scatter { arrays, len: len.expect("a sink has a field") }
            }
            _ => {
                let (operator, seed) = (op.regions[layout.regions.start], code.all_lanes(operands));
                let may_repeat = keeps_first_best(code.function, operator);
                if may_repeat || regroupable(code, operator).is_some() {
                    code.notes.line("reduces from left to right, which gives the same");
                    let narrow = |(field, seed): (usize, Lanes)| match may_repeat
                        && can_be_narrow(code, op, &layout, field)
                    {
                        true => code.convert(&seed, ScalarType::I32),
                        false => seed,
                    };
                    let seed: Vec<_> = seed.into_iter().enumerate().map(narrow).collect();
                    Way::Fold { operator, total: code.variables(&seed), may_repeat }
                } else {
                    code.notes.line("reduces in the canonical order");
                    let types: Vec<_> = seed.iter().map(|field| field.ty).collect();
                    Way::Tree { stack: Stack::new(code, operator, &types, op.site), seed }
                }
            }
        };
        Self { layout, way }
    }

    /// Whether taking the latest element again changes nothing.
    pub fn may_repeat(&self) -> bool {
        matches!(self.way, Way::Store(_) | Way::Fold { may_repeat: true, .. })
    }

    pub fn is_tree(&self) -> bool {
        matches!(self.way, Way::Tree { .. })
    }

    pub fn put(&self, code: &mut Lowerer, op: &Op, values: &[Lanes], position: Expr) {
        match &self.way {
            Way::Store(array) => {
                Columns::of(std::slice::from_ref(array)).set(code, position, values)
            }
            Way::Scatter { arrays, len } => {
                let details = [values[0].scalar(), len.clone()];
                let is_outside = !call("is_index", &[], details.clone());
                code.fail_if(is_outside, &Check::index(0, 1), op.site, &details);
                Columns::of(arrays).set(code, values[0].scalar(), &values[1..]);
            }
            Way::Fold { operator, total, .. } => {
                let values: Vec<_> = values
                    .iter()
                    .zip(total)
                    .map(|(value, total)| code.convert(value, total.ty))
                    .collect();
                let longer = combine(code, *operator, total, &values);
                code.set_all_lanes(total, &longer);
            }
            Way::Tree { .. } => self.put_block(code, vec![values.to_vec()], position),
        }
    }

    /// Gives a tree an aligned block of elements.
    pub fn put_block(&self, code: &mut Lowerer, nodes: Vec<Vec<Lanes>>, position: Expr) {
        let Way::Tree { stack, .. } = &self.way else { unreachable!("only a tree takes blocks") };
        let level = nodes.len().ilog2() as usize;
        let block = perfect_tree(code, stack.operator, nodes);
        stack.push(code, &block, position, level);
    }

    pub fn finish(&self, code: &mut Lowerer, op: &Op, count: Var) -> Vec<Binding> {
        let scalars = match &self.way {
            Way::Store(array) => return vec![Binding::Array(array.clone())],
            Way::Scatter { arrays, .. } => {
                return arrays.iter().cloned().map(Binding::Array).collect();
            }
            Way::Fold { total, .. } => {
                let fields = total.iter().zip(self.layout.results.clone());
                fields
                    .map(|(total, number)| {
                        code.convert(total, code.function.ty(op.result(number)).scalar)
                    })
                    .collect()
            }
            Way::Tree { stack, seed } => stack.total(code, seed, count),
        };
        scalars.into_iter().map(Binding::Lanes).collect()
    }
}

/// Whether a field that is only selected is the index of `op`, and so fits 32 bits: a nest gets the
/// lanes only if those of its extents that are known do.
fn can_be_narrow(code: &Lowerer, op: &Op, layout: &SinkLayout, field: usize) -> bool {
    let (function, body) = (code.function, &code.function[op.regions[0]]);
    let is_checked =
        |nest: &Rc<Nest>| !nest.is_by_columns && nest.is_known(function, op.extents()[0]);
    let (seed, operator) =
        (op.operands[layout.operands.start + field], &function[op.regions[layout.regions.start]]);
    let own = [
        operator.params[field],
        operator.params[layout.values.len() + field],
        operator.yields[field],
    ];
    let mut uses = 0;
    operator.ops.iter().for_each(|&id| {
        function.walk_uses(&function[id], &mut |used| uses += usize::from(own.contains(&used)))
    });
    uses == 2
        && body.params[..] == [body.yields[layout.values.start + field]]
        && code.nest.as_ref().is_some_and(is_checked)
        && function.as_constant(seed).is_some_and(|seed| i32::try_from(seed.as_int()).is_ok())
}

/// Memory for `result`: that of an array which `op` is the last to read, if it may have that.
fn place(code: &mut Lowerer, op: &Op, result: ValueId, extents: &[Expr], count: Var) -> Array {
    let fresh = |code: &mut Lowerer| code.place(result, extents, count, op.site);
    let Some(old) = code.dying.iter().find(|&&old| reads_ahead(code, op, old, result)) else {
        return fresh(code);
    };
    let old = code.array(*old);
    let is_too_short = old.extents[0].lt(count);
    code.reuse(old, Some(is_too_short), extents, count, op.site)
}

/// Whether `op` makes only `result`, and reads `old`, which has that type, at or past its own index.
fn reads_ahead(code: &Lowerer, op: &Op, old: ValueId, result: ValueId) -> bool {
    let function = code.function;
    let body = &function[op.regions[0]];
    let is_ahead = |at: ValueId| match function.scalar_producer(unchecked(function, at)) {
        Some((ScalarOp::Add, &[index, step])) => {
            index == body.params[0]
                && function.as_constant(step).is_some_and(|step| step.as_int() > 0)
        }
        _ => unchecked(function, at) == body.params[0],
    };
    let mut other_uses = 0;
    function.walk_uses(op, &mut |used| other_uses += usize::from(used == old));
    for load in body.ops.iter().map(|&id| &function[id]).filter(|op| op.kind == OpKind::Load) {
        other_uses -= usize::from(load.operands[0] == old && is_ahead(load.operands[1]));
    }
    let is_like = function.ty(old) == function.ty(result) && body.params.len() == 1;
    // What dies here may be a result that nothing reads.
    op.results().eq([result])
        && old != result
        && is_like
        && other_uses == 0
        && code.array(old).lanes == code.group.lanes
        && !code.gains_by_lockstep(op.regions[0])
}
