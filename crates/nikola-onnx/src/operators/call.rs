//! One node with its inputs, as an operator sees it. Whatever is missing or ill-typed is refused.

use crate::checks::{invalid, unsupported};
use crate::stored::Attribute;
use crate::tensor::Tensor;
use crate::term::Term;
use nikola_lang::library::Traced;
use nikola_lang::table::ScalarType;
use nikola_lang::trace::Abandoned;

/// The most axes that a tensor may have, counting those of extent 1.
pub const MAX_AXES: usize = 32;

pub struct Call<'a> {
    pub attributes: &'a [(String, Attribute)],
    /// How many outputs the node lists.
    pub output_count: usize,
    pub opset: i64,
    pub inputs: Vec<Option<&'a Tensor>>,
}

fn of_wrong_kind(name: &str, kind: &str) -> Abandoned {
    invalid(format!("its attribute {name:?} must be {kind}"))
}

/// `axis`, which counts from the end if it is negative.
pub fn resolve(axis: i64, rank: usize) -> Traced<usize> {
    let resolved = usize::try_from(if axis < 0 { axis + rank as i64 } else { axis });
    (resolved.ok().filter(|&axis| axis < rank))
        .ok_or_else(|| invalid(format!("a tensor of rank {rank} has no axis {axis}")))
}

pub fn resolve_all(axes: &[i64], rank: usize) -> Traced<Vec<usize>> {
    let mut resolved = Vec::new();
    for &axis in axes {
        let axis = resolve(axis, rank)?;
        if resolved.contains(&axis) {
            return Err(invalid(format!("the axes {axes:?} name axis {axis} twice")));
        }
        resolved.push(axis);
    }
    Ok(resolved)
}

/// The type that all of `tensors` have.
pub fn common_type(tensors: &[&Tensor]) -> Traced<ScalarType> {
    match tensors.iter().find(|tensor| tensor.ty != tensors[0].ty) {
        None => Ok(tensors[0].ty),
        Some(other) => Err(invalid(format!(
            "its inputs must have one type, but are {} and {}",
            tensors[0].ty, other.ty
        ))),
    }
}

/// The same, which must be a type of number.
pub fn number_type(tensors: &[&Tensor]) -> Traced<ScalarType> {
    let ty = common_type(tensors)?;
    if ty == ScalarType::Bool { Err(wrong_type(ty)) } else { Ok(ty) }
}

/// The same, which must be a type of float.
pub fn float_type(tensors: &[&Tensor]) -> Traced<ScalarType> {
    let ty = common_type(tensors)?;
    if ty.is_float() { Ok(ty) } else { Err(wrong_type(ty)) }
}

pub fn wrong_type(ty: ScalarType) -> Abandoned {
    invalid(format!("it does not take inputs of type {ty}"))
}

/// The one element of `tensor`.
pub fn only_element(tensor: &Tensor) -> Traced<Term> {
    match tensor.len().known() {
        Some(1) => Ok(tensor.elements()?[0]),
        _ => Err(invalid("an input that must be a scalar does not have just one element")),
    }
}

impl<'a> Call<'a> {
    pub fn optional(&self, position: usize) -> Option<&'a Tensor> {
        self.inputs.get(position).copied().flatten()
    }

    pub fn input(&self, position: usize) -> Traced<&'a Tensor> {
        let tensor = self.optional(position);
        let tensor = tensor
            .ok_or_else(|| invalid(format!("it lacks its input {position}, counted from 0")))?;
        match tensor.rank() {
            ..=MAX_AXES => Ok(tensor),
            rank => Err(unsupported(format!("an input has {rank} axes; the limit is {MAX_AXES}"))),
        }
    }

    /// All of its inputs, of which there is at least one.
    pub fn all_inputs(&self) -> Traced<Vec<&'a Tensor>> {
        (0..self.inputs.len().max(1)).map(|position| self.input(position)).collect()
    }

    pub fn attribute(&self, name: &str) -> Option<&'a Attribute> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    pub fn int(&self, name: &str) -> Traced<Option<i64>> {
        match self.attribute(name) {
            None => Ok(None),
            Some(&Attribute::Int(int)) => Ok(Some(int)),
            Some(_) => Err(of_wrong_kind(name, "an integer")),
        }
    }

    pub fn required_int(&self, name: &str) -> Traced<i64> {
        self.int(name)?.ok_or_else(|| invalid(format!("it lacks the attribute {name:?}")))
    }

    pub fn flag(&self, name: &str, default: bool) -> Traced<bool> {
        Ok(self.int(name)?.map_or(default, |int| int != 0))
    }

    pub fn float(&self, name: &str) -> Traced<Option<f64>> {
        match self.attribute(name) {
            None => Ok(None),
            Some(&Attribute::Float(float)) => Ok(Some(float.into())),
            Some(_) => Err(of_wrong_kind(name, "a float")),
        }
    }

    pub fn ints(&self, name: &str) -> Traced<Option<&'a [i64]>> {
        match self.attribute(name) {
            None => Ok(None),
            Some(Attribute::Ints(ints)) => Ok(Some(ints)),
            Some(_) => Err(of_wrong_kind(name, "a list of integers")),
        }
    }

    /// Which of `choices` an attribute is. The first is its default.
    pub fn choice(&self, name: &str, choices: &[&'static str]) -> Traced<&'static str> {
        let found = match self.attribute(name) {
            None => choices.first(),
            Some(Attribute::Text(text)) if text.is_empty() => choices.first(),
            Some(Attribute::Text(text)) => choices.iter().find(|choice| *choice == text),
            Some(_) => None,
        };
        found.copied().ok_or_else(|| of_wrong_kind(name, &format!("one of {choices:?}")))
    }

    /// The attribute `axis`, as an axis of a tensor of this `rank`.
    pub fn axis(&self, default: i64, rank: usize) -> Traced<usize> {
        resolve(self.int("axis")?.unwrap_or(default), rank)
    }

    /// A list of integers that is an input, or in older opsets an attribute.
    pub fn list(&self, position: usize, name: &str) -> Traced<Option<Vec<Term>>> {
        let Some(tensor) = self.optional(position) else {
            return Ok(self.ints(name)?.map(|ints| ints.iter().map(|&int| int.into()).collect()));
        };
        if !tensor.ty.is_int() {
            return Err(invalid(format!("its {name} must be integers, but are {}", tensor.ty)));
        }
        Ok(Some(tensor.elements()?.iter().map(|element| element.cast(ScalarType::I64)).collect()))
    }

    pub fn required_list(&self, position: usize, name: &str) -> Traced<Vec<Term>> {
        self.list(position, name)?.ok_or_else(|| invalid(format!("it lacks its {name}")))
    }

    /// The same, which must be known by now.
    pub fn known_list(&self, position: usize, name: &str) -> Traced<Option<Vec<i64>>> {
        let known = |term: Term| {
            term.known()
                .ok_or_else(|| unsupported(format!("its {name} must be known when it is compiled")))
        };
        self.list(position, name)?.map(|list| list.into_iter().map(known).collect()).transpose()
    }
}
