//! Programs whose code, stack or waiting would grow without bound if the compiler were careless.

use nikola::prelude::*;
use std::sync::{Arc, Barrier};

fn lines_of_ir<Sig>(compiled: &Compiled<Interp, Sig>) -> usize {
    compiled.source().lines().count()
}

#[test]
fn a_chain_of_shifted_pairs_fuses_to_linear_code() {
    let shifted = |a: Vector<_, i32>, b: Vector<_, i32>| {
        (0..40).fold(a.zip(b), |q, _| generate(q.len() - 1, |i| (q.at(i).0, q.at(i + 1).1)))
    };
    let compiled = Interp::new().unwrap().compile(shifted).unwrap();
    let xs: Vec<i32> = (0..42).collect();
    assert_eq!(compiled.call(&xs, &xs).unwrap(), [(0, 40), (1, 41)]);
    assert!(lines_of_ir(&compiled) < 40 * 100, "{}", lines_of_ir(&compiled));
}

#[test]
fn a_chain_of_views_that_are_each_read_fuses_to_linear_code() {
    let lines = |links: i64| {
        let suffix_sums = |a: Vector<_, i64>| {
            let step = |(a, total): (Vector<_, i64>, Exp<_, i64>), _| {
                (a.slice(1, a.len()), total + a.sum())
            };
            (0..links).fold((a, lit(0)), step).1
        };
        let compiled = Interp::new().unwrap().compile(suffix_sums).unwrap();
        assert_eq!(compiled.call(&vec![1; links as usize]).unwrap(), links * (links + 1) / 2);
        lines_of_ir(&compiled)
    };
    let (short, long) = (lines(150), lines(600));
    assert!(long < 5 * short, "{short} lines grow to {long}");
}

#[test]
fn many_gathers_need_no_deep_stack() {
    let lookups = |xs: Vector<_, u8>, table: Vector<_, u8>| {
        xs.map(|x| (0..700).fold(x, |x, k| table.at(x) ^ (k as u8)))
    };
    let compiled = Cpu::new().unwrap().compile(lookups).unwrap();
    let table: Vec<u8> = (0..=255u8).map(|x| x.wrapping_mul(37)).collect();
    let wanted = [3u8, 200].map(|x| (0..700).fold(x, |x, k| table[usize::from(x)] ^ (k as u8)));
    let small = std::thread::Builder::new().stack_size(64 << 10);
    let found = small.spawn(move || compiled.call(&[3, 200], &table)).unwrap().join().unwrap();
    assert_eq!(found.unwrap(), wanted);
}

/// Copying at each turn would move four terabytes.
#[test]
fn the_length_of_the_old_array_does_not_make_set_copy() {
    const N: usize = 1 << 20;
    let chase = |xs: Vector<_, i32>| {
        for_loop(xs.len(), xs, |i, old| {
            let new = old.set(i, 1);
            cond(new.at(0).gt(0), || new.set(old.len() - 1, 2), || new)
        })
    };
    let found = Cpu::new().unwrap().compile(chase).unwrap().call(&vec![0; N]).unwrap();
    assert_eq!(found, [vec![1; N - 1], vec![2]].concat());
}

#[test]
fn a_call_does_not_wait_for_a_busy_pool() {
    let gate = Arc::new(Barrier::new(rayon::current_num_threads() + 1));
    let theirs = gate.clone();
    rayon::spawn_broadcast(move |_| (0..2).for_each(|_| _ = theirs.wait()));
    gate.wait();
    let sum = Cpu::new().unwrap().compile(|n: Ix<_>| iota(n).sum()).unwrap();
    assert_eq!(sum.call(1 << 24).unwrap(), (1 << 23) * ((1 << 24) - 1));
    gate.wait();
}

/// Every term is live until the sum, so each crosses from one C function to another.
#[test]
fn many_live_values_make_no_long_function() {
    fn both_ways<T: Copy + std::ops::Add<Output = T> + std::ops::Mul<Output = T>>(x: T) -> T {
        let terms: Vec<_> =
            std::iter::successors(Some(x), |&term| Some(term * x + x)).take(2000).collect();
        terms.into_iter().rev().reduce(|sum, term| sum * x + term).unwrap()
    }
    let program = |x: Exp<_, f32>, xs: Vector<_, f32>| (both_ways(x), xs.map(both_ways));
    let compiled = Cpu::new().unwrap().compile(program).unwrap();
    let xs: Vec<_> = (0..21).map(|k| k as f32 / 20.5).collect();
    let wanted = (both_ways(0.999), xs.iter().copied().map(both_ways).collect());
    assert_eq!(compiled.call(0.999, &xs).unwrap(), wanted);
    let (_, functions) = compiled.source().split_once("struct part_0").unwrap();
    let longest = functions.split("\n}").map(|function| function.lines().count()).max().unwrap();
    assert!(longest < 2000, "{longest} lines");
}

/// `exp` has a rare branch for the ends of its range, which some lanes here take.
#[test]
fn rare_branches_that_are_alike_share_a_function() {
    fn program<B: Target>(xs: Vector<B, f32>) -> Vector<B, f32> {
        xs.map(|x| x.exp() + (x * 0.5).exp() * (-x).exp())
    }
    let compiled = Cpu::new().unwrap().compile(program).unwrap();
    let xs: Vec<_> = (0..999).map(|k| (k * 37 % 400 - 200) as f32).collect();
    let wanted = Interp::new().unwrap().compile(program).unwrap().call(&xs).unwrap();
    let bits = |values: Vec<f32>| values.into_iter().map(f32::to_bits).collect::<Vec<_>>();
    assert_eq!(bits(compiled.call(&xs).unwrap()), bits(wanted));
    let count = |text| compiled.source().matches(text).count();
    assert!(count("if (branch_") >= count("NK_PART int branch_") + 2, "{}", compiled.source());
}

#[test]
fn equal_kernels_share_a_function_and_still_fail_at_their_own_lines() {
    let first_line = line!() + 2;
    let lookups = |table: Vector<_, i64>, a: Vector<_, i64>, b: Vector<_, i64>| {
        let first = a.map(|at| table.at(at) * 3);
        let second = b.map(|at| table.at(at) * 3);
        (first, second)
    };
    let compiled = Cpu::new().unwrap().compile(lookups).unwrap();
    assert_eq!(compiled.source().matches("\nstruct kernel_").count(), 1);
    assert_eq!(compiled.call(&[5, 7], &[1], &[0, 1]).unwrap(), (vec![21], vec![15, 21]));
    assert_eq!(compiled.call(&[5, 7], &[2], &[0]).unwrap_err().line(), Some(first_line));
    assert_eq!(compiled.call(&[5, 7], &[0], &[2]).unwrap_err().line(), Some(first_line + 1));
}

#[test]
fn equal_kernels_with_no_checks_share_a_function() {
    let triples = |a: Vector<_, i64>, b: Vector<_, i64>| (a.map(|x| x * 3), b.map(|x| x * 3));
    let compiled = Cpu::new().unwrap().compile(triples).unwrap();
    assert_eq!(compiled.source().matches("\nstruct kernel_").count(), 1);
    assert_eq!(compiled.call(&[1], &[2, 5]).unwrap(), (vec![3], vec![6, 15]));
}
