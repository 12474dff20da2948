//! The outlines and files that the tests share.

use nikola_stream::mapping::Placement;
use nikola_stream::outline::{ActorFigures, EdgeFigures, FilterOutline, Part, Split};
use nikola_stream::{Mapping, Measurement, Outline};
use std::path::{Path, PathBuf};

pub const EXAMPLE: &str = include_str!("files/example.xml");

pub fn file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/mapping/files").join(name)
}

pub fn filter(name: &str) -> Part {
    rated(name, 1, 1)
}

pub fn rated(name: &str, takes: usize, gives: usize) -> Part {
    Part::Filter(FilterOutline::new(name, takes, gives))
}

pub fn pipeline(parts: impl IntoIterator<Item = Part>) -> Part {
    Part::Pipeline { name: None, parts: parts.into_iter().collect() }
}

pub fn named(name: &str, parts: impl IntoIterator<Item = Part>) -> Part {
    Part::Pipeline { name: Some(name.into()), parts: parts.into_iter().collect() }
}

pub fn duplicate<const N: usize>(branches: [Part; N]) -> Part {
    Part::SplitJoin { split: Split::Duplicate, branches: branches.into(), join: vec![1; N] }
}

pub fn outline(root: Part) -> Outline {
    Outline::new(root).unwrap()
}

pub fn chain<const N: usize>(names: [&str; N]) -> Outline {
    outline(pipeline(names.map(filter)))
}

/// The steps of the graph that `example.xml` maps.
pub fn example_parts() -> [Part; 5] {
    let bank = duplicate(["p3_0", "p3_1", "p3_2"].map(filter));
    [rated("p1_0", 1, 3), filter("p2_0"), bank, rated("p1_1", 3, 1), filter("p2_1")]
}

pub fn example() -> Outline {
    outline(named("application", example_parts()))
}

pub fn place(text: &str, outline: &Outline) -> nikola_lang::Result<Placement> {
    Mapping::parse(text)?.place(outline)
}

/// Each group as its node's id, and its actors' names.
pub fn groups(placement: &Placement, outline: &Outline) -> Vec<String> {
    let group = |group: &nikola_stream::mapping::Group| {
        let names: Vec<_> =
            outline.actors()[group.actors.clone()].iter().map(|actor| &*actor.name).collect();
        format!("{}: {}", placement.nodes()[group.node].id, names.join(" "))
    };
    placement.groups().iter().map(group).collect()
}

/// `outline` after a run of one second and `states` steady states, in which its actors took `seconds`.
pub fn measured(outline: &Outline, states: usize, seconds: &[f64]) -> Outline {
    let mut run = Measurement::new(1.0);
    for (actor, &seconds) in outline.actors().iter().zip(seconds) {
        run.actors.push(ActorFigures { seconds, firings: (actor.firings * states) as u64 });
    }
    for edge in outline.edges() {
        run.edges.push(EdgeFigures {
            seconds: 0.0,
            bytes: (edge.elements * edge.element_bytes * states) as u64,
        });
    }
    outline.with_measurement(run).unwrap()
}

/// A random part whose filters are numbered from `next` on, and that gives as much as it takes.
pub fn random_part(random: &mut fastrand::Rng, depth: usize, next: &mut usize) -> Part {
    *next += 1;
    let (name, count) = (format!("n{next}"), random.usize(1..4));
    match if depth == 0 { 0 } else { random.u8(0..4) } {
        0 => rated(&name, count, count),
        kind => {
            let parts: Vec<_> = (0..count).map(|_| random_part(random, depth - 1, next)).collect();
            let join: Vec<_> = (0..count).map(|_| random.usize(1..4)).collect();
            match kind {
                1 => pipeline(parts),
                2 => named(&name, parts),
                _ => Part::SplitJoin {
                    split: Split::RoundRobin(join.clone()),
                    branches: parts,
                    join,
                },
            }
        }
    }
}
