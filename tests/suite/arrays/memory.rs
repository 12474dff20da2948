//! What array programs allocate on the CPU. Each test has a process to itself.

use crate::common::process::alone;
use crate::devices::cpu;
use crate::expect::floats;
use crate::resources::bytes_allocated_by;
use nikola::cpu::{Ix, Matrix, Vector};
use nikola::{Boundary, Tensor, cond, for_loop, generate};

#[test]
fn a_thousand_heat_steps_use_the_memory_of_a_few_grids() {
    alone(|| {
        let step = |_, u: Matrix<f32>| {
            u.stencil(Boundary::Clamp, |w| {
                0.25 * (w.at((-1, 0)) + w.at((1, 0)) + w.at((0, -1)) + w.at((0, 1)))
            })
        };
        let heat = cpu().with_threads(1).compile(|u, steps: Ix| for_loop(steps, u, step)).unwrap();
        let grid = vec![1.0; 256 * 256];
        let bytes = bytes_allocated_by(|| heat.call((&grid[..], [256, 256]), 1000));
        assert!(bytes < 4 * size_of_val(&grid[..]));
    });
}

#[test]
fn no_inner_loop_allocates_for_each_element() {
    alone(|| {
        let program = |xs: Vector<i32>, count: Ix| {
            let each = |i: Ix| {
                let part = xs.slice(0, i * 7 % 100);
                let kept = part.scan(0, |a, b| a + b).filter(|x| (x & 1).eq(0)).sort();
                let counts = (kept & 7).histogram(8).expand(|n| n, |n, j| n + j);
                for_loop(3, counts, |_, a| a.concat(a.reverse())).sum()
            };
            generate(count, each).sum()
        };
        let xs: Vec<_> = (0..100).collect();
        let bytes = |count| {
            let fresh = cpu().with_threads(1).compile(program).unwrap();
            bytes_allocated_by(|| fresh.call(&xs, count))
        };
        bytes(1);
        assert!(bytes(20_000) <= bytes(1000), "{} and {}", bytes(20_000), bytes(1000));
    });
}

/// A loop of `set`s over zeros, how many arrays it needs, and the sum that it gives for a length.
type Sets = (fn(Vector<i64>) -> Ix, usize, fn(i64) -> i64);

/// No loop holds a spare array, and each ends at a length where a copy a turn would move terabytes.
fn assert_in_place(loops: &[Sets]) {
    for (number, &(program, arrays, sum)) in loops.iter().enumerate() {
        let (program, xs) = (cpu().with_threads(1).compile(program).unwrap(), vec![0; 15 << 10]);
        let bytes = bytes_allocated_by(|| program.call(&xs));
        assert!(bytes / size_of_val(&xs[..]) <= arrays, "loop {number} took {bytes} bytes");
        assert_eq!(program.call(&vec![0; 1 << 20]).unwrap(), sum(1 << 20), "loop {number}");
    }
}

#[test]
fn set_on_a_dead_array_takes_constant_time() {
    let plain =
        |xs: Vector<i64>| for_loop(xs.len() - 1, xs, |i, a| a.set(i + 1, a.at(i) + 1)).sum();
    let in_a_branch = |xs: Vector<i64>| {
        for_loop(xs.len(), xs, |i, a| cond((i & 1).eq(0), || a.set(i, 1), || a)).sum()
    };
    let of_rank_2 = |xs: Vector<i64>| {
        let row = |i, m| for_loop(64, m, |j, m: Matrix<i64>| m.set((i, j), m.at((i, j)) + 2));
        for_loop(xs.len() / 64, xs.reshape((xs.len() / 64, 64)), row).sum()
    };
    let of_pairs = |xs: Vector<i64>| {
        let pairs = for_loop(xs.len(), xs.zip(xs), |i, a| a.set(i, (a.at(i).1 + 1, a.at(i).0 + 2)));
        pairs.map(|(x, y)| x + y).sum()
    };
    alone(|| {
        assert_in_place(&[
            (plain, 1, |n| n * (n - 1) / 2),
            (in_a_branch, 1, |n| n / 2),
            (of_rank_2, 1, |n| 2 * n),
            (of_pairs, 2, |n| 3 * n),
            (|xs| xs.fold_map(xs.len(), |s, x| (s - 1, s + x)).1.sum(), 1, |n| n * (n + 1) / 2),
        ]);
    });
}

/// Each of these reads the old array after the `set` in the source, but need not wait for it.
#[test]
fn reads_of_the_old_array_go_first() {
    let length =
        |xs: Vector<i64>| for_loop(xs.len(), xs, |i, a| a.set(i, 1).set(a.len() - 1, 2)).sum();
    let swap = |xs: Vector<i64>| {
        for_loop(xs.len(), xs, |i, a| a.set(i, a.at(0) + 1).set(0, a.at(i))).sum()
    };
    let tally = |xs: Vector<i64>| {
        let (a, s) = for_loop(xs.len(), (xs, xs.len()), |i, (a, s)| (a.set(i, 1), s + a.at(i)));
        a.sum() + s
    };
    alone(|| {
        assert_in_place(&[(length, 1, |n| n + 1), (swap, 1, |n| n - 1), (tally, 1, |n| 2 * n)])
    });
}

#[test]
fn dead_temporaries_are_used_again() {
    alone(|| {
        let program = |xs: Vector<i32>| (0..12).fold(xs, |a, _| a.scan(0, |x, y| x ^ y).reverse());
        let (program, xs) = (cpu().with_threads(1).compile(program).unwrap(), vec![1; 1 << 18]);
        assert!(bytes_allocated_by(|| program.call(&xs)) < 4 * size_of_val(&xs[..]));
    });
}

#[test]
fn a_pointwise_update_works_in_place() {
    alone(|| {
        let (step, mut xs) = (cpu().compile(|xs: Vector<i32>| xs + 1).unwrap(), vec![0; 1 << 20]);
        assert!(bytes_allocated_by(|| step.update(&mut xs)) < 1 << 16);
        assert!(xs.iter().all(|&x| x == 1));
    });
}

#[test]
fn a_chain_of_stencils_keeps_only_a_few_rows_in_between() {
    alone(|| {
        let (smooth, grid) =
            (cpu().with_threads(1).compile(smooth_twice).unwrap(), vec![1.0; 512 * 512]);
        let mut out = vec![0.0; grid.len()];
        let bytes = bytes_allocated_by(|| {
            smooth.call_into((&grid[..], [512, 512]), (&mut out[..], [512, 512]))
        });
        assert!(bytes < size_of_val(&grid[..]) / 16, "{bytes}");
    });
}

fn smooth_twice(grid: Matrix<f32>) -> Matrix<f32> {
    let smooth = |u: Matrix<f32>| {
        u.stencil(Boundary::Mirror, |w| (w.at((-1, 0)) + w.at((1, 1)) + w.at((0, -1))) * 0.3 + 1.0)
    };
    smooth(smooth(grid))
}

/// The first stage still reads the argument while the last writes the result.
#[test]
fn an_update_by_a_chain_gives_what_a_call_does() {
    let smooth = cpu().with_threads(3).compile(smooth_twice).unwrap();
    let mut grid = Tensor::new([700, 300], floats(700 * 300, 1)).unwrap();
    let wanted = smooth.call(&grid).unwrap();
    smooth.update(&mut grid).unwrap();
    assert!(grid == wanted);
}

#[test]
fn a_product_of_long_thin_matrices_takes_little_more_than_a_copy() {
    alone(|| {
        let gram = cpu().with_threads(1).compile(|a: Matrix<f32>| a.transpose().matmul(a)).unwrap();
        let (rows, mut product) = (1 << 21, Vec::new());
        let a: Vec<_> = [1.0, 2.0].repeat(rows);
        let bytes = bytes_allocated_by(|| {
            gram.call((&a[..], [rows, 2])).map(|made| product = made.as_slice().to_vec())
        });
        assert_eq!(product, [1.0, 2.0, 2.0, 4.0].map(|each| each * rows as f32));
        assert!(bytes < 2 * size_of_val(&a[..]), "{bytes}");
    });
}
