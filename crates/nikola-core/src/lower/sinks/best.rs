//! The `reduce` sink of `argmin` and its kin. Each lane keeps its first best element, and the indices
//! of those settle which of equals came first.

use super::SinkCode;
use super::columns::Columns;
use super::tree::combine;
use crate::analysis::keeps_first_best;
use crate::ir::{Constant, RegionId, ScalarOp, SinkLayout};
use crate::kernel::{Var, Writer};
use crate::lower::lanes::{Group, Lanes};
use crate::lower::sweep::Sweep;
use crate::lower::tasks::Task;
use crate::lower::{Binding, Lowerer};

pub struct Best {
    operator: RegionId,
    seed: Vec<Lanes>,
    /// The field that is the element's index.
    index: usize,
    /// The best of each task.
    partials: Columns,
    /// The open task's best, for each size of group.
    bests: Vec<(usize, Vec<Lanes>)>,
}

impl Best {
    /// `None` for any other reduction, and for a row, which may be too short to repay the lanes' merging.
    pub fn new(code: &mut Lowerer, sweep: &Sweep, layout: &SinkLayout) -> Option<Self> {
        let (body, operator) =
            (&code.function[sweep.op.regions[0]], sweep.op.regions[layout.regions.start]);
        let index = body.yields[layout.values.clone()]
            .iter()
            .position(|&field| body.params[..] == [field])?;
        (index > 0 && sweep.tasks.is_some() && keeps_first_best(code.function, operator))
            .then_some(())?;
        code.notes.line("keeps the best element of each lane");
        let seed = code.all_lanes(&sweep.op.operands[layout.operands.clone()]);
        let types: Vec<_> = seed.iter().map(|field| field.ty).collect();
        let partials = Columns::table(code, "partials", &types, sweep.most_tasks(), sweep.op.site);
        Some(Self { operator, seed, index, partials, bests: Vec::new() })
    }

    /// The seed, placed before all elements. It loses to the real seed, which it equals.
    fn start(&self) -> Vec<Lanes> {
        let mut start = self.seed.clone();
        start[self.index] = Lanes::constant(Constant::index(-1));
        start
    }

    /// Combines `other` into `best`, on whichever side its index puts it.
    fn merge(&self, code: &mut Lowerer, best: &[Lanes], other: &[Lanes]) {
        let is_later =
            code.apply(ScalarOp::Lt, &[best[self.index].clone(), other[self.index].clone()]);
        let [left, right] =
            [(best, other), (other, best)].map(|(yes, no)| select_all(code, &is_later, yes, no));
        let merged = combine(code, self.operator, &left, &right);
        code.set_all_lanes(best, &merged);
    }
}

fn select_all(code: &mut Lowerer, condition: &Lanes, yes: &[Lanes], no: &[Lanes]) -> Vec<Lanes> {
    yes.iter().zip(no).map(|(yes, no)| code.select(condition, yes, no)).collect()
}

impl SinkCode for Best {
    fn open(&mut self, code: &mut Lowerer, sweep: &Sweep, _: &Task) {
        let start = |lanes| {
            (lanes, code.in_group(Group::full(lanes), |code| code.variables(&self.start())))
        };
        self.bests = sweep.schedule.group_sizes().into_iter().map(start).collect();
    }

    fn put(&self, code: &mut Lowerer, _: &Sweep, values: &[Lanes], _: Var) {
        let (_, best) = self
            .bests
            .iter()
            .find(|(lanes, _)| *lanes == code.group.lanes)
            .expect("each size has one");
        let mut better = combine(code, self.operator, best, values);
        if let Some(mask) = code.group.mask.clone() {
            better = select_all(code, &mask, &better, best);
        }
        code.set_all_lanes(best, &better);
    }

    fn close(&self, code: &mut Lowerer, _: &Sweep, task: &Task) {
        let best = code.variables(&self.start());
        for (lanes, fields) in &self.bests {
            code.in_group(Group::full(*lanes), |code| {
                code.for_each_lane(fields, |code, other, _| self.merge(code, &best, &other))
            });
        }
        self.partials.set(code, &task.number, &best);
    }

    fn finish(&self, code: &mut Lowerer, sweep: &Sweep) -> Vec<Binding> {
        let best = code.variables(&self.seed);
        code.for_range(0, sweep.task_count(), |code, task| {
            let other = self.partials.get(code, task);
            let better = combine(code, self.operator, &best, &other);
            code.set_all_lanes(&best, &better);
        });
        best.into_iter().map(Binding::Lanes).collect()
    }
}
