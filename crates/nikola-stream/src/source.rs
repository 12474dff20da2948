//! Where a graph's input comes from.

use crate::failure::from_io;
use crate::network::fields_of;
use crate::packed;
use crate::runtime::{Supply, Writer};
use crate::work::element_bytes;
use nikola_lang::table::ScalarType;
use nikola_lang::{Elem, Error, ErrorKind};
use std::fmt;
use std::io::{self, Read};
use std::marker::PhantomData;

/// The input of one run.
///
/// An iterator or a reader gets a thread of its own, and what it has given goes on through the graph
/// while it waits for more. It may borrow nothing, so that a run which fails can return at once,
/// and leave it to be dropped when it next returns.
pub struct Source<'a, T> {
    pub(crate) supply: Supply<'a>,
    elements: PhantomData<fn() -> T>,
}

impl<'a, T: Elem> Source<'a, T> {
    fn new(supply: Supply<'a>) -> Self {
        Self { supply, elements: PhantomData }
    }

    /// The elements of a slice. Scalars are read where they lie.
    pub fn slice(elements: &'a [T]) -> Self {
        let mut rest = elements.iter().copied();
        let fill =
            Box::new(move |queue: &mut Writer, room| Ok(queue.extend(&mut rest, room) == room));
        // SAFETY: a scalar has no padding.
        let scalars = T::SCALAR.map(|_| unsafe { elements.align_to().1 });
        Self::new(Supply::Ready { fill, len: elements.len(), scalars })
    }

    /// The elements of an iterator, up to its first `None`.
    pub fn iter(elements: impl IntoIterator<Item = T, IntoIter: Send + 'static>) -> Self {
        let mut rest = elements.into_iter();
        Self::new(Supply::Live(Box::new(move |queue, room| {
            Ok(queue.extend(&mut rest, room) == room)
        })))
    }

    /// The elements that a reader has, up to its end: each field in turn, little-endian, with no
    /// padding. An end within an element is an error. It needs no `BufReader`.
    pub fn reader(reader: impl Read + Send + 'static) -> Self {
        Self::new(reading(reader, fields_of::<T>()))
    }
}

/// The packed elements of a reader, which have these fields.
pub(crate) fn reading(
    mut reader: impl Read + Send + 'static,
    fields: Vec<ScalarType>,
) -> Supply<'static> {
    let (size, mut bytes, mut held) = (element_bytes(&fields), Vec::new(), 0);
    Supply::Live(Box::new(move |queue, room| {
        bytes.resize(bytes.len().max(room * size), 0);
        match reader.read(&mut bytes[held..room * size]) {
            Ok(0) if held == 0 => return Ok(false),
            Ok(0) => {
                let message = format!("it ends {held} byte(s) into an element of {size}");
                return Err(Error::new(ErrorKind::Malformed, message));
            }
            Ok(count) => held += count,
            Err(why) if why.kind() == io::ErrorKind::Interrupted => {}
            Err(why) => return Err(from_io("read", &why)),
        }
        let count = held / size;
        packed::unpack(&bytes[..count * size], &fields, queue.lend(count));
        queue.commit(count);
        bytes.copy_within(count * size..held, 0);
        held -= count * size;
        Ok(true)
    }))
}

impl<T> fmt::Debug for Source<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Source<{}>", std::any::type_name::<T>())
    }
}
