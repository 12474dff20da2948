//! Programs that are long enough for the CPU to cut them into several C functions.

use crate::common::process::alone;
use crate::devices::cpu;
use crate::expect::{Mark, assert_same};
use nikola::ErrorKind;
use nikola::prelude::*;

on_every_target!(a_long_body_keeps_its_values_and_its_checks, a_long_plan_keeps_its_arrays);

/// Early values are used again at the end, so they cross every cut. The body is in a loop that
/// lanes leave at different times.
fn a_long_body_keeps_its_values_and_its_checks<B: Target>(device: &Device<B>) {
    for steps in [120, 600] {
        let here = Mark::default();
        let body = |table: Vector<B, u32>, start: Exp<B, u32>| {
            let (mut x, mut early) = (start, Vec::new());
            for k in 0..steps {
                x = (x ^ (x >> 7)) * 5 + k;
                if k % 50 == 49 {
                    early.push(x);
                    x = cond((x & 1).eq(0), || x + here.mark(table.at(x >> 30)), || !x);
                }
            }
            early.into_iter().fold(x, |x, old| x - old)
        };
        let plain = |table: [u32; 4], start: u32| {
            let (mut x, mut early) = (start, Vec::new());
            for k in 0..steps {
                x = (x ^ (x >> 7)).wrapping_mul(5).wrapping_add(k);
                if k % 50 == 49 {
                    early.push(x);
                    x = if x & 1 == 0 { x.wrapping_add(table[x as usize >> 30]) } else { !x };
                }
            }
            early.into_iter().fold(x, u32::wrapping_sub)
        };
        let program = |table: Vector<B, u32>, xs: Vector<B, u32>| {
            xs.map(|x| for_loop(x % 3, x, |_, x| body(table, x)))
        };
        let (program, table) = (device.compile(program).unwrap(), [3, 1, 4, 1]);
        let xs: Vec<u32> = (0..77).collect();
        let wanted = xs.iter().map(|&x| (0..x % 3).fold(x, |x, _| plain(table, x)));
        assert_same(&program.call(&table, &xs).unwrap(), wanted);
        here.fails(program.call(&table[..3], &xs), ErrorKind::Index, &["index 3 "]);
    }
}

/// Each sweep needs all of the one before, so none fuses.
fn a_long_plan_keeps_its_arrays<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, i64>, turns: Ix<B>| {
        for_loop(turns, xs, |_, first| {
            let step = |a: Vector<B, i64>, k: i64| (a * k + a.reduce_max()) % 1009;
            (1..60).fold(first, step) + first
        })
    };
    let step = |a: Vec<i64>, k: i64| {
        a.iter().map(|x| (x * k + a.iter().max().unwrap()) % 1009).collect::<Vec<_>>()
    };
    let turn = |first: Vec<i64>, _| {
        (1..60).fold(first.clone(), step).iter().zip(first).map(|(a, b)| a + b).collect()
    };
    let xs: Vec<i64> = (0..21).collect();
    assert_eq!(device.compile(program).unwrap().call(&xs, 3).unwrap(), (0..3).fold(xs, turn));
}

/// Each reduction needs a few kilobytes while it runs. Were they all held to the end, these would
/// overflow this stack, as some hundreds would that of an ordinary thread.
#[test]
fn many_reductions_need_no_deep_stack() {
    alone(|| {
        let program = |xs: Vector<Cpu, f64>| (0..40).fold(xs.at(0), |scale, _| (xs * scale).sum());
        let program = cpu().compile(program).unwrap();
        let small = std::thread::Builder::new().stack_size(64 << 10);
        let total = small.spawn(move || program.call(&[1.0, 1.0]).unwrap()).unwrap().join();
        assert_eq!(total.unwrap(), 2f64.powi(40));
    });
}
