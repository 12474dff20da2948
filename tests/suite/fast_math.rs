//! `Math::Fast` may round otherwise, and nothing more.

use crate::expect::{Mark, floats};
use nikola::ErrorKind;
use nikola::prelude::*;

on_every_width!(results_stay_close, exact_rounds_each_step);
on_every_target!(every_check_stays);

fn results_stay_close<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, f32>, ys: Vector<B, f32>| {
        (
            xs.zip(ys).map(|(x, y)| ((x * y + 2.0) / 3.0 - x * x / y).abs().sqrt() + (-x).exp()),
            xs.dot(ys),
        )
    };
    let program = device.clone().with_math(Math::Fast).compile(program).unwrap();
    for len in [1, 67, 20_001] {
        let xs: Vec<_> = floats(len, 1).iter().map(|x| x.abs().fract()).collect();
        let ys: Vec<_> = floats(len, 2).iter().map(|y| y.abs() + 4.0).collect();
        let wide = || xs.iter().zip(&ys).map(|(&x, &y)| (f64::from(x), f64::from(y)));
        let is_close = |found: f32, wanted: f64| (f64::from(found) / wanted - 1.0).abs() < 1e-5;
        let (each, dot) = program.call(&xs, &ys).unwrap();
        assert_eq!(each.len(), len);
        for (found, (x, y)) in each.into_iter().zip(wide()) {
            let wanted = ((x * y + 2.0) / 3.0 - x * x / y).abs().sqrt() + (-x).exp();
            assert!(is_close(found, wanted), "{found} for {wanted}");
        }
        assert!(is_close(dot, wide().map(|(x, y)| x * y).sum()), "{dot}");
    }
}

/// The C compiler would gladly fuse these, and so would a cache that mixed the two modes up.
fn exact_rounds_each_step<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, f32>, c: Exp<B, f32>| (xs * xs + c, xs.at(0) * xs.at(1) + c);
    let x = 1.0 + f32::EPSILON;
    let (xs, c) = ([x; 40], -(x * x));
    assert_ne!(x.mul_add(x, c), 0.0);
    let fast = device.clone().with_math(Math::Fast);
    assert!(fast.compile(program).unwrap().call(&xs, c).unwrap().1.abs() < 1e-6);
    let exact = fast.with_math(Math::Exact).compile(program).unwrap();
    assert_eq!(exact.call(&xs, c).unwrap(), (vec![0.0; 40], 0.0));
}

fn every_check_stays<B: Target>(device: &Device<B>) {
    let [shape, load, division]: [Mark; 3] = Default::default();
    let program = |xs: Vector<B, f32>, at: Vector<B, i32>, d: Exp<B, i32>| {
        let pairs = shape.mark(xs.zip(at));
        let scale = division.mark(6 / d).cast::<f32>();
        pairs.map(|(x, i)| load.mark(xs.at(i)) * scale + x).sum()
    };
    let program = device.clone().with_math(Math::Fast).compile(program).unwrap();
    shape.fails(program.call(&[1.0], &[0, 0], 1), ErrorKind::Shape, &["[1] and [2]"]);
    load.fails(program.call(&[1.0], &[1], 1), ErrorKind::Index, &["index 1 "]);
    division.fails(program.call(&[1.0], &[0], 0), ErrorKind::DivisionByZero, &[]);
    assert_eq!(program.call(&[1.0, 2.0], &[1, 0], 2).unwrap(), 12.0);
}
