//! Array results that are stored as records, each field at its exact width.

use nikola_core::ir::{ScalarType, Type};
use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The flat results that are its fields.
    pub results: Range<usize>,
    /// The type of each, and its bits in a record.
    pub fields: Vec<(ScalarType, Range<u64>)>,
}

impl Record {
    /// The ranges of flat results to store as records. An array of one number is that already.
    pub fn groups(types: &[Type], ties: &[bool]) -> Vec<Range<usize>> {
        let mut groups: Vec<Range<usize>> = Vec::new();
        for number in (0..types.len()).filter(|&number| types[number].is_array()) {
            match groups.last_mut() {
                Some(group) if ties.get(number) == Some(&true) => group.end += 1,
                _ => groups.push(number..number + 1),
            }
        }
        groups.retain(|group| group.len() > 1 || types[group.start].scalar == ScalarType::Bool);
        groups
    }

    /// `types` are those of all the results.
    pub fn of(results: Range<usize>, types: &[Type]) -> Self {
        let mut end = 0;
        let field = |ty: &Type| {
            let start = end;
            end += if ty.scalar == ScalarType::Bool { 1 } else { u64::from(ty.scalar.bits()) };
            (ty.scalar, start..end)
        };
        Self { fields: types[results.clone()].iter().map(field).collect(), results }
    }

    pub fn bits(&self) -> u64 {
        self.fields.last().map_or(0, |(_, bits)| bits.end)
    }

    /// A dense array for each field of `count` records.
    pub fn unpack(&self, records: &[u8], count: u64) -> Vec<Vec<u8>> {
        let column = |(ty, bits): &(ScalarType, Range<u64>)| {
            let element = |index| {
                let value =
                    field_at(records, index * self.bits() + bits.start, bits.end - bits.start);
                value.to_le_bytes().into_iter().take(ty.size())
            };
            (0..count).flat_map(element).collect()
        };
        self.fields.iter().map(column).collect()
    }
}

fn field_at(records: &[u8], first_bit: u64, bits: u64) -> u64 {
    let bytes = &records[(first_bit / 8) as usize..(first_bit + bits).div_ceil(8) as usize];
    let window = bytes.iter().rev().fold(0, |window: u128, &byte| window << 8 | u128::from(byte));
    (window >> (first_bit % 8)) as u64 & u64::MAX >> (64 - bits)
}
