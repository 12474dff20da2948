//! The writer and the reader of a queue.

use super::{LINE, Queue};
use nikola_lang::Elem;
use nikola_lang::host::write_word;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

pub(crate) struct Writer {
    queue: Arc<Queue>,
    position: u64,
    pub unit: usize,
}

impl Writer {
    pub(super) fn new(queue: Arc<Queue>, unit: usize) -> Self {
        Self { queue, position: 0, unit }
    }

    pub fn queue(&self) -> &Arc<Queue> {
        &self.queue
    }

    /// The units that can be written now, in one piece.
    pub fn room(&self) -> usize {
        let held = (self.position - self.queue.read.0.load(Acquire)) as usize;
        self.queue.units(self.position, self.queue.capacity - held, self.unit)
    }

    /// The columns of the next `units`.
    pub fn lend(&mut self, units: usize) -> impl Iterator<Item = &mut [u8]> {
        assert!(units <= self.room());
        // SAFETY: these places are free, and so the writer's own. None is read before it is written.
        let column = |(start, bytes)| unsafe { std::slice::from_raw_parts_mut(start, bytes) };
        self.queue.span(self.position, 0, units * self.unit).map(column)
    }

    /// Hands the next `units` to the reader.
    pub fn commit(&mut self, units: usize) {
        // `publish_draft` may have let the reader past them, so this can't ask `room`.
        let len = units * self.unit;
        // SAFETY: only a unit of several elements crosses, and those are never drafted.
        unsafe {
            self.queue.copy(self.queue.places as isize, 0, self.queue.overhang(self.position, len))
        };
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
        let starts: Vec<_> =
            self.queue.span(self.position, 0, most).map(|(start, _)| start).collect();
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
            // A run that has failed must not go on taking its source's elements.
            if self.queue.is_abandoned.load(Relaxed) {
                break;
            }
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
    /// A copy of the first elements after zeros, where the queue has no apron for those.
    start: Vec<u64>,
}

impl Reader {
    pub(super) fn new(queue: Arc<Queue>, unit: usize) -> Self {
        Self { queue, position: 0, unit, start: Vec::new() }
    }

    pub fn queue(&self) -> &Arc<Queue> {
        &self.queue
    }

    fn held(&self) -> usize {
        (self.queue.written() - self.position) as usize
    }

    /// The units that can be read now, in one piece.
    pub fn ready(&self) -> usize {
        let ready = self.queue.units(self.position, self.held(), self.unit);
        match (self.queue.past as u64).checked_sub(self.position) {
            // These will be copied, so they are only those that need the zeros.
            Some(before @ 1..) if self.queue.is_whole() => {
                ready.min((before as usize).div_ceil(self.unit).next_multiple_of(LINE))
            }
            _ => ready,
        }
    }

    /// Whether no further unit will ever be ready.
    pub fn has_ended(&self) -> bool {
        self.queue.is_closed.load(Acquire) && self.held() < self.unit
    }

    /// The columns of the next `units`, after the past.
    pub fn peek(&mut self, units: usize) -> impl Iterator<Item = &[u8]> {
        assert!(units <= self.ready());
        let (queue, len) = (&*self.queue, units * self.unit);
        let (place, end) = (queue.place(self.position), queue.places as isize);
        let before = queue.past.saturating_sub(place);
        let mut start = None;
        if !queue.is_whole() {
            // SAFETY: these places are full or of the past, and so the reader's own. At first the
            // ring's last places are zeros.
            unsafe {
                queue.copy(0, end, queue.overhang(self.position, len));
                queue.copy(end - before as isize, -(before as isize), before);
            }
        } else if before > 0 {
            let (ring, size) = queue.rings[0];
            self.start = vec![0; ((queue.past + len) * size).div_ceil(8)];
            let copy = self.start.as_mut_ptr().cast::<u8>();
            // SAFETY: the copy has room for the zeros, and for all that is full up to those units.
            unsafe { copy.add(before * size).copy_from_nonoverlapping(ring, (place + len) * size) };
            start = Some(copy);
        }
        queue.span(self.position, queue.past, len).map(move |(own, bytes)| {
            // SAFETY: these places are the reader's, until it releases them.
            unsafe { std::slice::from_raw_parts(start.unwrap_or(own).cast_const(), bytes) }
        })
    }

    /// Gives the places of the next `units` back to the writer.
    pub fn release(&mut self, units: usize) {
        self.position += (units * self.unit) as u64;
        self.queue.read.0.store(self.position, Release);
        self.queue.writer.ring();
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.queue.is_abandoned.store(true, Relaxed);
    }
}
