//! Programs of maps and reductions.

use crate::expect::{self, assert_same, floats};
use crate::users::more::{bits, copy};
use crate::users::*;
use nikola::prelude::*;

on_every_target!(
    saxpy_is_exact,
    black_scholes_prices_are_close,
    mandelbrot_is_exact,
    max_segment_sum_is_exact,
    generic_programs_serve_any_element_and_rank,
    bits_are_exact,
    generic_numeric_code_runs,
);

fn saxpy_is_exact<B: Target>(device: &Device<B>) {
    let programs = [device.compile(saxpy).unwrap(), device.compile(axpy).unwrap()];
    let long = if std::any::TypeId::of::<B>() == std::any::TypeId::of::<Interp>() {
        300
    } else {
        3_000_001
    };
    for len in [0, 1, 16, 131, long] {
        let (xs, ys) = (floats(len, 1), floats(len, 2));
        let wanted: Vec<_> = xs.iter().zip(&ys).map(|(x, y)| 0.3 * x + y).collect();
        assert!(
            programs.iter().all(|program| program.call(0.3, &xs, &ys).unwrap() == wanted),
            "{len}"
        );
    }
}

fn black_scholes_prices_are_close<B: Target>(device: &Device<B>) {
    let column = |step: usize, scale: f32| -> Vec<f32> {
        (0..333).map(|i| scale * (1.0 + (i * step % 97) as f32 / 50.0)).collect()
    };
    let (spots, strikes, years) = (column(7, 20.0), column(11, 20.0), column(13, 0.5));
    // The float type is inferred from this call.
    let program = device.compile(black_scholes).unwrap();
    let (calls, puts) = program.call(&spots, &strikes, &years, 0.02, 0.3).unwrap();
    let normal = |d: f64| 0.5 * libm::erfc(-d / 2f64.sqrt());
    for i in 0..spots.len() {
        let [s, x, t] = [spots[i], strikes[i], years[i]].map(f64::from);
        let d1 = ((s / x).ln() + (0.02 + 0.045) * t) / (0.3 * t.sqrt());
        let discounted = x * (-0.02 * t).exp();
        let call = s * normal(d1) - discounted * normal(d1 - 0.3 * t.sqrt());
        assert!((f64::from(calls[i]) - call).abs() < 1e-4, "{} for {call}", calls[i]);
        assert!((f64::from(puts[i]) - (call - s + discounted)).abs() < 1e-4, "put {i}");
    }
}

fn mandelbrot_is_exact<B: Target>(device: &Device<B>) {
    let program = device.compile(mandelbrot).unwrap();
    for (h, w, limit) in [(1, 1, 9), (70, 3, 30), (37, 131, 50), (4, 4, 0)] {
        let plain = |at: i64| {
            let cx = 3.0 * (at % w) as f32 / w as f32 - 2.0;
            let cy = 2.0 * (at / w) as f32 / h as f32 - 1.0;
            let (mut x, mut y, mut n) = (cx, cy, 0);
            while x * x + y * y <= 4.0 && n < limit {
                (x, y, n) = (x * x - y * y + cx, 2.0 * x * y + cy, n + 1);
            }
            n
        };
        assert_same(program.call(h, w, limit).unwrap().as_slice(), (0..h * w).map(plain));
    }
}

fn max_segment_sum_is_exact<B: Target>(device: &Device<B>) {
    let program = device.compile(max_segment_sum).unwrap();
    for len in [0, 5, 1000, 70_001] {
        let xs: Vec<i32> = floats(len, 6).into_iter().map(|x| x as i32).collect();
        let kadane = |(best, run): (i32, i32), x: &i32| (best.max(run + x), (run + x).max(0));
        assert_eq!(program.call(&xs).unwrap(), xs.iter().fold((0, 0), kadane).0);
    }
}

fn generic_programs_serve_any_element_and_rank<B: Target>(device: &Device<B>) {
    let pairs: Vec<_> = (0..50u8).map(|i| (i, [f64::from(i), 0.5])).collect();
    let reversed = device.compile(reverse::<B, (u8, [f64; 2])>).unwrap().call(&pairs).unwrap();
    assert_same(&reversed, pairs.into_iter().rev());

    let a = Tensor::new([2, 3, 4, 5], floats(120, 7)).unwrap();
    let program = device.compile(|a| normalise(copy::<B, 4>(a))).unwrap();
    let norm = expect::sum(a.as_slice().iter().map(|x| x * x)).sqrt();
    assert_same(
        program.call(&a).unwrap().as_slice(),
        a.as_slice().iter().map(|x| (2.0 * x + 1.0) / norm),
    );
}

fn bits_are_exact<B: Target>(device: &Device<B>) {
    let step =
        |x: u64, i: u32| (x << 3) ^ (x << 3 >> i) ^ (x << 3).wrapping_shl((x << 3).count_ones());
    let x = 0x0123_4567_89ab_cdef;
    assert_eq!(device.compile(|x| bits(x, 5)).unwrap().call(x).unwrap(), (0..8).fold(x >> 5, step));
}

fn generic_numeric_code_runs<B: Target>(device: &Device<B>) {
    let program = device.compile(|xs, a| (numeric::poly(xs), numeric::small_matrix(a))).unwrap();
    let xs = floats(40, 8);
    let (values, corner) = program.call(&xs, 3.0).unwrap();
    assert_same(&values, xs.iter().map(|&x| (x + 2.0).mul_add(x, 3.0)));
    assert_eq!(corner, 18.0);
}
