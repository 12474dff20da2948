//! Packs a job's arguments into registers and runs, and unpacks its results from them.

use super::registers::count_of;
use super::{Layout, Piece, Reader, Record, collect, deal};
use crate::card::LINE_BYTES;
use crate::kernel::BUS_ERROR;
use crate::value::{Value, mend};
use nikola_core::ir::{Type, element_count};
use nikola_lang::host::{Argument, Results};
use nikola_lang::{Error, ErrorKind, Result};
use std::ops::Range;

/// A flat argument or result, as the registers have it.
#[derive(Clone, Debug)]
pub struct Placed {
    pub ty: Type,
    /// An array's.
    pub address: u64,
    /// A scalar's bits, or an array's extents.
    pub words: Vec<u64>,
}

/// What a host writes before it starts a job.
#[derive(Clone, Debug)]
pub struct Packed {
    pub registers: Vec<u64>,
    pub pieces: Vec<Piece>,
}

/// The bytes that an array takes, since it owns its last line.
pub fn lines_of(bytes: u64) -> u64 {
    bytes.div_ceil(LINE_BYTES).saturating_mul(LINE_BYTES)
}

/// `taken` counts the constants and the other arrays.
pub fn no_room(bytes: u64, taken: u64, capacity: u64) -> Error {
    let message = format!(
        "out of memory: an array of {bytes} bytes does not fit the card, which has {capacity} \
         bytes beside the weights, and {taken} of those are taken"
    );
    Error::new(ErrorKind::Memory, message)
}

fn nonsense(what: String) -> Error {
    Error::new(ErrorKind::Malformed, format!("the result registers make no sense: {what}"))
}

impl Placed {
    /// An array has yet to get its address.
    pub fn of(ty: Type, argument: &Argument) -> Result<Self> {
        Ok(Self { ty, address: 0, words: Value::words_of(ty, argument)? })
    }

    pub fn shape(&self) -> Vec<i64> {
        self.words.iter().map(|&extent| extent as i64).collect()
    }

    /// The elements that it has on the card: none, for a scalar.
    pub fn count(&self) -> u64 {
        if self.ty.is_array() { self.words.iter().product() } else { 0 }
    }

    pub fn bytes(&self) -> u64 {
        self.count().saturating_mul(self.ty.scalar.size() as u64)
    }
}

impl Layout {
    /// The job may place what it makes in `room`.
    pub fn argument_registers(&self, room: Range<u64>, arguments: &[Placed]) -> Vec<u64> {
        let mut registers = vec![room.start, room.end];
        for Placed { ty, address, words } in arguments {
            registers.extend(ty.is_array().then_some(address).into_iter().chain(words));
        }
        registers
    }

    /// Places the arguments one after another, on a card that holds only the constants. Gives the
    /// argument registers too.
    pub fn place(&self, arguments: &[Argument]) -> Result<(Vec<Placed>, Vec<u64>)> {
        let (mut room, mut all) = (self.room(), Vec::new());
        for (ty, argument) in self.parameter_types().zip(arguments) {
            let placed = Placed { address: room.start, ..Placed::of(ty, argument)? };
            if placed.bytes() > room.end - room.start {
                return Err(no_room(placed.bytes(), room.start, room.end));
            }
            room.start += lines_of(placed.bytes());
            all.push(placed);
        }
        let registers = self.argument_registers(room, &all);
        Ok((all, registers))
    }

    /// # Safety
    /// `arguments` match the parameters, and each array is on the host and readable for its shape.
    pub unsafe fn pack(&self, arguments: &[Argument]) -> Result<Packed> {
        let (all, registers) = self.place(arguments)?;
        let mut pieces = Vec::new();
        for (placed, argument) in all.iter().zip(arguments) {
            // SAFETY: the caller's promise.
            let value = unsafe { Value::borrow(placed.ty, argument) }?;
            pieces.extend(deal(&self.map, placed.address, &value.bytes));
        }
        Ok(Packed { registers, pieces })
    }

    /// The results in turn: alone, or all the fields of a record together.
    pub fn result_groups(&self) -> impl Iterator<Item = (Range<usize>, Option<&Record>)> {
        (0..self.results.len()).filter_map(|number| {
            match self.records.iter().find(|record| record.results.contains(&number)) {
                None => Some((number..number + 1, None)),
                Some(record) => {
                    (record.results.start == number).then(|| (record.results.clone(), Some(record)))
                }
            }
        })
    }

    /// Where the results of a job that has ended lie, or why it failed.
    pub fn read_results(&self, registers: &[u64]) -> Result<Vec<Placed>> {
        let (given, wanted) = (registers.len(), self.result_offsets().len());
        if given != wanted {
            let message = format!("the kernel has {wanted} result registers, not {given}");
            return Err(Error::new(ErrorKind::Shape, message));
        }
        let (status, mut rest) = registers.split_at(self.status_count());
        self.check_status(status)?;
        let placed = |&ty: &Type| {
            let own = rest.split_off(..count_of(ty)).expect("they have been counted");
            match ty.is_array() {
                true => Placed { ty, address: own[0], words: own[1..].into() },
                false => Placed { ty, address: 0, words: own.into() },
            }
        };
        let all: Vec<_> = self.results.iter().map(placed).collect();
        for (group, record) in self.result_groups() {
            let first @ Placed { ty, address, words } = &all[group.start];
            let is_alike = |other: &Placed| other.address == *address && other.words == *words;
            let is_on_the_card = || match stored_bytes(first, record) {
                0 => true,
                bytes => {
                    address.is_multiple_of(LINE_BYTES)
                        && address.saturating_add(bytes) <= self.map.capacity()
                }
            };
            let is_sound = || {
                all[group.clone()].iter().all(is_alike)
                    && element_count(&first.shape()).is_some()
                    && is_on_the_card()
            };
            if ty.is_array() && !is_sound() {
                let number = group.start;
                return Err(nonsense(format!("result {number} has shape {words:?} at {address}")));
            }
        }
        Ok(all)
    }

    fn check_status(&self, status: &[u64]) -> Result<()> {
        let number = match status[0] {
            0 => return Ok(()),
            BUS_ERROR => {
                let message = "the card's memory answered the kernel with an error";
                return Err(Error::new(ErrorKind::Unavailable, message));
            }
            code => code - 1,
        };
        let details: Vec<_> = status[1..].iter().map(|&detail| detail as i64).collect();
        Err(match usize::try_from(number).ok().and_then(|number| self.faults.get(number)) {
            Some(fault) => fault.error(&details),
            None => nonsense(format!("the kernel has no fault {number}")),
        })
    }

    /// The values of one of the [groups](Self::result_groups).
    pub fn fetch(
        &self,
        group: &[Placed],
        record: Option<&Record>,
        read: &mut Reader,
    ) -> Result<Vec<Value<'static>>> {
        let first = &group[0];
        if !first.ty.is_array() {
            let mut bytes = [0; 8];
            let own = &mut bytes[..first.ty.scalar.size()];
            own.copy_from_slice(&first.words[0].to_le_bytes()[..own.len()]);
            mend(first.ty.scalar, own);
            let words = vec![u64::from_le_bytes(bytes)];
            return Ok(vec![Value { ty: first.ty, words, bytes: Vec::new().into() }]);
        }
        let stored = match stored_bytes(first, record) {
            0 => Vec::new(),
            bytes => collect(&self.map, first.address, bytes, read)?,
        };
        let columns = match record {
            Some(record) => record.unpack(&stored, first.count()),
            None => vec![stored],
        };
        let value = |(Placed { ty, words, .. }, mut bytes): (&Placed, Vec<u8>)| {
            mend(ty.scalar, &mut bytes);
            Value { ty: *ty, words: words.clone(), bytes: bytes.into() }
        };
        Ok(group.iter().zip(columns).map(value).collect())
    }

    /// # Safety
    /// `results` lists this layout's results, with storage on the host if any.
    pub unsafe fn unpack(
        &self,
        registers: &[u64],
        read: &mut Reader,
        results: &mut Results,
    ) -> Result<()> {
        let all = self.read_results(registers)?;
        for (group, record) in self.result_groups() {
            for (number, value) in group.clone().zip(self.fetch(&all[group], record, read)?) {
                // SAFETY: `fetch` fills each shape with valid elements.
                unsafe { value.deliver(number, results) }?;
            }
        }
        Ok(())
    }
}

fn stored_bytes(first: &Placed, record: Option<&Record>) -> u64 {
    record.map_or(first.bytes(), |record| first.count().saturating_mul(record.bits()).div_ceil(8))
}
