//! A mapping file that uses the whole format.

use crate::{saved, saved_path};
use nikola::prelude::*;
use nikola::stream::{Graph, Later, Mapping, Resource, duplicate, filter};
use nikola::{ErrorKind, Result};

fn radio() -> Result<Graph<f32, f32>> {
    let stage = |name| filter::map(name, |x: Exp<Later, f32>| x * 0.5);
    let bands = duplicate([stage("bass"), stage("treble")], [1, 1]);
    Graph::new(stage("tune").then(bands).then(stage("mix")).named("radio"))
}

#[test]
fn a_mapping_keeps_its_meaning() -> Result<()> {
    let (mapping, graph) = (Mapping::open(saved_path("mapping.xml"))?, radio()?);
    let report = mapping.check(graph.outline())?;
    let placement = mapping.place(graph.outline())?;
    let homes = (0..6).map(|actor| &*placement.nodes()[placement.node_of(actor)].id);
    assert_eq!(homes.collect::<Vec<_>>(), ["front", "gpu", "gpu", "gpu", "gpu", "chip"]);
    // The queues that `tune` and `mix` read, in elements.
    assert_eq!([0, 6].map(|edge| placement.backlog(edge)), [Some(1024), Some(512)]);
    for (resource, needed, available) in [
        (Resource::Memory, 13 << 10, 3 << 19),
        (Resource::Mips, 20, 500),
        (Resource::QueueMemory, 4 << 10, 64 << 10),
        (Resource::Threads, 1, 2),
        (Resource::Bandwidth, 100_000_000, 500_000_000),
        (Resource::Bandwidth, 600_000_000, 960 << 20),
        (Resource::Channels, 2, 4),
    ] {
        let wanted = (resource, f64::from(needed), Some(f64::from(available)));
        let mut found = report.usages.iter().map(|it| (it.resource, it.needed, it.available));
        assert!(found.any(|it| it == wanted), "no {wanted:?} in:\n{report}");
    }
    Ok(())
}

#[test]
fn a_later_mapping_is_refused() {
    let later = saved("mapping.xml").replace("mapping version=\"1\"", "mapping version=\"2\"");
    let error = Mapping::parse(&later).unwrap_err();
    assert!(error.kind() == ErrorKind::Malformed && error.message().contains("only version 1"));
}
