//! Random arguments, which lean towards awkward values and sizes.

use crate::common::data::Data;
use crate::common::edges::{edge_sizes, random_word};
use fastrand::Rng;
use nikola_lang::table::Type;

/// A parameter of a program. Arrays of one family have the same rank and room.
#[derive(Clone, Copy)]
pub struct Param {
    pub ty: Type,
    pub room: usize,
    pub family: u64,
}

/// A size near a boundary: half the time one of the largest that fit.
pub fn random_size(rng: &mut Rng, room: usize) -> usize {
    let sizes = edge_sizes(room);
    match rng.u8(..8) {
        0 => rng.usize(..=room),
        1..4 => sizes[rng.usize(..sizes.len())],
        _ => sizes[rng.usize(sizes.len().saturating_sub(7)..sizes.len())],
    }
}

fn random_shape(rng: &mut Rng, rank: usize, mut room: usize) -> Vec<i64> {
    let mut shape = Vec::new();
    for axis in 1..=rank {
        let extent = random_size(rng, if axis == rank { room } else { room.isqrt() });
        room /= extent.max(1);
        shape.push(extent as i64);
    }
    rng.shuffle(&mut shape);
    shape
}

pub fn random_inputs(rng: &mut Rng, params: &[Param]) -> Vec<Data> {
    let shapes = rng.u64(..);
    let input = |&Param { ty, room, family }: &Param| {
        // Now and then an array breaks with its family, so that shapes differ.
        let seed = if rng.u32(..100) < 2 { rng.u64(..) } else { shapes ^ family };
        let shape = random_shape(&mut Rng::with_seed(seed), ty.rank(), room);
        let awkward = [0, 0, 3, 25, 100][rng.usize(..5)];
        let count = shape.iter().product::<i64>();
        let words = (0..count).map(|_| random_word(rng, ty.scalar, awkward)).collect();
        Data { scalar: ty.scalar, shape, words }
    };
    params.iter().map(input).collect()
}
