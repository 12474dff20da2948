//! Writing arrays to the card's memory, each as one run.

use super::blocks::Block;
use super::{ADDRESS_BITS, PortKind, Source, Work};
use crate::graph::{Field, NodeId, Range};
use crate::lower::scalars::apply;
use crate::lower::streams::close_up;
use crate::lower::walk::Walk;
use crate::lower::{Array, Lanes, Lowerer, lane};
use crate::parts::RUN_WRITER;
use nikola_core::ir::{Check, MAX_ELEMENTS, OpId, ScalarOp, ScalarType, SiteId, ValueId};
use nikola_lang::Result;

/// Where a run goes. It is a whole block, or it leaves the bytes on either side of it alone.
pub enum Target {
    Whole(Block),
    Part { address: NodeId, bytes: NodeId },
}

impl Lowerer<'_> {
    /// `value` with the one encoding of NaN.
    pub(super) fn as_stored(&mut self, value: NodeId, ty: ScalarType) -> NodeId {
        if ty.is_float() {
            apply(&mut self.graph, ScalarOp::CanonicalNan, ty, &[value])
        } else {
            value
        }
    }

    /// Each of `lanes` elements as it lies in memory.
    pub(super) fn stored(
        &mut self,
        elements: &[NodeId],
        ty: ScalarType,
        lanes: usize,
    ) -> Vec<Field> {
        (0..lanes).map(|number| (self.as_stored(lane(elements, number), ty), ty.bits())).collect()
    }

    /// Writes the first `count` of the `records` in each beat, which all have `bits`, until the open
    /// walks have ended.
    pub(super) fn write_run(
        &mut self,
        target: Target,
        records: Vec<Field>,
        (count, bits): (NodeId, u32),
    ) {
        let (address, bytes) = match target {
            Target::Whole(block) => (block.address, self.graph.sub(block.end, block.address)),
            Target::Part { address, bytes } => (address, bytes),
        };
        self.record(Work::Run { source: Source::Logical { address }, bytes, is_write: true });
        let mut ports = self.client(
            PortKind::Writer,
            &[("valid", 1), ("line", 40), ("data", 512), ("mask", 64)],
            &[("ready", 1)],
        );
        let lasts: Vec<_> = self.context.walks.iter().map(|walk| walk.last).collect();
        let ((_, done), started) = (self.end_event(), self.this_stage().started.clone());
        let (graph, width) = (&mut self.graph, records.iter().map(|field| field.1).sum::<u32>());
        let (last, bits) = (graph.all(&lasts), graph.constant(bits.into()));
        let size = graph.mul(count, bits, 32);
        ports.extend([
            ("address", graph.takes([(address, ADDRESS_BITS)])),
            ("in_data", graph.takes(records)),
            ("in_bits", graph.takes([(size, Range(0, width.into()).bits())])),
            ("in_last", graph.takes([(last, 1)])),
        ]);
        let (exit, is_part) = (graph.exit(None), matches!(target, Target::Part { .. }));
        let unit = graph.unit(&RUN_WRITER).set("IN", width).set("PART", is_part);
        unit.reads("started", &started).fed_by(&exit).drives("done", &done).ports.extend(ports);
    }

    /// Room for the array `value`, of `extents`.
    pub(super) fn room_for_array(&mut self, value: ValueId, extents: &[NodeId]) -> Block {
        let site = self.function.producer(value).map_or(SiteId(0), |op| op.site);
        if extents.len() > 2 {
            self.outside_the_stage(|this| this.check_size(extents, site));
        }
        let count = self.element_count(extents);
        self.allocate(count, self.function.ty(value).scalar.bits(), site)
    }

    /// The count of more than two extents could wrap round, and then its block would be too small.
    fn check_size(&mut self, extents: &[NodeId], site: SiteId) {
        let graph = &mut self.graph;
        let [one, most] = [1, MAX_ELEMENTS as i128].map(|number| graph.constant(number));
        let room = extents.iter().fold(one, |room, &extent| {
            let extent = graph.greatest(extent, one);
            let room = graph.mul(room, extent, 100);
            graph.least(room, most)
        });
        let (ok, details) = (graph.less(room, most), extents.iter().map(|&extent| vec![extent]));
        self.check(&[ok], &Check::Size, site, &details.collect::<Vec<_>>());
    }

    pub(in crate::lower) fn store_on_card(
        &mut self,
        walk: &Walk,
        elements: &[NodeId],
        value: ValueId,
    ) -> Array {
        let ty = self.function.ty(value).scalar;
        let row = self.memory().rows.get(&value).map(|row| row.block);
        let block = row.unwrap_or_else(|| self.room_for_array(value, &walk.extents));
        let records = self.stored(elements, ty, walk.lanes);
        self.write_run(Target::Whole(block), records, (walk.count, ty.bits()));
        Array { extents: walk.extents.clone(), block: Some(block), ..Array::default() }
    }

    /// Each result gets room for all the elements, since few may be left out.
    pub(in crate::lower) fn compact_on_card(
        &mut self,
        results: impl Iterator<Item = ValueId>,
        walk: &Walk,
        keeps: &Lanes,
        fields: &[Lanes],
    ) -> Result<()> {
        let (fields, count) = close_up(&mut self.graph, keeps, fields);
        let extents = self.count_kept(walk, count)?;
        self.memory().stand_ins.insert(extents[0], (walk.extents[0], true));
        for (result, elements) in results.zip(fields) {
            let array = self.store_on_card(&Walk { count, ..walk.clone() }, &elements, result);
            self.bind_array(result, Array { extents: extents.clone(), ..array });
        }
        Ok(())
    }

    /// A pass that writes an element of each of `fields` as one record, with no bit to spare.
    pub(super) fn pack_records(&mut self, id: OpId, fields: &[ValueId]) -> Result<Block> {
        let types: Vec<_> = fields.iter().map(|&field| self.function.ty(field).scalar).collect();
        let widths: Vec<_> = types.iter().map(|&ty| Range::of(ty).bits()).collect();
        let (extents, bits) = (self.extents(fields[0]), widths.iter().sum());
        self.stage(id, &format!("packs a result into records of {bits} bit(s)"), |this| {
            let walk = this.walk(id, &extents, this.settings.lanes, None);
            let read = fields.iter().map(|&field| this.read_whole(id, field, &walk));
            let columns = read.collect::<Result<Vec<_>>>()?;
            let mut records = Vec::new();
            for number in 0..walk.lanes {
                for ((column, &ty), &width) in columns.iter().zip(&types).zip(&widths) {
                    records.push((this.as_stored(lane(column, number), ty), width));
                }
            }
            let count = this.element_count(&extents);
            let block = this.allocate(count, bits, this.function[id].site);
            this.write_run(Target::Whole(block), records, (walk.count, bits));
            Ok(block)
        })
    }
}
