//! One stretch of addresses for all the arrays of a replay. The model sees offsets into it, which
//! do not depend on where the system puts things, or on what else this process has allocated.

use crate::cpu::pool::Heap;
use std::alloc::Layout;
use std::collections::BTreeMap;
use std::ptr::{self, NonNull};

/// Every block starts on a multiple of this.
const UNIT: usize = 64;
/// Reserved addresses are made usable in steps of this, which is a whole number of any pages.
const STEP: usize = 2 << 20;

pub struct Arena {
    start: NonNull<u8>,
    length: usize,
    usable: usize,
    /// The start and the end of each free stretch. No two touch.
    holes: BTreeMap<usize, usize>,
}

impl Arena {
    /// It takes addresses, as many as the system allows up to a terabyte, but no memory yet.
    pub fn reserve() -> Option<Self> {
        (24..=40.min(usize::BITS - 2)).rev().find_map(|level| {
            let (length, flags) = (1 << level, libc::MAP_PRIVATE | libc::MAP_ANON);
            // SAFETY: a new mapping, wherever there is room, disturbs nothing.
            let start =
                unsafe { libc::mmap(ptr::null_mut(), length, libc::PROT_NONE, flags, -1, 0) };
            let start = NonNull::new(start.cast()).filter(|_| start != libc::MAP_FAILED)?;
            Some(Self { start, length, usable: 0, holes: [(0, length)].into() })
        })
    }

    pub fn addresses(&self) -> std::ops::Range<usize> {
        self.start.addr().get()..self.start.addr().get() + self.length
    }

    fn make_usable(&mut self, end: usize) -> bool {
        let more = end.next_multiple_of(STEP).saturating_sub(self.usable);
        let access = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: the range is in this arena's mapping, whose length is a multiple of the step.
        let is_usable = more == 0
            || unsafe { libc::mprotect(self.start.add(self.usable).as_ptr().cast(), more, access) }
                == 0;
        self.usable += if is_usable { more } else { 0 };
        is_usable
    }
}

impl Heap for Arena {
    /// The lowest place that fits.
    unsafe fn take(&mut self, layout: Layout) -> Option<NonNull<u8>> {
        assert!(layout.align() <= UNIT);
        let bytes = layout.size().next_multiple_of(UNIT);
        let (&start, &end) = self.holes.iter().find(|&(start, end)| end - start >= bytes)?;
        self.make_usable(start + bytes).then_some(())?;
        self.holes.remove(&start);
        self.holes.extend((start + bytes < end).then_some((start + bytes, end)));
        // SAFETY: a hole is in the mapping.
        Some(unsafe { self.start.add(start) })
    }

    unsafe fn give_back(&mut self, block: NonNull<u8>, layout: Layout) {
        let start = block.addr().get() - self.addresses().start;
        let end = start + layout.size().next_multiple_of(UNIT);
        let end = self.holes.remove(&end).unwrap_or(end);
        let before = self.holes.range(..start).next_back().filter(|&(_, &end)| end == start);
        self.holes.insert(before.map_or(start, |(&start, _)| start), end);
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        // SAFETY: `reserve` mapped just this, and no block outlives its arena.
        unsafe { libc::munmap(self.start.as_ptr().cast(), self.length) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn freed_neighbours_join_and_are_used_again() {
        let mut arena = Arena::reserve().unwrap();
        let layout = |bytes| Layout::from_size_align(bytes, UNIT).unwrap();
        // SAFETY: no layout is empty, and each block is given back once, with its own.
        unsafe {
            let blocks = [100; 4].map(|bytes| arena.take(layout(bytes)).unwrap());
            [0, 2, 1].iter().for_each(|&k| arena.give_back(blocks[k], layout(100)));
            assert_eq!(arena.take(layout(385)), Some(blocks[3].add(128)));
            assert_eq!(arena.take(layout(384)), Some(blocks[0]));
            assert_eq!(arena.take(layout(1 << 50)), None);
        }
    }
}
