//! Histograms. Each lane fills a table of its own, and a second stage combines those with the old bins.

use crate::design::Limit;
use crate::graph::{Port, Range};
use crate::lower::scalars::apply;
use crate::lower::walk::Walk;
use crate::lower::{Lanes, Lowerer, lane};
use crate::parts::BINS;
use nikola_core::ir::{Check, OpId, ScalarOp, ScalarType, SinkLayout};
use nikola_lang::Result;

impl Lowerer<'_> {
    pub(super) fn bins(
        &mut self,
        id: OpId,
        layout: &SinkLayout,
        walk: &Walk,
        keys: &Lanes,
        fields: &[Lanes],
    ) -> Result<()> {
        use ScalarOp::{Add, And, Max, Min, Or, Xor};
        let op = &self.function[id];
        let (old, operator) = (op.operands[layout.operands.start], self.operator(op, layout)?);
        let ty = self.function.ty(old).scalar;
        let Some((combining, identity)) =
            operator.plain.filter(|_| !ty.is_float() && walk.extents.len() == 1)
        else {
            let why = "their order would need a table for each block of keys; only integers under `+`, `min`, `max`, `&`, `|` or `^` stream";
            return self.refuse(op, "these bins", why);
        };
        let position = [Add, And, Or, Xor, Min, Max]
            .iter()
            .position(|&known| known == combining)
            .expect("it is plain");
        let operation = position + if position >= 4 && ty.is_signed() { 2 } else { 0 };
        let (bins, range) = (self.extents(old)[0], operator.ranges[0]);
        let room = self.room_for(bins);
        self.outside_the_stage(|this| this.limit(bins, room, Limit::Length, op.site));
        let details = [keys.clone(), vec![bins]];
        let ok = self.each_lane(&details, |this, both| {
            apply(&mut this.graph, ScalarOp::Within, ScalarType::I64, both)
        });
        self.check(&ok, &Check::Key, op.site, &details);
        self.note(format!("fills up to {room} bins, in a table for each lane"));

        let (level, last_bin, identity) =
            (Range(0, room.max(1) - 1).bits(), self.last_beat(bins, 1), self.literal(identity));
        let (started, mut tables) = (self.this_stage().started.clone(), Vec::new());
        for number in 0..walk.lanes {
            let graph = &mut self.graph;
            let (exit, out, total) =
                (graph.exit(None), graph.channel(), graph.netlist.wire("bin", range.bits()));
            let ports = [
                ("last_bin", (last_bin, level)),
                ("identity", (identity, range.bits())),
                ("in_counts", (self.context.active[number], 1)),
                ("in_last", (walk.last, 1)),
                ("in_bin", (lane(keys, number), level)),
                ("in_data", (lane(&fields[0], number), range.bits())),
            ];
            let ports = ports.map(|(name, field)| (name, graph.takes([field])));
            let unit = graph
                .unit(&BINS)
                .set("WIDTH", range.bits())
                .set("LEVEL", level)
                .set("OPERATION", operation);
            unit.reads("started", &started)
                .fed_by(&exit)
                .drives("out_valid", &out.valid)
                .reads("take", &out.ready);
            unit.drives("out_data", &total).ports.extend(ports);
            tables.push((out, total));
        }
        self.latch(&[], Some(walk.last));
        let filled = self.this_stage().ends.clone();

        let array = self.stage(id, "gives the bins, one a clock", |this| {
            this.graph.awaited.extend(filled);
            let walk = this.walk(id, &[bins], 1, None);
            let mut totals = this.read_whole(id, old, &walk)?;
            for (out, total) in tables {
                let (own, bin) = (this.graph.join(walk.is_empty), this.graph.input(range));
                this.graph.connect(Port::Reads(out.valid), Port::Drives(own.valid));
                this.graph.connect(Port::Reads(own.ready), Port::Drives(out.ready));
                this.graph.connect(Port::Reads(total), this.graph.gives(&[bin]));
                totals.push(bin);
            }
            let total =
                this.graph.tree(&totals, &mut |graph, a, b| apply(graph, combining, ty, &[a, b]));
            Ok(this.store(
                &walk,
                &[total.expect("it has the old bin")],
                op.result(layout.results.start),
            ))
        })?;
        self.bind_array(op.result(layout.results.start), array);
        Ok(())
    }
}
