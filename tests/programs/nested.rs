//! Programs with arrays inside maps, rows and loops.

use crate::expect::{self, assert_same, binned, floats};
use crate::users::*;
use crate::{assert_near, matrix};
use nikola::prelude::*;

on_every_target!(
    american_put_follows_the_lattice,
    bodies_attract,
    softmax_is_close,
    kmeans_finds_the_means,
    sparse_products_are_exact,
    the_rest_runs_up_to_its_shapes,
);

fn american_put_follows_the_lattice<B: Target>(device: &Device<B>) {
    let program = device.compile(american_put::<B, f64>).unwrap();
    for n in [1, 2, 37, 100] {
        let dt = 1.0 / f64::from(n);
        let (u, growth) = ((0.2 * dt.sqrt()).exp(), (0.05 * dt).exp());
        let p = (growth - 1.0 / u) / (u - 1.0 / u);
        let exercise = |level: i32, j: i32| (100.0 - 95.0 * u.powi(2 * j - level)).max(0.0);
        let mut values: Vec<_> = (0..=n).map(|j| exercise(n, j)).collect();
        for level in (0..n).rev() {
            let held = values.windows(2).map(|v| (p * v[1] + (1.0 - p) * v[0]) / growth);
            values = held.zip(0..).map(|(held, j)| held.max(exercise(level, j))).collect();
        }
        assert_near(
            program.call(95.0, 100.0, 0.05, 0.2, 1.0, i64::from(n)).unwrap(),
            values[0],
            1e-11,
        );
    }
}

fn bodies_attract<B: Target>(device: &Device<B>) {
    let program = device.compile(nbody).unwrap();
    let (vector, parts) =
        (|p: &[f32]| V3 { x: p[0], y: p[1], z: p[2] }, |v: V3<f32>| [v.x, v.y, v.z]);
    for count in [0, 1, 37] {
        let numbers: Vec<f32> = floats(7 * count, 1).iter().map(|x| x.sin()).collect();
        let body = |p: &[f32]| Body { pos: vector(p), vel: vector(&p[3..]), mass: p[6].abs() };
        let bodies: Vec<_> = numbers.chunks(7).map(body).collect();
        let moved = program.call(&bodies, 0.01).unwrap();
        assert!(moved.iter().map(|b| b.mass).eq(bodies.iter().map(|b| b.mass)));
        for ((b, moved), axis) in bodies.iter().zip(&moved).flat_map(|b| [0, 1, 2].map(|k| (b, k)))
        {
            let pull = |other: &Body| {
                let d = [0, 1, 2].map(|k| f64::from(parts(other.pos)[k] - parts(b.pos)[k]));
                let square = d.iter().map(|x| x * x).sum::<f64>() + 1e-3;
                d[axis] * f64::from(other.mass) / (square * square.sqrt())
            };
            let speed = f64::from(parts(b.vel)[axis]) + 0.01 * bodies.iter().map(pull).sum::<f64>();
            assert_near(parts(moved.vel)[axis], speed, 1e-6);
            assert_near(parts(moved.pos)[axis], f64::from(parts(b.pos)[axis]) + 0.01 * speed, 1e-6);
        }
    }
}

fn softmax_is_close<B: Target>(device: &Device<B>) {
    let (plain, with_logs) = (device.compile(softmax), device.compile(more::softmax_lse));
    let (plain, with_logs) = (plain.unwrap(), with_logs.unwrap());
    for shape @ [h, w] in [[0, 3], [1, 1], [37, 3], [5, 131]] {
        let m = matrix(shape, 2);
        let (shares, logs) = with_logs.call(&m).unwrap();
        assert_eq!((shares.shape(), logs.len()), (shape, h));
        assert_eq!(plain.call(&m).unwrap(), shares);
        for (i, row) in m.as_slice().chunks(w).enumerate() {
            let top = f64::from(row.iter().copied().fold(f32::MIN, f32::max));
            let log = top + row.iter().map(|&x| (f64::from(x) - top).exp()).sum::<f64>().ln();
            assert_near(logs[i], log, 1e-6);
            (0..w).for_each(|j| assert_near(shares[[i, j]], (f64::from(row[j]) - log).exp(), 1e-6));
        }
    }
}

fn kmeans_finds_the_means<B: Target>(device: &Device<B>) {
    let (points, mut centres) = (matrix([9000, 3], 3), matrix([4, 3], 4));
    // No point is near this one.
    centres[[2, 0]] = 1e6;
    let nearest = |p: &[f32]| {
        let distance =
            |c: &i32| expect::sum((0..3).map(|j| (p[j] - centres[[*c as usize, j]]).powi(2)));
        (0..4).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap()
    };
    let labels: Vec<_> = points.as_slice().chunks(3).map(nearest).collect();
    let means = |least: usize| {
        let mean = |at: usize| {
            let column: Vec<_> = (0..labels.len()).map(|i| points[[i, at % 3]]).collect();
            let count = labels.iter().filter(|&&label| label as usize == at / 3).count();
            binned(vec![0.0; 4], &labels, &column, |a, b| a + b)[at / 3] / count.max(least) as f32
        };
        [Tensor::new([4, 3], (0..12).map(mean).collect()).unwrap()]
    };
    let (next, found) = device.compile(kmeans_step).unwrap().call(&points, &centres).unwrap();
    assert_same(&found, labels.iter().map(|&label| label.into()));
    assert_same(&[next], means(1));
    let (found, next) = device.compile(more::kmeans).unwrap().call(&points, &centres).unwrap();
    assert_eq!(found, labels);
    assert_same(&[next], means(0));
}

fn sparse_products_are_exact<B: Target>(device: &Device<B>) {
    let programs = [device.compile(spmv).unwrap(), device.compile(spmv_nested).unwrap()];
    let wide =
        |len, seed| floats(len, seed).iter().map(|&x| f64::from(x) / 3.0).collect::<Vec<_>>();
    for rows in [0, 3, 300] {
        let offsets: Vec<u32> = (0..=rows).map(|row| row * row / 7).collect();
        let columns: Vec<_> = (0..offsets[rows as usize]).map(|k| k * k % 50).collect();
        let (values, x) = (wide(columns.len(), 5), wide(50, 6));
        let terms: Vec<_> = values.iter().zip(&columns).map(|(v, &c)| v * x[c as usize]).collect();
        let row =
            |at: &[u32]| expect::reduce(&terms[at[0] as usize..at[1] as usize], 0.0, |a, b| a + b);
        let wanted: Vec<_> = offsets.windows(2).map(row).collect();
        for program in &programs {
            assert_eq!(program.call(&offsets, &columns, &values, &x).unwrap(), wanted);
        }
    }
}

/// `rest` shows that many operations type-check together. No input makes its shapes agree: it takes
/// the dot product of 8 elements with 4.
fn the_rest_runs_up_to_its_shapes<B: Target>(device: &Device<B>) {
    let (keys, m) = ([3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 0, 8], matrix([2, 3], 7));
    let mut xs: Vec<_> = floats(12, 8).iter().map(|x| x.abs()).collect();
    xs[0] = -0.25;
    let cube = Tensor::new([2, 12, 3], floats(72, 9)).unwrap();
    let error = device.compile(rest).unwrap().call(&xs, &keys, &m, &cube).unwrap_err();
    assert_eq!(error.message(), "shapes differ: [8] and [4]");
    let source = include_str!("users/lib.rs").lines().nth(error.line().unwrap() as usize - 1);
    assert!(source.unwrap().contains(".dot(d)"), "{error}");

    // Its first result does not depend on that.
    let first = device.compile(|xs, keys, m, cube| rest(xs, keys, m, cube).0).unwrap();
    let mut order: Vec<_> = (0..12).collect();
    order.sort_by_key(|&i| keys[i]);
    let steps = (0..12).map(|i| if i > 0 { xs[order[i]] - xs[i - 1] } else { 0.0 });
    let sums = cube.as_slice().chunks(3).map(|row| expect::sum(row.to_vec()));
    let found = first.call(&xs, &keys, &m, &cube).unwrap();
    assert_same(&found, steps.zip(sums).map(|(step, sum)| step + sum));
}
