//! The values and sizes at which things tend to break.

use nikola_lang::table::{Constant, ScalarType};
use std::sync::LazyLock;

/// The bits of the awkward values of `ty`.
pub fn edge_words(ty: ScalarType) -> Vec<u64> {
    let mut words = match ty {
        ScalarType::Bool => vec![0, 1],
        ScalarType::F32 => {
            let own = [f32::MAX, f32::MIN_POSITIVE, 1e-45, 1.1e-38, 0.5f32.next_down(), 8388607.5];
            let below = [31, 32, 63, 64].map(|power| 2f32.powi(power).next_down());
            let floats = FLOATS.iter().map(|&x| x as f32).chain(own).chain(below);
            let signed = floats.flat_map(|x| [x, -x]).map(f32::to_bits);
            signed.chain([0x7fc0_0000, 0xffc0_0000, 0x7f80_0001]).map(u64::from).collect()
        }
        ScalarType::F64 => {
            let own = [f64::MAX, f64::MIN_POSITIVE, 5e-324, 0.5f64.next_down(), 1e-40, 1e39];
            let below = [31, 32, 52, 63, 64].map(|power| 2f64.powi(power).next_down());
            let floats = FLOATS.into_iter().chain(own).chain(below);
            let signed = floats.flat_map(|x| [x, -x]).map(f64::to_bits);
            signed.chain([0x7ff8 << 48, 0xfff8 << 48, 0x7ff0 << 48 | 1]).collect()
        }
        _ => {
            let (bits, mask) = (u64::from(ty.bits()), u64::MAX >> (64 - ty.bits()));
            let (sign, half) = (1 << (bits - 1), 1 << (bits / 2));
            let small = [0, 1, 2, 3, 7, 10, bits - 1, bits, bits + 1];
            let large = [sign, sign - 1, sign >> 1, half, half - 1, u64::MAX / 3];
            // Each is just past a tie when it is rounded to a float, so rounding twice shows.
            let ties = [(1 << 24) + 1, (1 << 53) + 1, (1 << 62) + (1 << 38) + 1];
            let words = small.into_iter().chain(large).chain(ties);
            words.flat_map(|word| [word & mask, word.wrapping_neg() & mask]).collect()
        }
    };
    words.sort_unstable();
    words.dedup();
    words
}

const FLOATS: [f64; 20] = [
    0.0,
    0.1,
    0.5,
    1.0,
    1.5,
    2.5,
    2.7,
    3.0,
    127.5,
    128.0,
    256.0,
    32768.0,
    65535.5,
    8388609.0,
    1e10,
    (1u64 << 31) as f64,
    (1u64 << 32) as f64,
    (1u64 << 63) as f64,
    u64::MAX as f64,
    f64::INFINITY,
];

/// Sizes up to `limit`: the small ones, and those around each power of two and its triple.
pub fn edge_sizes(limit: usize) -> Vec<usize> {
    let boundaries = (0..30).flat_map(|power| [1usize << power, 3 << power]);
    let mut sizes: Vec<_> = boundaries.flat_map(|size| [size - 1, size, size + 1]).collect();
    sizes.retain(|&size| size <= limit);
    sizes.sort_unstable();
    sizes.dedup();
    sizes
}

/// The bits of a value that is awkward `awkward` times in a hundred, and otherwise small, so that
/// not every float ends as NaN.
pub fn random_word(rng: &mut fastrand::Rng, ty: ScalarType, awkward: u32) -> u64 {
    static EDGES: LazyLock<[Vec<u64>; 11]> = LazyLock::new(|| ScalarType::ALL.map(edge_words));
    let edges = &EDGES[ty as usize];
    match (rng.u32(..100) < awkward, rng.u8(..4)) {
        _ if ty == ScalarType::Bool => rng.u64(..2),
        (true, 0) => rng.u64(..) >> (64 - ty.bits()),
        (true, _) => edges[rng.usize(..edges.len())],
        (false, 1..) if ty.is_float() => Constant::from_float(ty, rng.f64() * 8.0 - 4.0).bits(),
        (false, 1) => Constant::from_int(ty, rng.i128(-100..100)).bits(),
        (false, _) => Constant::from_int(ty, rng.i128(-2..9)).bits(),
    }
}
