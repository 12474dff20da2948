//! Where a graph's output goes.

use crate::failure::from_io;
use crate::network::fields_of;
use crate::packed;
use crate::runtime::{Drain, Outlet};
use nikola_lang::host::{advise_huge_pages, read_word};
use nikola_lang::table::Check;
use nikola_lang::{Elem, Result};
use std::fmt;
use std::io::Write;
use std::marker::PhantomData;

/// The output of one run. It is served by the thread of the last filter, so a slow sink slows the
/// graph. After an error it has had only the start of the output.
pub struct Sink<'a, T> {
    pub(crate) drain: Drain<'a>,
    elements: PhantomData<fn(T)>,
}

impl<'a, T: Elem> Sink<'a, T> {
    fn new(drain: impl FnMut(&[&[u8]], usize) -> Result<()> + Send + 'a) -> Self {
        Self { drain: Box::new(drain), elements: PhantomData }
    }

    /// Appends to a vector. After a [`Source::slice`](crate::Source::slice), scalars are written
    /// straight there.
    pub fn vec(elements: &'a mut Vec<T>) -> Self {
        Self { drain: Box::new(Appender(elements)), elements: PhantomData }
    }

    /// Calls `each` with the elements as they come, some at a time. How many is not defined.
    pub fn chunks(mut each: impl FnMut(&[T]) + Send + 'a) -> Self {
        Self::try_chunks(move |chunk| {
            each(chunk);
            Ok(())
        })
    }

    pub(crate) fn try_chunks(mut each: impl FnMut(&[T]) -> Result<()> + Send + 'a) -> Self {
        let mut joined = Vec::new();
        Self::new(move |columns, len| match (scalars(columns), len) {
            (_, 0) => Ok(()),
            (Some(elements), _) => each(elements),
            (None, _) => {
                joined.clear();
                append(&mut joined, columns, len)?;
                each(&joined)
            }
        })
    }

    /// Writes each element as [`Source::reader`](crate::Source::reader) reads it, and flushes at the
    /// end. It needs no `BufWriter`.
    pub fn writer(mut writer: impl Write + Send + 'a) -> Self {
        let (fields, mut bytes) = (fields_of::<T>(), Vec::new());
        Self::new(move |columns, len| {
            let written = match len {
                0 => writer.flush(),
                _ => writer.write_all(packed::pack(columns, &fields, &mut bytes)),
            };
            written.map_err(|why| from_io("write", &why))
        })
    }
}

struct Appender<'a, T>(&'a mut Vec<T>);

impl<T: Elem> Outlet for Appender<'_, T> {
    fn take(&mut self, columns: &[&[u8]], len: usize) -> Result<()> {
        let old = self.0.len();
        let is_in_place = columns[0].as_ptr() == self.0.as_ptr().wrapping_add(old).cast();
        if !is_in_place || len > self.0.capacity() - old {
            return append(self.0, columns, len);
        }
        // SAFETY: these are the vector's next elements, and have been written.
        unsafe { self.0.set_len(old + len) };
        Ok(())
    }

    fn room(&mut self, len: usize) -> Option<*mut u8> {
        T::SCALAR?;
        self.0.try_reserve(len).ok()?;
        let start = self.0.as_mut_ptr().wrapping_add(self.0.len()).cast();
        advise_huge_pages(start, len * size_of::<T>());
        Some(start)
    }
}

/// The elements where they lie, if they are scalars.
fn scalars<'c, T: Elem>(columns: &[&'c [u8]]) -> Option<&'c [T]> {
    // SAFETY: the column is aligned, and a program wrote it as `T`.
    T::SCALAR.and(columns.first()).map(|column| unsafe { column.align_to().1 })
}

fn append<T: Elem>(elements: &mut Vec<T>, columns: &[&[u8]], len: usize) -> Result<()> {
    let wanted = [(elements.len() + len) as i64, size_of::<T>() as i64];
    elements.try_reserve(len).map_err(|_| Check::Memory.error(&wanted))?;
    let element = |index| {
        let mut fields = columns.iter();
        T::join(&mut |ty| {
            let column = fields.next().expect("a column a field");
            // SAFETY: each column has `len` elements of its field's type.
            unsafe { read_word(column.as_ptr(), ty, index) }
        })
    };
    match scalars(columns) {
        Some(scalars) => elements.extend_from_slice(scalars),
        None => elements.extend((0..len).map(element)),
    }
    Ok(())
}

impl<T> fmt::Debug for Sink<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Sink<{}>", std::any::type_name::<T>())
    }
}
