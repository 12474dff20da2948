//! The end of a stream, outside its queue.

use super::queue::{Reader, Writer};
use nikola_lang::table::ScalarType;

pub(super) struct Remainder {
    /// Each field's size and elements. They are in words, which keeps them aligned.
    fields: Vec<(usize, Vec<u64>)>,
    pub len: usize,
    pub given: usize,
}

impl Remainder {
    pub fn new(fields: &[ScalarType], len: usize) -> Self {
        let fields = fields.iter().map(|ty| (ty.size(), Vec::new())).collect();
        let mut remainder = Self { fields, len: 0, given: 0 };
        remainder.grow(len);
        remainder
    }

    fn grow(&mut self, by: usize) {
        self.len += by;
        self.fields
            .iter_mut()
            .for_each(|(size, words)| words.resize((self.len * *size).div_ceil(8), 0));
    }

    pub fn columns(&self) -> impl Iterator<Item = &[u8]> {
        // SAFETY: any word is eight bytes.
        self.fields.iter().map(|(size, words)| unsafe { &words.align_to().1[..self.len * size] })
    }

    pub fn columns_mut(&mut self) -> impl Iterator<Item = &mut [u8]> {
        let len = self.len;
        // SAFETY: any eight bytes are a word.
        self.fields
            .iter_mut()
            .map(move |(size, words)| unsafe { &mut words.align_to_mut().1[..len * *size] })
    }

    /// Appends what `reader` has ready, and says how much. It must have begun with room for the past.
    pub fn take(&mut self, reader: &mut Reader) -> usize {
        let count = reader.ready();
        if count > 0 {
            self.grow(count);
            for (column, new) in self.columns_mut().zip(reader.peek(count)) {
                let old = column.len() - new.len();
                column[old..].copy_from_slice(new);
            }
            reader.release(count);
        }
        count
    }

    /// Writes what `writer` has room for, and says how much. After the last, it closes the queue.
    pub fn give(&mut self, writer: &mut Writer) -> usize {
        let count = writer.room().min(self.len - self.given);
        if count > 0 {
            for ((column, (size, _)), room) in
                self.columns().zip(&self.fields).zip(writer.lend(count))
            {
                room.copy_from_slice(&column[self.given * size..][..room.len()]);
            }
            writer.commit(count);
            self.given += count;
        }
        if self.given == self.len {
            writer.close();
        }
        count
    }
}
