//! A pipeline that is merged on one node, against the same work as one array program on one thread.

use crate::filters::{
    Stage, chain, compress, entry, fir, on_core, place, scale, smooth, wave, weigh,
};
use crate::{Outcome, race, row, samples};
use nikola::cpu::Vector;
use nikola::prelude::{Boundary, Cpu, lit};
use nikola::stream::{Graph, duplicate, filter};

fn stencil(xs: Vector<f32>, taps: i64) -> Vector<f32> {
    xs.stencil(Boundary::Zero, |window| weigh(taps, |age| window.at(-age)))
}

fn compare(
    name: &str,
    pipeline: Stage,
    program: impl FnOnce(Vector<f32>) -> Vector<f32>,
) -> Outcome {
    let (input, merged) = (samples(), place(&Graph::new(pipeline)?, |_| on_core(0))?);
    let program = Cpu::new()?.with_threads(1).compile(program)?;
    let whole = |output: &mut Vec<f32>| program.call_into(&input, output).map(drop);
    let [stream, array] = race([&entry(&merged, &input), &whole])?;
    row(name, stream, array);
    Ok(())
}

pub fn report() -> Outcome {
    println!(
        "A merged pipeline, and one array program: time for each sample, and the first's speed"
    );
    let light = chain([filter::map("a", scale), filter::map("b", scale)]);
    compare("two light maps", light, |xs| xs.map(scale).map(scale))?;

    let maps = chain([filter::map("a", scale), filter::map("b", wave), filter::map("c", compress)]);
    compare("three maps, with math functions", maps, |xs| xs.map(scale).map(wave).map(compress))?;

    let firs = chain([fir("a", 16), filter::map("b", compress), fir("c", 32)]);
    compare("two FIR filters round a map", firs, |xs| stencil(stencil(xs, 16).map(compress), 32))?;

    let mix = filter::window("mix", 3, 3, |bands| bands.at(0) + bands.at(1) + bands.at(2));
    let bands = duplicate([fir("a", 8), fir("b", 16), fir("c", 24)], [1, 1, 1]).then(mix);
    compare("a split-join of three FIR filters", bands, |xs| {
        stencil(xs, 8) + stencil(xs, 16) + stencil(xs, 24)
    })?;

    let recurrence = chain([filter::map("a", compress), filter::fold_map("b", 0.0f32, smooth)]);
    compare("a map and a recurrence", recurrence, |xs| {
        xs.map(compress).fold_map(lit(0.0f32), smooth).1
    })
}
