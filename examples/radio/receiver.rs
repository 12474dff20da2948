//! The receiver, which names no hardware.

use nikola::prelude::*;
use nikola::stream::{Later, Pipeline, duplicate, filter};
use nikola::{Complex, ComplexExp};
use std::f64::consts::{PI, TAU};

/// Samples a second: of the input, of the channel, and of the sound.
pub const IQ_RATE: u32 = 960_000;
const CHANNEL_RATE: u32 = 240_000;
pub const SOUND_RATE: u32 = 48_000;
/// How far the carrier swings, in Hz, at full volume.
pub const DEVIATION: f64 = 75_000.0;

const BAND_TAPS: usize = 31;
/// The equaliser's taps are in units of two to the minus this.
const FRACTION: i32 = 12;

pub fn receiver() -> Pipeline<Complex<f32>, i16> {
    let taps = low_pass(32, 110_000.0, IQ_RATE);
    let channel = filter::window("channel", taps.len(), 4, |window| {
        let (re, im) = window.map(|z: ComplexExp<_, f32>| (z.re, z.im)).unzip();
        ComplexExp::new(weigh(re, &taps), weigh(im, &taps))
    });
    // The phase turns from one sample to the next as fast as the sound is high.
    let scale = (f64::from(CHANNEL_RATE) / (TAU * DEVIATION)) as f32;
    let demodulate = filter::window("demodulate", 2, 1, |pair: Vector<_, Complex<f32>>| {
        (pair.at(1) * pair.at(0).conj()).arg() * scale
    });
    let taps = low_pass(64, 15_000.0, CHANNEL_RATE);
    let audio = filter::window("audio", taps.len(), 5, |window| weigh(window, &taps));
    // Stations lift their treble, with a time constant of 50 µs.
    let share = (1.0 - (-1.0 / (50e-6 * f64::from(SOUND_RATE))).exp()) as f32;
    let deemphasis = filter::fold_map("deemphasis", 0.0f32, |level, x: Exp<_, f32>| {
        let level = level + (x - level) * share;
        (level, level)
    });
    let quantise = filter::map("quantise", |x: Exp<_, f32>| (x * 16_384.0).round().cast::<i16>());
    let stages = channel.then(demodulate).then(audio).then(deemphasis).then(quantise);
    stages.then(equaliser()).named("radio")
}

/// Three bands, each with its gain. They work on integers, which are cheap in hardware.
fn equaliser() -> Pipeline<i16, i16> {
    let [none, low, high, all] =
        [0.0, 2_000.0, 7_000.0, 24_000.0].map(|hz| sinc(BAND_TAPS, hz, SOUND_RATE));
    let bands = [
        band("bass", &none, &low, 1.5),
        band("middle", &low, &high, 1.0),
        band("treble", &high, &all, 0.5),
    ];
    let mix = filter::window("mix", 3, 3, |bands: Vector<_, i32>| {
        ((bands.at(0) + bands.at(1) + bands.at(2)) >> FRACTION).clamp(-32_768, 32_767).cast::<i16>()
    });
    duplicate(bands, [1, 1, 1]).then(mix).named("equaliser")
}

/// Passes what the low-pass filter `upper` does, and `lower` does not.
fn band(name: &str, lower: &[f64], upper: &[f64], gain: f64) -> Pipeline<i16, i32> {
    let tap = |k: usize| ((upper[k] - lower[k]) * gain * f64::from(1 << FRACTION)).round() as i32;
    filter::window(name, BAND_TAPS, 1, |window: Vector<_, i16>| {
        (0..BAND_TAPS).map(|k| window.at(k).cast::<i32>() * tap(k)).sum::<Exp<_, i32>>()
    })
}

fn weigh(window: Vector<Later, f32>, taps: &[f32]) -> Exp<Later, f32> {
    window.dot(Vector::constant(taps))
}

fn low_pass(length: usize, cutoff: f64, rate: u32) -> Vec<f32> {
    let taps = sinc(length, cutoff, rate);
    taps.iter().map(|tap| (tap / taps.iter().sum::<f64>()) as f32).collect()
}

/// An ideal low-pass filter, under a Hamming window.
fn sinc(length: usize, cutoff: f64, rate: u32) -> Vec<f64> {
    let (middle, width) = ((length - 1) as f64 / 2.0, 2.0 * cutoff / f64::from(rate));
    let tap = |k: usize| {
        let time = k as f64 - middle;
        let ideal = if time == 0.0 { width } else { (PI * width * time).sin() / (PI * time) };
        ideal * (0.54 + 0.46 * (PI * time / middle).cos())
    };
    (0..length).map(tap).collect()
}
