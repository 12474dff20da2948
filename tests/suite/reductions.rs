//! Reductions and folds, and above all their order.

use crate::common::edges::edge_sizes;
use crate::expect::{self, assert_same, floats};
use nikola::prelude::*;

on_every_width!(
    the_order_is_canonical_at_every_size,
    the_order_is_canonical_across_threads,
    the_order_is_row_major_at_higher_ranks,
    each_row_is_reduced_as_an_array_of_its_own,
    the_shorthands_match_plain_rust,
    extremes_pass_over_nan_and_order_the_zeros,
);

/// It neither commutes nor associates, so any other tree gives another result.
fn tangle<B: Target>(a: Exp<B, u32>, b: Exp<B, u32>) -> Exp<B, u32> {
    (a * 0x9e37_79b9).rotate_left(5) + b * 3
}

fn plain_tangle(a: u32, b: u32) -> u32 {
    a.wrapping_mul(0x9e37_79b9).rotate_left(5).wrapping_add(b.wrapping_mul(3))
}

fn orders<B: Target, const R: usize>(xs: Exp<B, Array<f32, R>>) -> (Exp<B, u32>, Exp<B, u32>) {
    (xs.sum().to_bits(), xs.to_bits().reduce(7, tangle))
}

fn plain_orders(xs: &[f32]) -> (u32, u32) {
    let bits: Vec<_> = xs.iter().map(|x| x.to_bits()).collect();
    (expect::sum(xs.iter().copied()).to_bits(), expect::reduce(&bits, 7, plain_tangle))
}

fn the_order_is_canonical_at_every_size<B: Target>(device: &Device<B>) {
    let (program, xs) = (device.compile(orders::<B, 1>).unwrap(), floats(8200, 1));
    for len in (0..140).chain(edge_sizes(xs.len())).chain([341, 1365, 5461]) {
        assert_eq!(program.call(&xs[..len]).unwrap(), plain_orders(&xs[..len]), "length {len}");
    }
}

fn the_order_is_canonical_across_threads<B: Target>(device: &Device<B>) {
    let program = device.compile(orders::<B, 1>).unwrap();
    // The interpreter has no boundary out here, and would take long to show it.
    let limit = if crate::devices::is_interpreter::<B>() { 16_385 } else { (1 << 20) + 1 };
    let xs = floats(limit, 2);
    for len in edge_sizes(limit).into_iter().filter(|&len| len > 16_000).chain([limit / 3 * 2]) {
        assert_eq!(program.call(&xs[..len]).unwrap(), plain_orders(&xs[..len]), "length {len}");
    }
}

fn the_order_is_row_major_at_higher_ranks<B: Target>(device: &Device<B>) {
    let program = |cube: Exp<B, Array<f32, 3>>| {
        let (a, b, c) = cube.shape();
        let turned = generate((c, b, a), |(k, j, i)| cube.at((i, j, k)));
        (orders(cube), orders(turned), cube.to_bits().fold(lit(7), tangle))
    };
    let program = device.compile(program).unwrap();
    let ragged =
        [[1, 1, 1], [3, 5, 7], [1, 67, 1], [2, 2, 32], [9, 1, 33], [129, 3, 2], [5, 60, 257]];
    for shape in ragged.into_iter().chain([[0, 4, 4], [4, 0, 4], [4, 4, 0]]) {
        let cube =
            ndarray::Array3::from_shape_vec(shape, floats(shape.iter().product(), 3)).unwrap();
        let (xs, turned) = (cube.as_slice().unwrap(), cube.t().iter().copied().collect::<Vec<_>>());
        let folded = xs.iter().map(|x| x.to_bits()).fold(7, plain_tangle);
        let wanted = (plain_orders(xs), plain_orders(&turned), folded);
        assert_eq!(program.call(&cube).unwrap(), wanted, "{shape:?}");
    }
}

fn each_row_is_reduced_as_an_array_of_its_own<B: Target>(device: &Device<B>) {
    let program = |m: Matrix<B, f32>| {
        let (rows, columns) = m.shape();
        let front = |i: Ix<B>, len: Ix<B>| orders(generate(len, |j| m.at((i, j))));
        generate(rows, |i| (front(i, columns), front(i, i * 5 % (columns + 1))))
    };
    let program = device.compile(program).unwrap();
    for [rows, columns] in [[0, 3], [2, 0], [1, 1], [70, 3], [33, 33], [3, 1025], [130, 100]] {
        let xs = floats(rows * columns, 4);
        let front = |i: usize, len: usize| plain_orders(&xs[i * columns..][..len]);
        let wanted = (0..rows).map(|i| (front(i, columns), front(i, i * 5 % (columns + 1))));
        assert_same(&program.call((&xs[..], [rows, columns])).unwrap(), wanted);
    }
}

fn the_shorthands_match_plain_rust<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, i8>, fs: Vector<B, f32>| {
        let ints = [xs.sum(), (xs | 1).product(), xs.reduce_min(), xs.reduce_max(), xs.dot(xs)];
        let floats = [fs.dot(fs), (fs * 1e-4 + 1.0).product(), fs.fold(lit(0.0), |s, x| s + x)];
        (
            ints,
            xs.cast::<u64>().reduce_max(),
            [xs.gt(120).any(), xs.lt(120).all()],
            floats.map(Exp::to_bits),
        )
    };
    let program = device.compile(program).unwrap();
    for len in [0, 1, 2, 31, 64, 65, 257, 5000] {
        let mut rng = fastrand::Rng::with_seed(len as u64);
        let (xs, fs) = ((0..len).map(|_| rng.i8(..)).collect::<Vec<_>>(), floats(len, 5));
        let each = || xs.iter().copied();
        let ints = [
            each().fold(0, i8::wrapping_add),
            each().map(|x| x | 1).fold(1, i8::wrapping_mul),
            each().fold(i8::MAX, i8::min),
            each().fold(i8::MIN, i8::max),
            each().map(|x| x.wrapping_mul(x)).fold(0, i8::wrapping_add),
        ];
        let factors: Vec<_> = fs.iter().map(|x| x * 1e-4 + 1.0).collect();
        let floats = [
            expect::sum(fs.iter().map(|x| x * x)),
            expect::reduce(&factors, 1.0, |a, b| a * b),
            fs.iter().fold(0.0, |s, x| s + x),
        ];
        let truths = [each().any(|x| x > 120), each().all(|x| x < 120)];
        let widest = each().map(|x| x as u64).fold(0, u64::max);
        let wanted = (ints, widest, truths, floats.map(f32::to_bits));
        assert_eq!(program.call(&xs, &fs).unwrap(), wanted, "length {len}");
    }
}

fn extremes_pass_over_nan_and_order_the_zeros<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, f32>| {
        let places = cond(xs.is_empty(), || [-1; 2].map(lit), || [xs.argmin(), xs.argmax()]);
        ([xs.reduce_min(), xs.reduce_max(), xs.sum()], places)
    };
    let program = device.compile(program).unwrap();
    let check = |xs: &[f32], wanted| assert_same(&[program.call(xs).unwrap()], [wanted]);
    const NAN: f32 = f32::NAN;
    check(&[], ([NAN, NAN, -0.0], [-1, -1]));
    for len in [3, 16, 37, 1030] {
        check(&vec![NAN; len], ([NAN; 3], [0, 0]));
        check(&vec![-0.0; len], ([-0.0; 3], [0, 0]));
        for at in [0, 1, len / 2, len - 2] {
            let among = |rest: f32, pair: [f32; 2]| {
                let mut xs = vec![rest; len];
                xs[at..at + 2].copy_from_slice(&pair);
                xs
            };
            let at = at as i64;
            check(&among(NAN, [0.0, -0.0]), ([-0.0, 0.0, NAN], [at, at]));
            check(&among(NAN, [f32::INFINITY; 2]), ([f32::INFINITY, f32::INFINITY, NAN], [at, at]));
            check(&among(1.0, [2.0, 0.0]), ([0.0, 2.0, len as f32], [at + 1, at]));
        }
    }
}
