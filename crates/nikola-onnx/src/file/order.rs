//! Puts nodes in an order that can run, and finds cycles and names that nothing gives.

use super::{Node, malformed};
use crate::Signature;
use crate::stored::Weights;
use nikola_lang::Result;
use std::collections::HashMap;

/// How many nodes of a cycle an error names.
const NODES_NAMED: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Waiting,
    Open,
    Done,
}

/// The nodes that an output needs, in the file's order where that can run.
pub fn needed(
    nodes: Vec<Node>,
    signature: &Signature,
    initializers: &HashMap<String, Weights>,
) -> Result<Vec<Node>> {
    let given = signature.inputs.iter().map(|port| &port.name).chain(initializers.keys());
    let made = (nodes.iter().enumerate())
        .flat_map(|(number, node)| node.outputs.iter().map(move |name| (name, Some(number))));
    let mut makers = HashMap::new();
    for (name, maker) in given.map(|name| (name, None)).chain(made) {
        if !name.is_empty() && makers.insert(name.as_str(), maker).is_some() {
            return Err(malformed(format!("the value {name:?} is given twice")));
        }
    }
    let maker = |name: &str, reader: &dyn Fn() -> String| {
        let unknown = || malformed(format!("{} reads {name:?}, which nothing gives", reader()));
        makers.get(name).copied().ok_or_else(unknown)
    };
    let mut sources = Vec::new();
    for node in &nodes {
        let names = node.inputs.iter().filter(|name| !name.is_empty());
        let makers = names.filter_map(|name| maker(name, &|| node.describe()).transpose());
        sources.push(makers.collect::<Result<Vec<_>>>()?);
    }
    let mut order = sorted(&nodes, &sources)?;

    let mut is_needed = vec![false; nodes.len()];
    for output in &signature.outputs {
        maker(&output.name, &|| "an output".into())?.inspect(|&node| is_needed[node] = true);
    }
    for &node in order.iter().rev() {
        if is_needed[node] {
            sources[node].iter().for_each(|&source| is_needed[source] = true);
        }
    }
    order.retain(|&node| is_needed[node]);
    let mut nodes: Vec<_> = nodes.into_iter().map(Some).collect();
    Ok(order.into_iter().filter_map(|node| nodes[node].take()).collect())
}

/// Depth first, by a stack of our own: a chain may be as long as the graph.
fn sorted(nodes: &[Node], sources: &[Vec<usize>]) -> Result<Vec<usize>> {
    let (mut visits, mut order) = (vec![Visit::Waiting; nodes.len()], Vec::new());
    for root in 0..nodes.len() {
        let mut path = vec![(root, sources[root].iter())];
        while let Some((node, rest)) =
            path.last_mut().filter(|(node, _)| visits[*node] != Visit::Done)
        {
            visits[*node] = Visit::Open;
            match rest.find(|&&source| visits[source] != Visit::Done) {
                Some(&source) if visits[source] == Visit::Open => {
                    let cycle =
                        path.iter().map(|&(node, _)| node).skip_while(|&node| node != source);
                    let names: Vec<_> =
                        cycle.take(NODES_NAMED).map(|node| nodes[node].describe()).collect();
                    return Err(malformed(format!(
                        "the graph has a cycle, through {}",
                        names.join(", ")
                    )));
                }
                Some(&source) => path.push((source, sources[source].iter())),
                None => {
                    visits[*node] = Visit::Done;
                    order.push(*node);
                    path.pop();
                }
            }
        }
    }
    Ok(order)
}
