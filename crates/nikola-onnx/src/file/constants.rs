//! Tensors that a file holds. Each size is checked against its data before any room is made.

use super::external::Folder;
use super::{malformed, proto, unsupported};
use crate::stored::{Weights, scalar_type};
use nikola_lang::Result;
use nikola_lang::table::{Data, ScalarType, ScalarType::*, element_count};

/// `what` names the tensor in errors.
pub fn read(tensor: proto::Tensor, what: &str, folder: &mut Folder) -> Result<Weights> {
    let ty = scalar_type(tensor.element_type.into())
        .map_err(|why| unsupported(format!("{what} has {why}")))?;
    let shape = &tensor.shape;
    let count = element_count(shape).filter(|count| count.checked_mul(ty.size()).is_some());
    let count =
        count.ok_or_else(|| malformed(format!("{what} has the impossible shape {shape:?}")))?;
    let check = |found: u64, wanted: usize, unit: &str| match found == wanted as u64 {
        true => Ok(()),
        false => Err(malformed(format!(
            "{what} is {ty}{shape:?}, which takes {wanted} {unit}, but its data has {found}"
        ))),
    };
    let data = if tensor.is_external {
        let span = folder.locate(&tensor.external, count * ty.size(), what)?;
        check(span.length, count * ty.size(), "bytes")?;
        folder.read(span, ty, what, |bytes| from_bytes(ty, bytes))?
    } else if let Some(raw) = &tensor.raw {
        check(raw.len() as u64, count * ty.size(), "bytes")?;
        from_bytes(ty, raw).into()
    } else {
        let words: Vec<u64> = match ty {
            F32 => tensor.floats.iter().map(|float| float.to_bits().into()).collect(),
            F64 => tensor.doubles.iter().map(|double| double.to_bits()).collect(),
            I64 => tensor.ints.iter().map(|&int| int as u64).collect(),
            U32 | U64 => tensor.unsigned_ints,
            Bool => tensor.narrow_ints.iter().map(|&int| (int != 0).into()).collect(),
            _ => tensor.narrow_ints.iter().map(|&int| int as u64).collect(),
        };
        check(words.len() as u64, count, "elements")?;
        Data::new(ty, &words).into()
    };
    Ok(Weights { shape: tensor.shape, data })
}

fn from_bytes(ty: ScalarType, bytes: &[u8]) -> Data {
    match ty {
        Bool => Data::from_bytes(ty, &bytes.iter().map(|&byte| byte.min(1)).collect::<Vec<_>>()),
        _ => Data::from_bytes(ty, bytes),
    }
}
