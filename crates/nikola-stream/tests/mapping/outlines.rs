//! Rates, names, limits, and the groups that merge.

use crate::graphs::*;
use nikola_lang::ErrorKind;
use nikola_stream::Outline;
use nikola_stream::mapping::Placement;
use nikola_stream::mapping::{Node, NodeKind};
use nikola_stream::outline::{MAX_ACTORS, MAX_DEPTH, Part, Split};

fn refusal(root: Part) -> (ErrorKind, String) {
    let error = Outline::new(root).unwrap_err();
    (error.kind(), error.message().into())
}

#[test]
fn the_steady_state_is_the_shortest_that_balances() {
    let branches = vec![rated("b", 4, 1), rated("c", 1, 2)];
    let bank = Part::SplitJoin { split: Split::RoundRobin(vec![2, 1]), branches, join: vec![1, 4] };
    let outline = outline(pipeline([rated("a", 5, 4), bank, rated("d", 15, 1)]));
    let firings: Vec<_> =
        outline.actors().iter().map(|actor| (&*actor.name, actor.firings)).collect();
    assert_eq!(firings, [("a", 9), ("split#1", 12), ("b", 6), ("c", 12), ("join#1", 6), ("d", 2)]);
    let elements: Vec<_> = outline.edges().iter().map(|edge| edge.elements).collect();
    assert_eq!(elements, [45, 36, 24, 6, 12, 24, 30, 2]);
}

#[test]
fn rates_that_cannot_balance_name_their_filters() {
    let inner = duplicate([filter("low"), pipeline([rated("half", 2, 1), filter("gain")])]);
    let (kind, message) = refusal(duplicate([filter("other"), inner]));
    assert_eq!(kind, ErrorKind::Shape);
    assert_eq!(
        message,
        "the rates into `join#2` can't balance: in each round of the split, the branch of `low` gives 1 where the \
         join takes 1, but the branch of `half`, `gain` gives 1/2 where the join takes 1"
    );
}

#[test]
fn malformed_graphs_are_refused() {
    let weighted =
        |join| Part::SplitJoin { split: Split::Duplicate, branches: vec![filter("a")], join };
    for (root, words) in [
        (pipeline([filter("a"), filter("a")]), "two filters are called `a`"),
        (pipeline([filter("a"), named("b", [])]), "`b` has no filter"),
        (filter(""), "can't be a name"),
        (filter("a\n"), "can't be a name"),
        (rated("a", 0, 1), "`a` takes 0 and gives 1"),
        (duplicate([]), "has no branch"),
        (weighted(vec![1, 1]), "2 weights for 1 branches"),
        (weighted(vec![0]), "a weight of zero"),
    ] {
        let (kind, message) = refusal(root);
        assert!(kind == ErrorKind::Program && message.contains(words), "{message}");
    }
}

#[test]
fn limits_are_reached_and_not_passed() {
    let long = |count| pipeline((0..count).map(|index| filter(&format!("f{index}"))));
    let deep = |depth| (0..depth).fold(filter("a"), |inner, _| pipeline([inner]));
    outline(long(MAX_ACTORS));
    outline(deep(MAX_DEPTH));
    let coprime = pipeline([rated("a", 1, 65_521), rated("b", 65_519, 1)]);
    let shrinking = pipeline((0..9).map(|index| rated(&format!("f{index}"), 1 << 30, 1)));
    for root in
        [long(MAX_ACTORS + 1), deep(MAX_DEPTH + 1), coprime, shrinking, rated("a", usize::MAX, 1)]
    {
        assert_eq!(refusal(root).0, ErrorKind::Limit);
    }
}

#[test]
fn neighbours_and_whole_split_joins_merge() {
    let outline = example();
    let merged = |homes: [usize; 9]| {
        let node = |id: usize| Node { id: id.to_string(), kind: NodeKind::Fpga, rank: 0 };
        groups(&Placement::new(&outline, vec![node(0), node(1)], homes.into()), &outline)
    };
    assert_eq!(merged([0; 9]), ["0: p1_0 p2_0 split#1 p3_0 p3_1 p3_2 join#1 p1_1 p2_1"]);
    assert_eq!(
        merged([0, 1, 0, 0, 0, 0, 0, 0, 1]),
        ["0: p1_0", "1: p2_0", "0: split#1 p3_0 p3_1 p3_2 join#1 p1_1", "1: p2_1"]
    );
    // Merging what lies before and after the branch on node 1 would make a cycle.
    assert_eq!(
        merged([0, 0, 0, 0, 0, 1, 0, 0, 0]),
        [
            "0: p1_0 p2_0",
            "0: split#1",
            "0: p3_0",
            "0: p3_1",
            "1: p3_2",
            "0: join#1",
            "0: p1_1 p2_1"
        ]
    );
}

#[test]
fn random_graphs_balance_and_their_groups_form_no_cycle() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let outline = outline(random_part(&mut random, 4, &mut 0));
        let nodes = (0..2).map(|id| Node { id: format!("{id}"), kind: NodeKind::Fpga, rank: 0 });
        let homes: Vec<_> =
            outline.actors().iter().map(|_| usize::from(random.u8(..4) == 0)).collect();
        let placement = Placement::new(&outline, nodes.collect(), homes.clone());
        let listed = placement
            .groups()
            .iter()
            .flat_map(|group| group.actors.clone().map(|actor| (actor, group.node)));
        assert!(listed.eq(homes.into_iter().enumerate()), "seed {seed}");
        for edge in outline.edges() {
            let (Some(from), Some(to)) = (edge.from, edge.to) else { continue };
            assert_eq!(
                outline.actors()[from].firings * edge.gives,
                outline.actors()[to].firings * edge.takes
            );
            let [writer, reader] =
                [from, to].map(|actor| &placement.groups()[placement.group_of(actor)].actors);
            assert!(
                writer == reader || (writer.end == from + 1 && from < to && reader.start == to),
                "seed {seed}"
            );
        }
    }
}
