//! Programs as users write them.

use crate::agreement::{Trial, with_lanes};
use crate::more;
use nikola::prelude::*;

pub const TAPS: [i32; 16] = [
    -227, 499, -857, 1409, -2311, 3907, -7177, 20903, 28411, -9013, 4751, -2879, 1733, -1021, 613,
    -311,
];

macro_rules! trials {
    ($($name:ident: $trial:expr, $program:expr;)*) => {$(
        #[test]
        #[ignore = "needs Verilator"]
        fn $name() {
            $trial.agrees($program);
        }
    )*};
}
pub(crate) use trials;

trials! {
    saxpy: with_lanes(2), crate::saxpy;
    black_scholes: Trial { most_lanes: 2, ..with_lanes(1) }, crate::black_scholes::<_, f32>;
    mandelbrot: Trial { most_lanes: 8, ..with_lanes(2) }, |h, w| crate::mandelbrot(h, w, lit(40));
    max_segment_sum: with_lanes(4), crate::max_segment_sum;
    fir: with_lanes(8), |xs| crate::fir(xs, &TAPS);
    biquad: with_lanes(1), |state, xs| more::biquad(state, xs, [3000, -5000, 2900, -20000, 9000]);
    radio: with_lanes(2), more::radio;
    halve: with_lanes(4), more::halve;
    wall: with_lanes(1), more::wall;
    bits: Trial { most_lanes: 1, ..with_lanes(1) }, |x| more::bits(x, 5);
}
