//! Results that must be exact.

use crate::functions::{assert_same, named, run_everywhere};
use crate::measure::Real;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

/// Each case is two arguments and the result, all rounded to `T`.
fn assert_exact<T: Real>(name: &str, cases: impl IntoIterator<Item = [f64; 3]>) {
    let round = |case: [f64; 3]| case.map(T::rounded);
    let (inputs, expected): (Vec<_>, Vec<_>) =
        cases.into_iter().map(round).map(|[x, y, result]| ((x, y), result)).unzip();
    assert_same(name, &inputs, &run_everywhere(named(name), &inputs), &expected);
}

const ARGUMENTS: [f64; 5] = [-INF, -0.0, 0.0, INF, NAN];

/// The results at [`ARGUMENTS`], and then other arguments with theirs.
type Row = (&'static str, [f64; 5], &'static [(f64, f64)]);

const UNARY: &[Row] = &[
    ("exp", [0.0, 1.0, 1.0, INF, NAN], &[(-1e4, 0.0), (1e4, INF)]),
    ("exp2", [0.0, 1.0, 1.0, INF, NAN], &[(-1e4, 0.0), (1e4, INF)]),
    ("exp_m1", [-1.0, -0.0, 0.0, INF, NAN], &[(-1e4, -1.0), (1e4, INF)]),
    ("ln", [NAN, -INF, -INF, INF, NAN], &[(1.0, 0.0), (-1.0, NAN)]),
    ("log2", [NAN, -INF, -INF, INF, NAN], &[(1.0, 0.0), (-1.0, NAN)]),
    ("log10", [NAN, -INF, -INF, INF, NAN], &[(1.0, 0.0), (-1.0, NAN)]),
    ("ln_1p", [NAN, -0.0, 0.0, INF, NAN], &[(-1.0, -INF), (-2.0, NAN)]),
    ("cbrt", [-INF, -0.0, 0.0, INF, NAN], &[]),
    ("sin", [NAN, -0.0, 0.0, NAN, NAN], &[(FRAC_PI_2, 1.0)]),
    ("cos", [NAN, 1.0, 1.0, NAN, NAN], &[(PI, -1.0)]),
    ("tan", [NAN, -0.0, 0.0, NAN, NAN], &[]),
    ("asin", [NAN, -0.0, 0.0, NAN, NAN], &[(-1.0, -FRAC_PI_2), (1.5, NAN)]),
    ("acos", [NAN, FRAC_PI_2, FRAC_PI_2, NAN, NAN], &[(1.0, 0.0), (-1.0, PI), (1.5, NAN)]),
    ("atan", [-FRAC_PI_2, -0.0, 0.0, FRAC_PI_2, NAN], &[(1.0, FRAC_PI_4)]),
    ("sinh", [-INF, -0.0, 0.0, INF, NAN], &[(-1e4, -INF)]),
    ("cosh", [INF, 1.0, 1.0, INF, NAN], &[(-1e4, INF)]),
    ("tanh", [-1.0, -0.0, 0.0, 1.0, NAN], &[(-20.0, -1.0)]),
    ("asinh", [-INF, -0.0, 0.0, INF, NAN], &[]),
    ("acosh", [NAN, NAN, NAN, INF, NAN], &[(1.0, 0.0), (-1e4, NAN)]),
    ("atanh", [NAN, -0.0, 0.0, NAN, NAN], &[(1.0, INF), (-1.0, -INF), (1.5, NAN)]),
    ("erf", [-1.0, -0.0, 0.0, 1.0, NAN], &[(-6.0, -1.0)]),
];

const POWF: &[[f64; 3]] = &[
    [NAN, 0.0, 1.0],
    [1.0, NAN, 1.0],
    [-1.0, NAN, NAN],
    [-1.0, INF, 1.0],
    [0.0, 0.0, 1.0],
    [-0.0, 3.0, -0.0],
    [-0.0, 0.5, 0.0],
    [-0.0, -3.0, -INF],
    [-0.0, -2.0, INF],
    [-8.0, 0.5, NAN],
    [-INF, 0.5, INF],
    [-INF, -3.0, -0.0],
    [0.5, INF, 0.0],
    [-0.5, -INF, INF],
];

const ATAN2: &[[f64; 3]] = &[
    [0.0, 0.0, 0.0],
    [-0.0, 0.0, -0.0],
    [0.0, -0.0, PI],
    [-0.0, -1.0, -PI],
    [1.0, -0.0, FRAC_PI_2],
    [INF, INF, FRAC_PI_4],
    [-INF, -INF, -3.0 * FRAC_PI_4],
    [0.0, NAN, NAN],
];

const HYPOT: &[[f64; 3]] =
    &[[NAN, -INF, INF], [INF, NAN, INF], [NAN, 0.0, NAN], [-0.0, -0.0, 0.0], [-0.1, 0.0, 0.1]];

const LOG: &[[f64; 3]] =
    &[[1.0, 1.0, NAN], [2.0, 1.0, INF], [1.0, 0.5, -0.0], [0.0, 2.0, -INF], [2.0, -2.0, NAN]];

fn special_values<T: Real>() {
    for &(name, results, others) in UNARY {
        let cases = ARGUMENTS.into_iter().zip(results).chain(others.iter().copied());
        assert_exact::<T>(name, cases.map(|(x, result)| [x, x, result]));
    }
    for (name, cases) in [("powf", POWF), ("atan2", ATAN2), ("hypot", HYPOT), ("log", LOG)] {
        assert_exact::<T>(name, cases.iter().copied());
    }
}

fn whole_powers<T: Real>() {
    let twos = (2 - T::TOP - T::PRECISION..=T::TOP).map(|n| (f64::from(n), libm::scalbn(1.0, n)));
    assert_exact::<T>("exp2", twos.clone().map(|(n, power)| [n, n, power]));
    assert_exact::<T>("log2", twos.clone().map(|(n, power)| [power, power, n]));

    // Every base up to 1,000, to every power that is a whole number with no rounding.
    let powers_of = |base: u64| {
        let powers = (1..).map_while(move |n| Some((n, base.checked_pow(n)?)));
        let exact = powers.take_while(|&(_, power)| power >> T::PRECISION == 0);
        exact.map(move |(n, power)| [base as f64, f64::from(n), power as f64])
    };
    let powers = (2..=1000).flat_map(powers_of);
    let negative = powers.clone().map(|[x, n, power]| [-x, n, power * (1.0 - n % 2.0 * 2.0)]);
    let of_two = twos.map(|(n, power)| [2.0, n, power]);
    assert_exact::<T>("powf", powers.clone().chain(negative).chain(of_two));
    assert_exact::<T>("log", powers.clone().map(|[base, n, power]| [power, base, n]));
    assert_exact::<T>("log10", powers_of(10).map(|[_, n, power]| [power, power, n]));
    let cubes = powers.filter(|&[_, n, _]| n == 3.0);
    assert_exact::<T>("cbrt", cubes.map(|[root, _, cube]| [cube, cube, root]));
}

#[test]
fn f32_special_values() {
    special_values::<f32>();
}

#[test]
fn f64_special_values() {
    special_values::<f64>();
}

#[test]
fn f32_whole_powers_are_exact() {
    whole_powers::<f32>();
}

#[test]
fn f64_whole_powers_are_exact() {
    whole_powers::<f64>();
}
