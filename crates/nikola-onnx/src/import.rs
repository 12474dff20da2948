//! Traces a model's graph, node by node.

use crate::checks::{ensure, invalid, unsupported};
use crate::operators::Call;
use crate::stored::Attribute;
use crate::tensor::{Tensor, budget};
use crate::term::Term;
use crate::{Dimension, Model, Port};
use nikola_core::ir::Function;
use nikola_core::reify::reify;
use nikola_lang::library::{Traced, Value, array};
use nikola_lang::table::{MAX_RANK, Type};
use nikola_lang::trace::{Site, move_to, record};
use nikola_lang::{Error, ErrorKind, Result};
use std::collections::HashMap;

impl Model {
    /// The function from its inputs to its outputs.
    #[doc(hidden)]
    pub fn import(&self) -> Result<Function> {
        let site = Site::described(self.title.clone());
        let params = parameter_types(self).map_err(|error| error.at(site.clone()))?;
        Ok(reify(&record(site, &params, |params| trace(self, params))?))
    }
}

fn parameter_types(model: &Model) -> Result<Vec<Type>> {
    let refuse = |message| Err(Error::new(ErrorKind::Limit, message));
    let unfixed: Vec<_> = model.inputs_to_fix().into_iter().map(Port::name).collect();
    if !unfixed.is_empty() {
        return refuse(format!(
            "the input(s) {unfixed:?} decide an axis or a mode; fix them before compiling"
        ));
    }
    let ty = |port: &Port| match port.shape().map(<[_]>::len) {
        Some(rank @ ..=MAX_RANK) => Ok(Type::new(port.ty, rank)),
        _ => {
            let message = format!("the input {port} must declare a rank, of {MAX_RANK} at most");
            Err(Error::new(ErrorKind::Limit, message))
        }
    };
    model.inputs().iter().map(ty).collect()
}

fn trace(model: &Model, params: &[Value]) -> Traced<Vec<Value>> {
    let (graph, title) = (&model.graph, &model.title);
    let fixed = model.fixed.iter().map(|(name, weights)| (name, weights));
    let constants = graph.initializers.iter().chain(fixed);
    let attributes = graph.nodes.iter().flat_map(|node| &node.attributes);
    let in_nodes = attributes.filter_map(|(_, value)| {
        if let Attribute::Tensor(weights) = value { Some(weights) } else { None }
    });
    let all_weights = constants.clone().map(|(_, weights)| weights).chain(in_nodes);
    budget::renew(all_weights.map(|weights| weights.data.as_bytes().len()).sum());
    let mut values: HashMap<_, _> =
        constants.map(|(name, weights)| (name.as_str(), Tensor::constant(weights))).collect();
    let mut named = HashMap::new();
    for (port, &param) in model.inputs().iter().zip(params) {
        move_to(Site::described(format!("{title}: input {:?}", port.name)));
        values.insert(&port.name, input(port, param, &mut named)?);
    }
    for node in &graph.nodes {
        move_to(Site::described(format!("{title}: {}", node.describe())));
        let inputs =
            node.inputs.iter().map(|name| values.get(name.as_str()).filter(|_| !name.is_empty()));
        let results = (node.operator.trace)(&Call {
            attributes: &node.attributes,
            output_count: node.outputs.len(),
            opset: graph.opset,
            inputs: inputs.collect(),
        })?;
        if node.outputs.iter().skip(results.len()).any(|name| !name.is_empty()) {
            let (listed, given) = (node.outputs.len(), results.len());
            return Err(unsupported(format!(
                "it lists {listed} outputs, but can give only {given}"
            )));
        }
        values.extend(node.outputs.iter().map(String::as_str).zip(results));
    }
    let output = |port: &Port| {
        move_to(Site::described(format!("{title}: output {:?}", port.name)));
        let tensor = &values[port.name.as_str()];
        if tensor.ty != port.ty {
            return Err(invalid(format!("it is declared as {}, but is {}", port.ty, tensor.ty)));
        }
        tensor.to_value()
    };
    model.outputs().iter().map(output).collect()
}

/// `param` under its declared shape. The program checks that, since an exported one has no other guard.
fn input<'m>(port: &'m Port, param: Value, named: &mut HashMap<&'m str, Term>) -> Traced<Tensor> {
    let mut shape = Vec::new();
    for (dimension, found) in port.shape.iter().flatten().zip(array::shape(&[param])) {
        let declared = match dimension {
            Dimension::Fixed(extent) => Term::from(*extent as i64),
            Dimension::Named(name) => *named.entry(name).or_insert(found.into()),
            Dimension::Any => found.into(),
        };
        ensure(declared.equals(found), || format!("its shape must be {}", port.form()))?;
        shape.push(declared);
    }
    Tensor::from_value(param, shape)
}
