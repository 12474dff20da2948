//! Conditionals.

use super::{Array, Binding, Lanes, Lowerer};
use crate::graph::NodeId;
use nikola_core::ir::{OpId, RegionId, ScalarOp, ValueId};
use nikola_lang::Result;

impl Lowerer<'_> {
    /// Lowers with only those lanes active for which `condition` holds.
    pub(super) fn only_where<R>(
        &mut self,
        condition: &Lanes,
        lower: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let operands = [self.context.active.clone(), condition.clone()];
        self.context.active =
            self.each_lane(&operands, |this, both| this.graph.and(both[0], both[1]));
        self.context.conditions += 1;
        let lowered = lower(self);
        self.context.conditions -= 1;
        [self.context.active, _] = operands;
        lowered
    }

    fn arm(&mut self, region: RegionId, condition: &Lanes, facts: Vec<ValueId>) -> Result<()> {
        let before = self.context.known.len();
        self.context.known.extend(facts);
        self.only_where(condition, |this| this.ops(&this.function[region].ops))?;
        self.context.known.truncate(before);
        Ok(())
    }

    pub(super) fn branch(&mut self, id: OpId) -> Result<()> {
        let (function, op) = (self.function, &self.function[id]);
        let holds = self.scalar(op.operands[0]);
        let fails =
            self.each_lane(std::slice::from_ref(&holds), |this, holds| this.graph.not(holds[0]));
        let (mut facts, mut next) = (vec![op.operands[0]], 0);
        while let Some(&fact) = facts.get(next).filter(|_| next < 64) {
            if let Some((ScalarOp::And, sides)) = function.scalar_producer(fact) {
                facts.extend(sides);
            }
            next += 1;
        }
        self.arm(op.regions[0], &holds, facts)?;
        self.arm(op.regions[1], &fails, Vec::new())?;

        for (number, result) in op.results().enumerate() {
            let [yes, no] = [0, 1].map(|arm| function[op.regions[arm]].yields[number]);
            if function.ty(result).is_array() {
                self.choose_array(id, result, holds[0], [yes, no])?;
            } else {
                let operands = [holds.clone(), self.scalar(yes), self.scalar(no)];
                let chosen = self
                    .each_lane(&operands, |this, all| this.graph.choose(all[0], all[1], all[2]));
                self.bind(result, chosen);
            }
        }
        Ok(())
    }

    /// A stage that reads both arrays, and passes on one.
    fn choose_array(
        &mut self,
        id: OpId,
        result: ValueId,
        holds: NodeId,
        arms: [ValueId; 2],
    ) -> Result<()> {
        if let Some(known) = self.graph.value_of(holds) {
            self.bindings[result.index()] =
                Some(Binding::Array(self.array(arms[usize::from(known == 0)])));
            return Ok(());
        }
        let [yes, no] = arms.map(|arm| self.extents(arm));
        let extents = self.graph.choose_each(holds, &yes, &no);
        if self.memory.is_some() {
            let [yes, no] = arms.map(|arm| self.block_of(arm));
            let block = Some(self.choose_block(holds, yes, no));
            self.bind_array(result, Array { extents, block, ..Array::default() });
            return Ok(());
        }
        let array = self.stage(id, "chooses one of two arrays", |this| {
            let walk = this.walk(id, &extents, this.settings.lanes, None);
            let [yes, no] =
                [this.read_whole(id, arms[0], &walk)?, this.read_whole(id, arms[1], &walk)?];
            let chosen = this.graph.choose_each(holds, &yes, &no);
            Ok(this.store(&walk, &chosen, result))
        })?;
        self.bind_array(result, array);
        Ok(())
    }
}
