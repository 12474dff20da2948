//! Loops whose arrays are updated element by element, which may be written over their old selves.

use super::{Family, Given, Results};
use fastrand::Rng;
use nikola::interp::Matrix;
use nikola::{cond, for_loop, generate};

pub const STATES: Family =
    Family { make, large: [300, 171], schedules: &["writes over the array that it reads"] };

fn make(_: &mut Rng, Given { a, b, n, seed, .. }: Given) -> Results {
    let step = |(x, y): Results| -> Results {
        let (height, width) = x.shape();
        match seed % 8 {
            0 => (x * 0.5 + y, y - x),
            // Each is written over the other.
            1 => (y + 1.0, x * y),
            2 => {
                let next = x - y * 0.25;
                (next, y + (next * next).sum() + x.reduce_max())
            }
            // Both then hold one array, which the first sweep must spare.
            3 => {
                let next = x + 1.0;
                let both = next + y * next.sum();
                (both, both)
            }
            4 => {
                let narrower = (height, (width - 1).max(0));
                (generate(narrower, |at| x.at(at) + y.at(at)), generate(narrower, |at| y.at(at)))
            }
            5 => (generate(x.shape(), |(i, j)| x.at((i, j)) - x.at((i, width - 1 - j))), y + x),
            // The fast copy gives up in the middle of a row.
            6 => {
                let shifted = |(i, j): (_, nikola::interp::Ix)| y.at((i, (j + n).min(width - 1)));
                (generate(x.shape(), |at| x.at(at) * 0.5 + shifted(at)), y)
            }
            _ => cond(x.sum().gt(0.0), || (x - 3.0, x), || (x * y, y * 0.5)),
        }
    };
    let start: Matrix<f32> = a + 1.0;
    let other = if seed % 16 < 8 { b * 0.5 } else { start };
    for_loop(n, (start, other), |_, state| step(state))
}
