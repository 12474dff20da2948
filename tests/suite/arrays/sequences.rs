//! Scans, filters, segments and sorting.

use super::{Affine, affine_maps, compose, ints, lengths, plain_compose, tabulate};
use crate::expect::{self, assert_same, floats, prefixes};
use nikola::prelude::*;

on_every_width!(scans_keep_the_canonical_order, filters_keep_the_order, sorting_is_stable);
on_every_target!(
    segments_are_arrays_of_their_own,
    lanes_are_arrays_of_their_own,
    fold_map_goes_left_to_right,
    expand_lays_runs_end_to_end,
    every_type_sorts,
);

fn scans_keep_the_canonical_order<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, f32>, maps: Vector<B, Affine>| {
        let sums = (xs.scan(0.7, |a, b| a + b), (xs * 3.0).scan_exclusive(0.7, |a, b| a + b));
        (sums, maps.scan((3, 4), compose), xs.cast::<u8>().scan(9, |a, b| a + b))
    };
    let program = device.compile(program).unwrap();
    for len in lengths::<B>() {
        let (xs, maps) = (floats(len, 1), affine_maps(len / 2));
        let ((inclusive, exclusive), composed, bytes) = program.call(&xs, &maps).unwrap();
        assert_same(&inclusive, prefixes(&xs, 0.7, |a, b| a + b).split_off(1));
        let tripled: Vec<_> = xs.iter().map(|x| x * 3.0).collect();
        assert_same(&exclusive, prefixes(&tripled, 0.7, |a, b| a + b).into_iter().take(len));
        assert!(composed == prefixes(&maps, (3, 4), plain_compose)[1..], "{len}");
        let cast: Vec<_> = xs.iter().map(|&x| x as u8).collect();
        assert!(bytes == prefixes(&cast, 9, u8::wrapping_add)[1..], "{len}");
    }
}

fn filters_keep_the_order<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, i32>, limit: Exp<B, i32>| {
        let wide = xs.enumerate().map(|(i, x)| (x.cast::<u8>(), i.cast::<f64>(), x.lt(limit)));
        let twice = xs.filter(|x| x.lt(limit)).filter(|x| (x & 1).eq(0));
        (wide.filter(|(_, _, keep)| keep), xs.partition(|x| x.lt(limit)), twice.sum(), twice.len())
    };
    let program = device.compile(program).unwrap();
    for (len, limit) in lengths::<B>().into_iter().flat_map(|n| [0, 2, 50, 100].map(|k| (n, k))) {
        let xs = ints(len, 0..100);
        let (wide, parts, total, count) = program.call(&xs, limit).unwrap();
        let all = xs.iter().enumerate().map(|(i, &x)| (x as u8, i as f64, x < limit));
        assert!(wide.into_iter().eq(all.filter(|item| item.2)), "{len} {limit}");
        assert!(parts == xs.iter().partition(|&&x| x < limit), "{len} {limit}");
        let even = || parts.0.iter().filter(|&x| x % 2 == 0);
        assert_eq!((total, count), (even().sum(), even().count() as i64));
    }
}

/// Large sorts deal keys by their highest bits that differ, and deal a large bucket again.
#[test]
fn keys_of_any_spread_sort() {
    let spreads: [fn(u64) -> u64; 7] = [
        |bits| bits,
        |bits| bits % 1000,
        |_| 7,
        |bits| bits >> (bits % 64),
        |bits| bits << 40 | 5,
        |bits| if bits % 50 == 0 { bits } else { bits >> 44 },
        |bits| (bits & 1) << 63 | bits >> 60,
    ];
    let program = |keys: Vector<Cpu, u64>| (keys.sort(), keys.argsort(), keys.cast::<u32>().sort());
    for threads in [1, 3] {
        let program = crate::devices::cpu().with_threads(threads).compile(program).unwrap();
        for (number, spread) in spreads.into_iter().enumerate() {
            let mut rng = fastrand::Rng::with_seed(1);
            let keys: Vec<_> = (0..200_003).map(|_| spread(rng.u64(..))).collect();
            let mut order: Vec<_> = (0..keys.len() as i64).collect();
            order.sort_by_key(|&i| keys[i as usize]);
            let sorted: Vec<_> = order.iter().map(|&i| keys[i as usize]).collect();
            let mut narrow: Vec<_> = keys.iter().map(|&key| key as u32).collect();
            narrow.sort_unstable();
            assert!(program.call(&keys).unwrap() == (sorted, order, narrow), "spread {number}");
        }
    }
}

fn sorting_is_stable<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, f32>| {
        let by_size = xs.enumerate().sort_by_key(|(_, x)| x.abs().cast::<u8>());
        (xs.sort(), xs.argsort(), by_size.unzip().0)
    };
    let program = device.compile(program).unwrap();
    let special = [f32::NAN, 0.0, -0.0, -f32::NAN, f32::INFINITY, -f32::INFINITY, 1e-45, -1e-45];
    let one_nan = |x: f32| if x.is_nan() { f32::NAN } else { x };
    for len in lengths::<B>() {
        let mut xs = floats(len, 2);
        xs.iter_mut().step_by(3).zip(special.iter().cycle()).for_each(|(x, y)| *x = *y);
        let (sorted, order, by_size) = program.call(&xs).unwrap();
        let mut wanted: Vec<_> = (0..len as i64).collect();
        wanted.sort_by(|&i, &j| one_nan(xs[i as usize]).total_cmp(&one_nan(xs[j as usize])));
        assert!(order == wanted, "{len}");
        let bits = wanted.iter().map(|&i| one_nan(xs[i as usize]).to_bits());
        assert!(sorted.iter().map(|x| x.to_bits()).eq(bits), "{len}");
        wanted.sort_by_key(|&i| (xs[i as usize].abs() as u8, i));
        assert!(by_size == wanted, "{len}");
    }
}

fn every_type_sorts<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, i64>| {
        let narrow = (xs.cast::<i8>().sort(), xs.cast::<u16>().sort(), xs.cast::<i32>().sort());
        let wide = (xs.sort(), xs.cast::<u64>().sort(), xs.cast::<f64>().sort());
        (narrow, wide, xs.sort_by_key(|x| x.lt(0)), xs.sort().reverse().sort())
    };
    let (program, mut rng) = (device.compile(program).unwrap(), fastrand::Rng::with_seed(1));
    fn sorted<T: PartialOrd>(xs: &[i64], cast: fn(i64) -> T) -> Vec<T> {
        let mut items: Vec<_> = xs.iter().map(|&x| cast(x)).collect();
        items.sort_by(|a, b| a.partial_cmp(b).unwrap());
        items
    }
    for (len, shift) in [(0, 0), (2, 0), (40, 0), (3000, 0), (3000, 50), (3000, 63)] {
        let mut xs: Vec<_> = (0..len).map(|_| rng.i64(..) >> shift).collect();
        xs.extend([i64::MAX, i64::MIN].iter().filter(|_| len == 40));
        let (narrow, wide, by_sign, again) = program.call(&xs).unwrap();
        let wanted = (sorted(&xs, |x| x as i8), sorted(&xs, |x| x as u16));
        assert_eq!(narrow, (wanted.0, wanted.1, sorted(&xs, |x| x as i32)));
        assert_eq!(wide, (again, sorted(&xs, |x| x as u64), sorted(&xs, |x| x as f64)));
        assert_eq!(wide.0, sorted(&xs, |x| x));
        xs.sort_by_key(|&x| x < 0);
        assert_eq!(by_sign, xs);
    }
}

fn segments_are_arrays_of_their_own<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, f32>, maps: Vector<B, Affine>, offsets: Vector<B, u32>| {
        let inner = offsets.slice(offsets.len() / 2, offsets.len());
        (
            xs.reduce_segments(offsets, 0.7, |a, b| a + b),
            xs.scan_segments(offsets, 0.7, |a, b| a + b),
            maps.reduce_segments(inner, (3, 4), compose),
            maps.scan_segments(offsets, (3, 4), compose),
        )
    };
    let program = device.compile(program).unwrap();
    let many = ints(lengths::<B>()[6] / 20, 0..40);
    for sizes in [&[][..], &[0, 0], &[5], &[0, 3, 0, 0, 1000, 1, 64, 65, 0], &many] {
        let mut offsets = vec![0];
        sizes.iter().for_each(|&size| offsets.push(offsets[offsets.len() - 1] + size as u32));
        let len = offsets[sizes.len()] as usize;
        let (xs, maps) = (floats(len, 3), affine_maps(len));
        let (sums, scans, composed, running) = program.call(&xs, &maps, &offsets).unwrap();
        let spans = || offsets.windows(2).map(|pair| pair[0] as usize..pair[1] as usize);
        assert_same(&sums, spans().map(|span| expect::reduce(&xs[span], 0.7, |a, b| a + b)));
        assert_same(&scans, spans().flat_map(|s| prefixes(&xs[s], 0.7, |a, b| a + b).split_off(1)));
        let each = || spans().map(|span| prefixes(&maps[span], (3, 4), plain_compose));
        assert_same(&composed, each().skip(offsets.len() / 2).map(|all| all[all.len() - 1]));
        assert!(running.into_iter().eq(each().flat_map(|mut all| all.split_off(1))));
    }
}

fn lanes_are_arrays_of_their_own<B: Target>(device: &Device<B>) {
    let program = |a: Exp<B, Array<f32, 3>>| {
        let scans = [0, 1, 2].map(|axis| a.scan_axis(axis, 0.7, |a, b| a + b));
        ([0, 1, 2].map(|axis| a.sum_axis(axis)), a.reduce_axis(1, 0.7, |a, b| a + b), scans)
    };
    let program = device.compile(program).unwrap();
    for shape in [[0, 2, 3], [2, 0, 3], [2, 3, 0], [1, 1, 1], [3, 5, 37], [37, 19, 3], [2, 70, 17]]
    {
        let a = Tensor::new(shape, floats(shape.iter().product(), 4)).unwrap();
        let (sums, seeded, scans) = program.call(&a).unwrap();
        let lane = |axis: usize, at: [usize; 3], len: usize| -> Vec<f32> {
            let along = |k| a[std::array::from_fn(|i| if i == axis { k } else { at[i] })];
            (0..len).map(along).collect()
        };
        let reduced = |axis: usize, init: f32| {
            let [u, v] = [[1, 2], [0, 2], [0, 1]][axis];
            tabulate([shape[u], shape[v]], |[i, j]| {
                let at = std::array::from_fn(|k| if k == u { i } else { j });
                expect::reduce(&lane(axis, at, shape[axis]), init, |a, b| a + b)
            })
        };
        assert_same(&sums, [0, 1, 2].map(|axis| reduced(axis, -0.0)));
        assert_eq!(seeded, reduced(1, 0.7));
        let prefix =
            |axis, at: [usize; 3]| expect::reduce(&lane(axis, at, at[axis] + 1), 0.7, |a, b| a + b);
        assert_eq!(scans, [0, 1, 2].map(|axis| tabulate(shape, |at| prefix(axis, at))));
    }
}

fn fold_map_goes_left_to_right<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, f32>| {
        xs.fold_map((lit(1.0), lit(0u8)), |(y, n), x| ((0.9 * y - x, n + 1), (y, n.gt(3))))
    };
    let program = device.compile(program).unwrap();
    for len in lengths::<B>() {
        let (xs, mut state) = (floats(len, 5), (1.0f32, 0u8));
        let step = |x: &f32| {
            let (y, n) = state;
            state = (0.9 * y - x, n.wrapping_add(1));
            (y, n > 3)
        };
        let outputs = xs.iter().map(step).collect();
        assert!(program.call(&xs).unwrap() == (state, outputs), "{len}");
    }
}

fn expand_lays_runs_end_to_end<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, i32>| {
        let pairs = xs.enumerate().expand(|(_, x)| x, |(i, _), j| (i, j.cast::<u8>()));
        (pairs, xs.expand(|_| 2, |x, j| x + j.cast::<i32>()).expand(|x| x & 1, |x, _| x).sum())
    };
    let program = device.compile(program).unwrap();
    for xs in [vec![], vec![0, 0], vec![3, 0, 700, 1, 0], ints(lengths::<B>()[6] / 4, 0..6)] {
        let pairs = (0..).zip(&xs).flat_map(|(i, &x)| (0..x).map(move |j| (i, j as u8)));
        let odd = xs.iter().map(|x| x | 1).sum();
        assert!(program.call(&xs).unwrap() == (pairs.collect(), odd), "{}", xs.len());
    }
}
