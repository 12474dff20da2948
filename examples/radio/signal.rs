//! The samples that the receiver is given.

use crate::common::Result;
use crate::receiver::{DEVIATION, IQ_RATE};
use nikola::Complex;
use nikola::stream::Source;
use std::f64::consts::TAU;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// The frequency and the volume of each tone of the built-in station.
const TONES: [(f64, f64); 2] = [(440.0, 0.4), (10_000.0, 0.4)];

pub fn station(seconds: f64) -> Source<'static, Complex<f32>> {
    Source::iter((0..(seconds * f64::from(IQ_RATE)) as u64).map(|sample| {
        let time = sample as f64 / f64::from(IQ_RATE);
        let swing = |(hz, volume): (f64, f64)| volume * DEVIATION / hz * (TAU * hz * time).sin();
        let (im, re) = TONES.map(swing).iter().sum::<f64>().sin_cos();
        Complex { re: re as f32, im: im as f32 }
    }))
}

/// Pairs of little-endian `f32`, or in a `.cu8` file, of bytes round 127.5.
pub fn recording(path: &Path) -> Result<Source<'static, Complex<f32>>> {
    let file = File::open(path).map_err(|why| format!("cannot read {}: {why}", path.display()))?;
    let has_bytes = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("cu8"));
    Ok(if has_bytes {
        Source::reader(Widened(file, io::Cursor::default()))
    } else {
        Source::reader(file)
    })
}

/// Reads each byte of a file as an `f32`.
struct Widened(File, io::Cursor<Vec<u8>>);

impl Read for Widened {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(file, floats) = self;
        if floats.position() == floats.get_ref().len() as u64 {
            let mut bytes = [0; 1 << 14];
            let count = file.read(&mut bytes)?;
            let widen = |&byte: &u8| (f32::from(byte) / 127.5 - 1.0).to_le_bytes();
            *floats = io::Cursor::new(bytes[..count].iter().flat_map(widen).collect());
        }
        floats.read(buffer)
    }
}
