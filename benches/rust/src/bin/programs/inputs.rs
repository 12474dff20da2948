//! Inputs for the programs, and the test for results that are summed in another order.

use nikola::Complex;

/// Noise from -1 to 1.
pub fn noise(len: usize, seed: u64) -> Vec<f32> {
    let sample = |k: u64| {
        let z = (k + (seed << 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let z = (z ^ (z >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        (z >> 32) as i32 as f32 / i32::MAX as f32
    };
    (1..=len as u64).map(sample).collect()
}

pub fn signal(len: usize) -> Vec<Complex<f32>> {
    noise(len, 1).into_iter().zip(noise(len, 2)).map(|(re, im)| Complex::new(re, im)).collect()
}

/// Bytes below `count`.
pub fn bytes(len: usize, count: u16, seed: u64) -> Vec<u8> {
    noise(len, seed).into_iter().map(|x| (x.abs() * f32::from(count)) as u8).collect()
}

pub fn charges(len: usize) -> Vec<f64> {
    noise(len, 3).into_iter().map(f64::from).collect()
}

/// Features, and labels that depend on the first two.
pub fn samples(count: usize, width: usize) -> (Vec<f32>, Vec<f32>) {
    let features = noise(count * width, 4);
    let labels = features.chunks(width).map(|x| f32::from(x[0] > 0.5 * x[1])).collect();
    (features, labels)
}

/// Whether no element is off by more than `tolerance` times the largest.
pub fn is_near<T: Copy + Into<f64>>(found: &[T], wanted: &[T], tolerance: f64) -> bool {
    let bound = tolerance * wanted.iter().fold(0.0, |most, &x| x.into().abs().max(most));
    found.len() == wanted.len()
        && found.iter().zip(wanted).all(|(&x, &y)| (x.into() - y.into()).abs() <= bound)
}
