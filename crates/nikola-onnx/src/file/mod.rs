//! Reads a model's file into a graph that is known to be well formed.

mod constants;
mod external;
mod idioms;
mod nodes;
mod order;
mod proto;

pub use nodes::Node;

use crate::stored::{Weights, scalar_type};
use crate::{Dimension, Port, Signature};
use external::Folder;
use nikola_lang::{Error, ErrorKind, Result};
use prost::Message;
use prost::bytes::Bytes;
use std::collections::{HashMap, HashSet};
use std::path::Path;

/// A protocol buffer cannot be longer.
pub const MAX_BYTES: u64 = (1 << 31) - 1;
/// Of nodes, of initializers, of inputs and of outputs.
const MAX_ITEMS: usize = 1 << 18;

pub struct Graph {
    /// The version of the standard operators.
    pub opset: i64,
    /// Those that an output needs, each after those that it reads.
    pub nodes: Vec<Node>,
    pub initializers: HashMap<String, Weights>,
}

fn malformed(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Malformed, message)
}

fn unsupported(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Limit, message)
}

fn decode<M: Message + Default>(bytes: Bytes) -> Result<M> {
    M::decode(bytes)
        .map_err(|why| malformed(format!("it is cut short, damaged, or no ONNX model: {why}")))
}

fn decode_each<M: Message + Default>(items: Vec<Bytes>, what: &str) -> Result<Vec<M>> {
    if items.len() > MAX_ITEMS {
        return Err(unsupported(format!(
            "it has {} {what}; the limit is {MAX_ITEMS}",
            items.len()
        )));
    }
    items.into_iter().map(decode).collect()
}

/// `path` is where the bytes came from, if that is a file.
pub fn read(bytes: Vec<u8>, path: Option<&Path>) -> Result<(Graph, Signature)> {
    let model: proto::Model = decode(bytes.into())?;
    let missing = |what| malformed(format!("it has no {what}: it is cut short, or no ONNX model"));
    let graph = model.graph.ok_or_else(|| missing("graph"))?;
    let nodes = decode_each::<proto::Node>(graph.nodes, "nodes")?;
    let standard = model.opsets.iter().find(|opset| nodes::is_standard(&opset.domain));
    let opset = standard.map(|opset| opset.version);
    let operators = nodes::find_operators(&nodes, opset)?;
    let opset = opset.ok_or_else(|| missing("version of the standard operators"))?;
    if !graph.sparse_initializers.is_empty() {
        return Err(unsupported("it has sparse initializers, which are not supported"));
    }

    let mut tensors = decode_each::<proto::Tensor>(graph.initializers, "initializers")?;
    let mut inputs = decode_each::<proto::ValueInfo>(graph.inputs, "inputs")?;
    let outputs = decode_each::<proto::ValueInfo>(graph.outputs, "outputs")?;
    // Older files list each initializer as an input too.
    let stored: HashSet<_> = tensors.iter().map(|tensor| &tensor.name).collect();
    inputs.retain(|input| !stored.contains(&input.name));
    let read = nodes.iter().flat_map(|node| &node.inputs);
    let read: HashSet<_> = read.chain(outputs.iter().map(|output| &output.name)).collect();
    tensors.retain(|tensor| read.contains(&tensor.name));

    let (mut folder, mut initializers) = (Folder::of(path), HashMap::new());
    for tensor in tensors {
        let name = tensor.name.clone();
        let weights = constants::read(tensor, &format!("the tensor {name:?}"), &mut folder)?;
        if initializers.insert(name.clone(), weights).is_some() {
            return Err(malformed(format!("two initializers are called {name:?}")));
        }
    }
    let ports = |infos: Vec<_>, what| infos.into_iter().map(move |info| port(info, what));
    let signature = Signature {
        inputs: ports(inputs, "input").collect::<Result<_>>()?,
        outputs: ports(outputs, "output").collect::<Result<_>>()?,
    };
    if signature.outputs.is_empty() {
        return Err(missing("outputs"));
    }
    let nodes = (nodes.into_iter().zip(operators).enumerate())
        .map(|(number, (node, operator))| Node::read(node, number, operator, &mut folder));
    let mut nodes = order::needed(nodes.collect::<Result<_>>()?, &signature, &initializers)?;
    idioms::join_log_sum_exp(&mut nodes);
    Ok((Graph { opset, nodes, initializers }, signature))
}

fn port(info: proto::ValueInfo, what: &str) -> Result<Port> {
    let name = info.name;
    let Some(tensor) = info.ty.and_then(|ty| ty.tensor) else {
        return Err(unsupported(format!("the {what} {name:?} is not declared as a tensor")));
    };
    let ty = scalar_type(tensor.element_type.into())
        .map_err(|why| unsupported(format!("the {what} {name:?} has {why}")))?;
    // Some exporters write -1 for an extent that is not known.
    let dimension = |dimension: proto::Dimension| match dimension.extent.map(usize::try_from) {
        Some(Ok(extent)) => Dimension::Fixed(extent),
        _ if dimension.name.is_empty() || dimension.name == "?" => Dimension::Any,
        _ => Dimension::Named(dimension.name),
    };
    let shape = tensor.shape.map(|shape| shape.dimensions.into_iter().map(dimension).collect());
    Ok(Port { name, ty, shape })
}
