//! Array operations inside one another, and arrays as loop state and as what a branch gives.

use crate::expect::{self, assert_same, floats};
use nikola::prelude::*;

on_every_width!(
    inner_arrays_vary_in_length,
    inner_arrays_are_loop_state,
    three_sweeps_nest,
    a_result_feeds_the_next_sweep,
);
on_every_target!(
    array_state_grows_shrinks_and_swaps,
    a_loop_runs_until_an_array_settles,
    a_branch_gives_arrays_of_either_shape,
    array_state_leaves_its_first_value_alone,
);

/// The inner array is costly and read twice over, so it must be stored.
fn inner_arrays_vary_in_length<B: Target>(device: &Device<B>) {
    let program = |lengths: Vector<B, u16>| {
        lengths.map(|n| {
            let inner = generate(n, |j| (j * j * j + n.cast::<i64>()) % 1009);
            generate(n, |j| inner.at(j) * inner.at(inner.len() - 1 - j)).sum()
        })
    };
    let plain = |&n: &u16| {
        let inner: Vec<_> = (0..i64::from(n)).map(|j| (j * j * j + i64::from(n)) % 1009).collect();
        inner.iter().zip(inner.iter().rev()).map(|(a, b)| a * b).sum::<i64>()
    };
    let program = device.compile(program).unwrap();
    let scattered: Vec<u16> = (0..300).map(|i| i * 7 % 41).collect();
    // One inner array far outgrows all that came before it.
    let spike: Vec<u16> = (0..70).map(|i| if i == 66 { 40_000 } else { i % 3 }).collect();
    for lengths in [vec![], vec![0], scattered, spike] {
        assert_same(&program.call(&lengths).unwrap(), lengths.iter().map(plain));
    }
}

/// Pascal's triangle in each lane, to a row of the lane's own.
fn inner_arrays_are_loop_state<B: Target>(device: &Device<B>) {
    let program = |rows: Vector<B, i32>| {
        rows.map(|n| {
            let row = for_loop(n, generate(1, |_| lit(1u64)), |_, row: Vector<B, u64>| {
                let get = |j: Ix<B>| cond(j.ge(0) & j.lt(row.len()), || row.at(j), || 0);
                generate(row.len() + 1, |j| get(j - 1) + get(j))
            });
            cond(n.gt(10), || row, || row * 2).at(row.len() / 2)
        })
    };
    let choose = |n: u64| (0..n / 2).fold(1, |c, k| c * (n - k) / (k + 1));
    let rows: Vec<i32> = (0..75).map(|i| i * 11 % 23 - 1).collect();
    let wanted = rows.iter().map(|&n| choose(n.max(0) as u64) * if n > 10 { 1 } else { 2 });
    assert_same(&device.compile(program).unwrap().call(&rows).unwrap(), wanted);
}

fn three_sweeps_nest<B: Target>(device: &Device<B>) {
    let program = |a: Matrix<B, f32>, b: Matrix<B, f32>| {
        let ((m, k), (_, n)) = (a.shape(), b.shape());
        let entry = |i: Ix<B>, j: Ix<B>| generate(k, |l| a.at((i, l)) * b.at((l, j))).sum();
        (
            generate((m, n), |(i, j)| entry(i, j)),
            generate(m, |i| generate(n, |j| entry(i, j)).sum()).sum(),
        )
    };
    let program = device.compile(program).unwrap();
    for [m, k, n] in [[1, 1, 1], [3, 0, 2], [0, 3, 2], [5, 19, 17], [33, 3, 9], [2, 70, 65]] {
        let (a, b) = (floats(m * k, 1), floats(k * n, 2));
        let entry = |i: usize, j: usize| expect::sum((0..k).map(|l| a[i * k + l] * b[l * n + j]));
        let (product, total) = program.call((&a[..], [m, k]), (&b[..], [k, n])).unwrap();
        assert_same(product.as_slice(), (0..m * n).map(|at| entry(at / n, at % n)));
        assert_same(
            &[total],
            [expect::sum((0..m).map(|i| expect::sum((0..n).map(|j| entry(i, j)))))],
        );
    }
}

fn a_result_feeds_the_next_sweep<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, f32>| {
        let centred = xs - xs.sum() / xs.len().cast::<f32>();
        let above = centred.gt(0.0).cast::<i64>().sum();
        (centred / centred.abs().reduce_max(), generate(above, |i| centred.at(i)))
    };
    let program = device.compile(program).unwrap();
    for xs in [0, 2, 100, 40_001].map(|len| floats(len, 3)) {
        let mean = expect::sum(xs.iter().copied()) / xs.len() as f32;
        let centred = || xs.iter().map(|x| x - mean);
        let scale = centred().map(f32::abs).fold(0.0, f32::max);
        let (scaled, front) = program.call(&xs).unwrap();
        assert_same(&scaled, centred().map(|x| x / scale));
        assert_same(&front, centred().take(centred().filter(|&x| x > 0.0).count()));
    }
}

fn array_state_grows_shrinks_and_swaps<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, i64>, turns: Ix<B>| {
        for_loop(turns, (xs, iota(2), xs), |turn, (a, b, _)| {
            let grown = generate(a.len() + turn - 1, |i| a.at(i % a.len()) + b.sum());
            (b, grown, b)
        })
    };
    let program = device.compile(program).unwrap();
    let xs = vec![5, 6, 7];
    let mut state = (xs.clone(), vec![0, 1], xs.clone());
    for turn in 0..8 {
        assert_eq!(program.call(&xs, turn as i64).unwrap(), state);
        let (a, b, _) = state;
        let grown = (0..a.len() + turn - 1).map(|i| a[i % a.len()] + b.iter().sum::<i64>());
        state = (b.clone(), grown.collect(), b);
    }
}

fn a_loop_runs_until_an_array_settles<B: Target>(device: &Device<B>) {
    let roots = |parents: Vector<B, i32>| {
        let jump = |links: Vector<B, i32>| links.map(|link| links.at(link));
        while_loop(
            (parents, lit(0)),
            |(links, _)| jump(links).ne(links).any(),
            |(links, n)| (jump(links), n + 1u8),
        )
    };
    let chains: Vec<i32> = (0..200).map(|i| if i % 100 == 0 { i } else { i - 1 }).collect();
    let wanted = (0..200).map(|i| i / 100 * 100).collect();
    assert_eq!(device.compile(roots).unwrap().call(&chains).unwrap(), (wanted, 7));
}

fn a_branch_gives_arrays_of_either_shape<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, i64>, n: Ix<B>| {
        let chosen = cond(n.ge(0), || iota(n), || xs);
        (chosen, chosen.len(), n.gt(2).select(xs, chosen * 2), cond(n.eq(1), || xs + chosen, || xs))
    };
    let program = device.compile(program).unwrap();
    assert_eq!(program.call(&[7, 8], -1).unwrap(), (vec![7, 8], 2, vec![14, 16], vec![7, 8]));
    assert_eq!(program.call(&[7, 8], 3).unwrap(), (vec![0, 1, 2], 3, vec![7, 8], vec![7, 8]));
    assert_eq!(program.call(&[7], 1).unwrap(), (vec![0], 1, vec![0], vec![7]));
}

/// An update in place must not reach an input, or an array that is still to be used.
fn array_state_leaves_its_first_value_alone<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, i32>, turns: Ix<B>| {
        let ys = xs * xs;
        [for_loop(turns, xs, |_, a| a + 1), for_loop(turns, ys, |_, a| a + ys), ys, xs]
    };
    let (program, xs) = (device.compile(program).unwrap(), vec![2, 3]);
    for n in 0..4 {
        let wanted = [[2 + n, 3 + n], [4 + 4 * n, 9 + 9 * n], [4, 9], [2, 3]];
        assert_eq!(program.call(&xs, i64::from(n)).unwrap(), wanted);
    }
}
