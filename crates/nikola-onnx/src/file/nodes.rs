//! Nodes, each with an operator that is supported and attributes that it knows.

use super::external::Folder;
use super::{constants, decode, malformed, proto, unsupported};
use crate::operators::{self, NEWEST_OPSET, Operator};
use crate::stored::Attribute;
use nikola_lang::Result;
use std::collections::BTreeMap;
use std::fmt::Write;

/// How many nodes an error names for each operator.
const NODES_NAMED: usize = 5;

pub struct Node {
    pub operator: &'static Operator,
    /// Its name, quoted, or its number if it has none.
    pub label: String,
    /// An empty name stands for an optional one that is left out.
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    pub attributes: Vec<(String, Attribute)>,
}

pub fn is_standard(domain: &str) -> bool {
    matches!(domain, "" | "ai.onnx")
}

fn label(node: &proto::Node, number: usize) -> String {
    if node.name.is_empty() { format!("#{number}") } else { format!("{:?}", node.name) }
}

/// The operator of each node, or an error that lists every one that is not supported.
pub fn find_operators(nodes: &[proto::Node], opset: Option<i64>) -> Result<Vec<&'static Operator>> {
    let opset = opset.unwrap_or(NEWEST_OPSET);
    if opset > NEWEST_OPSET {
        return Err(unsupported(format!(
            "it uses opset {opset}; the newest that is supported is {NEWEST_OPSET}"
        )));
    }
    let (mut found, mut lacking) = (Vec::new(), BTreeMap::<String, Vec<String>>::new());
    for (number, node) in nodes.iter().enumerate() {
        let (name, domain) = (node.operator.escape_debug(), node.domain.escape_debug());
        let heading = match operators::named(&node.operator) {
            _ if !is_standard(&node.domain) => format!("{domain}.{name}"),
            None => name.to_string(),
            Some(operator) if opset < operator.since => {
                format!("{name} in opset {opset} (it needs {} or later)", operator.since)
            }
            Some(operator) => {
                found.push(operator);
                continue;
            }
        };
        lacking.entry(heading).or_default().push(label(node, number));
    }
    if lacking.is_empty() {
        return Ok(found);
    }
    let mut message = format!("it uses {} operator(s) that are not supported:", lacking.len());
    for (heading, labels) in lacking {
        let (named, others) = labels.split_at(labels.len().min(NODES_NAMED));
        _ = write!(message, "\n  {heading}, in node {}", named.join(", "));
        if !others.is_empty() {
            _ = write!(message, " and {} more", others.len());
        }
    }
    Err(unsupported(message))
}

impl Node {
    pub(super) fn read(
        node: proto::Node,
        number: usize,
        operator: &'static Operator,
        folder: &mut Folder,
    ) -> Result<Self> {
        let label = label(&node, number);
        let mut read = Self {
            operator,
            label,
            inputs: node.inputs,
            outputs: node.outputs,
            attributes: Vec::new(),
        };
        for bytes in node.attributes {
            let attribute: proto::Attribute = decode(bytes)?;
            let (name, what) = (attribute.name, read.describe());
            if read.attributes.iter().any(|(earlier, _)| *earlier == name) {
                return Err(malformed(format!("{what} has two attributes called {name:?}")));
            }
            let refusal = || {
                unsupported(format!("{what} has the attribute {name:?}, which is not supported"))
            };
            let value = match attribute.kind {
                _ if !operator.takes(&name) => return Err(refusal()),
                1 => Attribute::Float(attribute.float),
                2 => Attribute::Int(attribute.int),
                3 => Attribute::Text(String::from_utf8_lossy(&attribute.text).into()),
                4 => {
                    let what = format!("the {name} of {what}");
                    Attribute::Tensor(constants::read(decode(attribute.tensor)?, &what, folder)?)
                }
                6 => Attribute::Floats(attribute.floats),
                7 => Attribute::Ints(attribute.ints),
                _ => return Err(refusal()),
            };
            read.attributes.push((name, value));
        }
        Ok(read)
    }

    pub fn describe(&self) -> String {
        format!("{} node {}", self.operator.name, self.label)
    }
}
