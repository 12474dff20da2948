//! A bounded queue between two threads, which programs read and write where it lies.
//!
//! It is a ring for each field. Each end works in *units*, the elements of its period, and gets
//! them contiguous. A unit that crosses the ring's end goes through an apron behind it; only one
//! end can be there at a time, since the ring's last place is either full or free. A reader may also
//! want some of the *past*, which the ring then keeps, and copies to an apron before its start.

mod ends;

pub(crate) use ends::{Reader, Writer};

use super::bell::Bell;
use nikola_lang::Result;
use nikola_lang::host::Column;
use nikola_lang::table::ScalarType;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

const LINE: usize = 64;

/// A count of elements since the start, with a cache line to itself.
#[derive(Default)]
#[repr(align(64))]
struct Count(AtomicU64);

#[derive(Default)]
pub(crate) struct Queue {
    /// Where each field's ring starts, and its element's size.
    rings: Vec<(*mut u8, usize)>,
    /// None if it lies in the user's memory. That holds the whole stream, and has no aprons.
    storage: Vec<Column>,
    places: usize,
    /// The most elements that may wait to be read. The other places hold the past.
    capacity: usize,
    past: usize,
    written: Count,
    read: Count,
    /// What a source has written, though it has not said so: its next element may be slow to come.
    drafted: Count,
    is_closed: AtomicBool,
    /// Whether its reader has gone.
    is_abandoned: AtomicBool,
    writer: Arc<Bell>,
    reader: Arc<Bell>,
}

// SAFETY: the counts give each place to the one writer or the one reader, never both.
unsafe impl Send for Queue {}
// SAFETY: as above.
unsafe impl Sync for Queue {}

/// The thread at one end of a queue, and what it needs.
pub(crate) struct End {
    pub bell: Arc<Bell>,
    pub unit: usize,
    /// The elements that it likes to have at once.
    pub batch: usize,
    /// The earlier elements that it sees with them.
    pub past: usize,
}

impl Queue {
    /// `capacity` is at least the unit of each end.
    pub fn open(
        fields: &[ScalarType],
        capacity: usize,
        from: End,
        to: End,
    ) -> Result<(Writer, Reader)> {
        // Whole batches for the past, so that the ring's end cuts none.
        let places = capacity.saturating_add(to.past.next_multiple_of(to.batch.min(capacity)));
        let total = places.saturating_add(to.past + LINE + from.unit.max(to.unit));
        let storage =
            fields.iter().map(|&ty| Column::zeroed(ty, total)).collect::<Result<Vec<_>>>()?;
        let ring = |(column, ty): (&Column, &ScalarType)| {
            let start = column.as_ptr().wrapping_add(to.past * ty.size());
            (start.wrapping_add(start.align_offset(LINE)), ty.size())
        };
        let rings = storage.iter().zip(fields).map(ring).collect();
        Ok(Self { rings, storage, places, capacity, ..Self::default() }.ends(from, to))
    }

    /// A queue that lies in the `len` scalars at `start`, which are the whole stream.
    ///
    /// # Safety
    /// They are the queue's for as long as either end is used. Only its writer needs them writable.
    pub unsafe fn over(
        start: *mut u8,
        ty: ScalarType,
        len: usize,
        from: End,
        to: End,
    ) -> (Writer, Reader) {
        // With a place to spare, no position comes to the ring's end.
        let rings = vec![(start, ty.size())];
        Self { rings, places: len + 1, capacity: len, ..Self::default() }.ends(from, to)
    }

    fn ends(self, from: End, to: End) -> (Writer, Reader) {
        let queue = Arc::new(Self { writer: from.bell, reader: to.bell, past: to.past, ..self });
        (Writer::new(queue.clone(), from.unit), Reader::new(queue, to.unit))
    }

    /// Whether it lies in the user's memory.
    pub fn is_whole(&self) -> bool {
        self.storage.is_empty()
    }

    /// Hands the reader what the source has drafted. Any thread may.
    pub fn publish_draft(&self) {
        let drafted = self.drafted.0.load(Acquire);
        if self.written.0.fetch_max(drafted, Release) < drafted {
            self.reader.ring();
        }
    }

    /// The elements that have entered it.
    pub fn written(&self) -> u64 {
        self.written.0.load(Acquire)
    }

    fn place(&self, position: u64) -> usize {
        (position % self.places as u64) as usize
    }

    /// How many units can be had in one piece, of the `elements` at `position`.
    fn units(&self, position: u64, elements: usize, unit: usize) -> usize {
        let to_end = self.places - self.place(position);
        elements.min(if self.is_whole() { to_end - 1 } else { to_end.max(unit) }) / unit
    }

    /// Each field's start and bytes, for the `len` elements at `position` and `past` before them.
    fn span(
        &self,
        position: u64,
        past: usize,
        len: usize,
    ) -> impl Iterator<Item = (*mut u8, usize)> {
        let place = self.place(position);
        let part = move |&(ring, size): &(*mut u8, usize)| {
            (ring.wrapping_add(place * size).wrapping_sub(past * size), (past + len) * size)
        };
        self.rings.iter().map(part)
    }

    /// Copies `len` elements within each ring and its aprons.
    ///
    /// # Safety
    /// Both runs are there, apart, and the caller's.
    unsafe fn copy(&self, from: isize, to: isize, len: usize) {
        for &(ring, size) in self.rings.iter().filter(|_| len > 0) {
            let at = |place: isize| ring.wrapping_offset(place * size as isize);
            // SAFETY: the caller's promise.
            unsafe { at(to).copy_from_nonoverlapping(at(from), len * size) };
        }
    }

    /// How many of the `len` elements at `position` are past the ring's end.
    fn overhang(&self, position: u64, len: usize) -> usize {
        (self.place(position) + len).saturating_sub(self.places)
    }
}
