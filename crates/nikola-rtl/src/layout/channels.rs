//! Between consecutive logical bytes and the runs that hold them.

use crate::card::{Map, Run};
use nikola_lang::Result;
use std::ops::Range;

/// A run, and its bytes.
pub type Piece = (Run, Vec<u8>);

/// Fills its second argument with the bytes of a run.
pub type Reader<'a> = dyn FnMut(Run, &mut [u8]) -> Result<()> + 'a;

/// The parts of `bytes` from `address` that lie on `channel`, in their order there.
fn parts(
    map: &Map,
    address: u64,
    bytes: usize,
    channel: usize,
) -> impl Iterator<Item = Range<usize>> {
    let (granule, end) = (map.granule_bytes(), address + bytes as u64);
    let starts = (address / granule..end.div_ceil(granule)).map(move |number| number * granule);
    starts.filter(move |&start| map.locate(start).channel == channel).map(move |start| {
        start.saturating_sub(address) as usize..((start + granule).min(end) - address) as usize
    })
}

pub fn deal(map: &Map, address: u64, bytes: &[u8]) -> Vec<Piece> {
    let piece = |run: Run| {
        let mut held = Vec::with_capacity(run.bytes as usize);
        for part in parts(map, address, bytes.len(), run.channel) {
            held.extend_from_slice(&bytes[part]);
        }
        (run, held)
    };
    map.runs(address, bytes.len() as u64).into_iter().map(piece).collect()
}

/// The inverse of [`deal`].
pub fn collect(map: &Map, address: u64, bytes: u64, read: &mut Reader) -> Result<Vec<u8>> {
    let mut all = vec![0; bytes as usize];
    for run in map.runs(address, bytes) {
        let mut held = vec![0; run.bytes as usize];
        read(run, &mut held)?;
        let mut rest = &held[..];
        for part in parts(map, address, all.len(), run.channel) {
            let bytes = rest.split_off(..part.len()).expect("a run is its parts");
            all[part].copy_from_slice(bytes);
        }
    }
    Ok(all)
}
