//! Loads that would be gathers, and the schedules that spare them.

use super::{Family, Given, Results};
use fastrand::Rng;
use nikola::interp::{Ix, Vector};
use nikola::{for_loop, generate, lit};

pub const GATHERS: Family = Family {
    make,
    large: [300, 131],
    schedules: &[
        "permutes whole vectors",
        "transposes tiles",
        "copies the rows of its lanes apart",
    ],
};

fn make(rng: &mut Rng, Given { a, b, n, seed, .. }: Given) -> Results {
    let (height, width) = a.shape();
    let (bits, excess) = (rng.i64(1..40), i64::from(rng.u8(..4) == 0));
    // With an excess, some are out of range.
    let near = |j: Ix| ((j ^ bits) + j / (n + 1) % 3) % width + excess;
    let made = match seed % 9 {
        0 => generate((height, width), |(i, j)| a.at((i, near(j))) - b.at((i, j >> 1))),
        1 => {
            let wide = a.cast::<f64>().reshape(height * width).scan(0.0, |x, y| x.max(y));
            generate((height, width), |(i, j)| wide.at(i * width + near(j)).cast::<f32>())
        }
        2 => a.rows().map(|row| {
            let mix = |turn, xs: Vector<f32>| generate(width, |j| xs.at(near(j + turn)) - xs.at(j));
            for_loop(n, row, mix)
        }),
        3 => a.matvec(b.sum_axis(0)).reshape((1, height)),
        // Rows of two types, taken backwards, for a number of turns that may be too large.
        4 => {
            let wide = b.cast::<f64>().scan_axis(1, 0.0, |x, y| x.max(y));
            generate((1, height), |(_, i)| {
                for_loop(width + n / 19, lit(1.0f32), |k, x| {
                    x * 0.5 + a.at((height - 1 - i, k)) * wide.at((i, k)).cast::<f32>()
                })
            })
        }
        // Rows that shrink, beside a scalar for each.
        5 => {
            let (rows, totals) = a.rows().map(|row| {
                let halve = |_, xs: Vector<f32>| {
                    generate((xs.len() + 1) / 2, |j| xs.at(j) + xs.at((2 * j + 1) % xs.len()))
                };
                let last = for_loop(n.min(2), row, halve);
                (last, last.sum())
            });
            return (rows, totals.reshape((height, 1)));
        }
        // The check of each turn comes before its load.
        6 => {
            let first = b.sum_axis(0);
            let sums =
                a.rows().map(|row| for_loop(n, lit(0.0f32), |k, sum| sum + (row * first).at(k)));
            sums.reshape((1, height))
        }
        // Divisors of either sign, of which some are powers of two and one is zero.
        7 => generate((height, width), |(i, j)| {
            let (x, by) = (a.at((i, j)).to_bits().cast::<i64>() - j * (1 << 30), i + n - 4);
            ((x / by + x % by).cast::<i32>() % (n + 3).cast::<i32>()).cast::<f32>()
        }),
        _ => a.map(|x| {
            let (bits, by) = (x.to_bits(), n - n % 2 + 2);
            let small = bits.cast::<i8>() / by.cast::<i8>() + bits.cast::<i8>() % by.cast::<i8>();
            ((bits / by.cast::<u32>()).cast::<i16>() ^ small.cast::<i16>()).cast::<f32>()
        }),
    };
    (made, b)
}
