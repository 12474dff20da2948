//! One graph under several mappings.

use crate::filters::{chain, compress, entry, fir, on_core, place, scale, smooth, wave};
use crate::{Outcome, race, row, samples};
use nikola::stream::{self, Graph, Mapping, Sink, Source, filter};

/// How many times each half of a balanced pipeline has its two filters.
const WEIGHTS: [(&str, usize); 2] = [("light", 1), ("heavy", 6)];

/// Two halves that are alike.
pub fn balanced(weight: usize) -> Outcome<Graph<f32, f32>> {
    let pair = fir("fir", 32).then(filter::map("wave", wave));
    Ok(Graph::new(chain((0..2 * weight).map(|k| pair.clone().named(&k.to_string()))))?)
}

pub fn nodes() -> Outcome {
    println!("A balanced pipeline, against itself on one node");
    for (name, weight) in WEIGHTS {
        let (graph, input) = (balanced(weight)?, samples());
        let one = place(&graph, |_| on_core(0))?;
        let (two, unmapped) = (place(&graph, |k| on_core(k / (2 * weight)))?, graph.compile()?);
        let [one, two, unmapped] =
            race([&entry(&one, &input), &entry(&two, &input), &entry(&unmapped, &input)])?;
        row(&format!("{name}, on two nodes"), two, one);
        row(&format!("{name}, with no mapping"), unmapped, one);
    }
    Ok(())
}

/// To be run by `mpirun -np 2`. While the first rank times its threads, the second sleeps.
pub fn ranks() -> Outcome {
    let is_first = stream::rank()? == 0;
    let input = if is_first { samples() } else { Vec::new() };
    if is_first {
        println!("A balanced pipeline, against itself on two threads");
    }
    for (name, weight) in WEIGHTS {
        let (graph, half) = (balanced(weight)?, |k| k / (2 * weight));
        let threads = place(&graph, |k| on_core(half(k)))?;
        let ranks = place(&graph, |k| format!("{} rank='{}'", on_core(half(k)), half(k)))?;
        let [ranks, threads] = race([&entry(&ranks, &input), &entry(&threads, &input)])?;
        if is_first {
            row(&format!("{name}, on two ranks"), ranks, threads);
        }
    }
    Ok(())
}

/// Sixteen filters, from very light to heavy.
fn uneven() -> Outcome<Graph<f32, f32>> {
    let stage = |k: usize| {
        let name = &format!("f{k}");
        match k {
            1 => fir(name, 48),
            4 | 9 => filter::map(name, wave),
            7 => filter::fold_map(name, 0.0f32, smooth),
            8 | 14 => filter::map(name, compress),
            12 => fir(name, 8),
            _ => filter::map(name, scale),
        }
    };
    Ok(Graph::new(chain((0..16).map(stage)))?)
}

pub fn proposal() -> Outcome {
    let (graph, input, cores) = (uneven()?, samples(), std::thread::available_parallelism()?.get());
    let measured = graph.profile(Source::slice(&input), Sink::chunks(|_| ()))?;
    let proposed = graph.place(&Mapping::for_cores(cores)?.propose(&measured)?)?;
    // Nodes that differ only in their memory, on threads that the system places.
    let each = place(&graph, |k| format!("mem='{}GB'", k + 1))?;
    let (one, unmapped) = (place(&graph, |_| on_core(0))?, graph.compile()?);
    let entries = [&proposed, &each, &one, &unmapped].map(|placed| entry(placed, &input));
    let [proposed, each, one, unmapped] = race(entries.each_ref().map(|entry| entry as _))?;
    println!("The mapping that is proposed for 16 uneven filters on {cores} cores, against");
    row("a node for each filter", proposed, each);
    row("all on one node", proposed, one);
    row("no mapping", proposed, unmapped);
    Ok(())
}
