//! Elements as readers and writers have them: each field in turn, little-endian, with no padding.

use crate::work::element_bytes;
use nikola_lang::table::ScalarType;

/// Copies `$size`-byte items between two runs of chunks. A constant size makes each copy one move.
macro_rules! copy_items {
    ($size:expr, $to:expr, $from:expr) => {
        match $size {
            1 => copy::<1>($to, $from),
            2 => copy::<2>($to, $from),
            4 => copy::<4>($to, $from),
            _ => copy::<8>($to, $from),
        }
    };
}

/// Copies the start of each of `from` to the start of each of `to`, from or to little-endian.
fn copy<'t, 'f, const SIZE: usize>(
    to: impl Iterator<Item = &'t mut [u8]>,
    from: impl Iterator<Item = &'f [u8]>,
) {
    for (to, from) in to.zip(from) {
        to[..SIZE].copy_from_slice(&from[..SIZE]);
        if cfg!(target_endian = "big") {
            to[..SIZE].reverse();
        }
    }
}

/// Whether a column of such elements has the very bytes that they are packed as.
fn is_plain(fields: &[ScalarType]) -> bool {
    fields.len() == 1 && cfg!(target_endian = "little")
}

/// Fills `columns` from whole packed elements. Any byte but zero is `true`.
pub(crate) fn unpack<'c>(
    bytes: &[u8],
    fields: &[ScalarType],
    columns: impl Iterator<Item = &'c mut [u8]>,
) {
    let (stride, mut offset) = (element_bytes(fields), 0);
    for (&ty, column) in fields.iter().zip(columns) {
        if is_plain(fields) {
            column.copy_from_slice(bytes);
        } else {
            let items = bytes.chunks_exact(stride).map(|element| &element[offset..]);
            copy_items!(ty.size(), column.chunks_exact_mut(ty.size()), items);
        }
        if ty == ScalarType::Bool {
            column.iter_mut().for_each(|byte| *byte = (*byte != 0).into());
        }
        offset += ty.size();
    }
}

/// The packed elements of `columns`, in `room` unless they are so already.
pub(crate) fn pack<'b>(
    columns: &[&'b [u8]],
    fields: &[ScalarType],
    room: &'b mut Vec<u8>,
) -> &'b [u8] {
    if is_plain(fields) {
        return columns[0];
    }
    room.resize(columns.iter().map(|column| column.len()).sum(), 0);
    let (stride, mut offset) = (element_bytes(fields), 0);
    for (ty, column) in fields.iter().zip(columns) {
        let items = room.chunks_exact_mut(stride).map(|element| &mut element[offset..]);
        copy_items!(ty.size(), items, column.chunks_exact(ty.size()));
        offset += ty.size();
    }
    room
}
