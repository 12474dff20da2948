//! Bad input to the operations on whole arrays. Each error has its kind, values and line.

use super::numbered;
use crate::expect::Mark;
use nikola::ErrorKind::{Assertion, Index, Memory, Shape, Size};
use nikola::prelude::*;
use nikola::{assert, stack};

on_every_target!(
    offsets_decrease_or_overrun,
    keys_are_outside_the_bins,
    views_do_not_fit,
    shapes_do_not_fit,
    rows_differ_in_length,
    runs_have_bad_lengths,
    fusion_loses_no_check,
    assertions_guard_what_runs,
);

type Ints<B> = Vector<B, i32>;

/// Runs only case number `which`, so that one compiled program serves many errors.
fn one_of<B: Target>(which: Ix<B>, cases: &[&dyn Fn() -> Exp<B, i32>]) -> Exp<B, i32> {
    let (last, others) = cases.split_last().unwrap();
    match others {
        [] => last(),
        _ => cond(which.eq(others.len() as i64), last, || one_of(which, others)),
    }
}

fn offsets_decrease_or_overrun<B: Target>(device: &Device<B>) {
    let at: [Mark; 2] = Default::default();
    let program = |which, xs: Ints<B>, offsets: Vector<B, i64>| {
        let reduce = || at[0].mark(xs.reduce_segments(offsets, 0, |a, b| a + b)).sum();
        let scan = || at[1].mark(xs.scan_segments(offsets, 0, |a, b| a + b)).sum();
        one_of(which, &[&reduce, &scan])
    };
    let (program, xs) = (device.compile(program).unwrap(), [1, 2, 3, 4]);
    for (which, here) in (0..).zip(&at) {
        let call = |offsets: &[i64]| program.call(which, &xs, offsets);
        here.fails(call(&[0, 3, 2, 4]), Index, &["decrease", "segment 1 is 3..2"]);
        here.fails(call(&[]), Shape, &["no offsets"]);
        for bad in [9, -1, 1 << 40, i64::MAX, i64::MIN] {
            here.fails(call(&[0, bad, 4]), Index, &["offsets", &bad.to_string()]);
            here.fails(call(&[0, 2, bad]), Index, &["offsets", &bad.to_string()]);
            here.fails(call(&[bad, 2, 4]), Index, &["offsets", &bad.to_string()]);
        }
        assert_eq!(call(&[0, 2, 4]).unwrap(), [10, 14][which as usize]);
    }
    at[1].fails(program.call(1, &xs, &[1, 3]), Index, &["from 1 to 3", "0 to 4"]);
}

fn keys_are_outside_the_bins<B: Target>(device: &Device<B>) {
    let at: [Mark; 5] = Default::default();
    let program = |which, keys: Ints<B>, bins: Ix<B>| {
        let old = || iota(bins).cast::<i32>();
        let (floats, rows) = (keys.cast::<f32>(), keys.reshape((keys.len(), 1)));
        let count = || at[0].mark(keys.histogram(bins)).sum().cast::<i32>();
        let add = || at[1].mark(floats.reduce_by_index(keys, bins, 0.0, |a, b| a + b));
        let by_row = || at[2].mark(rows.reduce_by_index(keys, bins, 0, |a, b| a + b)).sum();
        let with = || at[3].mark(old().scatter_with(keys, keys, |a, b| a.max(b))).sum();
        let scatter = || at[4].mark(old().scatter(keys, keys)).sum();
        one_of(which, &[&count, &|| add().sum().cast::<i32>(), &by_row, &with, &scatter])
    };
    let (program, long) = (device.compile(program).unwrap(), super::lengths::<B>()[6]);
    for (which, here) in (0..).zip(&at) {
        for (len, place, key) in
            [(1, 0, 5), (40, 17, -1), (long, 5000, i32::MAX), (long, long - 1, 5)]
        {
            let mut keys = vec![1; len];
            keys[place] = key;
            here.fails(program.call(which, &keys, 5), Index, &[&format!(" {key} is out"), " 5"]);
        }
        here.fails(program.call(which, &[0], 0), Index, &[" 0 is out"]);
    }
    for (which, here) in (0..3).zip(&at) {
        here.fails(program.call(which, &[0], -2), Size, &["-2", "negative"]);
        here.fails(program.call(which, &[0], 1 << 58), Memory, &["out of memory"]);
    }
}

fn views_do_not_fit<B: Target>(device: &Device<B>) {
    let at: [Mark; 8] = Default::default();
    let program = |which, m: Matrix<B, i32>, i: Ix<B>, j: Ix<B>| {
        let cases: [&dyn Fn() -> Exp<B, i32>; 8] = [
            &|| at[0].mark(m.slice((0, i), (2, j))).sum(),
            &|| at[1].mark(m.reshape((i, j))).sum(),
            &|| at[2].mark(iota(6).reshape((i, j))).len().cast::<i32>(),
            &|| at[3].mark(m.broadcast((4, i, j))).sum(),
            &|| at[4].mark(m.row(i)).sum(),
            &|| at[5].mark(m.gather(stack([i, j]))).sum(),
            &|| at[6].mark(m.set((i, j), 0)).sum(),
            &|| m.rows().map(|row| at[7].mark(row.slice(i, j).argmax())).sum().cast::<i32>(),
        ];
        one_of(which, &cases)
    };
    let (program, m) = (device.compile(program).unwrap(), numbered([2, 3]));
    let errors: &[(usize, i64, i64, _, &[&str])] = &[
        (0, 1, 4, Index, &["1..4", "length 3"]),
        (0, -1, 2, Index, &["-1..2", "length 3"]),
        (0, 2, 1, Index, &["2..1", "ends before"]),
        (0, 4, 4, Index, &["4..4", "length 3"]),
        (0, i64::MIN, i64::MAX, Index, &["length 3"]),
        (1, 2, 2, Shape, &["6 elements", "[2, 2]"]),
        (1, 0, 6, Shape, &["6 elements", "[0, 6]"]),
        (1, -2, -3, Size, &["[-2, -3]", "negative"]),
        // The product is 6, if it wraps.
        (1, (1 << 62) + 1, 6 << 2, Size, &["too large"]),
        (2, 7, 1, Shape, &["6 elements", "[7, 1]"]),
        (3, 2, 4, Shape, &["[2, 3]", "[4, 2, 4]"]),
        (3, 0, 3, Shape, &["[2, 3]", "[4, 0, 3]"]),
        (3, 1, 3, Shape, &["[2, 3]", "[4, 1, 3]"]),
        (4, 2, 0, Index, &["index 2 ", "axis 0", "length 2"]),
        (5, 1, -1, Index, &["index -1 ", "axis 0", "length 2"]),
        (6, 0, 3, Index, &["index 3 ", "axis 1", "length 3"]),
        (6, 2, 0, Index, &["index 2 ", "axis 0", "length 2"]),
        (7, 1, 1, Shape, &["empty"]),
    ];
    for &(which, i, j, kind, words) in errors {
        at[which].fails(program.call(which as i64, &m, i, j), kind, words);
    }
    assert_eq!(program.call(0, &m, 3, 3).unwrap(), 0);

    let here = Mark::default();
    let refused = |program: &dyn Fn(Matrix<B, i32>) -> Exp<B, i32>| device.compile(program);
    here.fails(refused(&|m| here.mark(m.step_by([1, 0])).sum()), Size, &["[1, 0]", "zero"]);
    here.fails(refused(&|m| here.mark(m.permute([1, 1])).sum()), Shape, &["[1, 1]"]);
    here.fails(refused(&|m| here.mark(m.permute([0, 2])).sum()), Shape, &["[0, 2]"]);
    here.fails(refused(&|m| here.mark(m.sum_axis(2)).sum()), Shape, &["rank 2", "axis 2"]);
    here.fails(refused(&|m| here.mark(m.scan_axis(9, 0, |a, b| a + b)).sum()), Shape, &["axis 9"]);
    here.fails(refused(&|m| here.mark(m.broadcast(6)).sum()), Shape, &["rank 2", "rank 1"]);
    here.fails(refused(&|m| here.mark(stack([m; 0])).sum()), Shape, &["at least one"]);
}

fn shapes_do_not_fit<B: Target>(device: &Device<B>) {
    let at: [Mark; 8] = Default::default();
    let program = |which, a: Matrix<B, i32>, b: Matrix<B, i32>, v: Ints<B>| {
        let cases: [&dyn Fn() -> Exp<B, i32>; 8] = [
            &|| at[0].mark(a.matmul(b)).sum(),
            &|| at[1].mark(a.matvec(v)).sum(),
            &|| at[2].mark(a.concat(b)).sum(),
            &|| at[3].mark(stack([a, b])).sum(),
            &|| at[4].mark(a.rows().zip(b.rows()).map(|(x, y)| x.sum() + y.sum())).sum(),
            &|| at[5].mark(v.scatter(v, a.row(0))).sum(),
            &|| at[6].mark(v.reduce_by_index(a.row(0), 9, 0, |x, y| x + y)).sum(),
            &|| at[7].mark(a.scatter_with(v, b, |x, y| x + y)).sum(),
        ];
        one_of(which, &cases)
    };
    let program = device.compile(program).unwrap();
    let (both, lengths) = (["[2, 3]", "[4, 5]"], ["[3]", "[4]"]);
    let words = [both, ["[2, 3]", "[4]"], both, both, ["[2]", "[4]"], lengths, lengths, both];
    for (which, words) in words.iter().enumerate() {
        let outcome = program.call(which as i64, &numbered([2, 3]), &numbered([4, 5]), &[0; 4]);
        at[which].fails(outcome, Shape, words);
    }
}

fn rows_differ_in_length<B: Target>(device: &Device<B>) {
    let at: [Mark; 3] = Default::default();
    let program = |which, m: Matrix<B, i32>| {
        let filtered = || at[0].mark(m.rows().map(|row| row.filter(|x| x.gt(0)))).sum();
        let made = || at[1].mark(m.rows().map(|row| iota(row.sum()))).sum().cast::<i32>();
        let pick =
            |row: Ints<B>| cond(row.sum().eq(2), || row.slice(0, 2), || row.slice(0, row.sum()));
        one_of(which, &[&filtered, &made, &|| at[2].mark(m.rows().map(pick)).sum()])
    };
    let program = device.compile(program).unwrap();
    for (which, here) in (0..).zip(&at) {
        for (last, shape) in [([1, 1, 1], "[3]"), ([1, 0, 0], "[1]"), ([0, 0, 0], "[0]")] {
            let rows = [[1, 1, 0].repeat(40), last.to_vec()].concat();
            here.fails(program.call(which, (&rows[..], [41, 3])), Shape, &["[2]", shape, "expand"]);
        }
        let first_is_empty = program.call(which, (&[0, 0, 0, 1, 1, 0][..], [2, 3]));
        here.fails(first_is_empty, Shape, &["[0]", "[2]"]);
        assert_eq!(program.call(which, (&[][..], [0, 3])).unwrap(), 0);
    }
}

fn runs_have_bad_lengths<B: Target>(device: &Device<B>) {
    let here = Mark::default();
    let program = |sizes: Vector<B, i64>| here.mark(sizes.expand(|n| n, |_, j| j));
    let program = device.compile(program).unwrap();
    here.fails(program.call(&[3, -2, 4]), Size, &["-2", "negative"]);
    here.fails(program.call(&[-1]), Size, &["-1", "negative"]);
    here.fails(program.call(&[1 << 61; 8]), Size, &["too large"]);
    here.fails(program.call(&[1 << 58]), Memory, &["out of memory"]);
    assert_eq!(program.call(&[2, 1]).unwrap(), [0, 1, 0]);
}

/// Each view is shorter than the storage under it, so a lost check would read a real element.
fn fusion_loses_no_check<B: Target>(device: &Device<B>) {
    let at: [Mark; 7] = Default::default();
    let program = |which, xs: Ints<B>, places: Ints<B>| {
        let view = xs.slice(1, 4) + 1;
        let read = |k: usize, places: Ints<B>| at[k].mark(view.gather(places));
        let cases: [&dyn Fn() -> Exp<B, i32>; 7] = [
            &|| read(0, places).sum(),
            &|| read(1, places).scan(0, |a, b| a + b).at(places.len() - 1),
            &|| read(2, places).filter(|x| x.gt(0)).len().cast::<i32>(),
            &|| read(3, places).histogram(99).at(0).cast::<i32>(),
            &|| read(4, places).stencil(Boundary::Wrap, |w| w.at(1)).sum(),
            &|| read(5, places).concat(xs).reverse().sum(),
            &|| at[6].mark(view.broadcast((2, 3)).transpose().gather(places)).sum(),
        ];
        one_of(which, &cases)
    };
    let program = device.compile(program).unwrap();
    for (which, here) in (0..).zip(&at) {
        for bad in [3, -1] {
            let places = [vec![2; 20], vec![bad], vec![0; 20]].concat();
            let outcome = program.call(which, &[1; 9], &places);
            here.fails(outcome, Index, &[&format!("index {bad} "), "length 3"]);
        }
    }
}

#[allow(clippy::unit_arg, reason = "the mark must be on the line of the assertion")]
fn assertions_guard_what_runs<B: Target>(device: &Device<B>) {
    let at: [Mark; 4] = Default::default();
    let holds = |k: usize, x: Exp<B, i32>| at[k].mark(assert(x.ne(k as i32), "a \"bad\" 100%"));
    let program = |xs: Ints<B>, n: Exp<B, i32>| {
        holds(0, n);
        let checked = |k: usize, x: Exp<B, i32>| {
            holds(k, x);
            x
        };
        let guarded = xs.map(|x| cond(n.gt(10), || checked(1, x), || 0));
        let rows = xs.reshape((1, xs.len())).rows().map(|row| {
            holds(2, row.sum());
            row
        });
        let looped = for_loop(xs.len(), xs, |i, state| {
            holds(3, xs.at(i));
            state
        });
        (guarded, rows, looped)
    };
    let program = device.compile(program).unwrap();
    let words = ["assertion failed: a \"bad\" 100%"];
    at[0].fails(program.call(&[9], 0), Assertion, &words);
    at[0].fails(program.call(&[], 0), Assertion, &words);
    at[1].fails(program.call(&[9, 1], 11), Assertion, &words);
    at[2].fails(program.call(&[7, -5], 5), Assertion, &words);
    at[3].fails(program.call(&[9, 3], 5), Assertion, &words);
    assert_eq!(program.call(&[9, 1], 5).unwrap().2, [9, 1]);
}
