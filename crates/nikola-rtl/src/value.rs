//! A flat argument or result, as it crosses the ports.

use crate::ports::EXTENT_BITS;
use nikola_core::interface::Interface;
use nikola_core::ir::{ScalarType, Type};
use nikola_lang::host::{Argument, Results};
use nikola_lang::{Error, ErrorKind, Result};
use std::borrow::Cow;

pub struct Value<'a> {
    pub ty: Type,
    /// A scalar's bits, or an array's extents.
    pub words: Vec<u64>,
    /// An array's elements.
    pub bytes: Cow<'a, [u8]>,
}

/// How many bytes each beat of an array keeps. The extents need not be those of any real array.
pub fn beat_sizes(ty: Type, extents: &[u64], lanes: usize) -> impl Iterator<Item = usize> + use<> {
    let (&width, outer) = extents.split_last().expect("an array has an axis");
    let rows = outer.iter().fold(1, |rows: u64, &extent| rows.saturating_mul(extent));
    let rows = if width == 0 { 0 } else { rows };
    let size = move |first: u64| ty.scalar.size() * lanes.min((width - first) as usize);
    let beats = (0..rows).flat_map(move |_| (0..width).step_by(lanes).map(size));
    beats.chain((rows == 0).then_some(0))
}

/// Gives each NaN the one encoding, and makes each `bool` 0 or 1, whatever the bytes were.
pub fn mend(ty: ScalarType, bytes: &mut [u8]) {
    match ty {
        ScalarType::Bool => bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0)),
        ScalarType::F32 => (bytes.as_chunks_mut().0.iter_mut())
            .filter(|bytes| f32::from_le_bytes(**bytes).is_nan())
            .for_each(|bytes| *bytes = 0x7fc0_0000_u32.to_le_bytes()),
        ScalarType::F64 => (bytes.as_chunks_mut().0.iter_mut())
            .filter(|bytes| f64::from_le_bytes(**bytes).is_nan())
            .for_each(|bytes| *bytes = 0x7ff8_0000_0000_0000_u64.to_le_bytes()),
        _ => {}
    }
}

impl<'a> Value<'a> {
    /// It reads no array.
    pub fn words_of(ty: Type, argument: &Argument) -> Result<Vec<u64>> {
        if !ty.is_array() {
            return Ok(vec![argument.bits & (u64::MAX >> (64 - ty.scalar.bits()))]);
        }
        let words: Vec<_> = argument.shape[..ty.rank()].iter().map(|&size| size as u64).collect();
        if words.iter().any(|extent| extent >> EXTENT_BITS != 0) {
            let message = format!(
                "a design takes extents below 2^{EXTENT_BITS}, and this array has shape {words:?}"
            );
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok(words)
    }

    /// # Safety
    /// `argument` has the type `ty`, and an array is readable for its shape during `'a`.
    pub unsafe fn borrow(ty: Type, argument: &'a Argument) -> Result<Self> {
        let words = Self::words_of(ty, argument)?;
        if !ty.is_array() || words.contains(&0) {
            return Ok(Self { ty, words, bytes: Cow::default() });
        }
        let size = words.iter().product::<u64>() as usize * ty.scalar.size();
        // SAFETY: the caller's promise.
        let bytes = unsafe { std::slice::from_raw_parts(argument.data, size) };
        Ok(Self { ty, words, bytes: bytes.into() })
    }

    /// # Safety
    /// As [`borrow`](Self::borrow), for each parameter.
    pub unsafe fn borrow_all(interface: &Interface, all: &'a [Argument]) -> Result<Vec<Self>> {
        // SAFETY: the caller's promise.
        let borrow = |(&ty, argument)| unsafe { Self::borrow(ty, argument) };
        interface.params.iter().zip(all).map(borrow).collect()
    }

    /// The kept bytes of each beat of an array.
    pub fn beats(&self, lanes: usize) -> impl Iterator<Item = &[u8]> {
        let mut rest = &*self.bytes;
        let beat = move |size| rest.split_off(..size).expect("the bytes fill the shape");
        beat_sizes(self.ty, &self.words, lanes).map(beat)
    }

    /// # Safety
    /// The bytes fill the shape with valid elements, and this is the type of result `number`.
    pub unsafe fn deliver(&self, number: usize, results: &mut Results) -> Result<()> {
        if !self.ty.is_array() {
            results.set_scalar(number, self.words[0]);
            return Ok(());
        }
        let shape: Vec<_> = self.words.iter().map(|&extent| extent as i64).collect();
        let room = results.place(number, self.ty.scalar, &shape)?;
        // SAFETY: `place` gave room for this shape.
        unsafe { room.copy_from(self.bytes.as_ptr(), self.bytes.len()) };
        Ok(())
    }
}
