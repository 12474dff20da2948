//! Scatters. They write in place, after a copy if the old array is still needed or is not the job's.

use super::blocks::Owner;
use super::writes::Target;
use super::{ADDRESS_BITS, PortKind, Work};
use crate::graph::NodeId;
use crate::lower::access::Stride;
use crate::lower::scalars::apply;
use crate::lower::walk::Walk;
use crate::lower::{Array, Lanes, Lowerer};
use crate::parts::SCATTER;
use nikola_core::ir::{Check, Op, OpId, ScalarOp, ScalarType, Sink, SinkLayout, ValueId};
use nikola_lang::Result;

impl Lowerer<'_> {
    /// The passes that must come before the outermost sweep `id`.
    pub(in crate::lower) fn prepare_sinks(&mut self, id: OpId) -> Result<()> {
        let op = &self.function[id];
        for layout in op.sinks() {
            match layout.sink {
                Sink::Scatter { .. } => {
                    for (operand, result) in layout.operands.zip(layout.results) {
                        let array = self.array_to_change(id, operand)?;
                        self.bind_array(op.result(result), array);
                    }
                }
                Sink::Runs => self.measure_runs(id, &layout)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether the sweep `id` must not write over its operand with this number.
    fn must_copy(&mut self, id: OpId, operand: usize) -> NodeId {
        let operands = &self.function[id].operands;
        let (block, mut others) =
            (self.block_of(operands[operand]), self.memory().liveness.beside(id));
        others.extend(operands[..operand].iter().chain(&operands[operand + 1..]));
        let others: Vec<_> =
            others.into_iter().filter_map(|other| self.made(other)?.block).collect();
        let mut reasons = vec![self.graph.constant((block.owner == Owner::Constants).into())];
        for other in others {
            if other.address == block.address
                || [block.owner, other.owner].contains(&Owner::Unknown)
            {
                reasons.push(self.graph.equal(block.address, other.address));
            }
        }
        if block.owner == Owner::Unknown {
            let is_own = self.is_in_room(block);
            reasons.push(self.graph.not(is_own));
        }
        self.graph.any(&reasons)
    }

    fn array_to_change(&mut self, id: OpId, operand: usize) -> Result<Array> {
        let (old, must_copy) = (self.function[id].operands[operand], self.must_copy(id, operand));
        let (extents, block) = (self.extents(old), self.block_of(old));
        let known = self.graph.value_of(must_copy);
        if let (Owner::Argument(number), None | Some(0)) = (block.owner, known) {
            self.memory().is_overwritten[number] = true;
        }
        if known == Some(0) {
            return Ok(Array { extents, block: Some(block), ..Array::default() });
        }
        let copy = self.only_where(&vec![must_copy], |this| {
            this.stage(id, "copies an array that may not be changed in place", |this| {
                let walk = this.walk(id, &extents, this.settings.lanes, None);
                let elements = this.read_whole(id, old, &walk)?;
                Ok(this.store_on_card(&walk, &elements, old))
            })
        })?;
        let chosen =
            |copy| if known.is_some() { copy } else { self.choose_block(must_copy, copy, block) };
        Ok(Array { block: copy.block.map(chosen), ..copy })
    }

    pub(in crate::lower) fn scatter(
        &mut self,
        op: &Op,
        layout: &SinkLayout,
        walk: &Walk,
        keys: &Lanes,
        fields: &[Lanes],
    ) {
        let results: Vec<ValueId> =
            layout.results.clone().map(|number| op.result(number)).collect();
        let mut wanted = self.context.active.clone();
        for &result in &results {
            let details = [keys.clone(), self.extents(result)];
            let ok = self.each_lane(&details, |this, both| {
                apply(&mut this.graph, ScalarOp::Within, ScalarType::I64, both)
            });
            self.check(&ok, &Check::index(0, 1), op.site, &details);
            wanted = self.each_lane(&[wanted, ok], |this, both| this.graph.all(both));
        }
        let key = self.function[op.regions[0]].yields[layout.key.start];
        let strides = self.strides(&[key], &[(walk.params[0], walk.extents[0])]);
        for (result, elements) in results.into_iter().zip(fields) {
            let (ty, base) = (self.function.ty(result).scalar, self.block_of(result).address);
            let records = self.stored(elements, ty, walk.lanes);
            if let Some(&[Stride { start, step: 1 }]) = strides.as_deref() {
                let (address, bytes) =
                    (self.address_after(base, start, ty), self.bytes_of(walk.extents[0], ty));
                self.write_run(Target::Part { address, bytes }, records, (walk.count, ty.bits()));
                continue;
            }
            let places = [keys.clone(), wanted.clone()];
            let addresses =
                self.each_lane(&places, |this, both| this.address_after(base, both[0], ty));
            self.record(Work::Scattered { is_write: true, is_steady_in_row: false });
            self.note("scatters through a card port, an element a clock".into());
            let mut ports = self.client(
                PortKind::Card,
                &[("valid", 1), ("is_write", 1), ("line", 40), ("data", 512), ("mask", 64)],
                &[("ready", 1)],
            );
            let ((_, done), graph) = (self.end_event(), &mut self.graph);
            ports.extend([
                (
                    "in_addresses",
                    graph.takes(addresses.iter().map(|&address| (address, ADDRESS_BITS))),
                ),
                ("in_data", graph.takes(records)),
                ("in_wanted", graph.takes(wanted.iter().map(|&wanted| (wanted, 1)))),
                ("in_last", graph.takes([(walk.last, 1)])),
            ]);
            let exit = graph.exit(None);
            let unit = graph.unit(&SCATTER).set("BYTES", ty.size()).set("LANES", walk.lanes);
            unit.fed_by(&exit).drives("done", &done).ports.extend(ports);
        }
    }
}
