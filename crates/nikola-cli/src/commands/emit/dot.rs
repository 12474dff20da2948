//! The flow of data between a function's array operations, in Graphviz's language.

use crate::names::on_one_line;
use crate::program::Program;
use nikola_core::ir::{Function, Map, Op, OpKind, ValueId};
use nikola_core::text::sink_name;
use std::collections::BTreeSet;

const LONGEST_LINE: usize = 100;

/// Any lines, as one quoted string that shows them as they are.
fn label(lines: &[String]) -> String {
    let escape = |line: &String| {
        let mut line = on_one_line(line);
        if let Some((at, _)) = line.char_indices().nth(LONGEST_LINE) {
            line.replace_range(at.., "…");
        }
        line.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;")
    };
    format!("\"{}\"", lines.iter().map(escape).collect::<Vec<_>>().join(r"\n"))
}

fn describe(function: &Function, op: &Op) -> [String; 2] {
    let types: Vec<_> = op.results().map(|result| function.ty(result).to_string()).collect();
    let sinks: Vec<_> = op.sinks().map(|layout| sink_name(layout.sink)).collect();
    let heading = match &op.kind {
        OpKind::Data(data) => format!("data: {}[{}]", data.ty(), data.elements().len()),
        OpKind::Sweep { .. } => format!("sweep -> {}: {}", sinks.join(", "), types.join(", ")),
        kind => format!("{}: {}", kind.name(), types.join(", ")),
    };
    [heading, function.sites.get(op.site).to_string()]
}

#[derive(Default)]
struct Graph {
    text: String,
    nodes: usize,
    /// The nodes that each value comes from. A scalar operation has no node of its own.
    sources: Map<ValueId, BTreeSet<usize>>,
}

impl Graph {
    fn add(&mut self, shape: &str, lines: &[String], sources: BTreeSet<usize>) -> BTreeSet<usize> {
        let node = self.nodes;
        self.text += &format!("  n{node} [shape={shape}, label={}];\n", label(lines));
        self.text.extend(sources.iter().map(|source| format!("  n{source} -> n{node};\n")));
        self.nodes += 1;
        [node].into()
    }
}

pub fn graph(Program { function, inputs, outputs }: &Program) -> String {
    let (mut graph, body) = (Graph::default(), function.body());
    for (slot, &param) in inputs.iter().zip(&body.params) {
        let lines = [slot.name.clone(), function.ty(param).to_string()];
        let node = graph.add("ellipse", &lines, BTreeSet::new());
        graph.sources.insert(param, node);
    }
    // Sizes would join everything to everything.
    let ops = body.ops.iter().map(|&id| &function[id]);
    for op in ops.filter(|op| !matches!(op.kind, OpKind::Extent(_))) {
        let mut sources = BTreeSet::new();
        function.walk_uses(op, &mut |used| {
            sources.extend(graph.sources.get(&used).into_iter().flatten())
        });
        if !op.regions.is_empty() || op.results().any(|result| function.ty(result).is_array()) {
            let shape = if matches!(op.kind, OpKind::Data(_)) { "cylinder" } else { "box" };
            sources = graph.add(shape, &describe(function, op), sources);
        }
        graph.sources.extend(op.results().map(|result| (result, sources.clone())));
    }
    for (slot, result) in outputs.iter().zip(&body.yields) {
        let sources = graph.sources.get(result).cloned().unwrap_or_default();
        graph.add("ellipse", &[slot.name.clone(), function.ty(*result).to_string()], sources);
    }
    format!("digraph program {{\n{}}}\n", graph.text)
}
