//! Chains of nodes that are better computed as one.

use super::Node;
use crate::operators::LOG_SUM_EXP;
use std::collections::HashMap;

/// Joins each `Log` of a `ReduceSum` of an `Exp`, which is how ONNX itself spells out a log-softmax.
/// Step by step it overflows, and loses the probabilities that are close to 1.
pub fn join_log_sum_exp(nodes: &mut [Node]) {
    let first_outputs =
        nodes.iter().filter_map(|node| Some((node.outputs.first()?.as_str(), node)));
    let makers: HashMap<_, _> = first_outputs.collect();
    let source = |node: &Node, operator: &str| {
        makers
            .get(node.inputs.first()?.as_str())
            .copied()
            .filter(|maker| maker.operator.name == operator)
    };
    let joined = |(number, log): (usize, &Node)| {
        let sum = source(log, "ReduceSum")
            .filter(|_| log.operator.name == "Log" && log.inputs.len() == 1)?;
        let exp = source(sum, "Exp").filter(|exp| exp.inputs.len() == 1)?;
        Some((number, [&exp.inputs[..], &sum.inputs[1..]].concat(), sum.attributes.clone()))
    };
    for (number, inputs, attributes) in
        nodes.iter().enumerate().filter_map(joined).collect::<Vec<_>>()
    {
        let log = &mut nodes[number];
        (log.operator, log.inputs, log.attributes) = (&LOG_SUM_EXP, inputs, attributes);
    }
}
