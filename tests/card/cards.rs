//! The devices, and the programs, that several tests share. Each model costs seconds to build.

use nikola::prelude::*;
use nikola::{Array, Card};
use nikola_rtl::{Bench, RtlBackend};

/// Nothing about it is a power of two, short arrays reach every channel, and it is soon full.
pub const ODD: Card = Card::new()
    .with_channels(3)
    .with_beat_bytes(72)
    .with_granule_lines(3)
    .with_channel_bytes(32 << 10);

/// The cheapest to simulate that still deals arrays round.
pub const PAIR: Card = Card::new().with_channels(2).with_granule_lines(2);

pub const WEIGHTS: [usize; 2] = [70, 67];

/// Every port stalls at random, and a deadlock is an error.
pub fn bench(seed: u64) -> Bench {
    Bench { stall_seed: Some(seed), max_idle_clocks: Some(200_000), ..Bench::default() }
}

pub fn stalling(card: Card) -> Device<Fpga> {
    Device::new(RtlBackend { bench: bench(1) }).with_card(card)
}

pub fn numbers(len: usize) -> Vec<i32> {
    (1..=len as i32).map(|i| i.wrapping_mul(0x2c9_277b5) >> 12).collect()
}

pub fn weights() -> Vec<f32> {
    numbers(WEIGHTS[0] * WEIGHTS[1]).into_iter().map(|number| number as f32 / 3e5).collect()
}

pub type Layer = fn(Array<i32, 1>, Array<u16, 1>) -> (Array<f32, 1>, Array<i32, 1>);

/// One constant is streamed, and the other is gathered from.
pub fn layer<B: Target>(
    x: Vector<B, i32>,
    keys: Vector<B, u16>,
) -> (Vector<B, f32>, Vector<B, i32>) {
    let weights = Vector::constant(&weights()).reshape((WEIGHTS[0], WEIGHTS[1]));
    (weights.matvec(x.cast::<f32>()), Vector::constant(&numbers(5000)).gather(keys))
}

#[derive(Clone, Copy, Debug, Elem, PartialEq)]
pub struct Hit {
    pub is_odd: bool,
    pub place: u16,
    pub energy: f32,
}

pub type Hits = (Array<Hit, 1>, Array<bool, 1>, Array<(i64, bool), 1>, Array<i32, 1>, i32);

pub type FindHits = fn(Array<i32, 1>, i32) -> Hits;

/// Results of each kind that can be packed, and two that need not be.
pub fn hits<B: Target>(xs: Vector<B, i32>, floor: Exp<B, i32>) -> Val<B, Hits> {
    nikola::assert(floor.ne(13), AWKWARD);
    let hit = |(place, x): (Ix<B>, Exp<B, i32>)| HitExp {
        is_odd: (x & 1).eq(1),
        place: place.cast::<u16>(),
        energy: x.cast::<f32>(),
    };
    let kept = xs.filter(|x| x.gt(floor)).map(|x| (x.cast::<i64>() << 31, (x & 2).eq(0)));
    (xs.enumerate().map(hit), xs.map(|x| x.lt(floor)), kept, xs + floor, xs.sum())
}

pub const AWKWARD: &str = "a \"b\" \\ */ ??/\nendmodule $name \u{7} é\r";

pub fn packed_hits() -> Compiled<Fpga, FindHits> {
    stalling(PAIR).with_packed_results().with_lanes(2).compile(hits).unwrap()
}

pub fn odd_layer() -> Compiled<Fpga, Layer> {
    stalling(ODD).compile(layer).unwrap()
}
