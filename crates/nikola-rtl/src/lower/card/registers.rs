//! The arguments and results of a kernel, as `kernel::contract` lists them.

use super::ADDRESSES;
use super::blocks::{Block, Owner};
use crate::graph::{NodeId, Port, Range};
use crate::lower::walk::MAX_EXTENT;
use crate::lower::{Array, Lowerer};
use nikola_core::ir::{Map, OpId};
use nikola_lang::Result;

impl Lowerer<'_> {
    fn argument_register(&mut self, range: Range) -> NodeId {
        let (node, wire) =
            (self.graph.steady_input(range, None), self.graph.netlist.wire("given", range.bits()));
        self.graph.connect(Port::Reads(wire.clone()), self.graph.gives(&[node]));
        self.memory().arguments.push((node, wire));
        node
    }

    pub(super) fn argument_registers(&mut self) {
        let room = [(); 2].map(|()| self.argument_register(ADDRESSES));
        (self.memory().room, self.memory().top) = (room, room[0]);
        for (number, &param) in self.function.body().params.iter().enumerate() {
            let ty = self.function.ty(param);
            if !ty.is_array() {
                let value = self.argument_register(Range::of(ty.scalar));
                self.bind(param, vec![value]);
                continue;
            }
            let address = self.argument_register(ADDRESSES);
            let extents: Vec<_> =
                (0..ty.rank()).map(|_| self.argument_register(Range(0, MAX_EXTENT))).collect();
            // Only blocks that the job placed need their ends.
            let block =
                Block { address, end: address, owner: Owner::Argument(number), is_in_loop: false };
            self.bind_array(param, Array { extents, block: Some(block), ..Array::default() });
        }
    }

    pub(super) fn result_registers(
        &mut self,
        packed: &[(OpId, std::ops::Range<usize>)],
    ) -> Result<()> {
        let (function, mut records) = (self.function, Map::default());
        let results = &function.body().yields;
        self.memory().held.clear();
        for (id, group) in packed {
            let block = self.pack_records(*id, &results[group.clone()])?;
            records.extend(group.clone().map(|number| (number, block)));
        }
        let mut fields = vec![(self.memory().top, 64)];
        for (number, &result) in results.iter().enumerate() {
            let ty = function.ty(result);
            if ty.is_array() {
                let block = records.get(&number).copied().unwrap_or_else(|| self.block_of(result));
                fields.extend(
                    [block.address].into_iter().chain(self.extents(result)).map(|node| (node, 64)),
                );
            } else {
                let value = self.scalar(result)[0];
                fields.push((self.as_stored(value, ty.scalar), ty.scalar.bits()));
            }
        }
        let finishes = self.open_step().finishes.clone();
        for (node, bits) in fields {
            let value = self.tap(node, bits);
            let kept = self.graph.netlist.register("result", &finishes, value).resize(64, false);
            self.memory().results.push(kept);
        }
        self.close_step();
        Ok(())
    }
}
