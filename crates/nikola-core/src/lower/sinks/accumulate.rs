//! The `reduce` sink where order cannot matter, or need not: each lane keeps a running total.

use super::SinkCode;

use crate::backend::Math;
use crate::ir::{RegionId, ScalarOp, SinkLayout};
use crate::kernel::{Var, Writer};
use crate::lower::lanes::{Group, Lanes};
use crate::lower::sweep::Sweep;
use crate::lower::tasks::Task;
use crate::lower::{Binding, Lowerer};
use nikola_lang::library::array::identity;

pub struct Accumulate {
    op: ScalarOp,
    identity: Lanes,
    seed: Lanes,
    /// The total of each task.
    pub partials: Var,
    /// The open task's totals, for each size of group.
    totals: Vec<(usize, Lanes)>,
}

/// An operator that is one operation, and may be applied in any order.
#[derive(Clone)]
pub struct Regroupable {
    pub op: ScalarOp,
    pub identity: Lanes,
}

pub fn regroupable(code: &Lowerer, operator: RegionId) -> Option<Regroupable> {
    let op = code.function.plain_operator(operator)?;
    let ty = code.function.ty(code.function[operator].yields[0]).scalar;
    let rounds = ty.is_float() && matches!(op, ScalarOp::Add | ScalarOp::Mul);
    let identity = identity(op, ty).filter(|_| !rounds || code.math == Math::Fast)?;
    Some(Regroupable { op, identity: Lanes::constant(identity) })
}

impl Accumulate {
    pub fn new(
        code: &mut Lowerer,
        sweep: &Sweep,
        layout: &SinkLayout,
        Regroupable { op, identity }: Regroupable,
    ) -> Self {
        code.notes.line(&format!("reduces by `{}` in any order", op.name()));
        let partials = code.local("partials", identity.ty, sweep.most_tasks());
        let seed = code.lanes(sweep.op.operands[layout.operands.start]);
        Self { op, identity, seed, partials, totals: Vec::new() }
    }

    fn combine(&self, code: &mut Lowerer, left: &Lanes, right: &Lanes) -> Lanes {
        code.apply(self.op, &[left.clone(), right.clone()])
    }
}

impl SinkCode for Accumulate {
    fn open(&mut self, code: &mut Lowerer, sweep: &Sweep, _: &Task) {
        for lanes in sweep.schedule.group_sizes() {
            let total = code.in_group(Group::full(lanes), |code| {
                code.variables(std::slice::from_ref(&self.identity)).remove(0)
            });
            self.totals.push((lanes, total));
        }
    }

    fn put(&self, code: &mut Lowerer, _: &Sweep, values: &[Lanes], _: Var) {
        let (_, total) = self
            .totals
            .iter()
            .find(|(lanes, _)| *lanes == code.group.lanes)
            .expect("each size has a total");
        let mut value = values[0].clone();
        if let Some(mask) = code.group.mask.clone() {
            value = code.select(&mask, &value, &self.identity);
        }
        let longer = self.combine(code, total, &value);
        code.set_lanes(total, &longer);
    }

    fn close(&self, code: &mut Lowerer, _: &Sweep, task: &Task) {
        // Halving keeps to whole vectors for as long as there are several.
        let (mut lanes, mut partial) = self.totals[0].clone();
        while lanes > 1 {
            let halves = code.in_group(Group::full(lanes), |code| {
                [0, lanes / 2].map(|first| {
                    code.pick_lanes(&partial, &Vec::from_iter(first..first + lanes / 2))
                })
            });
            lanes /= 2;
            let others =
                self.totals[1..].iter().filter(|(size, _)| *size == lanes).map(|(_, total)| total);
            partial = code.in_group(Group::full(lanes), |code| {
                others
                    .chain(&halves[1..])
                    .fold(halves[0].clone(), |sum, more| self.combine(code, &sum, more))
            });
        }
        code.store(self.partials, &task.number, partial.scalar());
    }

    fn finish(&self, code: &mut Lowerer, sweep: &Sweep) -> Vec<Binding> {
        let total = code.name_uniform(self.seed.ty, self.seed.scalar());
        code.for_range(0, sweep.task_count(), |code, task| {
            let longer =
                self.combine(code, &total, &Lanes::uniform(total.ty, self.partials.at(task)));
            code.set_lanes(&total, &longer);
        });
        vec![Binding::Lanes(total)]
    }
}
