//! Stencils: in chains, in loops, and written by hand.

use super::{Family, Given, Results};
use fastrand::Rng;
use nikola::interp::{Exp, Ix, Matrix, Vector};
use nikola::{Array, Boundary, cond, for_loop, generate, lit};

pub const CHAINS: Family = Family {
    make: chain,
    large: [260, 130],
    schedules: &["a chain of 2", "a chain of 3", "tests for edges and bounds once a row"],
};
pub const TIME_LOOPS: Family =
    Family { make: time_loop, large: [200, 90], schedules: &["tiled in time", "a chain of 2"] };
pub const SHIFTED_LOADS: Family = Family {
    make: shifted_loads,
    large: [200, 300],
    schedules: &[
        "checks bounds before the loop",
        "edges and bounds",
        "out of a loop",
        "proved in range",
        "the best element of each lane",
    ],
};

#[derive(Clone)]
struct Stencil {
    boundary: Boundary,
    taps: Vec<(i64, i64)>,
    form: u8,
}

impl Stencil {
    fn new(rng: &mut Rng) -> Self {
        use Boundary::{Clamp, Mirror, Wrap, Zero};
        let reach = rng.i64(1..=3);
        let taps =
            (0..rng.usize(2..5)).map(|_| (rng.i64(-reach..=reach), rng.i64(-3..=3))).collect();
        Self {
            boundary: [Zero, Zero, Clamp, Clamp, Mirror, Mirror, Wrap][rng.usize(..7)],
            taps,
            form: rng.u8(..6),
        }
    }

    /// It weighs each tap differently, and is too costly to be fused into what reads it.
    fn blend(&self, tap: impl Fn((i64, i64)) -> Exp<f32>) -> Exp<f32> {
        self.taps.iter().fold(tap((0, 0)) * 0.375 + 0.25, |sum, &at| sum * 0.75 + tap(at) * 0.25)
    }

    fn apply(&self, grid: Matrix<f32>) -> Matrix<f32> {
        let (height, width) = grid.shape();
        if self.form == 0 {
            return grid
                .rows()
                .map(|row| row.stencil(self.boundary, |w| self.blend(|(_, x)| w.at(x))));
        }
        grid.stencil(self.boundary, |w| {
            let ((y, x), blended) = (w.index(), self.blend(|at| w.at(at)));
            match self.form {
                1 => (y.eq(0) | y.eq(height - 1) | x.eq(0) | x.eq(width - 1)).select(1.0, blended),
                2 => (x.lt(width / 2) & x.ne(y)).select(-blended, blended),
                _ => blended,
            }
        })
    }
}

fn chain(rng: &mut Rng, Given { a, b, .. }: Given) -> Results {
    let mut grids = vec![a];
    for _ in 0..rng.usize(2..5) {
        let next = Stencil::new(rng).apply(grids[grids.len() - 1]);
        grids.push(if rng.u8(..4) == 0 { next - grids[rng.usize(..grids.len())] } else { next });
    }
    (grids[grids.len() - 1], if rng.bool() { grids[rng.usize(1..grids.len())] } else { b })
}

fn time_loop(rng: &mut Rng, Given { a, b, n, seed, .. }: Given) -> Results {
    let [first, second] = [(); 2].map(|()| Stencil::new(rng));
    match seed % 6 {
        0 => (for_loop(n, a, |_, u| first.apply(u)), b),
        1 => (
            for_loop(n, a, |turn: Ix, u| {
                second.apply(first.apply(u)) + (turn * 3).cast::<f32>().sqrt()
            }),
            b,
        ),
        2 => for_loop(n, (a, b), |_, (u, before)| (first.apply(u) - before * 0.5, u)),
        3 => for_loop(n, (a, b), |_, (e, h): Results| {
            let e = e * 0.5 + first.apply(h);
            (e, h * 0.5 - second.apply(e))
        }),
        // Each turn loses a row, so no two can run as one.
        4 => (
            for_loop(n.min(a.shape().0), a, |_, u: Matrix<f32>| {
                first.apply(u).slice((1, 0), u.shape())
            }),
            b,
        ),
        _ => {
            let (height, width) = a.shape();
            let block = a.concat(b).reshape((height, 2, width));
            let last = for_loop(n, block, |_, u: Exp<Array<f32, 3>>| {
                u.stencil(first.boundary, |w| first.blend(|(z, x)| w.at((z, x % 2, x))))
            });
            (last.reshape((2 * height, width)), b)
        }
    }
}

/// Some of these loads leave the array.
fn shifted_loads(rng: &mut Rng, Given { a, b, n, seed, .. }: Given) -> Results {
    let (height, width) = a.shape();
    let (form, shift, step) = (seed % 7, rng.i64(-3..=3), [-2, -1, 1, 1, 3][rng.usize(..5)]);
    let columns = if rng.bool() { (width - 3).max(0) / i64::abs(step) } else { width };
    let far = [i64::MAX - 9, i64::MIN + 9, 1 << 61][rng.usize(..3)];
    let along = |x: Ix| if step < 0 { width - 1 + x * step } else { x * step };
    let made = generate((height, columns), |(y, x)| match form {
        0 => a.at((y, along(x) + shift.abs() * step.signum())),
        1 => a.at(((y + shift).clamp(0, height - 1), (along(x) + shift).clamp(0, width - 1))),
        2 => a.at((y, (x + n - 2).max(n - 19).min(width - 1).max(0))),
        3 => for_loop(n.min(4), lit(0.0f32), |k, sum| a.at((y, x + k)).mul_add(0.5, sum)),
        4 => cond(x.lt(n), || a.at((y, x)), || b.at((y, x - n))),
        5 => a.at((y, (x + n + far).max(0).min(width - 1))),
        _ => (x + shift).le(y * 2).select(a.at((y, x)), b.at((y, x))),
    });
    // Rounding down makes many ties.
    let ties = b.floor().reshape(b.len()).concat(Vector::constant(&[f32::NAN]));
    let summary =
        [made.sum(), ties.argmin().cast(), ties.cast::<i8>().argmax().cast()][rng.usize(..3)];
    (made, generate((1, 1), |_| summary))
}
