//! Splits an outermost nest that reduces, scans or scatters in two: one that stores its values, and
//! a flat sweep that sinks them. Several threads may then share each element's inner loops.

use crate::analysis::{has_long_inner_sweep, only_stores};
use crate::ir::{Copier, Function, OpId, OpKind, RegionId, Rewrite, Set, Sink, Values};

pub fn split_nests(function: &Function) -> Option<Function> {
    let mut nests = Set::default();
    find(function, Function::BODY, &mut nests);
    (!nests.is_empty()).then(|| Splitter { copier: Copier::new(function), nests }.run())
}

fn find(function: &Function, region: RegionId, nests: &mut Set<OpId>) {
    for &id in &function[region].ops {
        let op = &function[id];
        if !op.is_sweep() {
            op.regions.iter().for_each(|&inner| find(function, inner, nests));
        } else if !only_stores(op) && has_long_inner_sweep(function, op) {
            nests.insert(id);
        }
    }
}

struct Splitter<'f> {
    copier: Copier<'f>,
    nests: Set<OpId>,
}

impl<'f> Rewrite<'f> for Splitter<'f> {
    fn copier(&mut self) -> &mut Copier<'f> {
        &mut self.copier
    }

    fn op(&mut self, id: OpId) {
        if !self.nests.contains(&id) {
            return self.copy_op(id);
        }
        let op = &self.copier.source[id];
        let (operands, rank) = (self.copier.images(&op.operands), op.extents().len());
        let regions = self.regions(op, &operands);
        let (mut sinks, mut own_operands) = (Vec::new(), Values::from_slice(&operands[..rank]));
        for layout in op.sinks() {
            if layout.sink.stores() {
                sinks.push(layout.sink);
                own_operands.extend_from_slice(&operands[layout.operands]);
            } else {
                sinks.extend([Sink::Store].repeat(layout.sink.value_count()));
            }
        }
        let kind = OpKind::Sweep { rank, sinks: sinks.into() };
        let stored = self.copier.out.add(kind, &own_operands, &regions[..1], op.site);

        let (mut sinks, mut own_operands) = (Vec::new(), Values::from_slice(&operands[..rank]));
        let (indices, mut values, mut results) =
            (self.copier.out.begin(&operands[..rank], &[]), Values::new(), Values::new());
        for layout in op.sinks() {
            let own_results = layout.results.map(|number| op.result(number));
            if layout.sink.stores() {
                self.copier.bind(own_results, &stored[layout.values]);
                continue;
            }
            for &array in &stored[layout.key.start..layout.values.end] {
                let at = [&[array], &indices[..]].concat();
                values.extend(self.copier.out.add(OpKind::Load, &at, &[], op.site));
            }
            sinks.push(layout.sink);
            own_operands.extend_from_slice(&operands[layout.operands]);
            results.extend(own_results);
        }
        let regions = [&[self.copier.out.end(&values)], &regions[1..]].concat();
        let kind = OpKind::Sweep { rank, sinks: sinks.into() };
        let sunk = self.copier.out.add(kind, &own_operands, &regions, op.site);
        self.copier.bind(results, &sunk);
    }
}
