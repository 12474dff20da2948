//! Array operations inside maps, rows, loops and branches, with inner lengths that vary.

use super::{ints, numbered, tabulate};
use crate::expect::{self, assert_same, floats, prefixes};
use nikola::prelude::*;
use nikola::stack;

on_every_width!(inner_lengths_vary);
on_every_target!(
    rows_give_arrays,
    no_rows_still_have_a_width,
    rows_zip_and_nest,
    lengths_change_in_loops_and_branches
);

fn digest<B: Target>(xs: Vector<B, i32>) -> Exp<B, i32> {
    xs.fold(xs.len().cast::<i32>(), |sum, x| sum * 31 + x)
}

fn plain_digest(xs: impl IntoIterator<Item = i32>) -> i32 {
    let xs: Vec<_> = xs.into_iter().collect();
    xs.iter().fold(xs.len() as i32, |sum, &x| sum.wrapping_mul(31).wrapping_add(x))
}

fn inner_lengths_vary<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, i32>, sizes: Vector<B, i32>| {
        sizes.map(|n| {
            let part = xs.slice(n / 2, n / 2 + n);
            [
                part.scan(n, |a, b| a + b),
                part.filter(|x| x.lt(n)),
                part.sort(),
                (part & 3).histogram(4).cast::<i32>(),
                part.expand(|x| x & 3, |x, j| x + j.cast::<i32>()),
                part.stencil(Boundary::Clamp, |w| w.at(1)).concat(part.reverse()),
                part.scatter(part % n, iota(n).cast::<i32>()),
                cond(n.gt(5), || part.fold_map(n, |s, x| (x, s - x)).1, || xs.slice(0, 2)),
            ]
            .map(digest)
        })
    };
    let (program, xs) = (device.compile(program).unwrap(), ints(120, 0..60));
    let plain = |&n: &i32| {
        let part = &xs[n as usize / 2..][..n as usize];
        let (mut sorted, mut scattered) = (part.to_vec(), part.to_vec());
        sorted.sort_unstable();
        (0..).zip(part).for_each(|(i, x)| scattered[(x % n) as usize] = i);
        let next = part.iter().skip(1).chain(part.last());
        let differences = [n].into_iter().chain(part.to_vec()).zip(part).map(|(s, x)| s - x);
        [
            plain_digest(prefixes(part, n, |a, b| a + b).split_off(1)),
            plain_digest(part.iter().copied().filter(|&x| x < n)),
            plain_digest(sorted),
            plain_digest((0..4).map(|bin| part.iter().filter(|&x| x & 3 == bin).count() as i32)),
            plain_digest(part.iter().flat_map(|&x| x..x + (x & 3))),
            plain_digest(next.chain(part.iter().rev()).copied()),
            plain_digest(scattered),
            if n > 5 { plain_digest(differences) } else { plain_digest(xs[..2].to_vec()) },
        ]
    };
    for sizes in [vec![], vec![0], ints(37, 0..9), ints(super::lengths::<B>()[6] / 100, 0..80)] {
        assert_same(&program.call(&xs, &sizes).unwrap(), sizes.iter().map(plain));
    }
}

fn rows_give_arrays<B: Target>(device: &Device<B>) {
    let program = |m: Matrix<B, f32>, other: Vector<B, f32>| {
        m.rows().map(|row| {
            let (low, high) = row.partition(|x| x.lt(0.0));
            let chosen = cond(row.sum().gt(0.0), || row.reverse(), || other);
            let looped = for_loop(low.len(), row, |_, r| r * 0.5);
            let running = row.scan(0.7, |a, b| a + b);
            ([row, running, row.sort(), low.concat(high), chosen, looped, running], low.sum())
        })
    };
    let program = device.compile(program).unwrap();
    for [h, w] in [[0, 3], [3, 0], [1, 1], [19, 5], [5, 70], [super::lengths::<B>()[6] / 200, 33]] {
        let (m, other) = (Tensor::new([h, w], floats(h * w, 1)).unwrap(), floats(w, 2));
        let (arrays, sums) = program.call(&m, &other).unwrap();
        assert!(sums.len() == h && arrays.iter().all(|a| h == 0 || a.shape() == [h, w]));
        for (i, &sum) in sums.iter().enumerate() {
            let row = m.as_slice()[i * w..][..w].to_vec();
            let (low, high): (Vec<f32>, _) = row.iter().partition(|&&x| x < 0.0);
            let (mut sorted, reversed) = (row.clone(), row.iter().rev().copied().collect());
            sorted.sort_by(f32::total_cmp);
            let chosen = if expect::sum(row.clone()) > 0.0 { reversed } else { other.clone() };
            let looped = row.iter().map(|&x| low.iter().fold(x, |x, _| x * 0.5)).collect();
            let running = prefixes(&row, 0.7, |a, b| a + b).split_off(1);
            assert_eq!(sum, expect::sum(low.clone()));
            let wanted =
                [row, running.clone(), sorted, [low, high].concat(), chosen, looped, running];
            assert_eq!(arrays.each_ref().map(|a| &a.as_slice()[i * w..][..w]), wanted, "row {i}");
        }
    }
}

fn no_rows_still_have_a_width<B: Target>(device: &Device<B>) {
    type OfRow<B> = fn(Vector<B, i64>) -> Vector<B, i64>;
    let program = |m: Matrix<B, i64>| {
        let each: [OfRow<B>; 5] = [
            |row| row.scan(0, |a, b| a + b),
            |row| row.sort(),
            |row| row.set(0, 1),
            |row| row.histogram(7),
            |row| row.fold_map(row.len(), |s, x| (x, s)).1,
        ];
        each.map(|function| m.rows().map(function).shape().1)
    };
    assert_eq!(device.compile(program).unwrap().call((&[][..], [0, 3])).unwrap(), [3, 3, 3, 7, 3]);
}

fn rows_zip_and_nest<B: Target>(device: &Device<B>) {
    let program = |cube: Exp<B, Array<i32, 3>>, m: Matrix<B, i32>, scales: Vector<B, i32>| {
        let products = cube.rows().map(|plane| plane.matmul(plane.transpose()));
        let zipped = cube.rows().zip(m.rows()).zip(scales).enumerate();
        let applied = zipped.map(|(i, ((plane, v), k))| plane.matvec(v) * k + i.cast::<i32>());
        let deep = cube.rows().map(|plane| plane.rows().map(|r| stack([r, r - r.reduce_max()])));
        (products, applied, deep)
    };
    let program = device.compile(program).unwrap();
    for [p, q, r] in [[0, 2, 3], [2, 0, 3], [2, 3, 0], [3, 4, 5], [17, 9, 18]] {
        let (cube, m, scales) = (numbered([p, q, r]), numbered([p, r]), ints(p, -3..4));
        let (products, applied, deep) = program.call(&cube, &m, &scales).unwrap();
        let dot = |i, j, with: &dyn Fn(usize) -> i32| -> i32 {
            (0..r).map(|l| cube[[i, j, l]] * with(l)).sum()
        };
        assert_eq!(products, tabulate([p, q, q], |[i, j, k]| dot(i, j, &|l| cube[[i, k, l]])));
        let wanted = tabulate([p, q], |[i, j]| dot(i, j, &|l| m[[i, l]]) * scales[i] + i as i32);
        assert_eq!(applied, wanted);
        let lowered = |[i, j, k, l]: [usize; 4]| cube[[i, j, l]] - k as i32 * cube[[i, j, r - 1]];
        assert_eq!(deep, tabulate([p, q, 2, r], lowered));
    }
}

fn lengths_change_in_loops_and_branches<B: Target>(device: &Device<B>) {
    fn primes<B: Target>(n: Ix<B>) -> Vector<B, i64> {
        let start = (iota(n) + 2, iota(0));
        let sift = |(rest, found): (Vector<B, i64>, Vector<B, i64>)| {
            (rest.filter(|x| (x % rest.at(0)).ne(0)), found.concat(rest.slice(0, 1)))
        };
        while_loop(start, |(rest, _)| !rest.is_empty(), sift).1
    }
    let program = |n: Ix<B>| {
        let pascal = for_loop(n.min(20), iota(1) + 1, |_, row| {
            row.concat(iota(1)).stencil(Boundary::Zero, |w| w.at(-1) + w.at(0))
        });
        let sums = generate((2, n), |(i, j)| cond(i.eq(j % 2), || primes(j).sum(), || -1));
        (primes(n), pascal, sums)
    };
    let program = device.compile(program).unwrap();
    let plain = |n: i64| (2..n + 2).filter(|x| (2..*x).all(|d| x % d != 0));
    for n in [0, 1, 70] {
        let top = n.min(20);
        let pascal = (0..=top).map(|k| (0..k).fold(1, |c, i| c * (top - i) / (i + 1))).collect();
        let sum = |[i, j]: [usize; 2]| if i == j % 2 { plain(j as i64).sum() } else { -1 };
        let wanted = (plain(n).collect(), pascal, tabulate([2, n as usize], sum));
        assert_eq!(program.call(n).unwrap(), wanted);
    }
}
