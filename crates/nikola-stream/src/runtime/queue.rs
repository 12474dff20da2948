//! A bounded queue between two threads, which programs read and write where it lies.
//!
//! It is a ring for each field. Each end works in *units*, the elements of its period, and gets
//! them contiguous. A unit that crosses the ring's end goes through an apron behind it; only one
//! end can be there at a time, since the ring's last place is either full or free.

use super::bell::Bell;
use nikola_lang::host::{Column, write_word};
use nikola_lang::table::ScalarType;
use nikola_lang::{Elem, Result};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

const LINE: usize = 64;

/// A count of elements since the start, with a cache line to itself.
#[derive(Default)]
#[repr(align(64))]
struct Count(AtomicU64);

pub(crate) struct Queue {
    /// Where each field's ring starts, and its element's size.
    rings: Vec<(*mut u8, usize)>,
    _storage: Vec<Column>,
    capacity: usize,
    written: Count,
    read: Count,
    /// What a source has written, though it has not said so: its next element may be slow to come.
    drafted: Count,
    is_closed: AtomicBool,
    writer: Arc<Bell>,
    reader: Arc<Bell>,
}

// SAFETY: the counts give each place to the one writer or the one reader, never both.
unsafe impl Send for Queue {}
// SAFETY: as above.
unsafe impl Sync for Queue {}

/// The thread at one end of a queue, and the elements in its unit.
pub(crate) struct End {
    pub bell: Arc<Bell>,
    pub unit: usize,
}

impl Queue {
    /// `capacity` is at least the unit of each end.
    pub fn open(
        fields: &[ScalarType],
        capacity: usize,
        from: End,
        to: End,
    ) -> Result<(Writer, Reader)> {
        let places = capacity + from.unit.max(to.unit) + LINE;
        let storage =
            fields.iter().map(|&ty| Column::zeroed(ty, places)).collect::<Result<Vec<_>>>()?;
        let ring = |(column, ty): (&Column, &ScalarType)| {
            (column.as_ptr().wrapping_add(column.as_ptr().align_offset(LINE)), ty.size())
        };
        let rings = storage.iter().zip(fields).map(ring).collect();
        let queue = Self::new(rings, storage, capacity, from.bell, to.bell);
        let writer = Writer { queue: queue.clone(), position: 0, unit: from.unit };
        Ok((writer, Reader { queue, position: 0, unit: to.unit }))
    }

    /// The reader of a queue that has all of `scalars` already, where they lie.
    ///
    /// # Safety
    /// They outlive the reader.
    pub unsafe fn over(scalars: &[u8], ty: ScalarType, to: End) -> Reader {
        let (rings, len) =
            (vec![(scalars.as_ptr().cast_mut(), ty.size())], scalars.len() / ty.size());
        // The reader never comes to the ring's end, so nothing is written.
        let queue = Self::new(rings, Vec::new(), len + 1, Arc::default(), to.bell);
        queue.written.0.store(len as u64, Release);
        queue.is_closed.store(true, Release);
        Reader { queue, position: 0, unit: to.unit }
    }

    fn new(
        rings: Vec<(*mut u8, usize)>,
        storage: Vec<Column>,
        capacity: usize,
        writer: Arc<Bell>,
        reader: Arc<Bell>,
    ) -> Arc<Self> {
        let (written, read, drafted, is_closed) = Default::default();
        Arc::new(Self {
            rings,
            _storage: storage,
            capacity,
            written,
            read,
            drafted,
            is_closed,
            writer,
            reader,
        })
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
        (position % self.capacity as u64) as usize
    }

    /// How many units can be had in one piece, of the `elements` at `position`.
    fn units(&self, position: u64, elements: usize, unit: usize) -> usize {
        elements.min((self.capacity - self.place(position)).max(unit)) / unit
    }

    /// Each field's start and bytes, for the `len` elements at `position`.
    fn span(&self, position: u64, len: usize) -> impl Iterator<Item = (*mut u8, usize)> {
        let place = self.place(position);
        self.rings.iter().map(move |&(ring, size)| (ring.wrapping_add(place * size), len * size))
    }

    /// Copies what the `len` elements at `position` have past the ring's end, to or from the apron.
    ///
    /// # Safety
    /// Those elements are the caller's.
    unsafe fn cross(&self, position: u64, len: usize, to_apron: bool) {
        let over = (self.place(position) + len).saturating_sub(self.capacity);
        for &(ring, size) in self.rings.iter().filter(|_| over > 0) {
            let apron = ring.wrapping_add(self.capacity * size);
            let (from, to) = if to_apron { (ring, apron) } else { (apron, ring) };
            // SAFETY: `over` is less than a unit, which both the ring and the apron hold.
            unsafe { to.copy_from_nonoverlapping(from, over * size) };
        }
    }
}

pub(crate) struct Writer {
    queue: Arc<Queue>,
    position: u64,
    pub unit: usize,
}

impl Writer {
    /// The units that can be written now, in one piece.
    pub fn room(&self) -> usize {
        let held = (self.position - self.queue.read.0.load(Acquire)) as usize;
        self.queue.units(self.position, self.queue.capacity - held, self.unit)
    }

    /// The columns of the next `units`.
    pub fn lend(&mut self, units: usize) -> impl Iterator<Item = &mut [u8]> {
        assert!(units <= self.room());
        // SAFETY: these places are free, and so the writer's own. They have been initialised.
        let column = |(start, bytes)| unsafe { std::slice::from_raw_parts_mut(start, bytes) };
        self.queue.span(self.position, units * self.unit).map(column)
    }

    /// Hands the next `units` to the reader.
    pub fn commit(&mut self, units: usize) {
        // `publish_draft` may have let the reader past them, so this can't ask `room`.
        let len = units * self.unit;
        // SAFETY: only a unit of several elements crosses, and those are never drafted.
        unsafe { self.queue.cross(self.position, len, false) };
        self.position += len as u64;
        self.queue.written.0.store(self.position, Release);
        self.queue.reader.ring();
    }

    /// Writes up to `most` of `elements`, and says how many. It is for a writer whose unit is one
    /// element, of the queue's own type.
    pub fn extend<T: Elem>(
        &mut self,
        elements: &mut impl Iterator<Item = T>,
        most: usize,
    ) -> usize {
        assert!(self.unit == 1 && most <= self.room() && T::VALUES == self.queue.rings.len());
        let starts: Vec<_> = self.queue.span(self.position, most).map(|(start, _)| start).collect();
        let (drafted, position, mut count) = (&self.queue.drafted.0, self.position, 0);
        for element in elements.take(most) {
            let mut field = 0;
            element.split(&mut |ty, word| {
                // SAFETY: there is room for `most` elements, in a ring of this field's type.
                unsafe { write_word(starts[field], ty, count, word) };
                field += 1;
            });
            count += 1;
            drafted.store(position + count as u64, Release);
        }
        self.commit(count);
        count
    }

    /// Says that the stream has ended well.
    pub fn close(&mut self) {
        self.queue.is_closed.store(true, Release);
        self.queue.reader.ring();
    }
}

pub(crate) struct Reader {
    queue: Arc<Queue>,
    position: u64,
    pub unit: usize,
}

impl Reader {
    pub fn queue(&self) -> &Arc<Queue> {
        &self.queue
    }

    fn held(&self) -> usize {
        (self.queue.written() - self.position) as usize
    }

    /// The units that can be read now, in one piece.
    pub fn ready(&self) -> usize {
        self.queue.units(self.position, self.held(), self.unit)
    }

    /// Whether no further unit will ever be ready.
    pub fn has_ended(&self) -> bool {
        self.queue.is_closed.load(Acquire) && self.held() < self.unit
    }

    /// The columns of the next `units`.
    pub fn peek(&mut self, units: usize) -> impl Iterator<Item = &[u8]> {
        assert!(units <= self.ready());
        // SAFETY: these places are full, and so the reader's own.
        unsafe { self.queue.cross(self.position, units * self.unit, true) };
        // SAFETY: the same.
        let column =
            |(start, bytes)| unsafe { std::slice::from_raw_parts(start as *const u8, bytes) };
        self.queue.span(self.position, units * self.unit).map(column)
    }

    /// Gives the places of the next `units` back to the writer.
    pub fn release(&mut self, units: usize) {
        self.position += (units * self.unit) as u64;
        self.queue.read.0.store(self.position, Release);
        self.queue.writer.ring();
    }
}
