//! All that a host must know of a kernel. `docs/card.md` has the format, and the host's duties.

mod channels;
mod constants;
mod from_json;
mod header;
mod job;
mod records;
mod registers;
mod to_json;

pub use channels::{Piece, Reader, collect, deal};
pub use constants::Constant;
pub use job::{Packed, Placed, lines_of, no_room};
pub use records::Record;

use crate::card::{Compaction, Map};
use crate::design::TOP;
use crate::fault::Fault;
use crate::kernel::Kernel;
use nikola_core::ir::Type;
use nikola_lang::{Error, ErrorKind, Result};
use std::ops::Range;

/// It changes when a field goes or changes its meaning, and not when one is added.
const VERSION: u64 = 1;

#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    pub top: String,
    /// The fixed modules that the top uses.
    pub modules: Vec<String>,
    pub lanes: usize,
    pub map: Map,
    pub constants: Vec<Constant>,
    pub compaction: Compaction,
    pub arguments: Vec<Parameter>,
    pub results: Vec<Type>,
    /// In the order of their results.
    pub records: Vec<Record>,
    pub faults: Vec<Fault>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameter {
    pub ty: Type,
    pub is_overwritten: bool,
}

impl Layout {
    pub fn of(kernel: &Kernel, packed: &[Range<usize>]) -> Result<Self> {
        let Kernel { design, interface, map, .. } = kernel;
        let constant = |constant| Constant::of(constant, &interface.sites);
        let constants: Vec<_> = kernel.constants.iter().map(constant).collect();
        let results: Vec<_> = interface.results.iter().map(|outlet| outlet.ty).collect();
        let parameter = |(&ty, &is_overwritten)| Parameter { ty, is_overwritten };
        let layout = Self {
            top: TOP.into(),
            modules: design.modules.iter().map(|module| module.name.into()).collect(),
            lanes: design.lanes,
            map: *map,
            compaction: constants::compact(&constants, map)?,
            constants,
            arguments: interface.params.iter().zip(&kernel.is_overwritten).map(parameter).collect(),
            records: packed.iter().map(|group| Record::of(group.clone(), &results)).collect(),
            results,
            faults: design.faults.iter().map(|fault| Fault::of(fault, interface)).collect(),
        };
        let counts = [layout.argument_offsets().len(), layout.result_offsets().len()];
        if counts != [kernel.argument_registers, kernel.result_registers] {
            let message = "the kernel has other registers than its layout";
            return Err(Error::new(ErrorKind::Internal, message));
        }
        Ok(layout)
    }

    /// The part of the logical space that the constants leave.
    pub fn room(&self) -> Range<u64> {
        self.compaction.space_bytes()..self.map.capacity()
    }

    pub fn verilog_files(&self) -> impl Iterator<Item = String> {
        [&self.top].into_iter().chain(&self.modules).map(|module| format!("{module}.v"))
    }

    pub fn header_file(&self) -> String {
        format!("{}.h", self.top)
    }

    pub fn image_file(&self, channel: usize) -> String {
        format!("{}.channel{channel}.bin", self.top)
    }
}
