//! Wide arithmetic on bytes, on either side of what fits in 16 bits.

use super::{Family, Given, Results};
use fastrand::Rng;
use nikola::{Exp, Interp, lit};

pub const BYTES: Family = Family { make, large: [300, 131], schedules: &[] };

/// Gives each of a random chain of steps, folded into one value.
macro_rules! chain {
    ($wide:ty, $bits:expr, $steps:expr) => {{
        let bytes = [$bits.cast::<u8>().cast(), ($bits >> 8).cast::<i8>().cast()];
        let mut values: Vec<Exp<Interp, $wide>> = bytes.to_vec();
        for &(kind, back, number) in $steps {
            let (x, y) = (values[values.len() - 1], values[back % values.len()]);
            let number = lit(number as $wide);
            let made =
                [x + y, x - y, x * y, x * number, x + number, x.min(y), x.max(number), number - x];
            values.push(made[kind]);
        }
        values.into_iter().fold(lit(0i64), |all, value| all * 31 + value.cast::<i64>())
    }};
}

fn make(rng: &mut Rng, Given { a, b, .. }: Given) -> Results {
    let mut step = |_| {
        let numbers = [2, 3, -1, 127, 128, 129, -256, 257, 32_512, 32_513, -32_640, -32_641];
        (rng.usize(..8), rng.usize(..100), numbers[rng.usize(..numbers.len())])
    };
    let chains: [[(usize, usize, i32); 3]; 12] = std::array::from_fn(|_| [0; 3].map(&mut step));
    let mixed = a.map(|x| {
        let bits = x.to_bits();
        let each = chains.iter().enumerate().map(|(number, steps)| match number % 3 {
            0 => chain!(i32, bits, steps),
            1 => chain!(u32, bits, steps),
            _ => chain!(i64, bits, steps),
        });
        (each.fold(lit(0i64), |all, value| all ^ value) % 1_000_003).cast::<f32>()
    });
    (mixed, b)
}
