//! `.npy` files: one array each.

use super::header::{self, Header, malformed};
use nikola::AnyArray;
use nikola_lang::table::ScalarType;
use std::io::{self, Read, Write};

/// Says what is wrong with an element type and a shape, before any element is read.
pub type Check<'a> = &'a dyn Fn(ScalarType, &[usize]) -> Result<(), String>;

/// `length` is that of the whole file, unless it is a stream.
pub fn read(reader: &mut dyn Read, length: Option<u64>, check: Check) -> io::Result<AnyArray> {
    let header = Header::read(reader)?;
    let Header { ty, shape, .. } = &header;
    check(*ty, shape).map_err(malformed)?;
    let lie = |truth: &str| {
        malformed(format!("its header says {}, {truth}", super::type_in_words(*ty, shape)))
    };
    let wanted = header.data_bytes().ok_or_else(|| lie("which is too large to count"))?;
    let held = length.map_or(wanted, |length| length.saturating_sub(header.bytes));
    if held != wanted {
        return Err(lie(&format!("which is {wanted} bytes, and {held} follow it")));
    }
    let mut outcome = Ok(());
    let array = AnyArray::filled(*ty, shape, |bytes| {
        outcome = reader.read_exact(bytes);
        if header.is_swapped && outcome.is_ok() {
            bytes.chunks_exact_mut(ty.size()).for_each(<[u8]>::reverse);
        }
    });
    let array = array.map_err(io::Error::other)?;
    outcome.map_err(|why| match why.kind() {
        io::ErrorKind::UnexpectedEof => lie("and it is cut short"),
        _ => why,
    })?;
    // An archive compares its checksum when it comes to the end.
    if reader.read(&mut [0])? > 0 {
        return Err(lie("and more than that follows it"));
    }
    if !header.is_fortran || shape.len() < 2 {
        return Ok(array);
    }
    let transpose = |bytes: &mut [u8]| to_row_major(array.as_bytes(), bytes, shape, ty.size());
    AnyArray::filled(*ty, shape, transpose).map_err(io::Error::other)
}

fn to_row_major(source: &[u8], target: &mut [u8], shape: &[usize], size: usize) {
    for (number, element) in target.chunks_exact_mut(size).enumerate() {
        // The last axis changes fastest in the target, and slowest in the source.
        let (_, at) = shape
            .iter()
            .rfold((number, 0), |(rest, at), &extent| (rest / extent, at * extent + rest % extent));
        element.copy_from_slice(&source[at * size..][..size]);
    }
}

pub fn write(out: &mut dyn Write, array: &AnyArray) -> io::Result<()> {
    out.write_all(&header::encode(array.ty().scalar, array.shape(), 0))?;
    out.write_all(array.as_bytes())
}
