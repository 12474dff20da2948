//! Mapping files for any graph.

use nikola::Elem;
use nikola::stream::outline::ActorKind;
use nikola::stream::{Graph, Mapping};

/// `nodes` has each node's attributes. `entry` gives each actor's node, and its further attributes.
pub fn mapping<I: Elem, O: Elem>(
    graph: &Graph<I, O>,
    nodes: &[String],
    mut entry: impl FnMut(usize) -> (usize, String),
) -> Mapping {
    let mut text = String::from("<mapping>\n");
    for (id, attributes) in nodes.iter().enumerate() {
        text += &format!("<node id=\"{id}\" {attributes}/>\n");
    }
    for (index, actor) in graph.outline().actors().iter().enumerate() {
        let tag = match actor.kind {
            ActorKind::Filter(_) => "filter",
            ActorKind::Split(_) => "split",
            ActorKind::Join(_) => "join",
        };
        let (node, more) = entry(index);
        text += &format!("<{tag} name=\"{}\" node=\"{node}\" {more}/>\n", actor.name);
    }
    Mapping::parse(&(text + "</mapping>\n")).unwrap()
}

pub fn threads(count: usize) -> Vec<String> {
    vec!["type=\"cpu\"".into(); count]
}

pub fn one_node<I: Elem, O: Elem>(graph: &Graph<I, O>) -> Mapping {
    mapping(graph, &threads(1), |_| (0, String::new()))
}

/// With queues as small as they can be.
pub fn node_each<I: Elem, O: Elem>(graph: &Graph<I, O>) -> Mapping {
    let nodes = threads(graph.outline().actors().len());
    mapping(graph, &nodes, |actor| (actor, "backlogsize=\"1\"".into()))
}

/// No neighbours merge, and each node has loop-back queues or several programs.
pub fn alternating<I: Elem, O: Elem>(graph: &Graph<I, O>) -> Mapping {
    mapping(graph, &threads(2), |actor| (actor % 2, String::new()))
}
