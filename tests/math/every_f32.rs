//! Each function of one argument over all of `f32`: in a soak every value, otherwise a stride.

use crate::functions::{Function, Kernel, Symmetry, chosen};
use crate::measure::Worst;
use nikola::Cpu;
use rayon::prelude::*;

const SIGN: u32 = 1 << 31;
const BLOCK: u32 = 1 << 14;

/// The worst error at these magnitudes and at their negations.
fn worst(function: &Function, kernel: &Kernel<Cpu, f32>, xs: &[f32]) -> Worst {
    let measure = |xs: &[f32], results: &[f32]| {
        let each = xs.iter().zip(results).map(|(&x, &result)| Worst::of(function, (x, x), result));
        each.fold(Worst::default(), Worst::max)
    };
    let negatives: Vec<f32> = xs.iter().map(|x| -x).collect();
    let (above, below) = (kernel.run(xs, xs), kernel.run(&negatives, &negatives));
    if function.symmetry == Symmetry::Neither {
        return measure(xs, &above).max(measure(&negatives, &below));
    }
    // The reference is the costly part, and exact symmetry spares half of it.
    let flip = if function.symmetry == Symmetry::Odd { SIGN } else { 0 };
    for ((x, above), below) in xs.iter().zip(&above).zip(&below) {
        let mirrored = above.to_bits() ^ if above.is_nan() { 0 } else { flip };
        assert!(below.to_bits() == mirrored, "{} is not symmetric at {x:?}", function.name);
    }
    measure(xs, &above)
}

fn breach(function: &Function) -> Option<String> {
    let (stride, method) =
        if crate::common::is_soak() { (1, "every value") } else { (8191, "a stride") };
    let kernel = Kernel::new(&Cpu::new().unwrap(), function);
    let block = |index: u32| {
        let span = index * BLOCK * stride..((index + 1) * BLOCK * stride).min(SIGN);
        let xs: Vec<f32> = span.step_by(stride as usize).map(f32::from_bits).collect();
        worst(function, &kernel, &xs)
    };
    let blocks = (0..SIGN.div_ceil(BLOCK * stride)).into_par_iter();
    blocks.map(block).reduce(Worst::default, Worst::max).report::<f32>(function, method)
}

#[test]
fn the_whole_range_is_within_bounds() {
    let unary = chosen().into_iter().filter(|function| function.arity == 1);
    let breaches: Vec<_> = unary.filter_map(breach).collect();
    assert!(breaches.is_empty(), "{breaches:#?}");
}
