//! What filters and split-joins give, to the last partial block.

use crate::layout::{alternating, node_each, one_node};
use crate::{ends_in_time, output, reference};
use nikola::prelude::*;
use nikola::stream::{Graph, Later, Pipeline, Rate, Sink, Source, duplicate, filter, round_robin};
use nikola::{Complex, ComplexExp};
use std::fmt::Debug;

/// Holds each of three mappings to `wanted`, in the interpreter.
#[track_caller]
fn gives<I: Elem, O: Elem + PartialEq + Debug>(
    pipeline: Pipeline<I, O>,
    input: &[I],
    wanted: &[O],
) {
    let graph = Graph::new(pipeline).unwrap();
    for mapping in [one_node(&graph), node_each(&graph), alternating(&graph)] {
        assert_eq!(
            output(&graph.interpret(&mapping).unwrap(), input).unwrap(),
            wanted,
            "{mapping}"
        );
    }
}

fn plus(name: &str, amount: i32) -> Pipeline<i32, i32> {
    filter::map(name, |x: Exp<_, i32>| x + amount)
}

fn sums(name: &str, length: usize, step: usize) -> Pipeline<i32, i32> {
    filter::window(name, length, step, |window| window.sum())
}

#[test]
fn a_stream_is_zeros_before_its_start() {
    gives(sums("sum", 3, 1), &[1, 10, 100, 1000], &[1, 11, 111, 1110]);
    gives(plus("one", 1).then(sums("sum", 3, 1)), &[1, 2, 3], &[2, 5, 9]);
}

#[test]
fn the_last_block_is_filled_with_zeros_and_its_output_cut() {
    gives(plus("one", 1).then(sums("sum", 4, 4)), &[1, 2, 3, 4, 5, 6], &[14, 13]);
    let prefixes = filter::block("scan", Rate::new(4, 4), |block| block.scan(0, |a, b| a + b));
    gives::<i32, _>(prefixes, &[1, 2, 3, 4, 5, 6], &[1, 3, 6, 10, 5, 11]);
    let three_of_two =
        filter::block("wider", Rate::new(2, 3), |block| generate(3, |k| block.at(k % 2)));
    gives::<i32, _>(three_of_two, &[1, 2, 3], &[1, 2, 1, 3, 0]);
    gives(sums("sum", 4, 4), &[], &[]);
}

#[test]
fn no_filter_fires_on_the_zeros_of_a_later_one() {
    let inverse = filter::map("inverse", |x: Exp<_, i32>| 60 / x);
    gives(inverse.then(sums("sum", 4, 4)), &[1, 2, 3, 4, 5], &[125, 12]);
}

#[test]
fn split_joins_deal_and_gather_by_their_weights() {
    let branches = || [plus("a", 100), plus("b", 200)];
    gives(duplicate(branches(), [2, 2]), &[1, 2, 3, 4], &[101, 102, 201, 202, 103, 104, 203, 204]);
    gives(round_robin([2, 1], branches(), [2, 1]), &[1, 2, 3, 4], &[101, 102, 203, 104]);
    gives(round_robin([1, 1], branches(), [2, 2]), &[1, 2, 3, 4], &[101, 103, 202, 204]);
}

#[test]
fn a_branch_that_ends_first_gives_zeros() {
    let repeat = filter::block("repeat", Rate::new(1, 3), |block| generate(3, |_| block.at(0)));
    let longer = sums("sum", 3, 3).then(repeat);
    gives(duplicate([plus("a", 0), longer], [1, 1]), &[5], &[5, 5, 0, 5, 0, 5]);
}

#[test]
fn a_pipeline_stands_twice_under_two_names() {
    let inner = plus("a", 1).then(sums("b", 2, 1));
    let twice = inner.clone().named("first").then(inner.named("second"));
    let graph = Graph::new(twice.clone()).unwrap();
    let names: Vec<_> = graph.outline().actors().iter().map(|actor| &*actor.name).collect();
    assert_eq!(names, ["first/a", "first/b", "second/a", "second/b"]);
    gives(twice, &[1, 2, 3], &[3, 9, 14]);
}

#[derive(Clone, Copy, Debug, PartialEq, Elem)]
struct Reading {
    power: f64,
    is_rising: bool,
    count: u16,
}

#[test]
fn elements_and_states_may_be_structs_tuples_and_complex() {
    let power = filter::map("power", |z: ComplexExp<_, f32>| z.norm_sqr().cast::<f64>());
    let step = |(last, count): Val<Later, (f64, u16)>, power: Exp<Later, f64>| {
        ((power, count + 1), ReadingExp { power, is_rising: power.gt(last), count })
    };
    let graph = Graph::new(power.then(filter::fold_map("trend", (4.0, 7), step))).unwrap();
    let input = [(3.0, 4.0), (0.0, 1.0)].map(|(re, im)| Complex { re, im });
    let wanted = [(25.0, true, 7), (1.0, false, 8)].map(|(power, is_rising, count)| Reading {
        power,
        is_rising,
        count,
    });
    assert_eq!(output(&graph.compile().unwrap(), &input).unwrap(), wanted);
}

#[test]
fn a_state_may_be_an_array_and_each_run_starts_afresh() {
    let totals =
        filter::block_with_state("totals", Rate::new(2, 2), &[100, 200], |totals, block| {
            let totals: Vector<Later, i32> = totals + block;
            (totals, totals)
        });
    let placed = Graph::<i32, i32>::new(totals).unwrap().compile().unwrap();
    for _ in 0..2 {
        assert_eq!(output(&placed, &[1, 2, 3, 4, 5]).unwrap(), [101, 202, 104, 206, 109]);
    }
}

#[test]
fn a_branch_may_run_a_long_block_ahead_of_another() {
    let input: Vec<i32> = (0..40_000).collect();
    let reversed =
        reference::fire(&input, [9_973, 9_973, 0], |block| block.iter().rev().copied().collect());
    let wanted = reference::join(vec![input.clone(), reversed], &[1, 1]);
    let reverse = filter::block("reverse", Rate::new(9_973, 9_973), |block| block.reverse());
    let graph = Graph::new(duplicate([plus("same", 0), reverse], [1, 1])).unwrap();
    let found = ends_in_time(move || output(&graph.place(&node_each(&graph))?, &input));
    assert!(found.unwrap() == wanted);
}

#[test]
fn neighbours_on_one_node_become_one_kernel() {
    let wave =
        |name: &str, scale: f32| filter::map(name, move |x: Exp<_, f32>| (x * scale + 1.0).sqrt());
    let mix = filter::window("mix", 3, 3, |three| three.at(0) - three.at(1) + three.at(2));
    let bands =
        duplicate([wave("b", 2.0).then(wave("c", 3.0)), wave("d", 4.0), wave("e", 5.0)], [1, 1, 1]);
    let graph = Graph::new(wave("a", 1.0).then(bands).then(mix)).unwrap();
    let placed = graph.place(&one_node(&graph)).unwrap();
    let explanation = placed.explain();
    assert!(explanation.contains("kernels: 1, temporary arrays: 0"), "{explanation}");
    let wave = |x: f32, scale: f32| (x * scale + 1.0).sqrt();
    let a = wave(3.0, 1.0);
    assert_eq!(
        output(&placed, &[3.0]).unwrap(),
        [wave(wave(a, 2.0), 3.0) - wave(a, 4.0) + wave(a, 5.0)]
    );
}

#[test]
fn a_run_counts_each_filters_firings_and_each_edges_bytes() {
    let widen = filter::map("widen", |x: Exp<_, i32>| x.cast::<i64>());
    let graph = Graph::new(sums("sum", 4, 4).then(widen)).unwrap();
    let placed = graph.interpret(&one_node(&graph)).unwrap();
    let measured = placed.run(Source::iter(0..1001), Sink::chunks(|_| ())).unwrap();
    assert!(measured.actors.iter().all(|actor| actor.firings == 251 && actor.seconds > 0.0));
    assert_eq!(
        measured.edges.iter().map(|edge| edge.bytes).collect::<Vec<_>>(),
        [4004, 1004, 2008]
    );
}
