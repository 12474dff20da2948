//! Proposed mappings.

use crate::graphs::*;
use nikola_stream::{Mapping, Outline};

fn proposal(platform: &str, outline: &Outline) -> Vec<String> {
    let proposed = Mapping::parse(platform).unwrap().propose(outline).unwrap();
    groups(&place(&proposed.to_string(), outline).unwrap(), outline)
}

fn cores(count: usize) -> String {
    Mapping::for_cores(count).unwrap().to_string()
}

#[test]
fn load_is_balanced_and_neighbours_stay_together() {
    let five = chain(["a", "b", "c", "d", "e"]);
    assert_eq!(
        proposal(&cores(2), &measured(&five, 1000, &[0.1, 0.1, 0.1, 0.1, 0.4])),
        ["0: a b c d", "1: e"]
    );
    assert_eq!(
        proposal(&cores(3), &measured(&five, 1000, &[0.2, 0.1, 0.1, 0.1, 0.1])),
        ["0: a", "1: b c", "2: d e"]
    );
    // The heavy filter in the middle gets a node to itself, and its neighbours share the other.
    let middle = proposal(&cores(2), &measured(&chain(["a", "b", "c"]), 1000, &[0.2, 0.4, 0.2]));
    assert!(middle.len() == 3 && middle[0][..1] == middle[2][..1], "{middle:?}");
}

#[test]
fn queues_cost_time() {
    let wide = outline(pipeline([rated("a", 1, 1000), rated("b", 1000, 1), filter("c")]));
    assert_eq!(proposal(&cores(2), &measured(&wide, 1, &[0.5, 0.3, 0.2])), ["0: a", "1: b c"]);
    assert_eq!(
        proposal(&cores(2), &measured(&wide, 2_000_000, &[0.5, 0.3, 0.2])),
        ["0: a b", "1: c"]
    );
    assert_eq!(
        proposal(&cores(8), &measured(&chain(["a", "b"]), 1 << 32, &[0.1, 0.1])),
        ["0: a b"]
    );
}

#[test]
fn the_platform_bounds_the_proposal() {
    let four = measured(&chain(["a", "b", "c", "d"]), 1000, &[0.1; 4]);
    let small = "<node id='0' mem='1kB'/><node id='1'/><filter name='b' mem='2kB'/><filter name='c' mem='2kB'/>";
    assert_eq!(proposal(small, &four), ["0: a", "1: b c", "0: d"]);
    assert_eq!(proposal(&format!("<mapping merge='strict'>{small}</mapping>"), &four).len(), 2);
    assert_eq!(
        proposal(&(cores(2) + "<link from='0' to='1' bandwidth='1kB'/>"), &four),
        ["0: a b c d"]
    );
    assert_eq!(proposal("<node id='0' peid='3'/><node id='1' peid='3'/>", &four), ["0: a b c d"]);
    assert_eq!(
        proposal("<node id='0'/><node id='g' type='cuda'/><filter name='b' node='g'/>", &four),
        ["0: a", "g: b", "0: c d"]
    );
    let error =
        Mapping::parse(&small.replace("<node id='1'/>", "")).unwrap().propose(&four).unwrap_err();
    assert!(
        error.to_string().starts_with("<mapping>:1:14: no mapping was found that fits"),
        "{error}"
    );
}

#[test]
fn declared_mips_go_by_each_nodes_speed() {
    let filters =
        ["a", "b", "c", "d"].map(|name| format!("<filter name='{name}' mips='10'/>")).concat();
    let platform = format!(
        "<node id='slow' frequency='100MHz'/><node id='fast' frequency='0.3 GHz'/>{filters}"
    );
    assert_eq!(proposal(&platform, &chain(["a", "b", "c", "d"])), ["fast: a b c", "slow: d"]);
}

#[test]
fn proposals_for_random_graphs_are_near_the_best() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let graph = outline(random_part(&mut random, 3, &mut 0));
        let seconds: Vec<_> = graph
            .actors()
            .iter()
            .map(|actor| actor.filter().map_or(0.0, |_| random.f64()))
            .collect();
        let (graph, count) = (measured(&graph, 1, &seconds), random.usize(2..5));
        let placement =
            Mapping::for_cores(count).unwrap().propose(&graph).unwrap().place(&graph).unwrap();
        let mut busy = vec![0.0; count];
        seconds
            .iter()
            .enumerate()
            .for_each(|(actor, seconds)| busy[placement.node_of(actor)] += seconds);
        // The longest first, each to the idlest node, is within a third of the best.
        let (mut sorted, mut greedy) = (seconds, vec![0.0f64; count]);
        sorted.sort_by(|a, b| b.total_cmp(a));
        sorted.iter().for_each(|seconds| {
            *greedy.iter_mut().min_by(|a, b| a.total_cmp(b)).unwrap() += seconds
        });
        let longest = |times: Vec<f64>| times.into_iter().fold(0.0, f64::max);
        assert!(longest(busy) <= 1.05 * longest(greedy), "seed {seed}");
    }
}
