//! Arguments to try: edges, hard cases, and seeded samples that crowd around both.

use crate::functions::Function;
use crate::measure::Real;
use crate::quarter_turns::hardest_angle;
use fastrand::Rng;
use std::f64::consts::{FRAC_PI_4, LN_2, SQRT_2};

fn two_to(exponent: i32) -> f64 {
    libm::scalbn(1.0, exponent)
}

/// The float `steps` further from zero.
fn stepped<T: Real>(x: T, steps: i64) -> T {
    T::decode(x.encoding().wrapping_add_signed(steps))
}

pub fn negated<T: Real>(x: T) -> T {
    T::decode(x.encoding() ^ T::rounded(-0.0).encoding())
}

/// Zeros, infinities, the ends of each range, odd and even numbers, and NaNs of every kind.
pub fn special<T: Real>() -> Vec<T> {
    let (infinity, least_normal) = (T::rounded(f64::INFINITY), T::rounded(two_to(1 - T::TOP)));
    let last_odd = two_to(T::PRECISION) - 1.0;
    let plain = [0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 1000.0, last_odd / 2.0, last_odd, last_odd + 1.0];
    let mut values = plain.map(T::rounded).to_vec();
    values.extend([T::decode(1), stepped(least_normal, -1), least_normal]);
    values.extend([stepped(T::rounded(1.0), -1), stepped(T::rounded(1.0), 1)]);
    values.extend([stepped(infinity, -1), infinity]);
    let quiet = 1 << (T::PRECISION - 2);
    values.extend([1, 0x1234, quiet, quiet + 0x155, 2 * quiet - 1].map(|n| stepped(infinity, n)));
    values.iter().flat_map(|&x| [x, negated(x)]).collect()
}

/// Where some function changes its method, overflows, or underflows.
fn landmarks<T: Real>() -> Vec<f64> {
    let mut marks =
        vec![0.625, 2.0 / 3.0, 4.0 / 3.0, 1.0 / 3.0, SQRT_2, SQRT_2 / 2.0, SQRT_2 - 1.0];
    marks.extend([6.0, 20.0, 40.0, 89.5, 710.6]);
    marks.extend([-27, -13, -1, 0, 1, 2, 11, 17, 26, 40, -T::PRECISION, T::PRECISION].map(two_to));
    marks.extend([1.0, 2.0, 3.0, 4.0, 5.0].iter().flat_map(|k| [k * FRAC_PI_4, k * LN_2 / 2.0]));
    for exponent in
        [T::TOP - 1, T::TOP + 1, T::TOP + 2, T::TOP + T::PRECISION - 1, T::PRECISION + 1]
    {
        marks.extend([f64::from(exponent), f64::from(exponent) * LN_2]);
    }
    marks
}

/// Every pair of special values, the floats beside each landmark, and the hardest angles.
pub fn edges<T: Real>(function: &Function) -> Vec<(T, T)> {
    let mut xs = special::<T>();
    if function.arity == 2 {
        return xs.iter().flat_map(|&x| xs.iter().map(move |&y| (x, y))).collect();
    }
    for mark in landmarks::<T>() {
        let beside = (-2..=2).map(|steps| stepped(T::rounded(mark), steps));
        xs.extend(beside.flat_map(|x| [x, negated(x)]));
    }
    if ["sin", "cos", "tan"].contains(&function.name) {
        let exponents = 1 - T::PRECISION..=T::TOP + 1 - T::PRECISION;
        xs.extend(exponents.map(|exponent| T::rounded(hardest_angle(exponent, T::PRECISION))));
    }
    xs.into_iter().map(|x| (x, x)).collect()
}

struct Sampler {
    rng: Rng,
    landmarks: Vec<f64>,
}

impl Sampler {
    /// From -1 to 1, with every bit random even near zero.
    fn unit(&mut self) -> f64 {
        self.rng.i64(..) as f64 * two_to(-63)
    }

    fn scaled(&mut self, exponents: std::ops::RangeInclusive<i32>) -> f64 {
        self.unit() * two_to(self.rng.i32(exponents))
    }

    fn any<T: Real>(&mut self) -> T {
        T::rounded(match self.rng.u32(..8) {
            0 => return T::decode(self.rng.u64(..)),
            1 => self.scaled(2 - T::TOP - T::PRECISION..=4 - T::TOP),
            2 => self.scaled(-T::PRECISION - 4..=T::PRECISION + 4),
            3 => self.scaled(2..=10),
            4 | 5 => self.scaled(-1..=1),
            _ => {
                let mark = self.landmarks[self.rng.usize(..self.landmarks.len())];
                let closest = if self.rng.bool() { -T::PRECISION } else { -6 };
                mark.copysign(self.unit()) * (1.0 + self.scaled(closest..=-3))
            }
        })
    }

    /// Two independent arguments would seldom give an interesting result.
    fn partner<T: Real>(&mut self, function: &Function, x: f64) -> T {
        let range = f64::from(T::TOP + T::PRECISION);
        T::rounded(match (self.rng.u32(..4), function.name) {
            (0, _) => return self.any(),
            (1, "powf") => (self.unit() * range / x.abs().log2()).round(),
            (_, "powf") => self.unit() * range / x.abs().log2(),
            _ => x * self.scaled(0..=4),
        })
    }
}

pub fn samples<T: Real>(function: &Function, count: usize, seed: u64) -> Vec<(T, T)> {
    let mut sampler = Sampler { rng: Rng::with_seed(seed), landmarks: landmarks::<T>() };
    let pair = || {
        let x = sampler.any::<T>();
        (x, if function.arity == 2 { sampler.partner(function, x.into()) } else { x })
    };
    // Arguments outside the domain are easy, so only a few of them are kept.
    let mut thinner = Rng::with_seed(!seed);
    let is_kept =
        |&(x, y): &(T, T)| !(function.host)(x.into(), y.into()).is_nan() || thinner.u32(..16) == 0;
    std::iter::repeat_with(pair).filter(is_kept).take(count).collect()
}
