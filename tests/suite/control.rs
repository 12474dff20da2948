//! Branches and loops, above all where neighbouring lanes part ways.

use crate::expect::assert_same;
use nikola::prelude::*;

on_every_width!(
    branches_diverge,
    loops_diverge,
    loops_nest_in_branches_in_loops,
    nothing_fails_where_it_does_not_run,
);
on_every_target!(control_outside_any_sweep, a_count_may_be_of_any_integer_type);

/// Lengths with no whole vector, with a ragged end, and with several groups of vectors.
const LENGTHS: [usize; 6] = [0, 1, 7, 64, 67, 1031];

/// Runs of equal values as well as scattered ones: some vectors agree on a branch, and some do not.
fn mixed(len: usize) -> Vec<i32> {
    (0..len as i32).map(|i| if i / 128 % 2 == 1 { i / 256 } else { i * 37 % 101 - 30 }).collect()
}

fn branches_diverge<B: Target>(device: &Device<B>) {
    let classify = |x: Exp<B, i32>, flag: Exp<B, bool>| {
        let negative = || (x.cast::<f64>() * 0.5, lit(1u8), flag);
        let even = || (x.cast::<f64>().sqrt(), cond(flag, || x.cast::<u8>(), || 9), x.gt(40));
        let odd = || (lit(-0.0), (x * 3).cast::<u8>(), !flag);
        cond(x.lt(0), negative, || cond((x % 2).eq(0), even, odd))
    };
    let plain = |x: i32, flag: bool| match x {
        ..0 => (f64::from(x) * 0.5, 1, flag),
        _ if x % 2 == 0 => (f64::from(x).sqrt(), if flag { x as u8 } else { 9 }, x > 40),
        _ => (-0.0, (x * 3) as u8, !flag),
    };
    let program = |xs: Vector<B, i32>, flag: Exp<B, bool>| xs.map(|x| classify(x, flag));
    let program = device.compile(program).unwrap();
    for (xs, flag) in LENGTHS.map(mixed).iter().flat_map(|xs| [(xs, false), (xs, true)]) {
        assert_same(&program.call(xs, flag).unwrap(), xs.iter().map(|&x| plain(x, flag)));
    }
}

fn loops_diverge<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, i32>| {
        xs.map(|x| {
            let start = (x.abs().cast::<u64>() + 1, lit(0u8), lit(0f32));
            let collatz = |n: Exp<B, u64>| cond((n & 1).eq(0), || n / 2, || 3 * n + 1);
            let (_, steps, peak) = while_loop(
                start,
                |(n, _, _)| n.ne(1),
                |(n, steps, peak)| (collatz(n), steps + 1, peak.max(n.cast::<f32>())),
            );
            let fibonacci = for_loop(x, (lit(0i16), lit(1i16)), |_, (a, b)| (b, a + b)).0;
            (steps, peak, fibonacci)
        })
    };
    let plain = |x: i32| {
        let (mut n, mut steps, mut peak) = (u64::from(x.unsigned_abs()) + 1, 0u8, 0f32);
        while n != 1 {
            (steps, peak) = (steps + 1, peak.max(n as f32));
            n = if n & 1 == 0 { n / 2 } else { 3 * n + 1 };
        }
        (steps, peak, (0..x).fold((0i16, 1), |(a, b), _| (b, a.wrapping_add(b))).0)
    };
    let program = device.compile(program).unwrap();
    for xs in LENGTHS.map(mixed) {
        assert_same(&program.call(&xs).unwrap(), xs.iter().map(|&x| plain(x)));
    }
}

fn loops_nest_in_branches_in_loops<B: Target>(device: &Device<B>) {
    let gcd = |a: Ix<B>, b: Ix<B>| while_loop((a, b), |(_, b)| b.ne(0), |(a, b)| (b, a % b)).0;
    let program = |xs: Vector<B, i32>, turns: Ix<B>| {
        xs.cast::<i64>().map(|x| {
            for_loop(turns, x, |i, total| {
                let triangle = || for_loop(i, total, |j, total| total + j * x);
                cond(((x + i) % 3).eq(0), || total + gcd(x.abs(), i), triangle)
            })
        })
    };
    fn plain_gcd(a: i64, b: i64) -> i64 {
        if b == 0 { a } else { plain_gcd(b, a % b) }
    }
    let term =
        |x: i64, i: i64| if (x + i) % 3 == 0 { plain_gcd(x.abs(), i) } else { x * i * (i - 1) / 2 };
    let program = device.compile(program).unwrap();
    for xs in LENGTHS.map(mixed) {
        let plain = |&x: &i32| i64::from(x) + (0..7).map(|i| term(x.into(), i)).sum::<i64>();
        assert_same(&program.call(&xs, 7).unwrap(), xs.iter().map(plain));
    }
}

/// The lanes past the end of the array, those of the other branch, and those that have left a loop.
fn nothing_fails_where_it_does_not_run<B: Target>(device: &Device<B>) {
    let program = |xs: Vector<B, i32>, table: Vector<B, i32>, zero: Exp<B, i32>| {
        xs.map(|x| {
            let inside = x.ge(0) & x.cast::<i64>().lt(table.len());
            let looked_up = cond(inside, || table.at(x), || -1);
            let never = cond(x.gt(1000), || 1 / zero + table.at(1i64 << 40), || 0);
            let (walked, _) = while_loop(
                (lit(0), x.cast::<i64>().abs()),
                |(_, i)| i.lt(table.len()).and_then(|| table.at(i).ne(0)),
                |(total, i)| (total + 100 / table.at(i), i + 1),
            );
            let no_turns = for_loop(zero, x, |_, s| s / zero + table.at(-1));
            [looked_up, never, walked, no_turns, cond(x.eq(0), || 0, || 100 / x), 100 / (x + 31)]
        })
    };
    let program = device.compile(program).unwrap();
    for table in [&[3, 9, 0, 5, 7, 11][..], &[]] {
        let plain = |&x: &i32| {
            let looked_up = usize::try_from(x).ok().and_then(|x| table.get(x)).unwrap_or(&-1);
            let rest = table.iter().skip(x.unsigned_abs() as usize);
            let walked = rest.take_while(|&&t| t != 0).map(|t| 100 / t).sum();
            [*looked_up, 0, walked, x, 100i32.checked_div(x).unwrap_or(0), 100 / (x + 31)]
        };
        for xs in LENGTHS.map(mixed) {
            assert_same(&program.call(&xs, table, 0).unwrap(), xs.iter().map(plain));
        }
    }
}

fn control_outside_any_sweep<B: Target>(device: &Device<B>) {
    let program = |n: Exp<B, u32>| {
        let root = while_loop(lit(0), |r| ((r + 1) * (r + 1)).le(n), |r| r + 1);
        let pair = n.gt(5).select((n, 1.5), (0, lit(2.5f32)));
        (root, pair, 1 + cond(n.eq(0), || lit(2u32), || 3), n.eq(0).or_else(|| (100 / n).gt(9)))
    };
    let program = device.compile(program).unwrap();
    assert_eq!(program.call(0).unwrap(), (0, (0, 2.5), 3, true));
    assert_eq!(program.call(99).unwrap(), (9, (99, 1.5), 4, false));
}

fn a_count_may_be_of_any_integer_type<B: Target>(device: &Device<B>) {
    let program = |a: Exp<B, u8>, b: Exp<B, i8>| {
        let add = |i: Ix<B>, total: Ix<B>| total + i;
        [
            for_loop(a, lit(0), add),
            for_loop(b, lit(7), add),
            for_loop(4usize, lit(0), add),
            iota(a).len(),
        ]
    };
    assert_eq!(device.compile(program).unwrap().call(200, -56).unwrap(), [19900, 7, 6, 200]);
}
