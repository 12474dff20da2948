//! Which parts of the logical space hold arrays.

use crate::layout::lines_of;
use std::collections::BTreeMap;
use std::ops::Range;

/// Names an array for as long as it lives, though it may move.
pub type Handle = u64;

pub struct Space {
    /// What the constants leave.
    pub room: Range<u64>,
    /// Each in whole lines.
    arrays: BTreeMap<Handle, Range<u64>>,
    last_handle: Handle,
}

pub fn size_of(range: &Range<u64>) -> u64 {
    range.end - range.start
}

impl Space {
    pub fn new(room: Range<u64>) -> Self {
        Self { room, arrays: BTreeMap::new(), last_handle: 0 }
    }

    pub fn address(&self, handle: Handle) -> u64 {
        self.arrays[&handle].start
    }

    pub fn arrays(&self) -> impl Iterator<Item = (Handle, Range<u64>)> {
        self.arrays.iter().map(|(&handle, range)| (handle, range.clone()))
    }

    pub fn taken(&self) -> u64 {
        self.arrays.values().map(size_of).sum()
    }

    /// In order. None is empty.
    pub fn gaps(&self) -> Vec<Range<u64>> {
        let mut taken: Vec<_> = self.arrays.values().filter(|array| !array.is_empty()).collect();
        taken.sort_by_key(|array| array.start);
        let starts = [self.room.start].into_iter().chain(taken.iter().map(|array| array.end));
        let ends = taken.iter().map(|array| array.start).chain([self.room.end]);
        starts.zip(ends).map(|(start, end)| start..end).filter(|gap| !gap.is_empty()).collect()
    }

    pub fn widest_gap(&self) -> Range<u64> {
        self.gaps().into_iter().max_by_key(size_of).unwrap_or(self.room.end..self.room.end)
    }

    /// Takes the first gap that has room.
    pub fn allocate(&mut self, bytes: u64) -> Option<Handle> {
        let gap = self.gaps().into_iter().find(|gap| size_of(gap) >= bytes);
        self.claim(gap.map_or(0, |gap| gap.start), bytes)
    }

    /// Takes these very bytes, if they are free.
    pub fn claim(&mut self, address: u64, bytes: u64) -> Option<Handle> {
        let array =
            if bytes == 0 { 0..0 } else { address..address.checked_add(lines_of(bytes))? };
        let holds = |gap: &Range<u64>| gap.start <= array.start && array.end <= gap.end;
        (array.is_empty() || self.gaps().iter().any(holds)).then(|| {
            self.last_handle += 1;
            self.arrays.insert(self.last_handle, array);
            self.last_handle
        })
    }

    pub fn free(&mut self, handle: Handle) {
        self.arrays.remove(&handle);
    }

    /// Lays the arrays end to end from the start of the room, which holds them.
    pub fn close_gaps(&mut self) {
        let mut end = self.room.start;
        for array in self.arrays.values_mut().filter(|array| !array.is_empty()) {
            *array = end..end + size_of(array);
            end = array.end;
        }
    }
}
