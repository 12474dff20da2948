//! Each kind of stage, and graphs of them.

use crate::agreement::{Trial, with_lanes};
use crate::programs::trials;
use crate::tools::{Folder, assert_passes};
use nikola::fpga::{Exp, Ix, Matrix, Vector};
use nikola::{Boundary, Fill, cond, for_loop, generate, iota, lit, while_loop};

const LONG: &[[i64; 2]] = &[
    [1, 0],
    [1, 1],
    [1, 31],
    [1, 32],
    [1, 33],
    [1, 64],
    [1, 127],
    [1, 1024],
    [1, 4095],
    [1, 9001],
];

/// It neither commutes nor associates, so any other order shows.
fn mix(a: Exp<u32>, b: Exp<u32>) -> Exp<u32> {
    (a * 3 + b) ^ (a >> 5)
}

fn narrow(lanes: usize) -> Trial {
    Trial { most_lanes: 8, ..with_lanes(lanes) }
}

fn failing(lanes: usize) -> Trial {
    Trial { has_failures: true, ..narrow(lanes) }
}

trials! {
    canonical_order: Trial { shapes: LONG, ..with_lanes(4) }, |xs: Vector<u32>, seed: Exp<u32>| {
        (xs.reduce(seed, mix), xs.scan(seed, mix), xs.scan_exclusive(7, mix))
    };
    float_sums: Trial { shapes: LONG, ..narrow(1) }, |xs: Vector<f32>, ys: Vector<f32>| (xs.dot(ys), xs.scan(0.5, |a, b| a + b));
    plain_operators: with_lanes(8), |xs: Vector<i16>, m: Matrix<f64>| {
        (xs.sum(), xs.scan(3, |a, b| a.max(b)), m.reduce_min(), m.gt(0.0).any())
    };
    rows: narrow(4), |m: Matrix<u32>| {
        let both = m.rows().map(|row| (row.reduce(1, mix), row.reduce_max()));
        (both, m.rows().map(|row| row.fold(lit(0), mix)), m.reduce(5, mix))
    };
    filters: with_lanes(4), |xs: Vector<i32>, ys: Vector<u8>| {
        let (kept, _) = xs.zip(ys).filter(|(x, _)| x.gt(2)).unzip();
        let later = kept.map(|x| x * 3).filter(|x| (x & 1).eq(0));
        (kept, later.scan(0, |a, b| a + b), later.fold(lit(1), |s, x| s * 2 - x), kept.len(), ys.filter(|_| lit(false)))
    };
    stencils: with_lanes(2), |m: Matrix<i16>, fill: Exp<i16>| {
        let star = |w: &nikola::Window<_, i16, 2>| w.at((-2, 1)) - w.at((1, -3)) * 3 + (w.at((0, 0)) ^ w.at((2, 2)));
        let clamped = m.stencil(Boundary::Clamp, star);
        (m - clamped.stencil(Fill(fill), star), m.stencil(Boundary::Mirror, |w| w.at((1, -1)) - w.at((0, 2))))
    };
    slices: Trial { shapes: &[[5, 37], [2, 3], [3, 4], [9, 64], [4, 65], [7, 9]], ..narrow(4) }, |xs: Vector<i8>, m: Matrix<u16>| {
        let (n, (h, w)) = (xs.len(), m.shape());
        let steps = xs.slice(1, n) - xs.slice(0, n - 1);
        (steps, xs.step_by([3]), xs.slice(n / 2, n), m.slice((1, 2), (h, w - 1)).step_by([3, 2]), m.reshape(h * w))
    };
    tables: failing(2), |keys: Vector<u8>, xs: Vector<f32>| {
        let squares = Vector::constant(&(0..256).map(|k| k * k - 1000).collect::<Vec<i32>>());
        (squares.gather(keys), xs.gather(keys.map(|key| key & 3)), xs.at(xs.len() - 1), Vector::constant(&[1u8, 2, 3]))
    };
    two_passes: Trial { max_length: Some(2000), ..narrow(2) }, |xs: Vector<i32>| {
        let centred = xs - xs.reduce_min();
        (centred, cond(xs.sum().gt(100), || xs * 2, || xs.step_by([2])), xs.concat(centred))
    };
    branch_not_taken: Trial { max_length: Some(2000), ..narrow(2) }, |xs: Vector<u8>, n: Ix| {
        // Where the branch is not taken, the size is far past every limit.
        let size = (n - 3).abs() * n.gt(8).select(1i64 << 28, 5i64) + 1;
        let costly = || {
            let made = iota(size).scan(0, |a, b| a + b);
            made.step_by([2]).sum() + made.gather(xs.map(|_| lit(0))).sum()
        };
        cond(n.le(8), costly, || n)
    };
    seldom_met: Trial { max_length: Some(3000), ..narrow(2) }, |xs: Vector<u32>, m: Matrix<u32>, far: Exp<u8>| {
        let bank = [3, 5].map(|by| xs.fold_map(lit(0), |s, x| (s * by + x, s)).1);
        let least = far.cast::<i64>() << 63;
        let (h, w) = m.shape();
        let recut = m.reshape((1, h * w)).stencil(Boundary::Zero, |s| s.at((0, 300))).reshape((h, w));
        (bank, m.reduce(m.reduce_max(), mix), generate(xs.len(), |i| xs.at(i + least + least)), m + recut)
    };
    histograms: with_lanes(2), |keys: Vector<u8>, xs: Vector<i16>, bins: Ix| {
        let few = keys.cast::<i64>().map(|key| key % (bins + 1));
        (keys.histogram(256), xs.reduce_by_index(few, bins + 1, 5, |a, b| a.min(b)))
    };
    loops: narrow(2), |xs: Vector<u8>, n: Ix| {
        let collatz = |x: Exp<u32>| {
            let step = |(x, steps): (Exp<u32>, Exp<u16>)| ((x & 1).eq(0).select(x >> 1, x * 3 + 1), steps + 1);
            while_loop((x, lit(0)), |(x, _)| x.gt(1), step).1
        };
        let nested = xs.map(|x| for_loop(x & 3, lit(0), |k, sum| sum + collatz(x.cast::<u32>() + k.cast::<u32>())));
        let triangle = generate(n, |i| iota(i).map(|j| j * i).sum());
        (nested, triangle, collatz(n.cast::<u32>() + 26))
    };
    faults: failing(4), |xs: Vector<i32>, by: Exp<i32>| {
        xs.map(|x| cond(x.gt(by), || 1000 / (x - 8), || x % 7))
    };
}

/// Icarus has four states, so it shows a value that was never set.
#[test]
#[ignore = "needs Verilator, Icarus and Yosys"]
fn every_kind_of_stage_is_clean_and_has_no_unknown_bit() {
    let program = |xs: Vector<u32>, m: Matrix<u32>, table: Vector<u8>| {
        let keys = xs.step_by([3]).map(|x| x & 3);
        let halved = xs.map(|x| while_loop(x, |x| x.gt(9), |x| x >> 1)).filter(|x| x.ne(5));
        let near = m.stencil(Boundary::Mirror, |w| w.at((1, -1)) + w.at((-1, 2)));
        let rows = near.rows().map(|row| row.reduce(1, mix));
        (
            halved.scan(0, mix),
            xs.reduce(0, mix),
            keys.histogram(4),
            rows,
            table.gather(rows & 1).fold(lit(0), |a, b| a * 3 + b),
        )
    };
    let design = crate::devices::stalling(0).with_lanes(2).compile(program).unwrap();
    let xs: Vec<u32> = (0..201).map(|k| k * k).collect();
    let folder = Folder::with(|path, name| {
        design.write_testbench(path, name, &xs, (&xs[..], [3, 67]), &[4, 9])
    });
    [folder.lint(), folder.check_structure(), folder.run_testbench()]
        .into_iter()
        .for_each(assert_passes);
}
