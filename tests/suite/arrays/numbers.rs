//! Matrix products, complex numbers and random numbers.

use super::tabulate;
use crate::expect::{self, assert_same, floats, prefixes};
use nikola::prelude::*;
use nikola::{Complex, random};

on_every_width!(products_are_chains_of_mul_add);
on_every_target!(
    complex_numbers_are_elements,
    philox_gives_its_known_answers,
    draws_have_their_moments
);

fn products_are_chains_of_mul_add<B: Target>(device: &Device<B>) {
    let program = |a: Matrix<B, f32>, b: Matrix<B, f32>, v: Vector<B, f32>| {
        (a.matmul(b), a.matvec(v), b.transpose().matmul(a.transpose() * 2.0))
    };
    let program = device.compile(program).unwrap();
    for [h, n, w] in [[0, 2, 3], [2, 0, 3], [2, 3, 0], [1, 1, 1], [9, 33, 7], [35, 20, 67]] {
        let a = Tensor::new([h, n], floats(h * n, 1)).unwrap();
        let (b, v) = (Tensor::new([n, w], floats(n * w, 2)).unwrap(), floats(n, 3));
        let chain = |i, column: &dyn Fn(usize) -> f32| {
            (0..n).fold(0.0, |sum, k| a[[i, k]].mul_add(column(k), sum))
        };
        let (product, applied, turned) = program.call(&a, &b, &v).unwrap();
        assert_same(&[product], [tabulate([h, w], |[i, j]| chain(i, &|k| b[[k, j]]))]);
        assert_same(&applied, (0..h).map(|i| chain(i, &|k| v[k])));
        assert_eq!(turned, tabulate([w, h], |[j, i]| chain(i, &|k| 2.0 * b[[k, j]])));
    }
}

fn complex_numbers_are_elements<B: Target>(device: &Device<B>) {
    type C = Complex<f32>;
    let program = |zs: Vector<B, C>, w: Val<B, C>| {
        let sums = zs.scan(C::new(1.0, 2.0), |a, b| a + b);
        let upper = zs.filter(|z| z.im.gt(0.0)).sort_by_key(|z| z.re);
        let each = zs.map(|z| [z * w.conj() - 2.0, -z / w, z.ln(), (z / z.norm()).exp()]);
        (sums, upper, each, zs.map(|z| z.norm_sqr()).sum(), (w * 2e30) / (w * 1e30))
    };
    let (w, parts) = (C::new(3.0, -4.0), floats(200, 4));
    let zs: Vec<_> = parts.chunks(2).map(|z| C::new(z[0], z[1])).collect();
    let (sums, upper, each, power, two) = device.compile(program).unwrap().call(&zs, w).unwrap();
    let add = |a: C, b: C| C::new(a.re + b.re, a.im + b.im);
    assert_eq!(sums, prefixes(&zs, C::new(1.0, 2.0), add)[1..]);
    let mut wanted: Vec<_> = zs.iter().copied().filter(|z| z.im > 0.0).collect();
    wanted.sort_by(|a, b| a.re.total_cmp(&b.re));
    assert_eq!(upper, wanted);
    assert_eq!(power, expect::sum(zs.iter().map(|z| z.re * z.re + z.im * z.im)));
    let is_near =
        |z: C, re: f32, im: f32| (z.re - re).hypot(z.im - im) < 1e-6 * (1.0 + re.hypot(im));
    assert!(is_near(two, 2.0, 0.0), "{two:?}");
    for (&C { re, im }, [product, quotient, ln, exp]) in zs.iter().zip(each) {
        let (x, y, norm) = (re * 3.0 - im * 4.0, re * 4.0 + im * 3.0, re.hypot(im));
        assert_eq!(product, C::new(x - 2.0, y));
        assert!(is_near(quotient, -x / 25.0, -y / 25.0) && is_near(ln, norm.ln(), im.atan2(re)));
        let (size, angle) = ((re / norm).exp(), im / norm);
        assert!(is_near(exp, size * angle.cos(), size * angle.sin()));
    }
}

/// The vectors that were published with Philox 4x32-10.
fn philox_gives_its_known_answers<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, ([u32; 2], [u32; 4])>| xs.map(|(k, c)| random::philox(k, c));
    let pi = ([0xa4093822, 0x299f31d0], [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344]);
    let inputs = [([0; 2], [0; 4]), ([u32::MAX; 2], [u32::MAX; 4]), pi];
    let answers = [
        [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8],
        [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd],
        [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1],
    ];
    let found = device.compile(program).unwrap().call(&inputs.repeat(13)).unwrap();
    assert_eq!(found, answers.repeat(13));
}

fn draws_have_their_moments<B: Target>(device: &Device<B>) {
    let program = |seed: Exp<B, u64>, first: Ix<B>, n: Ix<B>| {
        generate(n, |i| {
            let i = first + i;
            let (u, z) = (random::uniform::<B, f32>(seed, i), random::normal::<B, f32>(seed, i));
            [u.cast::<f64>(), z.cast::<f64>(), random::uniform(seed, i), random::normal(seed, i)]
        })
    };
    let (program, n) = (device.compile(program).unwrap(), super::lengths::<B>()[6] / 3);
    let draws = program.call(0, 0, n as i64).unwrap();
    // The leading bits of the first known answer.
    assert_eq!(draws[0][0], f64::from(0x6627e8) / f64::from(1 << 24));
    assert_eq!(program.call(0, 100, 3).unwrap(), draws[100..103]);
    for (seed, first) in [(1, 0), (1 << 32, 0), (0, 1 << 32)] {
        assert!(
            program.call(seed, first, 1).unwrap()[0].iter().zip(draws[0]).all(|(a, b)| *a != b)
        );
    }
    // Each mean is within four standard errors.
    let check = |of: &dyn Fn(usize) -> f64, mean: f64, variance: f64| {
        let found = (0..n).map(of).sum::<f64>() / n as f64;
        assert!((found - mean).abs() < 4.0 * (variance / n as f64).sqrt(), "{found} for {mean}");
    };
    for column in [0, 2] {
        let (u, z) = (|i: usize| draws[i % n][column], |i: usize| draws[i % n][column + 1]);
        assert!((0..n).all(|i| (0.0..1.0).contains(&u(i))));
        check(&u, 0.5, 1.0 / 12.0);
        check(&|i| u(i).powi(2), 1.0 / 3.0, 4.0 / 45.0);
        for (power, mean, variance) in
            [(1, 0.0, 1.0), (2, 1.0, 2.0), (3, 0.0, 15.0), (4, 3.0, 96.0)]
        {
            check(&|i| z(i).powi(power), mean, variance);
        }
        check(&|i| (u(i) - 0.5) * (z(i).powi(2) - 1.0), 0.0, 1.0 / 6.0);
        check(&|i| z(i) * z(i + 1), 0.0, 1.0);
    }
}
