//! A graph in Graphviz's language, with a box round each node's actors.

use super::layout::Layout;
use super::units::{rounded, show_bandwidth};
use super::{Mapping, Node, NodeKind, queues};
use crate::outline::{ActorKind, Outline, Split};
use nikola_lang::Result;

impl Outline {
    /// The graph, for Graphviz's `dot`.
    pub fn draw(&self) -> String {
        draw(self, None)
    }
}

impl Mapping {
    /// The mapped graph, for Graphviz's `dot`. A queue is a solid arrow, and an edge that merging
    /// removed is a dotted one. Budgets are not looked at.
    pub fn draw(&self, outline: &Outline) -> Result<String> {
        let platform = self.platform()?;
        Ok(draw(outline, Some(&Layout::new(self, &platform, outline)?)))
    }
}

fn draw(outline: &Outline, layout: Option<&Layout>) -> String {
    let mut lines = vec![
        "digraph stream {".to_owned(),
        "  node [shape=box];".into(),
        "  source [shape=plaintext];".into(),
        "  sink [shape=plaintext];".into(),
    ];
    match layout {
        None => lines.extend(
            (0..outline.actors().len()).map(|index| format!("  {}", actor(outline, index))),
        ),
        Some(layout) => {
            for (index, residents) in
                layout.residents().iter().enumerate().filter(|(_, it)| !it.is_empty())
            {
                lines.push(format!("  subgraph cluster_{index} {{"));
                lines.push(format!(
                    "    label={};",
                    label(&title(&layout.platform.nodes[index].node))
                ));
                lines.extend(
                    residents.iter().map(|&index| format!("    {}", actor(outline, index))),
                );
                lines.push("  }".into());
            }
        }
    }
    let declared = layout.map(queues::bandwidths);
    for (index, edge) in outline.edges().iter().enumerate() {
        let [from, to] = [(edge.from, "source"), (edge.to, "sink")]
            .map(|(actor, outside)| actor.map_or(outside.into(), |actor| format!("a{actor}")));
        let measured = outline.measurement().map(|run| run.edges[index].bytes as f64 / run.seconds);
        let bandwidth =
            measured.or(declared.as_ref().map(|all| all[index])).filter(|&bytes| bytes > 0.0);
        let steady = || format!("{} × {} B", edge.elements, edge.element_bytes);
        let style =
            if layout.is_none_or(|layout| layout.is_queue(edge)) { "solid" } else { "dotted" };
        let label = label(&[bandwidth.map_or_else(steady, show_bandwidth)]);
        lines.push(format!("  {from} -> {to} [label={label}, style={style}];"));
    }
    lines.push("}\n".into());
    lines.join("\n")
}

fn actor(outline: &Outline, index: usize) -> String {
    let actor = &outline.actors()[index];
    let turns =
        |weights: &[usize]| weights.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
    let (shape, rates) = match &actor.kind {
        ActorKind::Filter(filter) => {
            ("box", format!("takes {}, gives {}", filter.takes, filter.gives))
        }
        ActorKind::Split(Split::Duplicate) => ("trapezium", "duplicate".into()),
        ActorKind::Split(Split::RoundRobin(weights)) => ("trapezium", turns(weights)),
        ActorKind::Join(weights) => ("invtrapezium", turns(weights)),
    };
    let mut lines = vec![actor.name.clone(), rates];
    lines.extend(
        outline.measurement().map(|run| format!("{} ms", rounded(run.actors[index].seconds * 1e3))),
    );
    format!("a{index} [label={}, shape={shape}];", label(&lines))
}

fn title(Node { id, kind, rank }: &Node) -> [String; 2] {
    let kind = match kind {
        NodeKind::Cpu { core: Some(core), .. } => format!("core {core}"),
        NodeKind::Cpu { core: None, .. } => "thread".into(),
        NodeKind::Cuda { device } => format!("GPU {device}"),
        NodeKind::Fpga => "FPGA".into(),
        NodeKind::Block(name) => format!("block {name}"),
    };
    [format!("node {id}"), if *rank == 0 { kind } else { format!("{kind}, rank {rank}") }]
}

/// A label that shows `lines` as they are. Graphviz reads escapes and entities in one.
fn label(lines: &[String]) -> String {
    let escape =
        |line: &String| line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", lines.iter().map(escape).collect::<Vec<_>>().join("\\n"))
}
