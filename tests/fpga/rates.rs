//! Counted clocks: a job takes a clock for each beat, and then the latency that its design states.

use crate::agreement::{engine, function_of, inputs};
use crate::common::engine::{THREADS, Verdict};
use crate::devices::bench;
use crate::programs::TAPS;
use nikola::fpga::{Matrix, Vector};
use nikola::{Boundary, Fpga, Program, lit};
use nikola_rtl::Plan;

#[track_caller]
fn flows<Args>(program: impl Program<Fpga, Args>, lanes: usize, shapes: &[[i64; 2]]) {
    let (function, bench) = (function_of(program), bench(None));
    let built = engine(&bench, lanes, None).build(&function).unwrap();
    let (design, latency) =
        (built.load(&THREADS[0]).unwrap(), built.artifact.plan::<Plan>().design.latency);
    for &[height, width] in shapes {
        let inputs = inputs(&function, [height, width], 0);
        assert_eq!(Verdict::of(&function, &inputs).objection(&design.run(&inputs)), None);
        let (row, bits) = ((width as u64).div_ceil(lanes as u64), (height * width).ilog2() + 1);
        let stated =
            u64::from(latency.clocks + latency.per_doubling * bits) + u64::from(latency.rows) * row;
        let (beats, clocks) = (height as u64 * row, bench.last_clocks());
        assert!(
            beats < clocks && clocks <= beats + stated,
            "{clocks} for {beats} beats\n{}",
            built.artifact.explanation
        );
    }
}

const VECTORS: &[[i64; 2]] = &[[1, 1], [1, 77], [1, 4095], [1, 10_000]];

macro_rules! rates {
    ($($name:ident: $lanes:expr, $shapes:expr, $program:expr;)*) => {$(
        #[test]
        #[ignore = "needs Verilator"]
        fn $name() {
            flows($program, $lanes, $shapes);
        }
    )*};
}

rates! {
    saxpy: 2, VECTORS, crate::saxpy;
    black_scholes: 1, &VECTORS[..3], crate::black_scholes::<_, f32>;
    fir: 8, VECTORS, |xs| crate::fir(xs, &TAPS);
    float_dot_and_scan: 1, VECTORS, |xs: Vector<f32>, ys: Vector<f32>| (xs.dot(ys), xs.scan(0.5, |a, b| a + b));
    row_sums: 2, &[[1, 1], [900, 3], [200, 70], [5, 4000]], |m: Matrix<f32>| m.rows().map(|row| row.sum());
    filter_and_step: 4, VECTORS, |xs: Vector<i16>| xs.step_by([3]).filter(|x| x.gt(2)).scan(0, |a, b| a + b);
    blur: 4, &[[1, 1], [40, 3], [30, 101], [6, 2048]], |m: Matrix<u8>| {
        let weight = |k: i64| [1, 4, 6, 4, 1][(k + 2) as usize];
        let blurred = m.cast::<u16>().stencil(Boundary::Clamp, |window| {
            let taps = (-2..=2).flat_map(|i| (-2..=2).map(move |j| window.at((i, j)) * (weight(i) * weight(j))));
            taps.fold(lit(128), |sum, tap| sum + tap) >> 8
        });
        m - blurred.cast::<u8>()
    };
}
