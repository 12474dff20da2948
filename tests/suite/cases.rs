//! Small inputs that have broken other array compilers.

use crate::common::process::on_small_stack;
use crate::devices::cpu;
use crate::expect::Mark;
use nikola::KernelTime;
use nikola::prelude::*;

on_every_target!(
    empty_axes,
    ragged_ends,
    the_seed_is_used_once,
    operands_keep_their_order,
    division_is_not_a_shift,
    wide_shifts_wrap,
    nan_and_the_zeros,
    casts_saturate,
    a_load_stays_under_its_guards,
    nothing_is_lifted_to_where_it_would_not_run,
    sharing_is_kept,
    conditionals_in_a_row,
    a_deep_program_needs_no_deep_stack,
    a_long_chain_of_maps_needs_no_deep_stack,
    fusion_repeats_no_work,
    updates_collide,
    a_window_is_wider_than_its_array,
    loop_state_moves_at_once,
    eight_threads_compile_at_once,
);

fn empty_axes<B: Target>(device: &Device<B>) {
    let sums = device.compile(|m: Matrix<B, i32>| m.sum_axis(1)).unwrap();
    assert_eq!(sums.call((&[][..], [0, 3])).unwrap(), []);
    assert_eq!(sums.call((&[][..], [2, 0])).unwrap(), [0, 0]);
}

fn ragged_ends<B: Target>(device: &Device<B>) {
    let total = device.compile(|n: Ix<B>| (iota(n) + 1).sum()).unwrap();
    assert_eq!([31, 33, 129, 1025].map(|n| total.call(n).unwrap()), [496, 561, 8385, 525825]);
}

fn the_seed_is_used_once<B: Target>(device: &Device<B>) {
    let total = device.compile(|xs: Vector<B, i32>| xs.reduce(100, |a, b| a + b)).unwrap();
    assert_eq!(total.call(&[4, 5]).unwrap(), 109);
    assert_eq!(total.call(&[]).unwrap(), 100);
    assert_eq!(total.call(&vec![1; 300_000]).unwrap(), 300_100);
}

fn operands_keep_their_order<B: Target>(device: &Device<B>) {
    let compose =
        |maps: Vector<B, (i32, i32)>| maps.reduce((1, 0), |(a, b), (c, d)| (a * c, b * c + d));
    let maps = [(2, 1), (3, 0), (1, 5)];
    let alone = device.compile(compose).unwrap();
    assert_eq!(alone.call(&maps).unwrap(), (6, 8));
    for places in [[0, 1, 2], [7, 8, 16], [3, 256, 514], [100, 101, 400]] {
        let mut spread = vec![(1, 0); 515];
        places.into_iter().zip(maps).for_each(|(place, map)| spread[place] = map);
        assert_eq!(alone.call(&spread).unwrap(), (6, 8));
    }
    let per_row = |m: Matrix<B, (i32, i32)>| m.rows().map(compose);
    let found = device.compile(per_row).unwrap().call((&maps.repeat(20)[..], [20, 3]));
    assert_eq!(found.unwrap(), (vec![6; 20], vec![8; 20]));
    let scan = |maps: Vector<B, (i32, i32)>| maps.scan((1, 0), |(a, b), (c, d)| (a * c, b * c + d));
    assert_eq!(device.compile(scan).unwrap().call(&maps).unwrap(), [(2, 1), (6, 3), (6, 8)]);
}

#[test]
fn lengths_go_past_two_to_the_31() {
    let device = cpu();
    let make = device.compile(|n: Ix<Cpu>| generate(n, |i| (i % 251).cast::<u8>())).unwrap();
    let look =
        |bytes: Vector<Cpu, u8>| (bytes.at(bytes.len() - 1), bytes.lt(251).cast::<i64>().sum());
    let bytes = make.call_resident((1 << 31) + 5).unwrap();
    assert_eq!(device.compile(look).unwrap().call(&bytes).unwrap(), (191, 2_147_483_653));
}

fn division_is_not_a_shift<B: Target>(device: &Device<B>) {
    let program =
        |xs: Vector<B, i32>, ys: Vector<B, i32>| (xs / 4, xs % 4, (-2 * ys).div_euclid(4));
    let found = device.compile(program).unwrap().call(&[-7, -3, 7], &[1, 3]).unwrap();
    assert_eq!(found, (vec![-1, 0, 1], vec![-3, -3, 3], vec![-1, -2]));
}

fn wide_shifts_wrap<B: Target>(device: &Device<B>) {
    let program = |x: Exp<B, u32>, counts: Vector<B, u32>| {
        ([lit::<B, u32>(5) << 32, lit::<B, u32>(5) << 33, x << 32, x << 33], x << counts)
    };
    let found = device.compile(program).unwrap().call(5, &[32, 33]).unwrap();
    assert_eq!(found, ([5, 10, 5, 10], vec![5, 10]));
}

fn nan_and_the_zeros<B: Target>(device: &Device<B>) {
    let program = |nan: Exp<B, f32>, one: Exp<B, f32>, xs: Vector<B, f32>| {
        ([nan.max(2.0), lit::<B, f32>(2.0).max(nan), one / 0.0, one / -0.0], xs.argmin())
    };
    let found = device.compile(program).unwrap().call(f32::NAN, 1.0, &[3.0, 2.0, f32::NAN, 1.0]);
    assert_eq!(found.unwrap(), ([2.0, 2.0, f32::INFINITY, f32::NEG_INFINITY], 3));
}

fn casts_saturate<B: Target>(device: &Device<B>) {
    let xs = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 3e9, -2.7];
    let found = device.compile(|xs: Vector<B, f32>| xs.cast::<i32>()).unwrap().call(&xs);
    assert_eq!(found.unwrap(), [0, i32::MAX, i32::MIN, i32::MAX, -2]);
}

fn a_load_stays_under_its_guards<B: Target>(device: &Device<B>) {
    let program = |a: Vector<B, i32>, b: Vector<B, i32>| {
        let twice =
            generate(3, |i| cond(i.lt(1), || a.at(i), || 0) + cond(i.lt(1), || 2 * a.at(i), || 0));
        (twice, generate(3, |i: Ix<B>| i.lt(2).and_then(|| b.at(i).gt(0))))
    };
    let found = device.compile(program).unwrap().call(&[8], &[5, 0]).unwrap();
    assert_eq!(found, (vec![24, 0, 0], vec![true, false, false]));
}

fn nothing_is_lifted_to_where_it_would_not_run<B: Target>(device: &Device<B>) {
    let program = |turns: Ix<B>, d: Ix<B>, n: Ix<B>| {
        let count_down =
            || while_loop((n, lit(0)), |(n, _)| n.ne(0), |(n, k): (_, Ix<B>)| (n - 1, k + 2)).1;
        let in_lanes = generate(3, |i| cond((n - i).gt(0), count_down, || 0));
        let divided = for_loop(turns, lit(7), |_, s| s + 10 / d);
        (divided, generate(turns, |i| i + 10 / d), cond(n.gt(0), count_down, || 0), in_lanes)
    };
    let program = device.compile(program).unwrap();
    assert_eq!(program.call(0, 0, -1).unwrap(), (7, vec![], 0, vec![0; 3]));
    assert_eq!(program.call(2, 5, 2).unwrap(), (11, vec![2, 3], 4, vec![4, 4, 0]));
}

fn sharing_is_kept<B: Target>(device: &Device<B>) {
    let program = device.compile(|x: Exp<B, u32>| (0..64).fold(x, |x, _| x + x + x)).unwrap();
    assert_eq!(program.call(1).unwrap(), 2_038_349_057);
}

fn conditionals_in_a_row<B: Target>(device: &Device<B>) {
    let step = |x: Exp<B, i32>, k: i32| 1 + cond((x & 3).eq(0), || k, || x * 3);
    let plain = |x: i32, k: i32| 1 + if x & 3 == 0 { k } else { x.wrapping_mul(3) };
    let program = device.compile(|xs: Vector<B, i32>| xs.map(|x| (0..40).fold(x, step))).unwrap();
    let xs: Vec<i32> = (-20..20).collect();
    let wanted: Vec<_> = xs.iter().map(|&x| (0..40).fold(x, plain)).collect();
    assert_eq!(program.call(&xs).unwrap(), wanted);
}

fn a_deep_program_needs_no_deep_stack<B: Target>(device: &Device<B>) {
    on_small_stack(|| {
        let program =
            device.compile(|x: Exp<B, f32>| (0..100_000).fold(x, |x, _| x + 1.0)).unwrap();
        assert_eq!(program.call(0.0).unwrap(), 100_000.0);
        assert!(program.source().len() > 100_000 && !program.explain().is_empty());
    });
}

fn a_long_chain_of_maps_needs_no_deep_stack<B: Target>(device: &Device<B>) {
    on_small_stack(|| {
        let program = device.compile(|xs: Vector<B, f32>| (0..5000).fold(xs, |xs, _| xs + 1.0));
        assert_eq!(program.unwrap().call(&[0.0, 0.5]).unwrap(), [5000.0, 5000.5]);
    });
}

/// A profile lists only the kernels that are not fused into another.
fn fusion_repeats_no_work<B: Target>(device: &Device<B>) {
    let costly = Mark::default();
    let program = |xs: Vector<B, u32>| {
        let b = costly.mark(xs.map(|x| for_loop(1000, x, |_, x| x * x + 1)));
        generate(300, |i| b.at(i % 3))
    };
    let program = device.compile(program).unwrap();
    let b = [1, 2, 3].map(|x| (0..1000).fold(x, |x: u32, _| x.wrapping_mul(x).wrapping_add(1)));
    assert_eq!(program.call(&[1, 2, 3]).unwrap(), b.repeat(100));
    let profile = program.profile(&[1, 2, 3]).unwrap();
    let is_costly =
        |k: &&KernelTime| format!("{}:{}", k.file(), k.line().unwrap()) == costly.place();
    assert_eq!(profile.kernels().iter().find(is_costly).map(KernelTime::runs), Some(1));
}

fn updates_collide<B: Target>(device: &Device<B>) {
    let add = |into: Vector<B, i32>, at: Vector<B, i32>, v| into.scatter_with(at, v, |a, b| a + b);
    let add = device.compile(add).unwrap();
    assert_eq!(add.call(&[10, 20], &[1, 1, 1, 0], &[1, 2, 3, 4]).unwrap(), [14, 26]);
    assert_eq!(add.call(&[0], &[0; 10_000], &[1; 10_000]).unwrap(), [10_000]);
}

fn a_window_is_wider_than_its_array<B: Target>(device: &Device<B>) {
    let sum = |xs: Vector<B, i32>| {
        xs.stencil(Boundary::Mirror, |w| (-2..=2).map(|k| w.at(k)).sum::<Exp<B, i32>>())
    };
    let sum = device.compile(sum).unwrap();
    let found = [&[7][..], &[1, 10], &[]].map(|xs| sum.call(xs).unwrap());
    assert_eq!(found, [&[35][..], &[23, 32], &[]]);
}

fn loop_state_moves_at_once<B: Target>(device: &Device<B>) {
    let program = |start: [Exp<B, i32>; 3], xs: Vector<B, i32>, turns: Ix<B>| {
        let rotate = |_, old: Vector<B, i32>| generate(4, |i| old.at((i + 3) % 4));
        (for_loop(turns, start, |_, [a, b, c]| [b, c, a]), for_loop(turns, xs, rotate))
    };
    let found = device.compile(program).unwrap().call([1, 2, 3], &[1, 2, 3, 4], 2).unwrap();
    assert_eq!(found, ([3, 1, 2], vec![3, 4, 1, 2]));
}

fn eight_threads_compile_at_once<B: Target>(device: &Device<B>) {
    let barrier = &std::sync::Barrier::new(8);
    std::thread::scope(|scope| {
        for k in 0..8 {
            scope.spawn(move || {
                // Every thread is in the middle of its trace at one moment.
                let program = device.compile(|xs: Vector<B, i32>| {
                    barrier.wait();
                    xs + k
                });
                assert_eq!(program.unwrap().call(&[0]).unwrap(), [k]);
            });
        }
    });
}
