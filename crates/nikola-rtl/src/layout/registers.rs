//! The offset of each 64-bit register of the control block.

use super::Layout;
use crate::card::shell::Registers;
use nikola_core::ir::Type;

/// `free` and `limit`.
const ROOM_REGISTERS: usize = 2;

/// A scalar's bits, or an array's address and extents.
pub fn count_of(ty: Type) -> usize {
    1 + ty.rank()
}

/// The offsets of a layout's registers, by what they hold. An array has that of its address.
pub struct Named {
    pub bases: Vec<u64>,
    pub free: u64,
    pub limit: u64,
    pub arguments: Vec<u64>,
    pub fault: u64,
    pub details: Vec<u64>,
    pub used: u64,
    pub results: Vec<u64>,
}

fn firsts(offsets: &[u64], types: impl Iterator<Item = Type>) -> Vec<u64> {
    let mut rest = offsets;
    types.map(|ty| rest.split_off(..count_of(ty)).expect("each has its registers")[0]).collect()
}

impl Layout {
    /// As `Design::detail_count`.
    pub fn detail_count(&self) -> usize {
        self.faults.iter().map(|fault| fault.details).max().unwrap_or(0).max(1)
    }

    pub fn parameter_types(&self) -> impl Iterator<Item = Type> {
        self.arguments.iter().map(|parameter| parameter.ty)
    }

    /// How many argument registers there are, and result registers.
    fn register_counts(&self) -> (usize, usize) {
        let arguments = ROOM_REGISTERS + self.parameter_types().map(count_of).sum::<usize>();
        (arguments, self.status_count() + self.results.iter().copied().map(count_of).sum::<usize>())
    }

    /// Of the result registers that come first: `fault`, the details, and `used`.
    pub(super) fn status_count(&self) -> usize {
        1 + self.detail_count() + 1
    }

    fn registers(&self) -> Registers {
        let (arguments, results) = self.register_counts();
        Registers::new(self.map.card(), arguments, results)
    }

    pub fn argument_offsets(&self) -> Vec<u64> {
        let registers = self.registers();
        (0..self.register_counts().0).map(|number| registers.argument(number)).collect()
    }

    pub fn result_offsets(&self) -> Vec<u64> {
        let registers = self.registers();
        (0..self.register_counts().1).map(|number| registers.result(number)).collect()
    }

    pub(super) fn named_registers(&self) -> Named {
        let (arguments, results) = (self.argument_offsets(), self.result_offsets());
        let (status, values) = results.split_at(self.status_count());
        let channels = 0..self.map.card().channels();
        Named {
            bases: channels.map(|channel| self.registers().base(channel)).collect(),
            free: arguments[0],
            limit: arguments[1],
            arguments: firsts(&arguments[ROOM_REGISTERS..], self.parameter_types()),
            fault: status[0],
            details: status[1..=self.detail_count()].into(),
            used: status[1 + self.detail_count()],
            results: firsts(values, self.results.iter().copied()),
        }
    }
}
