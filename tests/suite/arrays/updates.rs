//! Scatters, histograms and `set`.

use super::{Affine, affine_maps, compose, ints, lengths, numbered, plain_compose, tabulate};
use crate::expect::{assert_same, binned, floats};
use nikola::prelude::*;

on_every_width!(bins_keep_the_canonical_order, the_last_write_wins);
on_every_target!(rows_go_into_bins, set_leaves_the_old_array_alone, set_in_loops_and_branches);

fn bins_keep_the_canonical_order<B: Target>(device: &Device<B>) {
    let program =
        |xs: Vector<B, f32>, maps: Vector<B, Affine>, keys: Vector<B, i32>, old: Vector<B, f32>| {
            (
                xs.reduce_by_index(keys, old.len(), 0.7, |a, b| a + b),
                old.scatter_with(keys, xs * 3.0, |a, b| a + b),
                maps.reduce_by_index(keys, old.len(), (3, 4), compose),
                keys.histogram(old.len()),
            )
        };
    let (program, long) = (device.compile(program).unwrap(), lengths::<B>()[6]);
    let sizes = [(0, 0), (0, 3), (33, 5), (4096, 1), (4097, 3), (long, 7), (long, 9000)];
    for (len, bins) in sizes.into_iter().chain([(9000, 70_000)]) {
        let (xs, maps, old) = (floats(len, 1), affine_maps(len), floats(bins, 2));
        let mut keys = ints(len, 0..bins as i32);
        // Every third block has nothing for most bins.
        keys.chunks_mut(4096).skip(1).step_by(3).for_each(|block| block.fill(bins as i32 - 1));
        let (sums, added, composed, counts) = program.call(&xs, &maps, &keys, &old).unwrap();
        assert_same(&sums, binned(vec![0.7; bins], &keys, &xs, |a, b| a + b));
        let tripled: Vec<_> = xs.iter().map(|x| x * 3.0).collect();
        assert_same(&added, binned(old, &keys, &tripled, |a, b| a + b));
        assert!(composed == binned(vec![(3, 4); bins], &keys, &maps, plain_compose));
        let mut wanted = vec![0; bins];
        keys.iter().for_each(|&key| wanted[key as usize] += 1);
        assert!(counts == wanted, "{len} keys, {bins} bins");
    }
}

fn the_last_write_wins<B: Target>(device: &Device<B>) {
    let program = |old: Vector<B, (u8, i64)>, keys: Vector<B, i32>, own: Vector<B, i32>| {
        let values = iota(keys.len()).map(|i| (i.cast::<u8>(), -i));
        // The destination is also the keys and the values.
        let moved = own + 0;
        (old.scatter(keys, values), moved.scatter(moved, moved.reverse()))
    };
    let program = device.compile(program).unwrap();
    for (len, places) in lengths::<B>().into_iter().flat_map(|n| [(n, 3), (n, n), (n, 2 * n)]) {
        let mut old: Vec<_> = (0..places as i64).map(|i| (7, i)).collect();
        let (keys, own) = (ints(len, 0..places as i32), ints(len, 0..len as i32));
        let found = program.call(&old, &keys, &own).unwrap();
        (0..).zip(&keys).for_each(|(i, &key): (i64, _)| old[key as usize] = (i as u8, -i));
        let mut moved = own.clone();
        own.iter().zip(own.iter().rev()).for_each(|(&key, &x)| moved[key as usize] = x);
        assert!(found == (old, moved), "{len} writes to {places} places");
    }
}

fn rows_go_into_bins<B: Target>(device: &Device<B>) {
    let program = |m: Matrix<B, f32>, keys: Vector<B, i32>, old: Matrix<B, f32>| {
        let sums = m.reduce_by_index(keys, old.shape().0, 0.7, |a, b| a + b);
        (sums, old.scatter_with(keys, m, |a, b| a + b))
    };
    let program = device.compile(program).unwrap();
    for (len, width, bins) in [(50, 19, 4), (13_000, 3, 5), (0, 2, 3), (0, 2, 0), (4, 0, 2)] {
        let m = Tensor::new([len, width], floats(len * width, 3)).unwrap();
        let old = Tensor::new([bins, width], floats(bins * width, 4)).unwrap();
        let keys = ints(len, 0..bins as i32);
        let from = |start: &dyn Fn([usize; 2]) -> f32| {
            tabulate([bins, width], |[bin, j]| {
                let column: Vec<_> = (0..len).map(|i| m[[i, j]]).collect();
                binned(vec![start([bin, j]); bins], &keys, &column, |a, b| a + b)[bin]
            })
        };
        assert_eq!(program.call(&m, &keys, &old).unwrap(), (from(&|_| 0.7), from(&|at| old[at])));
    }
}

fn set_leaves_the_old_array_alone<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, i32>, m: Matrix<B, i32>, turns: Ix<B>| {
        let made = xs * 10;
        let (first, second) = (made.set(0, -1), made.set(1, -2));
        let swapped = first.set(0, first.at(2)).set(2, first.at(0));
        // One array is both parts of the state, and is also read from outside the loop.
        let twins = for_loop(turns, (made, made), |i, (a, b)| (a.set(i, made.sum() + b.at(0)), a));
        let behind = for_loop(turns, (xs, lit(0)), |i, (a, s)| (a.set(i, 0), s + a.sum()));
        let flat = (m + 1).reshape(6);
        let both = (flat.reshape((3, 2)).set((2, 0), 0), flat, m.transpose().set((0, 1), 0));
        ([made, first, second, swapped, xs.set(2, 9)], twins, behind, both)
    };
    let (xs, m) = ([1, 2, 3], numbered([2, 3]));
    let (sets, twins, behind, both) = device.compile(program).unwrap().call(&xs, &m, 3).unwrap();
    assert_eq!(sets, [[10, 20, 30], [-1, 20, 30], [10, -2, 30], [30, 20, -1], [1, 2, 9]]);
    assert_eq!(twins, (vec![70, 70, 130], vec![70, 70, 30]));
    assert_eq!(behind, (vec![0; 3], 6 + 5 + 3));
    assert_eq!(both.0.as_slice(), [2, 3, 4, 5, 0, 7]);
    assert_eq!(both.1, [2, 3, 4, 5, 6, 7]);
    assert_eq!(both.2.as_slice(), [1, 0, 2, 5, 3, 6]);
    assert_eq!((xs, m), ([1, 2, 3], numbered([2, 3])));
}

fn set_in_loops_and_branches<B: Target>(device: &Device<B>) {
    fn bubble<B: Target>(xs: Vector<B, i32>) -> Vector<B, i32> {
        for_loop(xs.len(), xs, |_, a| {
            for_loop(a.len() - 1, a, |i, a| {
                let (x, y) = (a.at(i), a.at(i + 1));
                cond(x.gt(y), || a.set(i, y).set(i + 1, x), || a)
            })
        })
    }
    let program = |m: Matrix<B, i32>| {
        let shared = m.sum_axis(0);
        let own = m.rows().enumerate().map(|(i, _)| shared.set(i % shared.len(), 0).sum());
        let table = for_loop(m.len(), m, |k, t| {
            let (i, j) = (k / m.shape().1, k % m.shape().1);
            cond(i.gt(0), || t.set((i, j), t.at((i, j)) + t.at((i - 1, j))), || t)
        });
        (m.rows().map(bubble), own, table)
    };
    let program = device.compile(program).unwrap();
    for [h, w] in [[0, 3], [1, 1], [21, 9], [lengths::<B>()[6] / 100, 12]] {
        let m = Tensor::new([h, w], ints(h * w, -50..50)).unwrap();
        let (sorted, own, table) = program.call(&m).unwrap();
        let mut wanted = m.clone();
        wanted.as_mut_slice().chunks_mut(w).for_each(<[i32]>::sort);
        // With no row, nothing says how long the loop would have made one.
        assert!(sorted == wanted || (h, sorted.shape()[0]) == (0, 0));
        let down = |[i, j]: [usize; 2]| (0..=i).map(|k| m[[k, j]]).sum::<i32>();
        let total: i32 = m.as_slice().iter().sum();
        assert_same(&own, (0..h).map(|i| total - down([h - 1, i % w])));
        assert_eq!(table, tabulate([h, w], down));
    }
}
