//! Nests: products, those whose outer loop gets the lanes, segments, and rows for bins.

use super::{Family, Given, Results};
use fastrand::Rng;
use nikola::interp::{Exp, Ix, Matrix, Vector};
use nikola::{Boundary, cond, for_loop, generate, lit, while_loop};

pub const PRODUCTS: Family = Family {
    make: product,
    large: [203, 41],
    schedules: &[
        "in tiles",
        "packs a panel",
        "packed while compiling",
        "takes 6 row(s) at a time",
        "takes 1 row(s) at a time",
    ],
};
pub const OUTER_LANES: Family = Family {
    make: nest,
    large: [700, 21],
    schedules: &[
        "the lanes run along this outer loop, unless",
        "if its rows are short",
        "writes over the array that it reads",
        "turns share the loop inside them",
        "reduces from left to right",
        "fetches later rows",
    ],
};
pub const KEYS_AND_SEGMENTS: Family = Family {
    make: keys_and_segments,
    large: [13_000, 11],
    schedules: &[
        "an equal share of the segments",
        "in a table for each task",
        "bins in the canonical",
    ],
};

fn as_row(xs: Vector<f32>) -> Matrix<f32> {
    xs.reshape((1, xs.len()))
}

fn product(rng: &mut Rng, Given { a, b, n, seed, .. }: Given) -> Results {
    let (height, width) = a.shape();
    let few = b.slice((0, 0), (height.min(20), width));
    let count = few.shape().0;
    let made = match seed % 11 {
        0 => a.matmul(few.transpose()),
        1 => (a.transpose() * 2.0).matmul(b).max(0.0),
        2 => few.cast::<f64>().matmul(a.cast::<f64>().transpose()).cast(),
        // The shapes mostly differ.
        3 => few.matmul(b),
        4 => generate((height, count), |(i, j)| a.row(i).dot(few.row(j))),
        5 => a.rows().map(|row| {
            generate(count, |j| {
                for_loop(width, lit(9.0f32), |k, least| (row.at(k) + few.at((j, k))).min(least))
            })
        }),
        // It may have fewer turns than none, or more than there are columns.
        6 => generate((count, height), |(i, j)| {
            for_loop(n - 1, a.at((j, 0)), |k, sum| few.at((i, k)).mul_add(a.at((j, k)), sum))
        }),
        7 => {
            let batches = generate((2, height, count), |(batch, i, j)| {
                let step = |k, sum: Exp<i32>| {
                    sum * 3
                        + a.at((i, k)).cast::<i32>()
                            * (few.at((j, k)) + batch.cast::<f32>()).cast::<i32>()
                };
                for_loop(width, lit(0), step)
            });
            batches.reshape((2 * height, count)).cast()
        }
        // Batches share the panels, which are constant.
        8 | 9 => {
            let (depth, columns) = (rng.i64(1..9), [32, rng.i64(2..70)][seed as usize % 2]);
            let weights: Vec<_> = (0..2 * depth * columns).map(|_| rng.f32()).collect();
            let (weights, is_transposed) = (Vector::constant(&weights), rng.bool());
            let weights = match is_transposed {
                true => weights.reshape((columns, 2, depth)).permute([1, 2, 0]),
                false => weights.reshape((2, depth, columns)),
            };
            let batches = generate((3, count, columns), |(batch, i, j)| {
                for_loop(depth, batch.cast::<f32>(), |k, sum| {
                    few.at((i, k + batch)).mul_add(weights.at((1, k, j)), sum)
                })
            });
            batches.reshape((3 * count, columns))
        }
        _ => a.transpose() + b.transpose().reverse(),
    };
    (made, if rng.u8(..3) == 0 { generate((1, 1), |_| made.sum()) } else { b })
}

fn nest(rng: &mut Rng, Given { a, b, keys, n, seed, .. }: Given) -> Results {
    let (height, width) = a.shape();
    let (form, shift) = (seed % 11, rng.i64(0..2));
    let few = b.slice((0, 0), (height.min(n), width));
    let each_row = |row: Vector<f32>, key: Exp<i32>| match form {
        0 => {
            let x = key.cast::<f32>();
            let start = generate(n + 9, |j: Ix| (x * j.cast::<f32>()).sqrt());
            let last = for_loop(n, start, |_, later: Vector<f32>| {
                generate(later.len() - 1, |j| later.at(j + 1 + shift).mul_add(0.5, later.at(j) * x))
            });
            last.sum() + if shift == 0 { lit(0.0) } else { start.at(3) }
        }
        1 => {
            let score = |c| {
                for_loop(width, lit(0.0f32), |d, sum| row.at(d).mul_add(few.at((c, d)) * -2.0, sum))
            };
            generate(few.shape().0, score).argmin().cast::<f32>()
        }
        2 => {
            few.rows().map(|centre| ((row - centre) * (row - centre)).sum()).argmax().cast::<f32>()
        }
        3 => row.sum(),
        4 => row
            .fold_map(lit(0.5f32), |state, x| (state * 0.5 + x, state))
            .1
            .reverse()
            .fold(lit(0.0f32), |sum, x| x - sum * 0.5),
        5 => {
            let zeros = generate(n + 1, |j: Ix| j.cast::<f32>());
            let step = |j: Ix, table: Vector<f32>| {
                table.set((j * 2 + shift) % (n + 1 + shift), table.at(j) + key.cast::<f32>())
            };
            for_loop(n, zeros, step).reduce(0.0, |x, y| x * 0.5 - y)
        }
        6 => generate((n, 3), |(j, k)| {
            let steps = while_loop(key + j.cast::<i32>(), |x| x.gt(4), |x| x / 2);
            cond(steps.gt(2), || row.at(k + shift), || steps.cast::<f32>())
        })
        .sum(),
        _ => generate(n * 5, |j: Ix| (key + j.cast::<i32>()).gt(9))
            .cast::<u8>()
            .cast::<f32>()
            .reduce_max(),
    };
    let made = match form {
        8 => a.sum_axis(0),
        10 => a
            .transpose()
            .rows()
            .map(|column| column.stencil(Boundary::Zero, |w| w.at(1) - w.at(-2)).sum()),
        9 => a.reduce_axis(0, 1.0, |x, y| x * 0.5 + y),
        _ => a.rows().zip(keys).map(|(row, key)| each_row(row, key)),
    };
    let second = match rng.u8(..4) {
        0 => as_row(made.filter(|x| x.gt(1.0))),
        1 => generate((1, 1), |_| made.sum()),
        _ => b,
    };
    (as_row(made), second)
}

fn keys_and_segments(rng: &mut Rng, Given { a, b, offsets, keys, n, seed }: Given) -> Results {
    let [xs, ys] = [a, b].map(|matrix| matrix.reshape(matrix.len()));
    let places =
        generate(xs.len(), |i: Ix| (i * 7 % xs.len()).cast::<i32>() + (n / 19).cast::<i32>());
    let by_segment = match rng.u8(..4) {
        0 => (xs * ys.gather(places)).reduce_segments(offsets, 0.0, |x, y| x + y),
        1 => xs.reduce_segments(offsets, 1.0, |x, y| x * 0.5 - y),
        2 => xs.reduce_segments(offsets, 0.0, |x, y| x.max(y)),
        _ => xs.cast::<i32>().scan_segments(offsets, 3, |x, y| x + y).cast(),
    };
    let bins = n + 35;
    let by_key = match seed % 4 {
        0 => a.reduce_by_index(keys, bins, 0.0, |x, y| x + y),
        1 => a.cast::<i32>().reduce_by_index(keys, bins, 1, |x, y| x + y).cast(),
        2 => b.scatter_with(keys, a, |x, y| x * 0.5 - y),
        _ => a
            .zip(b.cast::<i16>())
            .reduce_by_index(keys, bins, (lit(0.0f32), lit(0i16)), |(x, i), (y, j)| (x + y, i ^ j))
            .map(|(x, i)| x + i.cast::<f32>()),
    };
    (as_row(by_segment), by_key)
}
