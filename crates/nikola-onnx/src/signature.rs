//! What a model takes and gives, and whether some arrays fit that.

use nikola_lang::table::ScalarType;
use nikola_lang::{AnyArray, Error, ErrorKind, Result};
use std::collections::HashMap;
use std::fmt;

/// What a model says of one extent.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dimension {
    /// It is this.
    Fixed(usize),
    /// It is known only in a call, and is the same wherever the name stands.
    Named(String),
    /// It may be anything.
    Any,
}

impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Fixed(extent) => write!(f, "{extent}"),
            Self::Named(name) => write!(f, "{}", name.escape_debug()),
            Self::Any => f.write_str("?"),
        }
    }
}

/// An input or output of a model. It prints as `"tokens": i64[batch, 128]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port {
    pub(crate) name: String,
    pub(crate) ty: ScalarType,
    pub(crate) shape: Option<Vec<Dimension>>,
}

impl Port {
    /// Its name in the model.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of its scalar type in Rust, such as `f32`.
    pub fn element_type(&self) -> &'static str {
        self.ty.name()
    }

    /// The shape that the model declares, if it declares one.
    pub fn shape(&self) -> Option<&[Dimension]> {
        self.shape.as_deref()
    }

    #[doc(hidden)]
    pub fn scalar_type(&self) -> ScalarType {
        self.ty
    }

    /// Its type and shape, without its name.
    pub(crate) fn form(&self) -> String {
        let extents = self.shape.iter().flatten().map(Dimension::to_string).collect::<Vec<_>>();
        match self.shape {
            Some(_) => format!("{}[{}]", self.ty, extents.join(", ")),
            None => format!("{} of any shape", self.ty),
        }
    }

    /// Refuses an array of another type, rank or fixed extent.
    pub(crate) fn check(&self, array: &AnyArray) -> Result<()> {
        let differs = |(wanted, given): (&Dimension, &usize)| matches!(wanted, Dimension::Fixed(extent) if extent != given);
        let is_misshapen = self.shape().is_some_and(|shape| {
            shape.len() != array.shape().len() || shape.iter().zip(array.shape()).any(differs)
        });
        if is_misshapen || array.ty().scalar != self.ty {
            let (name, form) = (&self.name, self.form());
            return Err(refusal(format!("the input {name:?} must be {form}, but is {array:?}")));
        }
        Ok(())
    }
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}: {}", self.name, self.form())
    }
}

fn refusal(message: String) -> Error {
    Error::new(ErrorKind::Shape, message)
}

#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "it is hidden")]
pub struct Signature {
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
}

impl Signature {
    /// The position of the input called `name`.
    pub(crate) fn find(&self, name: &str) -> Result<usize> {
        self.inputs.iter().position(|port| port.name == name).ok_or_else(|| {
            let names: Vec<_> = self.inputs.iter().map(Port::name).collect();
            refusal(format!("the model has no input {name:?}; it takes {names:?}"))
        })
    }

    /// Puts `named` in the order of the inputs, and checks them.
    pub fn arrange<'a>(&self, named: &[(&str, &'a AnyArray)]) -> Result<Vec<&'a AnyArray>> {
        let mut places = vec![None; self.inputs.len()];
        for &(name, array) in named {
            if places[self.find(name)?].replace(array).is_some() {
                return Err(refusal(format!("the input {name:?} is given twice")));
            }
        }
        let given = |(place, port): (Option<_>, &Port)| {
            place.ok_or_else(|| refusal(format!("the input {port} is not given")))
        };
        let arrays = places.into_iter().zip(&self.inputs).map(given).collect::<Result<Vec<_>>>()?;
        self.check(&arrays)?;
        Ok(arrays)
    }

    /// Refuses arrays that do not fit the inputs in their positions.
    pub fn check(&self, arrays: &[&AnyArray]) -> Result<()> {
        let (wanted, given) = (self.inputs.len(), arrays.len());
        if wanted != given {
            return Err(refusal(format!(
                "the model takes {wanted} input(s), but was given {given}"
            )));
        }
        let mut named = HashMap::new();
        for (port, array) in self.inputs.iter().zip(arrays) {
            port.check(array)?;
            for (dimension, &extent) in port.shape.iter().flatten().zip(array.shape()) {
                let Dimension::Named(name) = dimension else { continue };
                let (first, earlier) = *named.entry(name).or_insert((extent, &port.name));
                if first != extent {
                    return Err(refusal(format!(
                        "the dimension {name:?} is {first} in the input {earlier:?}, but {extent} in {:?}",
                        port.name
                    )));
                }
            }
        }
        Ok(())
    }
}
