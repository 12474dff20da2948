//! Each schedule, at the sizes that choose it, against the CPU.

use crate::{floats, gpu, keys, tuned};
use nikola::prelude::*;
use nikola::{AnyTarget, ErrorKind};
use nikola_cuda::Tuning;

type Floats = Vector<AnyTarget, f32>;
type Ints = Vector<AnyTarget, i32>;
type Grid = Matrix<AnyTarget, f32>;

/// Compiles `$program` for the CPU and for `$device`, and compares what they give in each call.
macro_rules! agree {
    ($device:expr, $program:expr, for $case:pat in $cases:expr => ($($argument:expr),*)) => {{
        let devices = [Cpu::new().unwrap().into_any(), $device.into_any()];
        let [cpu, cuda] = devices.map(|device| device.compile($program).unwrap());
        for (number, $case) in $cases.into_iter().enumerate() {
            let [wanted, found] = [&cpu, &cuda].map(|program| program.call($($argument),*).unwrap());
            assert!(found == wanted, "case {number} differs");
        }
        cuda.explain()
    }};
}

fn matrix(shape: [usize; 2], seed: u64) -> Tensor<f32, 2> {
    Tensor::new(shape, floats(shape[0] * shape[1], seed)).unwrap()
}

#[test]
#[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
fn products_of_every_size_and_layout() {
    let shapes = [
        [3, 5, 40],
        [17, 8, 16],
        [70, 33, 65],
        [300, 19, 270],
        [260, 40, 264],
        [1500, 9, 1500],
        [20, 0, 20],
    ];
    let product = |a: Grid, b: Grid| a.matmul(b);
    let text =
        agree!(gpu(), product, for [m, k, n] in shapes => (&matrix([m, k], 1), &matrix([k, n], 2)));
    assert!(text.contains("a product"), "{text}");
    let turned = |a: Grid, b: Grid| {
        (a.transpose().cast::<f64>().matmul(b.transpose().cast()) + 1.0).max(0.0)
    };
    agree!(gpu(), turned, for [m, k, n] in shapes[..4].iter().copied() => (&matrix([k, m], 1), &matrix([n, k], 2)));
}

#[test]
#[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
fn stencils_and_transposes_at_aligned_and_odd_widths() {
    let program = |u: Grid| {
        let smooth =
            |boundary| u.stencil(boundary, |w| w.at((-2, 1)) + w.at((1, -1)) * w.at((0, 2)));
        let twice =
            (u + 1.0).stencil(Boundary::Clamp, |w| w.at((-1, 0)) * w.at((1, 0)) + w.at((0, 1)));
        let twice = twice.stencil(Boundary::Wrap, |w| w.at((0, -1)) - w.at((1, 2)));
        (smooth(Boundary::Zero), smooth(Boundary::Mirror), u.transpose() * 2.0, twice)
    };
    let shapes = [[64, 256], [61, 203], [1, 999], [999, 1], [0, 7], [9, 12]];
    let text = agree!(gpu(), program, for shape in shapes => (&matrix(shape, 1)));
    assert!(text.contains("in patches"), "{text}");
}

#[test]
#[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
fn rows_of_every_length() {
    let program = |m: Grid| {
        let each = |row: Floats| {
            let e = row.scan(0.5, |a, b| a + b) - row.reduce_max();
            e / e.sum()
        };
        (m.rows().map(each), m.sum_axis(0))
    };
    let shapes = [
        [900, 3],
        [300, 9],
        [70, 64],
        [40, 501],
        [3, 1024],
        [5, 9000],
        [2, 70_001],
        [2, 140_001],
        [140_001, 2],
        [4, 0],
    ];
    agree!(gpu(), program, for shape in shapes => (&matrix(shape, 1)));
}

#[test]
#[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
fn every_sink_in_every_team() {
    let each = |row: Floats| {
        let key = (row.abs().cast::<i64>() % 7, row.len());
        let counts =
            key.0.histogram(7).cast::<f32>().dot(row.reduce_by_index(key.0, 7, 0.0, |a, b| a + b));
        let kept = row.filter(|x| x.gt(0.0)).sort().scan_exclusive(1.0, |a, b| a + b).sum();
        counts + kept + row.scatter(key.0 % key.1, row * 2.0).set(0, 3.0).sum()
    };
    for team in [0, 1, 4, 32, 256] {
        let device = tuned(Tuning { team: Some(team), ..Tuning::default() });
        agree!(device, |m: Grid| m.rows().map(each), for shape in [[9, 1], [5, 131], [2, 8300]] => (&matrix(shape, 1)));
    }
}

#[test]
#[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
fn few_bins_and_many() {
    let program = |xs: Floats, keys: Ints, bins: Ix<AnyTarget>| {
        (xs.reduce_by_index(keys, bins, 0.25, |a, b| a + b), keys.histogram(bins))
    };
    // The third has many bins, but few that are used, and so many leaves for each.
    let cases = [
        (45_000, 5, 5),
        (20_000, 4096, 4096),
        (45_000, 9, 5000),
        (30_000, 70_000, 70_000),
        (0, 1, 3),
    ];
    agree!(gpu(), program, for (len, used, bins) in cases => (&floats(len, 1), &keys(len, used), bins));
    let by_rows =
        |m: Grid, keys: Ints, bins: Ix<AnyTarget>| m.reduce_by_index(keys, bins, 0.0, |a, b| a + b);
    let cases = [(13_000, 3, 40), (9000, 2, 4100), (50, 900, 7)];
    agree!(gpu(), by_rows, for (rows, width, bins) in cases => (&matrix([rows, width], 1), &keys(rows, 7), bins));
}

#[test]
#[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
fn fast_math_adds_floats_by_atomics() {
    let program = |xs: Vector<Cuda, f32>, keys: Vector<Cuda, i32>| {
        xs.reduce_by_index(keys, 3, 0.0, |a, b| a + b)
    };
    let fast = gpu().with_math(Math::Fast).compile(program).unwrap();
    assert!(
        fast.explain().contains("atomic")
            && !gpu().compile(program).unwrap().explain().contains("atomic")
    );
    let keys: Vec<_> = (0..30_000).map(|k| k % 3).collect();
    let mut xs = vec![0.5; keys.len()];
    xs[2] = -f32::NAN;
    let sums = fast.call(&xs, &keys).unwrap();
    assert_eq!(
        sums.iter().map(|sum| sum.to_bits()).collect::<Vec<_>>(),
        [5000.0, 5000.0, f32::NAN].map(f32::to_bits)
    );
}

#[test]
#[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
fn an_inner_array_outgrows_its_guess() {
    let program = |lengths: Ints| {
        lengths
            .map(|n| iota(n.cast::<i64>()).scan(0, |a, b| a + b).reverse().at(n.cast::<i64>() / 2))
    };
    agree!(gpu(), program, for longest in [5, 3000, 100_000, 7] => (&[1, 4, longest, 2]));
    let error = gpu()
        .compile(|n: Vector<Cuda, i64>| n.map(|n| iota(n).scan(0, |a, b| a + b).at(n - 1)))
        .unwrap()
        .call(&[3, 1 << 50])
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Memory, "{error}");
}

#[test]
#[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
fn a_kernel_takes_more_values_than_fit_its_parameters() {
    let program = |xs: Floats, k: Exp<AnyTarget, f32>| {
        let factors: Vec<_> = (0..600).map(|step| k + step as f32).collect();
        xs.map(|x| factors.iter().fold(x, |sum, &factor| sum + factor))
    };
    agree!(gpu(), program, for len in [0, 700] => (&floats(len, 1), 0.3));
    assert!(gpu().into_any().compile(program).unwrap().source().contains("more[100]"));
}

#[test]
#[ignore = "needs a GPU, or scripts/with-emulated-gpu"]
fn a_product_whose_operand_fails_does_not_go_on_with_junk() {
    let program = |a: Matrix<Cuda, f32>, divisors: Matrix<Cuda, i32>| {
        let product = a.matmul((1 / divisors).cast());
        product.map(|x| while_loop(x, |x| x.lt(1000.0), |x| x * 2.0))
    };
    let (program, mut divisors) = (gpu().compile(program).unwrap(), [1; 32]);
    assert!(program.explain().contains("a product"), "{}", program.explain());
    let call = |divisors: &[i32]| program.call((&[1.0; 32][..], [32, 1]), (divisors, [1, 32]));
    assert_eq!(call(&divisors).unwrap().as_slice(), [1024.0; 32 * 32]);
    divisors[17] = 0;
    assert_eq!(call(&divisors).unwrap_err().kind(), ErrorKind::DivisionByZero);
}
