//! Where filters run, with a mapping and with none.

use crate::layout::mapping;
use crate::output;
use nikola::prelude::*;
use nikola::stream::{Graph, Mapping, Pipeline, Sink, Source, filter};

fn recurrence(name: &str) -> Pipeline<i32, i32> {
    filter::fold_map(name, 0, |last: Exp<_, i32>, x: Exp<_, i32>| (x, x + last))
}

fn map(name: &str) -> Pipeline<i32, i32> {
    filter::map(name, |x: Exp<_, i32>| x + 1)
}

#[test]
fn with_no_mapping_recurrences_get_a_core_each_and_maps_stay_merged() {
    let nodes = |pipeline, cores| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(cores).build().unwrap();
        let placed = pool.install(|| Graph::new(pipeline)?.compile()).unwrap();
        (placed.explain().matches("node `").count(), output(&placed, &[1, 2, 3]).unwrap())
    };
    assert_eq!(nodes(recurrence("a").then(recurrence("b")), 2), (2, vec![1, 4, 8]));
    assert_eq!(nodes(recurrence("a").then(recurrence("b")), 1), (1, vec![1, 4, 8]));
    assert_eq!(nodes(map("a").then(map("b")), 2), (1, vec![3, 4, 5]));
}

#[test]
#[cfg(target_os = "linux")]
fn a_node_is_pinned_to_its_core_and_the_caller_is_not() {
    fn cpus() -> String {
        let status = std::fs::read_to_string("/proc/thread-self/status").unwrap();
        status.split_once("Cpus_allowed_list:").unwrap().1.lines().next().unwrap().trim().into()
    }
    let (graph, before) = (Graph::new(map("a")).unwrap(), cpus());
    let seen = |node: &str| {
        let placed = graph.interpret(&mapping(&graph, &[node.into()], |_| (0, String::new())));
        let mut seen = String::new();
        placed.unwrap().run(Source::slice(&[1]), Sink::chunks(|_| seen = cpus())).unwrap();
        seen
    };
    assert_eq!(seen("peid=\"0\""), before.split([',', '-']).next().unwrap());
    assert!(seen("peid=\"999\"").parse::<usize>().is_ok());
    assert_eq!([seen("type=\"cpu\""), cpus()], [before.clone(), before]);
}

#[test]
fn a_profile_times_each_filter_and_its_proposal_runs() {
    let graph = Graph::new(recurrence("a").then(recurrence("b"))).unwrap();
    let (input, mut found) = (vec![1; 50_000], vec![7]);
    let measured = graph.profile(Source::slice(&input), Sink::vec(&mut found)).unwrap();
    let actors = &measured.measurement().unwrap().actors;
    assert!(actors.iter().all(|actor| actor.firings == 50_000 && actor.seconds > 0.0));
    let proposal = Mapping::for_cores(2).unwrap().propose(&measured).unwrap();
    assert_eq!((&found[..5], found.len()), (&[7, 1, 3, 4, 4][..], 50_001));
    assert!(output(&graph.place(&proposal).unwrap(), &input).unwrap() == found[1..]);
}
